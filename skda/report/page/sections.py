"""The parts of the page below its headline."""

from itertools import pairwise

import numpy as np

from skda.report.advice import advise
from skda.report.distance import ShiftedWord
from skda.report.findings import ClassScores, Findings, Score
from skda.report.page.markup import Markup, bar, command, element, table, users_text
from skda.report.wording import percent, span

_LABELS_SHOWN, _RAREST_SHOWN = 25, 5
_WEIGHT_EDGES = (0.1, 0.25, 0.5, 1, 2, 4)


def sections(found: Findings) -> list[Markup]:
    """In the page's order."""
    parts = [_classes, _advice, _shifted_words, _class_mix, _changed_words, _weights]
    return [part(found) for part in parts + [_to_label] * bool(found.to_label)]


def _section(name: str, heading: str, about: str, *content: Markup) -> Markup:
    return element("section", element("h2", heading), element("p", about), *content, class_=name)


def _advice(found: Findings) -> Markup:
    items = (element("li", tip.reason, element("br"), command(tip.remedy)) for tip in advise(found))
    return element("section", element("h2", "What to try"), element("ol", *items), class_="advice")


def _classes(found: Findings) -> Markup:
    kind = {"classes": "class", "labels": "label", "tags": "tag", "spans": "type"}[found.task]
    classes = (found.measured.scores if found.measured else found.estimated).classes
    ranked = sorted(classes, key=lambda each: -max(each.n_true or 0, each.n_predicted))
    if found.measured:
        about = "On the sample, in percent, with 95% intervals."
        header = ["Cases", "Precision", "Recall", "F1"]
    else:
        about = "Where each F1 probably lies. It is less certain than the figures above."
        header = ["Predicted", "Likely F1"]
    if len(ranked) > _LABELS_SHOWN:
        about += f" These are the commonest and the rarest of {len(ranked)}; the JSON has all."
        ranked = ranked[: _LABELS_SHOWN - _RAREST_SHOWN] + ranked[-_RAREST_SHOWN:]
    rows = ([users_text(each.label), *_class_cells(each)] for each in ranked)
    shown = table([kind.capitalize(), *header], rows, numeric=range(1, len(header) + 1))
    return _section("classes", f"Each {kind}", about, shown)


def _class_cells(each: ClassScores) -> list:
    def measured(score: Score | None) -> Markup | str:
        if score is None:
            return "–"
        bounds = element("small", f"{100 * score.low:.0f}–{100 * score.high:.0f}", class_="soft")
        return element("span", f"{100 * score.value:.0f} ", bounds)

    if each.n_true is not None:
        return [f"{each.n_true:,}", *map(measured, (each.precision, each.recall, each.f1))]
    return [f"{each.n_predicted:,}", span(each.f1) if each.n_predicted and each.f1 else "–"]


def _shifted_words(found: Findings) -> Markup:
    def side(heading: str, words: list[ShiftedWord]) -> Markup:
        rows = ([users_text(w.word), f"{w.source_rate:.1f}", f"{w.target_rate:.1f}"] for w in words)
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
        *(f"{low} to {high}" for low, high in pairwise(_WEIGHT_EDGES)),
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
    shares = [share for share in found.class_mix if (found.task, share.label) != ("spans", "O")]
    shares.sort(key=lambda share: -max(share.source, share.target))
    largest = max(shares[0].source, shares[0].target, 1e-9)
    rows = (
        [
            users_text(share.label),
            bar(share.source / largest, "source", percent(share.source, 1)),
            bar(share.target / largest, "target", percent(share.target, 1)),
        ]
        for share in shares[:_LABELS_SHOWN]
    )
    about = "The target's is a rough estimate, which leans towards the source's."
    if len(shares) > _LABELS_SHOWN:
        about += f" These are the {_LABELS_SHOWN} commonest of {len(shares)} labels."
    heading = {"classes": "Class mix", "labels": "Label mix"}.get(found.task, "Tag mix")
    return _section("mix", heading, about, table(["Label", "Source", "Target"], rows))


def _changed_words(found: Findings) -> Markup:
    heading = "What the adapted model learned"
    about = (
        f"It labels {percent(found.changed, 1)} of the target's "
        f"{'tokens' if found.is_tagging else 'texts'} otherwise than a plain model, "
        "which saw only the source."
    )
    if not found.lessons:
        return _section("lessons", heading, about)
    rows = (
        [
            users_text(word),
            users_text(plain or "–"),
            users_text(adapted),
            f"{source:,}",
            f"{target:,}",
        ]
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
        [
            doubt.row + 1,
            users_text(doubt.text),
            users_text(doubt.guess or "–"),
            percent(doubt.confidence),
        ]
        for doubt in found.to_label
    )
    return _section(
        "to-label",
        "Texts to label next",
        "Labelling these should teach the model most; skda select writes as many as you ask for, "
        "ready to correct. They are for training, since a test needs a random sample.",
        table(["No.", "Text", "Guess", "Sure"], rows, numeric=(0, 3)),
    )
