"""What a shift report finds."""

from dataclasses import dataclass
from typing import NamedTuple

from skda.report.distance import Distance


class Estimate(NamedTuple):
    """An accuracy that was estimated without labels.

    ``mean_error`` is how far such estimates were from the truth over ``n_pairs`` pairs of
    public corpora, and the interval from ``low`` to ``high`` is drawn from the same errors.
    """

    accuracy: float
    low: float
    high: float
    mean_error: float
    n_pairs: int


class ClassShare(NamedTuple):
    """A label's share of the source, and its estimated share of the target."""

    label: str
    source: float
    target: float


class ChangedWord(NamedTuple):
    """A word that the adapted model reads otherwise than the plain one, and its counts."""

    word: str
    plain: str | None
    adapted: str
    in_source: int
    in_target: int


class LabelingCandidate(NamedTuple):
    """A target row worth labelling, what the model makes of it, and how sure it is."""

    row: int
    text: str
    guess: str
    confidence: float


@dataclass(frozen=True)
class Findings:
    """The figures of a report; all shares run from 0 to 1."""

    is_tagging: bool
    n_source: int
    n_target: int
    distance: Distance
    estimate: Estimate
    source_accuracy: float
    class_mix: list[ClassShare]
    changed: float
    lessons: list[ChangedWord]
    to_label: list[LabelingCandidate]
