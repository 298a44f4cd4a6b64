"""The top of the page: the verdict, the scores, and how far to trust them."""

from collections.abc import Iterator

from skda.report.advice import SAMPLE_COMMANDS
from skda.report.findings import Findings
from skda.report.page.markup import Markup, command, element
from skda.report.wording import cautions, percent, score_name, span, verdict

_LARGE_MAJORITY = 0.8


def headline(found: Findings) -> Iterator[Markup]:
    """The verdict comes before any figure."""
    first, more = verdict(found)
    told = [element("p", element("strong", first)), element("p", more)]
    told += [element("p", caution) for caution in cautions(found)]
    needs_labels = not (found.measured or found.can_tell)
    if needs_labels:
        told += map(command, SAMPLE_COMMANDS)
    is_doubtful = needs_labels or bool(cautions(found))
    yield element("div", *told, class_="verdict" + " doubtful" * is_doubtful)
    yield element("div", *_score_cards(found), *_distance_cards(found), class_="cards")
    yield element("p", _basis(found), class_="soft")


def _card(label: str, figure: str, remark: str) -> Markup:
    parts = element("strong", figure), element("span", remark, class_="soft")
    return element("div", label[0].upper() + label[1:], *parts, class_="card")


def _score_cards(found: Findings) -> Iterator[Markup]:
    scores = found.measured.scores if found.measured else found.estimated
    shown = {found.main_score: found.main(scores)}
    if found.task == "classes":  # beside spans or several labels, an accuracy only misleads
        other = "f1" if found.main_score == "accuracy" else "accuracy"
        shown[other] = getattr(scores, other)
    for name, score in shown.items():
        label = score_name(found, name)
        if found.measured:
            figure = "–" if score == (0, 0, 1) else percent(score.value)
            remark = f"95% interval {span(score)}"
        else:
            label, figure = f"likely {label}", span(score)
            remark = f"best guess {percent(score.value)}" if found.can_tell else "with no labels"
        if name == "accuracy" and (majority := _majority(found)) >= _LARGE_MAJORITY:
            remark += f"; always giving the commonest class gets about {percent(majority)}"
        yield _card(label, figure, remark)


def _majority(found: Findings) -> float:
    if found.measured:
        most = max(each.n_true or 0 for each in found.measured.scores.classes)
        return most / found.measured.n_rows
    return max(share.target for share in found.class_mix)


def _distance_cards(found: Findings) -> Iterator[Markup]:
    distance = found.distance
    yield _card(
        "Domains told apart", percent(distance.separability), "of the time; 50% if they are alike"
    )
    yield _card(
        "Unknown target words",
        percent(distance.unknown_tokens, 1),
        f"against {percent(distance.unknown_in_source, 1)} in new source text; "
        f"{percent(distance.unknown_types)} of distinct words",
    )


def _basis(found: Findings) -> str:
    name = "accuracy" if found.main_score == "accuracy" else "f1"
    on_source = found.source_accuracy if name == "accuracy" else found.source_f1
    source = (
        f"On held-out source text, a plain model's {score_name(found, name)} is "
        f"{percent(on_source)}."
    )
    if found.measured:
        return (
            "These figures hold if the sample was drawn at random and the model never learned its "
            f"labels. From the raw text alone, {score_name(found, found.main_score)} was put at "
            f"{span(found.main(found.estimated))}. {source}"
        )
    record = found.track_record
    return (
        "The ranges use no target label. The main one held the truth on "
        f"{record.coverage * record.n_pairs:.0f} of {record.n_pairs} pairs of public corpora, and "
        "its best guess was off by "
        f"{100 * record.mean_error:.0f} points on average. They cannot see classes that are new or "
        "mean something else in the target, and run low for a model that had target labels. "
        + source
    )
