"""Several labels a row, as a binary classifier for each."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator

_CERTAIN = 30.0  # a logit


class BinaryRelevance(BaseEstimator):
    """What ``SelfTrainer`` keeps in ``estimator_`` for a multi-label ``y``.

    Attributes
    ----------
    estimators_ : list
        For each label a fitted ``SelfTrainer``; or a bool, if no labelled row differs in it.
    classes_ : ndarray of shape (n_labels,)
        The columns' numbers, or their names if ``y`` was a data frame.
    """

    def fit_each(self, y: np.ndarray, fit: Callable[[int], Any]) -> Self:
        """Call ``fit`` with each column of ``y`` that has both values."""
        self.classes_ = np.arange(y.shape[1])
        present, absent = (y == 1).any(axis=0).tolist(), (y == 0).any(axis=0).tolist()
        self.estimators_ = [
            fit(label) if present[label] and absent[label] else present[label]
            for label in range(y.shape[1])
        ]
        return self

    def name_labels(self, names: Any) -> None:
        """Give the columns names, which ``classes_`` then holds."""
        self.classes_ = np.array(list(names))

    def log_odds(self, X: Any, sample_domain: Any) -> np.ndarray:
        """A column for each label."""
        odds = np.empty((X.shape[0] if hasattr(X, "shape") else len(X), len(self.classes_)))
        for label, model in enumerate(self.estimators_):
            if isinstance(model, bool):
                odds[:, label] = _CERTAIN if model else -_CERTAIN
            else:
                odds[:, label] = model.decision_function(X, sample_domain)
        return odds

    @property
    def n_features_in_(self) -> int:
        return next(m for m in self.estimators_ if not isinstance(m, bool)).n_features_in_
