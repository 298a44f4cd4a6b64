"""Fitting one classifier many times over, on other labels for the same rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from skda._threads import thread_count, thread_map
from skda.classify.base import Rows, class_scores
from skda.classify.linear.ridge import NaiveBayesRidge
from skda.classify.linear.scaled import QuickRefits, ScaledClassifier
from skda.classify.linear.svm import NaiveBayesSVM
from skda.classify.vectorize.encoded import terms_of
from skda.corpus import object_array
from skda.domains import call_inner, domain_signs, fit_inner, take_rows, takes_parameter

# Smaller fits are mostly Python, so their threads would only wait for each other.
_ENTRIES_FOR_THREADS = 150_000


class Labeling(NamedTuple):
    """A class code (-1 for none) and a weight for every row."""

    codes: np.ndarray
    weights: np.ndarray

    def without(self, rows: np.ndarray) -> Labeling:
        codes = self.codes.copy()
        codes[rows] = -1
        return Labeling(codes, self.weights)

    def class_totals(self, n_classes: int) -> np.ndarray:
        """Each class's total weight, kept above 0."""
        return np.bincount(self.codes + 1, self.weights, n_classes + 1)[1:] + 1e-9

    def mix(self, n_classes: int) -> np.ndarray:
        """Each class's share of the weight."""
        totals = self.class_totals(n_classes)
        return totals / totals.sum()

    def as_rows(self, classes: np.ndarray, target: np.ndarray) -> Rows:
        """What ``read_rows`` would make of it: just the classes that some row has."""
        seen = np.bincount(self.codes + 1, minlength=len(classes) + 1)[1:] > 0
        codes = np.append(np.cumsum(seen) - 1, -1)[self.codes]
        return Rows(classes[seen], codes, target, self.weights)

    def balanced(self, n_classes: int, power: float = 1.0) -> Labeling:
        """The same labels and total weight, with every class counting alike if ``power`` is 1."""
        totals = self.class_totals(n_classes)
        factors = (totals + 1) ** -power
        factors *= totals.sum() / (factors @ totals)
        return Labeling(self.codes, self.weights * np.append(factors, 1)[self.codes])


@dataclass(frozen=True)
class Refitter:
    """An unfitted classifier and its rows."""

    estimator: Any
    X: Any
    rows: Rows
    n_folds: int
    random: np.random.RandomState
    n_jobs: int | None

    @property
    def classes(self) -> np.ndarray:
        return self.rows.classes

    def labels(self, codes: np.ndarray) -> np.ndarray:
        return object_array([*self.classes.tolist(), None])[codes]

    def fit(self, labeling: Labeling) -> Any:
        weighted = takes_parameter(self.estimator, "sample_weight")
        return fit_inner(
            self.estimator,
            self.X,
            self.labels(labeling.codes),
            domain_signs(self.rows.target),
            sample_weight=labeling.weights if weighted else None,
        )

    def scores(self, labeling: Labeling, rows: np.ndarray) -> np.ndarray:
        """Some rows' scores under a model of the labelling."""
        if np.count_nonzero(labeling.class_totals(len(self.classes)) > 1e-9) < 2:
            return np.zeros((len(rows), len(self.classes)))
        if self._quick is not None:
            given = labeling.as_rows(self.classes, self.rows.target)
            return _centred(self._quick.scores(given, rows), given.classes, self.classes)
        return self.scores_under(self.fit(labeling), rows)

    def scores_under(self, model: Any, rows: np.ndarray) -> np.ndarray:
        """Some rows' scores under a model that ``fit`` gave."""
        domains = domain_signs(self.rows.target[rows])
        return centred_scores(model, take_rows(self.X, rows), self.classes, domains)

    def held_out_scores(
        self, labeling: Labeling, rows: np.ndarray, at_once: bool = False
    ) -> np.ndarray:
        """Each row's scores under a model that did not see its label, from fresh folds or one."""
        if at_once:
            return self.scores(labeling.without(rows), rows)
        order = self.random.permutation(len(rows))
        order = order[np.argsort(labeling.codes[rows[order]], kind="stable")]
        folds = [order[fold :: self.n_folds] for fold in range(min(self.n_folds, len(rows)))]
        # Class by class, since numpy is slow to sum along rows of two or three.
        scores = np.empty((len(rows), len(self.classes)), order="F")
        with thread_map(self._n_threads) as run:
            parts = run(lambda fold: self.scores(labeling.without(rows[fold]), rows[fold]), folds)
        scores[np.concatenate(folds)] = np.concatenate(parts)
        return scores

    def reversed(self, target: np.ndarray) -> Refitter:
        """The same, with other rows for the target, and without an encoder's vectors.

        With them, the trip back gave a worse class mix where that had shifted far.
        """
        return replace(self, X=terms_of(self.X), rows=self.rows._replace(target=target))

    def with_scaling(self, **powers: float) -> Refitter:
        """The same, with terms scaled in another way if the classifier scales them."""
        if not isinstance(self.estimator, ScaledClassifier):
            return self
        return replace(self, estimator=clone(self.estimator).set_params(**powers))

    @cached_property
    def _quick(self) -> QuickRefits | None:
        is_own = type(self.estimator) in (NaiveBayesRidge, NaiveBayesSVM)  # not a subclass's fit
        return QuickRefits(self.estimator, self.X, self.rows) if is_own else None

    @cached_property
    def _n_threads(self) -> int:
        n_threads = thread_count(self.n_jobs)
        return 1 if self._quick and self._quick.X.nnz < _ENTRIES_FOR_THREADS else n_threads


def centred_scores(model: Any, X: Any, classes: np.ndarray, sample_domain: Any) -> np.ndarray:
    """A fitted model's logits, with a column for each class, even one that it never saw."""
    if hasattr(model, "decision_function"):
        seen = class_scores(call_inner(model, "decision_function", X, sample_domain))
    else:
        seen = np.log(np.maximum(call_inner(model, "predict_proba", X, sample_domain), 1e-12))
    return _centred(seen, model.classes_, classes)


def _centred(seen: np.ndarray, seen_classes: np.ndarray, classes: np.ndarray) -> np.ndarray:
    scores = seen = seen.astype(float, order="F")
    if seen.shape[1] < len(classes):
        scores = np.repeat(seen.min(axis=1, keepdims=True) - 1, len(classes), axis=1)
        scores[:, np.searchsorted(classes, seen_classes)] = seen
    return scores - scores.sum(axis=1, keepdims=True) / len(classes)
