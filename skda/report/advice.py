"""Which method to try: rules of thumb over a report's findings."""

from collections.abc import Iterator
from typing import NamedTuple

from skda.report.findings import Findings

_ALIKE = 0.6
_FOREIGN_WORDS = 0.6
_FEW_TEXTS = 500
_MIX_SHIFT = 0.15
_WORTH_LABELLING = 0.05


class Advice(NamedTuple):
    """A reason, and the command or option that answers it."""

    reason: str
    remedy: str


def advise(found: Findings) -> Iterator[Advice]:
    """The methods to try, the most promising first."""
    train = f"skda train {'tagger' if found.is_tagging else 'classifier'} LABELED"
    distance = found.distance
    if distance.unknown_tokens > max(_FOREIGN_WORDS, 2 * distance.unknown_in_source):
        yield Advice(
            "Most target words are unknown, as if the language differed; adapting cannot bridge "
            f"that. {'Project over parallel text' if found.is_tagging else 'Label target texts'}.",
            "skda project MODEL SOURCE_TEXT TARGET_TEXT"
            if found.is_tagging
            else f"{train} --target FILE",
        )
        return
    reason = "The domains differ, so use the default method, which learns from raw target text."
    if distance.separability < _ALIKE:
        reason = "The domains look alike. Use the default method, but expect little from adapting."
    yield Advice(reason, f"{train} --unlabeled FILE")
    if found.n_target < _FEW_TEXTS:
        yield Advice(
            f"There are only {found.n_target} target texts. Adapting gains most from thousands.",
            "--unlabeled MORE",
        )
    if found.source_accuracy - found.estimate.accuracy > _WORTH_LABELLING:
        yield Advice(
            "The model seems to do clearly worse on the target than a model does on the source. "
            "Label some target texts, starting with those below.",
            "--target FILE",
        )
    moved = sum(abs(share.target - share.source) for share in found.class_mix) / 2
    if moved > _MIX_SHIFT and not found.is_tagging:
        yield Advice(
            "The class mix seems to differ. If you know the target's, give it.",
            "--class-mix LABEL=SHARE",
        )
    yield Advice(
        "To know whether it helped, label a random sample of the target and compare two models.",
        "skda evaluate MODEL SAMPLE --against PLAIN",
    )
