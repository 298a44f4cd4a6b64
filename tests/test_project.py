"""What holds for the package as a whole."""

import ast
from importlib import import_module
from pathlib import Path

import pytest

import skda

ROOT = Path(__file__).parents[1]
LAYERS = [
    "corpus",
    "io",
    "domains",
    "metrics",
    "words",
    "pretrained",
    "classify",
    "tag",
    "project",
    "neural",
    "recipes",
    "entities",
    "labeling",
    "bulk",
    "persistence",
    "report",
    "cli",
]


def imports():
    """Each module's layer, beside the parts of each dotted name that it imports."""
    for file in (ROOT / "skda").rglob("*.py"):
        layer = file.relative_to(ROOT / "skda").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                package = node.module.split(".") if isinstance(node, ast.ImportFrom) else []
                yield from ((file, layer, package + name.name.split(".")) for name in node.names)
            elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "skda":
                yield file, layer, ["skda", node.attr]


def test_a_package_imports_only_from_those_above_it():
    for file, layer, (package, *inside) in imports():
        if package == "skda" and inside and not layer.startswith("_"):
            imported = skda._PACKAGE_OF.get(inside[0], inside[0])
            assert imported not in LAYERS[LAYERS.index(layer) + 1 :], file


def test_packages_meet_only_through_their_init():
    for file, layer, (package, *inside) in imports():
        if package == "skda" and len(inside) > 1 and inside[0] in set(LAYERS) - {layer}:
            assert inside[1] in import_module(f"skda.{inside[0]}").__all__, file
            assert len(inside) == 2, file


def test_no_folder_holds_much_more_than_a_dozen_modules():
    for init in (ROOT / "skda").rglob("__init__.py"):
        assert len(list(init.parent.glob("[a-z]*.py"))) <= 14, init.parent


def test_only_the_neural_package_imports_torch_or_transformers():
    layers = {layer for _, layer, name in imports() if name[0] in ("torch", "transformers")}
    assert layers == {"neural"}


@pytest.mark.parametrize("name", skda.__all__)
def test_each_public_name_is_its_packages_own(name):
    package = import_module(f"skda.{skda._PACKAGE_OF[name]}")
    assert name in package.__all__
    assert getattr(skda, name) is getattr(package, name)
