"""A report's findings as HTML that needs no script, font or other file."""

from importlib.resources import files

from skda.report.findings import Findings
from skda.report.page.headline import headline
from skda.report.page.markup import Markup, element
from skda.report.page.sections import sections

_TITLE = "Shift report"
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def render_body(found: Findings) -> Markup:
    """The report as one element, whose styles touch nothing outside it."""
    unit = found.unit
    sizes = f"From {found.n_source:,} labelled source {unit} and {found.n_target:,} target {unit}."
    return element(
        "div",
        element("style", Markup(files(__package__).joinpath("page.css").read_text("utf-8"))),
        element("h1", _TITLE),
        element("p", sizes, class_="soft"),
        *headline(found),
        *sections(found),
        # Notebooks would otherwise set the text between two dollar signs as mathematics.
        class_="skda-report tex2jax_ignore mathjax_ignore",
    )


def render_page(found: Findings) -> str:
    """The report as a whole page."""
    head = element("head", _HEAD, element("title", _TITLE))
    return "<!DOCTYPE html>\n" + element(
        "html", head, element("body", render_body(found)), lang="en"
    )
