"""Neural model files of every released format must load, and predict what they did when saved."""

import json
from pathlib import Path

import numpy as np
import pytest

import skda

FOLDERS = sorted(Path(__file__).parents[1].glob("persistence/format-*"))
FORMAT_1 = FOLDERS[0]


@pytest.mark.parametrize("kind", ["tpann", "pgn", "encoder", "classifier"])
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_predictions_are_unchanged(folder, kind):
    model = skda.load(folder / f"neural-{kind}.skda.gz")
    row, expected = json.loads((folder / "neural.json").read_text("utf-8"))[kind]
    if kind == "classifier":
        found = model.predict_proba([row])
    else:
        found = [list(token.values()) for token in model.predict_marginals([row])[0]]
    np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize(
    ("domain", "expected"),
    [
        (1, [[0.0087, 0.9668, 0.0245], [0.0251, 0.0121, 0.9628], [0.4893, 0.5026, 0.0081]]),
        (-1, [[0.0054, 0.9844, 0.0102], [0.036, 0.0076, 0.9564], [0.2758, 0.7221, 0.0022]]),
    ],
)
def test_a_frozen_tagger_of_several_layers_and_two_heads_is_unchanged(domain, expected, tmp_path):
    skda.save(skda.load(FORMAT_1 / "neural-frozen-tagger.skda.gz"), tmp_path / "model")
    tokens = skda.load(tmp_path / "model").predict_marginals([["Ben", "to", "Oslo"]], [domain])[0]
    np.testing.assert_allclose([list(token.values()) for token in tokens], expected, atol=2e-4)
