"""Neural model files of every released format must load, and predict what they did when saved."""

import json
from pathlib import Path

import numpy as np
import pytest

import skda

FOLDERS = sorted(Path(__file__).parents[1].glob("persistence/format-*"))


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
