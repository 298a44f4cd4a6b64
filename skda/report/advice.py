"""Which method to try: rules of thumb over a report's findings."""

from collections.abc import Iterator
from typing import NamedTuple

from skda.report.findings import Findings

_ALIKE = 0.6
_FEW_TEXTS = 500
_MIX_SHIFT = 0.15
_WORTH_LABELLING = 0.05

SAMPLE_COMMANDS = (
    "skda select MODEL UNLABELED -n 200 --random -o SAMPLE",
    "skda report LABELED UNLABELED --model MODEL --sample SAMPLE -o report.html",
)


class Advice(NamedTuple):
    """A reason, and the command or option that answers it."""

    reason: str
    remedy: str


def advise(found: Findings) -> Iterator[Advice]:
    """The methods to try, the most promising first."""
    kind = "tagger" if found.is_tagging else "classifier"
    train = f"skda train {kind} LABELED" + " --multi-label" * (found.task == "labels")
    select = "skda select MODEL UNLABELED -n 100 -o FILE"
    if found.distance.looks_foreign:
        yield Advice(
            "Most target words are unknown, as if the language differed; adapting cannot bridge "
            f"that. {'Project over parallel text' if found.is_tagging else 'Label target texts'}.",
            "skda project MODEL SOURCE_TEXT TARGET_TEXT" if found.is_tagging else select,
        )
        return
    if found.adapting == "hurt":
        yield Advice("A model of the source alone did better on the sample. Use that.", train)
    elif found.adapting != "helped":
        reason = "The domains differ, so use the default method, which learns from raw target text."
        if found.distance.separability < _ALIKE:
            reason = (
                "The domains look alike. Use the default method, but expect little of adapting."
            )
        yield Advice(reason, f"{train} --unlabeled FILE")
    if found.n_target < _FEW_TEXTS:
        yield Advice(
            f"There are only {found.n_target} target {found.unit}. Adapting gains most from "
            "thousands.",
            "--unlabeled MORE",
        )
    scores = found.measured.scores if found.measured else found.estimated
    losses = found.source_accuracy - scores.accuracy.value, found.source_f1 - scores.f1.value
    if max(losses) > _WORTH_LABELLING or not found.can_tell:
        yield Advice(
            "The model may well do worse on the target than a model does on the source. Correct "
            f"its guesses on the {found.unit} most worth labelling, and give them as --target.",
            select,
        )
    moved = sum(abs(share.target - share.source) for share in found.class_mix) / 2
    if moved > _MIX_SHIFT and found.task == "classes":
        yield Advice(
            "The class mix seems to differ. If you know the target's, give it.",
            "--class-mix LABEL=SHARE",
        )
    if found.measured is None:
        yield Advice(
            "For the real figures, and to know whether adapting helped, label a random sample and "
            "give it to this report as --sample.",
            SAMPLE_COMMANDS[0],
        )
