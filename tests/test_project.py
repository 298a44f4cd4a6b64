"""What holds for the package as a whole."""

import ast
import re
from importlib import import_module
from pathlib import Path

import pytest

import skda

ROOT = Path(__file__).parents[1]
LAYERS = [
    "corpus",
    "io",
    "domains",
    "words",
    "classify",
    "tag",
    "project",
    "recipes",
    "persistence",
    "report",
    "cli",
]


@pytest.mark.parametrize("layer", LAYERS)
def test_a_package_imports_only_from_those_above_it(layer):
    files = [*(ROOT / "skda" / layer).rglob("*.py"), *(ROOT / "skda").glob(f"{layer}.py")]
    assert files
    for file in files:
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("skda."):
                assert node.module.split(".")[1] not in LAYERS[LAYERS.index(layer) + 1 :], file


@pytest.mark.parametrize("name", skda.__all__)
def test_each_public_name_is_its_packages_own(name):
    package = import_module(f"skda.{skda._PACKAGE_OF[name]}")
    assert name in package.__all__
    assert getattr(skda, name) is getattr(package, name)


@pytest.mark.parametrize("page", ["README.md", "docs/tag.md"])
def test_the_examples_run(page, monkeypatch, tmp_path, capsys):
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / page).read_text(encoding="utf-8")
    exec("\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL)), {})
    assert re.search("negative|B-PER", capsys.readouterr().out)


def test_links_between_pages_resolve():
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md"), ROOT / "data/README.md"]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"
