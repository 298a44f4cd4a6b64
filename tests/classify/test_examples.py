"""The notebook and the guides run as they are written."""

import json
import re
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

ROOT = Path(__file__).parents[2]


@pytest.mark.filterwarnings("ignore:.*non-interactive")
def test_the_notebook_runs(monkeypatch):
    monkeypatch.chdir(ROOT / "notebooks")
    plt.switch_backend("agg")
    plt.close("all")
    cells = json.loads(Path("hybrid_model.ipynb").read_text(encoding="utf-8"))["cells"]
    names = {}
    for cell in cells:
        if cell["cell_type"] == "code":
            assert not cell["outputs"]
            exec("".join(cell["source"]), names)
    assert len(plt.get_fignums()) == 3
    assert names["default"].score(*names["test"]) > 0.8
    plt.close("all")


@pytest.mark.parametrize("page", ["classify.md", "tuning.md"])
def test_the_guides_run(page, monkeypatch, tmp_path):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    names = {}
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), names)
    assert names["model"].predict(["It broke. Do not waste your money."]).tolist() == ["negative"]
