"""What a shift report asks of a model, be it a classifier or a tagger."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from skda.domains import stack_domains
from skda.report.distance import WordCounts
from skda.report.estimate import Predictions
from skda.report.findings import ChangedWord


class Study(ABC):
    """A model beside a plain one that saw only the source, and a judge of both on the target."""

    job: ClassVar[str]
    most_rows: ClassVar[int]
    recipe: ClassVar[Callable]
    model: Any
    label_counts: Counter

    @classmethod
    def train(cls, rows: Any, labels: Any, target: Any, seed: int) -> Any:
        """The job's default model, adapted to the target rows if there are any."""
        X, y, domains = stack_domains(source=(rows, labels), unlabeled=target)
        return cls.recipe(random_state=seed).fit(X, y, sample_domain=domains)

    @property
    @abstractmethod
    def counts(self) -> WordCounts:
        """The words of each source row and each target row."""

    @property
    @abstractmethod
    def predictions(self) -> Predictions:
        """What the judge, the model and the plain one make of the target."""

    @abstractmethod
    def source_accuracy(self) -> float:
        """A plain model's accuracy on held-out source rows."""

    @abstractmethod
    def changed_words(self, n_shown: int) -> list[ChangedWord]:
        """The words that the model reads most unlike the plain one."""

    @abstractmethod
    def uncertainty(self) -> np.ndarray:
        """How much each target row is worth labelling."""

    @abstractmethod
    def describe(self, row: int) -> tuple[str, str, float]:
        """A target row's text, the model's guess, and the chance that it is right."""
