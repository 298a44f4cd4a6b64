"""What the classifiers share: checked input, coded labels and linear prediction."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from skda._checks import row_weights
from skda.corpus import encode, object_array
from skda.domains import (
    DomainAwareMixin,
    DomainError,
    Wrapper,
    check_same_length,
    class_labels,
    labeled_rows,
    row_roles,
)

FLOATS = (np.float64, np.float32)


class Rows(NamedTuple):
    """The labels, domains and weights of the rows given to ``fit``."""

    classes: np.ndarray
    codes: np.ndarray  # Places in ``classes``; -1 is no label.
    target: np.ndarray
    weights: np.ndarray

    @property
    def labeled(self) -> np.ndarray:
        return self.codes >= 0

    def one_hot(self) -> np.ndarray:
        """Shape (n_rows, n_classes), with zeros for unlabelled rows."""
        return (self.codes[:, None] == np.arange(len(self.classes))).astype(float)


def read_rows(X: Any, y: Any, sample_weight: Any, sample_domain: Any) -> Rows:
    """Check and code the arguments of a classifier's ``fit``."""
    labels = class_labels(y)
    check_same_length(X, labels)
    labeled, target = row_roles(labels, sample_domain)
    classes, known_codes = _encode_classes(labels[labeled])
    codes = np.full(len(labels), -1)
    codes[labeled] = known_codes
    if sample_domain is not None:
        _check_shared_classes(classes, known_codes, np.asarray(sample_domain)[labeled])
    weights = row_weights(sample_weight, len(labels), "sample_weight")
    if not weights[labeled].any():
        raise ValueError("Every labelled row has zero sample_weight.")
    return Rows(classes, codes, target, weights)


def _check_shared_classes(classes: np.ndarray, codes: np.ndarray, domains: np.ndarray) -> None:
    """Refuse domains that seem to name the same classes in different ways."""
    domains = np.maximum(domains, -1)
    found = {domain: set(codes[domains == domain].tolist()) for domain in np.unique(domains)}
    # The target first and then the last source, since the first source sets the names.
    for domain, own in sorted(found.items(), key=lambda item: (item[0] >= 0, -item[0])):
        others = set().union(*(theirs for key, theirs in found.items() if key != domain))
        # A source may add classes of its own, and a target may lack some and add some.
        is_like = len(own) == len(others) or (domain < 0 and not own & others)
        if len(own) < 2 or not others or not is_like or own == others:
            continue
        ours, theirs = (classes[sorted(side)[:5]].tolist() for side in (own - others, others - own))
        name = "The target" if domain < 0 else f"Source {domain}"
        problem = (
            f"{name} has the labels {ours} where the other rows have {theirs}. If they mean the "
            "same, name them alike. If they are other classes, give those rows in one source."
        )
        if not own & others:
            raise DomainError(problem, int(domain))
        if len(own) <= 3:
            warnings.warn(problem, stacklevel=4)
            return


def _encode_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if not len(labels):
        raise ValueError("No row has a label. Give labelled rows of at least two classes.")
    if labels.dtype.kind == "c":
        raise ValueError("Complex data not supported: y must hold classes.")
    try:
        seen, codes = encode(labels.tolist())
        plain = all(isinstance(label, str | int | float | np.generic) for label in seen)
        classes, order = np.unique(object_array(seen), return_inverse=True)
    except TypeError:
        kinds = ", ".join(sorted({type(label).__name__ for label in labels}))
        raise ValueError(f"Labels must be all strings or all numbers, not {kinds}.") from None
    if plain:
        classes = np.array(classes.tolist(), dtype=None if labels.dtype == object else labels.dtype)
    if classes.dtype.kind == "f":
        if np.isinf(classes).any():
            raise ValueError("Input y contains infinity. Use NaN or None for a missing label.")
        if (classes % 1).any() and len(classes) > max(len(labels) / 2, 5):
            raise ValueError("Unknown label type: y looks continuous, but must hold classes.")
    if len(classes) < 2:
        raise ValueError(
            f"The labelled rows hold only one class, {classes.tolist()[0]!r}. Give at least two."
        )
    return classes, order[codes]


def read_matrix(estimator: Any, X: Any, *, reset: bool) -> Any:
    """X as a finite float array or CSR matrix, with the columns that ``fit`` saw."""
    if not reset and _is_ready(estimator, X):
        return X
    if not reset:
        check_is_fitted(estimator)
    return validate_data(estimator, X, accept_sparse="csr", dtype=FLOATS, reset=reset)


def _is_ready(estimator: Any, X: Any) -> bool:
    # scikit-learn's own checks cost more than predicting one short text does.
    return (
        sparse.issparse(X)
        and X.format == "csr"
        and X.dtype in FLOATS
        and X.shape[1:] == (getattr(estimator, "n_features_in_", None),)
        and hasattr(estimator, "classes_")
        and np.isfinite(X.data).all()
    )


def accuracy(model: Any, X: Any, y: Any, sample_weight: Any, sample_domain: Any = None) -> float:
    """The weighted share of labelled rows that a model gets right."""
    X, y, weights, domains = labeled_rows(X, class_labels(y), sample_weight, sample_domain)
    predicted = model.predict(X) if domains is None else model.predict(X, sample_domain=domains)
    return float(np.average(predicted.astype(object) == y.astype(object), weights=weights))


class SoftmaxClassifier(DomainAwareMixin, ClassifierMixin, BaseEstimator):
    """Base of classifiers whose probabilities are the softmax of their scores."""

    classes_: np.ndarray
    coef_: np.ndarray
    intercept_: np.ndarray

    def _keep_weights(self, weights: np.ndarray, bias: np.ndarray) -> None:
        """Store weights of shape (n_features, n_classes); two classes need only the difference."""
        if weights.shape[1] == 2:
            weights, bias = np.diff(weights), np.diff(bias)
        self.coef_, self.intercept_ = np.ascontiguousarray(weights).T, bias

    def _scores(self, X: Any) -> np.ndarray:
        """A column a class, or one column of log odds for two classes."""
        X = read_matrix(self, X, reset=False)
        return X @ self.coef_.T + self.intercept_

    def predict_log_proba(self, X: Any) -> np.ndarray:
        """Each class's log probability, in the order of ``classes_``."""
        return log_softmax(class_scores(self._scores(X)), axis=1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's probability, in the order of ``classes_``."""
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row."""
        best = best_classes(class_scores(self._scores(X)))
        return self.classes_.take(best)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy on the labelled rows."""
        return accuracy(self, X, y, sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class ClassifierWrapper(Wrapper):
    """Base of classifiers that fit another one."""

    def score(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> float:
        """Accuracy on the labelled rows."""
        return accuracy(self, X, y, sample_weight, sample_domain)

    def _saved_state(self) -> dict[str, Any]:
        """What a model file holds: nothing about each training row."""
        state: Any = self.__getstate__()
        return {name: value for name, value in state.items() if name not in ("labels_", "weights_")}


class DecisionMixin:
    """Offers a ``SoftmaxClassifier``'s scores."""

    def decision_function(self: Any, X: Any) -> np.ndarray:
        """Each class's score; for two classes, the log odds of the second."""
        scores = self._scores(X)
        return scores[:, 0] if scores.shape[1] == 1 else scores


def best_classes(scores: np.ndarray) -> np.ndarray:
    """Each row's highest column. ``argmax`` is slow along rows of two."""
    return scores[:, 1] > scores[:, 0] if scores.shape[1] == 2 else scores.argmax(axis=1)


def class_scores(scores: np.ndarray) -> np.ndarray:
    """A column a class, also where two classes have one score between them."""
    return np.outer([-0.5, 0.5], scores).T if scores.shape[1:] in ((), (1,)) else scores
