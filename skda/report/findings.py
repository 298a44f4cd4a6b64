"""What a shift report finds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from skda.metrics import macro_f1, micro_f1
from skda.report.distance import Distance

# One class a row, several labels a row, a tag a token, or spans of tokens.
Task = Literal["classes", "labels", "tags", "spans"]

_RARE = 0.4  # of an even share
_WIDEST_USEFUL = 0.25  # which is what about 60 random labels give
_SIGNIFICANT = 0.05


class Score(NamedTuple):
    """A score from 0 to 1, and the range in which the truth should lie."""

    value: float
    low: float
    high: float


class ClassScores(NamedTuple):
    """One label's figures. The last three need a sample, and a score that has no case is None."""

    label: str
    f1: Score | None
    n_predicted: int
    n_true: int | None = None
    precision: Score | None = None
    recall: Score | None = None


class Scores(NamedTuple):
    """``f1`` is the micro average for spans and for several labels a row, and else the macro."""

    accuracy: Score
    f1: Score
    classes: list[ClassScores]


class Gain(NamedTuple):
    """The plain model's score, the model's lead over it with a 95% interval, and a paired test."""

    plain: float
    difference: float
    low: float
    high: float
    p_value: float


class Measured(NamedTuple):
    """What a labelled sample shows; ``gains`` has ``accuracy`` and ``f1``."""

    n_rows: int
    scores: Scores
    gains: dict[str, Gain]
    looks_random: bool


class TrackRecord(NamedTuple):
    """How the main estimate did on public corpora, with each family left out of its own fit."""

    n_pairs: int
    n_families: int
    coverage: float
    mean_error: float
    is_for_this_model: bool


class Estimate(NamedTuple):
    """An estimated accuracy, and how far such estimates were off over ``n_pairs`` public pairs."""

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

    task: Task
    n_source: int
    n_target: int
    distance: Distance
    estimated: Scores
    track_record: TrackRecord
    measured: Measured | None
    source_accuracy: float
    source_f1: float
    class_mix: list[ClassShare]
    changed: float
    lessons: list[ChangedWord]
    to_label: list[LabelingCandidate]

    @property
    def is_tagging(self) -> bool:
        return self.task in ("tags", "spans")

    @property
    def unit(self) -> str:
        """What the rows are."""
        return "sentences" if self.is_tagging else "texts"

    @property
    def rare_class(self) -> str | None:
        """The source's rarest class, if it is so rare that accuracy would hide its misses."""
        return rare_class(self.task, self.class_mix)

    @property
    def main_score(self) -> str:
        """The score that matters most for the task: ``accuracy``, ``f1`` or ``rare_class_f1``."""
        return main_score(self.task, self.class_mix)

    def main(self, scores: Scores) -> Score:
        """That score among these. It is anything at all for a class that they have no case of."""
        if self.main_score != "rare_class_f1":
            return getattr(scores, self.main_score)
        own = (each.f1 for each in scores.classes if each.label == self.rare_class and each.f1)
        return next(own, Score(0.0, 0.0, 1.0))

    @property
    def can_tell(self) -> bool:
        """Whether the raw text alone bounds the main score closely enough to act on."""
        return can_tell(self.main(self.estimated), self.distance)

    @property
    def gain(self) -> Gain | None:
        """What adapting gained on the sample: in F1, unless accuracy is the main score."""
        name = "accuracy" if self.main_score == "accuracy" else "f1"
        return self.measured.gains[name] if self.measured else None

    @property
    def adapting(self) -> str | None:
        """Given a sample: ``helped``, ``hurt`` or ``unclear``."""
        if self.gain is None:
            return None
        if self.gain.p_value >= _SIGNIFICANT:
            return "unclear"
        return "helped" if self.gain.difference > 0 else "hurt"


def f1_metric(task: Task) -> Callable:
    """Micro F1 where an item may have no label, and else macro F1."""
    return micro_f1 if task in ("labels", "spans") else macro_f1


def rare_class(task: Task, mix: list[ClassShare]) -> str | None:
    present = [share for share in mix if share.source]
    rarest = min(present, key=lambda share: share.source)
    return rarest.label if task == "classes" and rarest.source * len(present) < _RARE else None


def main_score(task: Task, mix: list[ClassShare]) -> str:
    if rare_class(task, mix) is not None:
        return "rare_class_f1" if len(mix) == 2 else "f1"
    return "f1" if task in ("labels", "spans") else "accuracy"


def can_tell(main: Score, distance: Distance) -> bool:
    return main.high - main.low <= _WIDEST_USEFUL and not distance.looks_foreign
