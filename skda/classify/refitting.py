"""Fitting one classifier many times over, on other labels for the same rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from skda._threads import thread_map
from skda.classify.base import class_scores
from skda.corpus.coded import object_array
from skda.domains.routing import call_inner, fit_inner, takes_parameter
from skda.domains.rows import domain_signs, take_rows


class Labeling(NamedTuple):
    """A class code (-1 for none) and a weight for every row."""

    codes: np.ndarray
    weights: np.ndarray

    def without(self, rows: np.ndarray) -> "Labeling":
        codes = self.codes.copy()
        codes[rows] = -1
        return Labeling(codes, self.weights)

    def class_totals(self, n_classes: int) -> np.ndarray:
        """Each class's total weight, kept above 0."""
        return np.bincount(self.codes + 1, self.weights, n_classes + 1)[1:] + 1e-9

    def balanced(self, n_classes: int) -> "Labeling":
        """The same labels, weighted so that every class counts alike."""
        factors = np.count_nonzero(self.codes >= 0) / n_classes / self.class_totals(n_classes)
        return Labeling(self.codes, self.weights * np.append(factors, 1)[self.codes])


@dataclass(frozen=True)
class Refitter:
    """An unfitted classifier and its rows."""

    estimator: Any
    X: Any
    classes: np.ndarray
    target: np.ndarray
    n_folds: int
    random: np.random.RandomState
    n_jobs: int | None

    def labels(self, codes: np.ndarray) -> np.ndarray:
        return object_array([*self.classes.tolist(), None])[codes]

    def fit(self, labeling: Labeling) -> Any:
        weighted = takes_parameter(self.estimator, "sample_weight")
        return fit_inner(
            self.estimator,
            self.X,
            self.labels(labeling.codes),
            domain_signs(self.target),
            sample_weight=labeling.weights if weighted else None,
        )

    def scores(self, labeling: Labeling, rows: np.ndarray) -> np.ndarray:
        """Some rows' scores under a model of the labelling."""
        if np.count_nonzero(labeling.class_totals(len(self.classes)) > 1e-9) < 2:
            return np.zeros((len(rows), len(self.classes)))
        domains = domain_signs(self.target[rows])
        return centred_scores(self.fit(labeling), take_rows(self.X, rows), self.classes, domains)

    def held_out_scores(self, labeling: Labeling, rows: np.ndarray) -> np.ndarray:
        """Each row's scores under a model that did not see its label, from fresh folds."""
        order = self.random.permutation(len(rows))
        order = order[np.argsort(labeling.codes[rows[order]], kind="stable")]
        folds = [order[fold :: self.n_folds] for fold in range(min(self.n_folds, len(rows)))]
        scores = np.empty((len(rows), len(self.classes)))
        with thread_map(self.n_jobs) as run:
            parts = run(lambda fold: self.scores(labeling.without(rows[fold]), rows[fold]), folds)
        scores[np.concatenate(folds)] = np.concatenate(parts)
        return scores


def centred_scores(model: Any, X: Any, classes: np.ndarray, sample_domain: Any) -> np.ndarray:
    """A fitted model's logits, with a column for each class, even one that it never saw."""
    if hasattr(model, "decision_function"):
        seen = class_scores(call_inner(model, "decision_function", X, sample_domain))
    else:
        seen = np.log(np.maximum(call_inner(model, "predict_proba", X, sample_domain), 1e-12))
    scores = seen = seen.astype(float)
    if seen.shape[1] < len(classes):
        scores = np.repeat(seen.min(axis=1, keepdims=True) - 1, len(classes), axis=1)
        scores[:, np.searchsorted(classes, model.classes_)] = seen
    return scores - scores.sum(axis=1, keepdims=True) / len(classes)
