"""What a shift report asks of a model, be it a classifier or a tagger."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

import numpy as np

from skda.domains import stack_domains
from skda.metrics import Outcomes
from skda.report.distance import WordCounts
from skda.report.estimate import Expected, Outlook
from skda.report.findings import ChangedWord, ClassShare, Task


class SampleError(ValueError):
    """A fault in the labelled sample, rather than in the source."""


class Study(ABC):
    """A model beside a plain one that saw only the source, and a judge of it on the target.

    Of the model, a study needs only ``predict``.

    Attributes
    ----------
    labels : list of str
        The classes, tags or types of span that are scored.
    judged : ndarray of shape (n_items, n_labels)
        The judge's probabilities for each target text or token.
    chosen, plain_chosen : ndarray of shape (n_items,) or (n_items, n_labels)
        What the model and the plain one make of them.
    """

    most_rows: ClassVar[int]
    recipe: ClassVar[Callable]
    task: Task
    model: Any
    plain: Any
    target: np.ndarray
    labels: list[str]
    counts: WordCounts
    judged: np.ndarray
    chosen: np.ndarray
    plain_chosen: np.ndarray

    @classmethod
    def train(cls, rows: Any, labels: Any, target: Any, seed: int) -> Any:
        """The job's default model, adapted to the target rows if there are any."""
        X, y, domains = stack_domains(source=(rows, labels), unlabeled=target)
        return cls.recipe(random_state=seed).fit(X, y, sample_domain=domains)

    def outlook(self) -> Outlook:
        """What the judge expects of the model, as it stands and were it wrong in known ways."""
        others = list(map(self.expected, self.under_other_mixes()))
        return Outlook(self.expected(self.judged), others, self.expected(self.conceded()))

    def under_other_mixes(self) -> Sequence[np.ndarray]:
        """The judge's probabilities, had the target another class prior than it seems to."""
        return []

    def conceded(self) -> np.ndarray:
        """The judge's probabilities, were the model the one that is right where they differ."""
        judged, items, best = self.judged.copy(), np.arange(len(self.judged)), self.judged.argmax(1)
        judged[items, best] = self.judged[items, self.chosen]
        judged[items, self.chosen] = self.judged[items, best]
        return judged

    def expected(self, judged: np.ndarray) -> Expected:
        """What the model would score if the labels fell with these probabilities."""
        chances, size = self.chances(judged), judged.shape[1]
        counts = np.bincount(self.chosen, chances, size), np.bincount(self.chosen, None, size)
        return Expected(float(chances.mean()), np.concatenate([*counts, judged.sum(axis=0)]))

    def chances(self, judged: np.ndarray) -> np.ndarray:
        """The probability that the model is right about each item."""
        return judged[np.arange(len(judged)), self.chosen]

    def changed(self) -> float:
        """The share of the items that the model labels otherwise than the plain one."""
        differs = self.chosen != self.plain_chosen
        return float(differs.reshape(len(differs), -1).any(axis=1).mean())

    def is_default(self) -> bool:
        """Whether the model is of the kind on which the estimate's errors were measured."""
        model = getattr(getattr(self.model, "recognizer", None), "tagger_", self.model)
        if not hasattr(model, "get_params") or _settings(model) != _settings(type(self).recipe()):
            return False
        # Only a tagger keeps a sign that it had target labels.
        return getattr(model[-1], "strategy_", None) not in ("fine-tuned", "stacked")

    def sample_chances(self, rows: Any) -> np.ndarray | None:
        """As ``chances``, for other rows, where a row is one item."""
        return None

    @abstractmethod
    def class_mix(self) -> list[ClassShare]:
        """Each label's share of the source, and of the target as the judge sees it."""

    @abstractmethod
    def source_scores(self) -> dict[str, Any]:
        """What ``evaluate`` says of a plain model on held-out source rows."""

    @abstractmethod
    def changed_words(self, n_shown: int) -> list[ChangedWord]:
        """The words that the model reads most unlike the plain one."""

    @abstractmethod
    def describe(self, row: int) -> tuple[str, str, float]:
        """A target row's text, the model's guess, and the chance that it is right."""

    @abstractmethod
    def outcomes(self, rows: Any, truth: Any) -> tuple[Outcomes, Outcomes]:
        """Of the model and the plain one on a sample: those for accuracy, and those for F1."""

    def check_sample_labels(self, found: Sequence[str]) -> None:
        """Refuse a sample that was labelled for another task."""
        if found and not set(found) & set(self.labels):
            shown = (", ".join(map(repr, sorted(side)[:5])) for side in (found, self.labels))
            raise SampleError("The sample's labels ({}) are not the model's ({}).".format(*shown))


def _settings(model: Any) -> dict[str, str]:
    """The classes that a model is made of, and those of their parameters that shape it."""
    return {
        name: type(value).__name__ if hasattr(value, "get_params") else repr(value)
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] not in ("steps", "random_state", "n_jobs", "memory", "verbose")
    }
