"""The manual and the API reference as one site: ``make docs``.

The source is the repository itself, so a link means the same here as in a clone. The README's
links give the order of the pages, and the packages' ``__all__`` the pages of the reference.
"""

import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path
from typing import Any

import skda

ROOT = Path(__file__).parents[1]
GENERATED = ROOT / "docs" / "api"

project, release = "skda", skda.__version__
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc", "sphinx.ext.autosummary"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "data/README.md", "docs/**"]
exclude_patterns = [".*", "build", "results"]
nitpicky = True
nitpick_ignore_regex = [("py:.*", r"sklearn\..*")]  # the build reads no other site's index
html_theme, html_title, html_show_copyright = "furo", f"skda {release}", False
myst_heading_anchors = 4
autodoc_typehints = "none"
autodoc_default_options = {
    "members": True,
    "inherited-members": "BaseEstimator,BaseCrossValidator,Pipeline,tuple,Exception,Warning",
    "exclude-members": "set_output",
}
autosummary_generate = numpydoc_show_class_members = False
PAGES = [path for pattern in ("*.md", "docs/**/*.md") for path in sorted(ROOT.glob(pattern))]


def public_names() -> dict[str, list[str]]:
    """All of skda's own names, and those of its public subpackages that the manual shows."""
    code = re.findall(r"`+([^`]+)`+", "\n".join(page.read_text("utf-8") for page in PAGES))
    shown = set(re.findall(r"\w+", " ".join(code)))
    names = {"skda": skda.__all__}
    for package in ("skda.neural", "skda.report", "skda.io", "skda.io.datasets"):
        module = import_module(package)
        names[package] = [n for n in module.__all__ if n in shown and callable(getattr(module, n))]
    return names


def write_reference(_: Any) -> None:
    shutil.rmtree(GENERATED, ignore_errors=True)
    GENERATED.mkdir()
    for package, names in public_names().items():
        paths = [f"{package}.{name}" for name in names]
        for name, path in zip(names, paths, strict=True):
            value = getattr(import_module(package), name)
            kind = "class" if inspect.isclass(value) else "function"
            body = f".. auto{kind}:: {path}"
            if kind == "function" and not inspect.isfunction(value):
                body = f".. py:data:: {path}\n\n   {value.__doc__}"
            write_page(path, name, body)
        table = "".join(f"\n   {name}" for name in names)
        hidden = "".join(f"\n   {path}" for path in paths)
        body = f".. autosummary::\n{table}\n\n.. toctree::\n   :hidden:\n{hidden}"
        write_page(package, package, f".. currentmodule:: {package}\n\n{body}")


def write_page(name: str, title: str, body: str) -> None:
    text = f"{title}\n{'=' * len(title)}\n\n{body}\n"
    (GENERATED / f"{name}.rst").write_text(text, encoding="utf-8")


def add_contents(_: Any, page: str, source: list[str]) -> None:
    if page != root_doc:
        return
    listed = re.findall(r"\]\(([\w/]+)\.md\)", source[0].rpartition("## Documentation")[2])
    others = [path.relative_to(ROOT).with_suffix("").as_posix() for path in PAGES]
    manual = [name for name in dict.fromkeys([*listed, *others, "data/README"]) if name != page]
    reference = [f"docs/api/{package}" for package in public_names()]
    for caption, pages in (("Manual", manual), ("API reference", reference)):
        entries = "\n".join(pages)
        source[0] += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}\n```\n"


def skip_routing(_: Any, kind: str, name: str, *__: Any) -> bool | None:
    """Every estimator has these methods, and scikit-learn documents them."""
    return (
        True if re.fullmatch(r"set_\w+_request|get_metadata_routing|[gs]et_params", name) else None
    )


def write_index(app: Any, error: Exception | None) -> None:
    if error is None:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app: Any) -> None:
    app.connect("builder-inited", write_reference)
    app.connect("source-read", add_contents)
    app.connect("autodoc-skip-member", skip_routing)
    app.connect("build-finished", write_index)
