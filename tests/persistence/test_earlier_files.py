"""Model files of every released format must load, and predict what they did when saved."""

import json
from pathlib import Path

import numpy as np
import pytest

import skda
from skda.persistence.container import read_container

FOLDERS = sorted(Path(__file__).parent.glob("format-*"))


@pytest.mark.parametrize("job", ["classifier", "tagger", "projection"])
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_predictions_are_unchanged(folder, job):
    model = skda.load(folder / f"{job}.skda.gz")
    rows = list(map(json.loads, (folder / f"{job}.jsonl").read_text("utf-8").splitlines()))
    texts = [row["text"] for row in rows]
    key = "prediction" if job == "classifier" else "tags"
    assert model.predict(texts).tolist() == [row[key] for row in rows]
    if job == "classifier":
        expected = [row["p_positive"] for row in rows]
        np.testing.assert_allclose(model.predict_proba(texts)[:, 1], expected, atol=1e-4)
    assert json.loads(read_container(folder / f"{job}.skda.gz")[0])["foreign"] == []


ESTIMATORS = {
    f"{folder.name}/estimators/{name}": case
    for folder in FOLDERS
    for name, case in json.loads((folder / "estimators.json").read_text("utf-8")).items()
}


@pytest.mark.parametrize("name", ESTIMATORS)
def test_each_estimator_gives_what_it_gave(name):
    method, rows, expected = ESTIMATORS[name].values()
    found = getattr(skda.load(Path(__file__).parent / f"{name}.skda.gz"), method)(rows)
    if method in ("predict_proba", "decision_function") or name.endswith("WordVectors"):
        np.testing.assert_allclose(np.concatenate(found), np.concatenate(expected), atol=1e-5)
    elif name.endswith("EntityRecognizer"):
        assert [[list(e[:4]) for e in row] for row in found] == [
            [e[:4] for e in r] for r in expected
        ]
    else:
        assert json.loads(json.dumps(found, default=np.ndarray.tolist)) == expected


ENCODERS = Path(__file__).parent / "encoders-3"
WITH_ENCODERS = json.loads((ENCODERS / "predictions.json").read_text("utf-8"))


@pytest.mark.parametrize("name", WITH_ENCODERS)
def test_a_model_with_an_encoder_gives_what_it_gave(name):
    model, (row, expected) = skda.load(ENCODERS / f"{name}.skda.gz"), WITH_ENCODERS[name]
    if name.endswith("classifier"):
        found = model.predict_proba([row])
    else:
        found = [list(token.values()) for token in model.predict_marginals([row])[0]]
    # Another processor can round an activation to the next int8 step.
    np.testing.assert_allclose(found, expected, atol=0.02)
