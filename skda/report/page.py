"""A report's findings as HTML that needs no script, font or other file."""

from collections.abc import Iterator
from importlib.resources import files

import numpy as np

from skda.report.advice import advise
from skda.report.distance import ShiftedWord
from skda.report.findings import Findings
from skda.report.markup import Markup, bar, element, table

_TITLE = "Shift report"
_LONGEST_TEXT = 400
_LONGEST_WORD = 24
_LABELS_SHOWN = 25
_WEIGHT_EDGES = (0.1, 0.25, 0.5, 1, 2, 4)
_HEAD = Markup(
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'none'; style-src 'unsafe-inline'\">"
)


def _percent(share: float, digits: int = 0) -> str:
    return f"{100 * share:.{digits}f}%"


def _users(text: str) -> Markup:
    """A user's text, cut to fit, and kept from turning its neighbours right to left."""
    shown = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT].rstrip() + "…"
    return element("bdi", shown, class_="long" if len(text) > _LONGEST_WORD else "short")


def _section(name: str, heading: str, about: str, *content: Markup) -> Markup:
    return element("section", element("h2", heading), element("p", about), *content, class_=name)


def _card(label: str, figure: str, remark: str) -> Markup:
    remark = element("span", remark, class_="soft")
    return element("div", label, element("strong", figure), remark, class_="card")


def _headlines(found: Findings) -> Iterator[Markup]:
    estimate, distance = found.estimate, found.distance
    unit = "token accuracy" if found.is_tagging else "accuracy"
    cards = [
        _card(
            f"Estimated target {unit}",
            _percent(estimate.accuracy),
            f"likely {_percent(estimate.low)} to {_percent(estimate.high)}",
        ),
        _card(
            "Domains told apart",
            _percent(distance.separability),
            "of the time; 50% if they are alike",
        ),
        _card(
            "Unknown target words",
            _percent(distance.unknown_tokens, 1),
            f"against {_percent(distance.unknown_in_source, 1)} in new source text; "
            f"{_percent(distance.unknown_types)} of distinct words",
        ),
    ]
    yield element("div", *cards, class_="cards")
    yield element(
        "p",
        f"The estimate uses no target label. Over {estimate.n_pairs} pairs of public corpora it "
        f"was off by {100 * estimate.mean_error:.1f} points on average, and its interval comes "
        "from those errors. It runs high on very short texts, and cannot see classes that are new, "
        "or that mean something else, in "
        f"the target. On held-out source text, a plain model's {unit} is "
        f"{_percent(found.source_accuracy)}.",
        class_="soft",
    )


def _advice(found: Findings) -> Markup:
    items = (
        element("li", tip.reason, element("br"), element("code", tip.remedy))
        for tip in advise(found)
    )
    return element("section", element("h2", "What to try"), element("ol", *items), class_="advice")


def _shifted_words(found: Findings) -> Markup:
    def side(heading: str, words: list[ShiftedWord]) -> Markup:
        rows = ([_users(w.word), f"{w.source_rate:.1f}", f"{w.target_rate:.1f}"] for w in words)
        return table([heading, "Source", "Target"], rows, numeric=(1, 2))

    distance = found.distance
    heading = "Words that shifted most"
    if not (distance.target_words or distance.source_words):
        return _section("words", heading, "No word's frequency differs by more than chance.")
    sides = (
        side("More in the target", distance.target_words),
        side("More in the source", distance.source_words),
    )
    return _section(
        "words", heading, "Occurrences in 10,000 words.", element("div", *sides, class_="pair")
    )


def _weights(found: Findings) -> Markup:
    weights = found.distance.weights
    counts = np.bincount(np.digitize(weights, _WEIGHT_EDGES), minlength=len(_WEIGHT_EDGES) + 1)
    names = [
        f"under {_WEIGHT_EDGES[0]}",
        *map("{} to {}".format, _WEIGHT_EDGES, _WEIGHT_EDGES[1:]),
        f"{_WEIGHT_EDGES[-1]} or more",
    ]
    rows = (
        [name, bar(n / counts.max(), "source", f"{n:,}")]
        for name, n in zip(names, counts, strict=True)
    )
    return _section(
        "weights",
        "How much each source text resembles the target",
        "These are the weights that DensityRatioWeighter would give; their mean is 1. It evens "
        f"them out until at least half of the texts count: here {len(weights):,} texts count as "
        f"{found.distance.effective_sample_size:,.0f}, and the largest weight is "
        f"{weights.max():.1f}.",
        table(["Weight", "Source texts"], rows),
    )


def _class_mix(found: Findings) -> Markup:
    shares = sorted(found.class_mix, key=lambda share: -max(share.source, share.target))
    rows = (
        [
            _users(share.label),
            bar(share.source, "source", _percent(share.source, 1)),
            bar(share.target, "target", _percent(share.target, 1)),
        ]
        for share in shares[:_LABELS_SHOWN]
    )
    about = "The target's is a rough estimate, which leans towards the source's."
    if len(shares) > _LABELS_SHOWN:
        about += f" These are the {_LABELS_SHOWN} commonest of {len(shares)} labels."
    heading = "Tag mix" if found.is_tagging else "Class mix"
    return _section("mix", heading, about, table(["Label", "Source", "Target"], rows))


def _changed_words(found: Findings) -> Markup:
    heading = "What the adapted model learned"
    about = (
        f"It labels {_percent(found.changed, 1)} of the target's "
        f"{'tokens' if found.is_tagging else 'texts'} otherwise than a plain model, "
        "which saw only the source."
    )
    if not found.lessons:
        return _section("lessons", heading, about)
    rows = (
        [_users(word), _users(plain or "–"), _users(adapted), f"{source:,}", f"{target:,}"]
        for word, plain, adapted, source, target in found.lessons
    )
    if found.is_tagging:
        about += " These words changed their tag most often."
    else:
        about += " It takes these words as signs of a class, where the plain model does not."
    header = ["Word", "Plain", "Adapted", "In the source", "In the target"]
    return _section("lessons", heading, about, table(header, rows, numeric=(3, 4)))


def _to_label(found: Findings) -> Markup:
    rows = (
        [doubt.row + 1, _users(doubt.text), _users(doubt.guess), _percent(doubt.confidence)]
        for doubt in found.to_label
    )
    return _section(
        "to-label",
        "Texts to label next",
        "The model is least sure of these, and they are unlike each other. They are for training: "
        "being the hardest, they would understate its accuracy.",
        table(["No.", "Text", "Guess", "Sure"], rows, numeric=(0, 3)),
    )


def render_body(found: Findings) -> Markup:
    """The report as one element, whose styles touch nothing outside it."""
    unit = "sentences" if found.is_tagging else "texts"
    sizes = f"From {found.n_source:,} labelled source {unit} and {found.n_target:,} target {unit}."
    sections = (_advice, _shifted_words, _class_mix, _changed_words, _weights, _to_label)
    return element(
        "div",
        element("style", Markup(files(__package__).joinpath("page.css").read_text("utf-8"))),
        element("h1", _TITLE),
        element("p", sizes, class_="soft"),
        *_headlines(found),
        *(section(found) for section in sections),
        # Notebooks would otherwise set the text between two dollar signs as mathematics.
        class_="skda-report tex2jax_ignore mathjax_ignore",
    )


def render_page(found: Findings) -> str:
    """The report as a whole page."""
    head = element("head", _HEAD, element("title", _TITLE))
    return "<!DOCTYPE html>\n" + element(
        "html", head, element("body", render_body(found)), lang="en"
    )
