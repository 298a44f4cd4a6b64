"""What a report concludes, in words that the page and the command share."""

from skda.report.evaluation import macro_f1_caution
from skda.report.findings import Findings, Score

_LONGEST_LABEL = 40
_FAR_ABOVE = 0.1
_OF_ADAPTING = {
    "helped": "Adapting helped",
    "hurt": "Adapting did harm",
    "unclear": "The sample cannot show whether adapting helped",
}
_OF_ANOTHER_MODEL = {
    "helped": "It beats not adapting",
    "hurt": "It is worse than not adapting",
    "unclear": "The sample cannot show whether it beats not adapting",
}


def percent(share: float, digits: int = 0) -> str:
    return f"{100 * share:.{digits}f}%"


def span(score: Score) -> str:
    return f"{percent(score.low)} to {percent(score.high)}"


def score_name(found: Findings, score: str) -> str:
    """What ``accuracy``, ``f1`` or ``rare_class_f1`` is called in this task."""
    if score == "rare_class_f1":
        # Isolated, so that a label which runs right to left leaves the figures after it alone.
        label = str(found.rare_class)[:_LONGEST_LABEL]
        return f"F1 on “{label if label.isascii() else chr(0x2068) + label + chr(0x2069)}”"
    if score == "f1":
        return {"labels": "micro F1", "spans": "span F1"}.get(found.task, "macro F1")
    names = {"classes": "accuracy", "labels": "exact match"}
    return names.get(found.task, "token accuracy")


def verdict(found: Findings) -> tuple[str, str]:
    """The first thing that a reader should know, and the figures behind it."""
    name, estimate = score_name(found, found.main_score), found.main(found.estimated)
    if found.measured:
        return _measured(found, name, found.main(found.measured.scores), found.measured.n_rows)
    if found.can_tell:
        more = "That is an estimate from raw text. Only labels can show whether adapting helped."
        return f"The model's {name} on the target is probably {span(estimate)}.", more
    reason = f"Its {name} could be anywhere from {span(estimate)}."
    if found.distance.looks_foreign:
        reason = "Most of the target's words are unknown, as if it were in another language."
    return "The raw text cannot tell how well the model does. Label a sample.", reason


def _measured(found: Findings, name: str, score: Score, n_rows: int) -> tuple[str, str]:
    first = f"On {n_rows:,} labelled target {found.unit}, the model's {name} is "
    first += f"{percent(score.value)} ({span(score)})."
    if score == (0, 0, 1):
        first = f"The sample is too small to show the model's {name}: it has no such case."
    assert found.gain is not None
    plain, difference, low, high, p_value = found.gain
    openings = _OF_ADAPTING if found.track_record.is_for_this_model else _OF_ANOTHER_MODEL
    opening = openings[str(found.adapting)]
    compared = score_name(found, "accuracy" if found.main_score == "accuracy" else "f1")
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    if compared != "macro F1":  # whose rare classes can set the interval at odds with the test
        chance = f"a difference of {100 * low:+.1f} to {100 * high:+.1f} points, {chance}"
    return first, (
        f"{opening}: {compared} is {percent(plain + difference)}, against {percent(plain)} for the "
        f"default model trained on the source alone ({chance})."
    )


def cautions(found: Findings) -> list[str]:
    """Reasons to doubt the verdict."""
    if found.measured is None:
        if found.track_record.is_for_this_model:
            return []
        return [
            "These ranges were calibrated on skda's default model with no target labels, and this "
            "is another kind. One that knows more, from labels or an encoder, may beat them."
        ]
    told, scores = [], found.measured.scores
    if not found.measured.looks_random:
        told.append(
            "The sample is easier or harder than a random one would be, so its figures may not "
            "hold for the whole target."
        )
    if scores.accuracy.low > found.estimated.accuracy.high + _FAR_ABOVE:
        told.append(
            "The sample scores far above the estimate from raw text. If the model learned from "
            "these labels, the figures mean nothing."
        )
    is_mean = found.task == "classes" and found.main_score == "f1"
    supports = [each.n_true or 0 for each in scores.classes]
    if is_mean and (caution := macro_f1_caution(supports, len(found.class_mix))):
        told.append(caution)
    return told
