"""Every example and notebook runs as it is written, and the pages hang together."""

import configparser
import json
import re
import shlex
import subprocess
from importlib.util import find_spec
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner

import skda
from skda.cli import main

ROOT = Path(__file__).parents[1]
PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text(encoding="utf-8")
    for pattern in ("*.md", "docs/**/*.md", "data/*.md")
    for page in sorted(ROOT.glob(pattern))
}
NOTEBOOKS = sorted(path.name for path in ROOT.glob("notebooks/*.ipynb"))
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)
SKDA_COMMAND = re.compile(r'(?:echo "([^"]*)" \| )?skda ([^|<>&;$]*)')
# These install, or take hours; what they name is checked instead.
NOT_RUN = re.compile(r"(?:\w+=\S+ )*(?:make|pip|python -m experiments)\b")
COMPLAINT = ["It broke. Do not waste your money."]
OUTCOMES = {
    "README.md": lambda names: names["model"].predict(COMPLAINT)[0] == "negative",
    "docs/classify.md": lambda names: names["model"].predict(COMPLAINT)[0] == "negative",
    "docs/tuning.md": lambda names: names["model"].predict(COMPLAINT)[0] == "negative",
    "docs/labeling.md": lambda names: names["result"]["accuracy"] > 0.9,
    "docs/tag.md": lambda names: names["report"]["PER"]["f1-score"] > 0.5,
    "docs/project.md": lambda names: names["search"].best_score_ > 0.8,
    "hybrid_model.ipynb": lambda names: names["default"].score(*names["test"]) > 0.8,
    "label_denoising.ipynb": lambda names: names["mended_accuracy"] > names["noisy_accuracy"],
}


@pytest.fixture
def clone(tmp_path, monkeypatch):
    """A working folder that holds the sample, as a clone does."""
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def run_in_a_shell(script):
    for line in script.replace("\\\n", " ").splitlines():
        if command := SKDA_COMMAND.fullmatch(line):
            # In this process, since each new one would import scikit-learn again.
            words = shlex.split(command[2], comments=True)
            result = CliRunner().invoke(main, words, command[1], catch_exceptions=False)
            assert result.exit_code == 0, f"{line}\n{result.output}"
        elif not NOT_RUN.match(line):
            subprocess.run(line, shell=True, check=True, timeout=120)


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```" in text])
def test_the_examples_run(page, clone):
    names = {"__name__": "__main__"}
    for language, code in BLOCK.findall(PAGES[page]):
        assert language in ("python", "sh", "text", "json"), "say whether the block is to be run"
        if language == "python":
            exec(compile(code, f"an example in {page}", "exec"), names)
        elif language == "sh":
            run_in_a_shell(code)
    if page in OUTCOMES:
        assert OUTCOMES[page](names)


@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_the_notebook_runs_and_plots(notebook, clone, monkeypatch):
    (clone / "notebooks").mkdir()
    monkeypatch.chdir(clone / "notebooks")
    plt.switch_backend("agg")
    plt.close("all")
    names = {"__name__": "__main__"}
    for cell in json.loads((ROOT / "notebooks" / notebook).read_text(encoding="utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            assert not cell["outputs"]
            exec(compile("".join(cell["source"]), f"a cell of {notebook}", "exec"), names)
    figures = list(map(plt.figure, plt.get_fignums()))
    assert figures and all(any(axes.has_data() for axes in figure.axes) for figure in figures)
    plt.close("all")
    if notebook in OUTCOMES:
        assert OUTCOMES[notebook](names)


def test_the_targets_extras_and_experiments_that_are_named_exist():
    text = "\n".join(PAGES.values())
    targets = re.findall(r"^(\w+):", (ROOT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"(?:`|^)make (\w+)", text, re.MULTILINE)) <= set(targets)
    (setup := configparser.ConfigParser()).read(ROOT / "setup.cfg")
    extras = ",".join(re.findall(r'"\.\[([\w,]+)\]"', text)).split(",")
    assert set(extras) <= set(setup["options.extras_require"])
    assert all(map(find_spec, re.findall(r"python -m (experiments\.\w+)", text)))


def anchors(text):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES)
def test_links_resolve(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", BLOCK.sub("", PAGES[page])):
        path = (ROOT / page).parent / name if name else ROOT / page
        assert path.exists(), name
        assert not anchor or anchor in anchors(path.read_text(encoding="utf-8")), anchor


def test_the_readme_lists_every_page_and_notebook():
    files = [page for page in PAGES if page.startswith("docs/")]
    files += [f"notebooks/{notebook}" for notebook in NOTEBOOKS]
    assert [file for file in files if f"]({file})" not in PAGES["README.md"]] == []


def test_each_public_name_is_in_the_manual():
    words = set(re.findall(r"\w+", "\n".join(PAGES.values())))
    assert set(skda.__all__) <= words
