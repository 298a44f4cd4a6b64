"""Estimators that fit another one, and the simplest of them."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, is_classifier
from sklearn.utils import Tags, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skda.domains.routing import DomainAwareMixin, call_inner, fit_inner, native_labels
from skda.domains.rows import check_same_length, class_labels, has_label, label_array, take_rows


def inner_has(method: str) -> Callable[[Any], bool]:
    """For ``available_if``: whether the wrapped estimator has a method."""
    return lambda self: hasattr(getattr(self, "estimator_", self.estimator), method)


def labeled_rows(X: Any, y: Any, *row_params: Any) -> tuple:
    """X, y and each per-row parameter, without the rows that have no label to score against."""
    labels = label_array(y)
    check_same_length(X, labels)
    known = has_label(labels)
    if not known.any():
        raise ValueError("No row has a label, so there is nothing to score against.")
    for values in row_params:
        if values is not None:
            check_same_length(labels, values)
    kept = (None if values is None else np.asarray(values)[known] for values in row_params)
    return (X if known.all() else take_rows(X, known), native_labels(labels[known]), *kept)


class Wrapper(DomainAwareMixin, MetaEstimatorMixin, BaseEstimator):
    """Base of estimators that fit a clone of ``estimator`` into ``estimator_`` and defer to it."""

    estimator: Any
    estimator_: Any

    def _call(self, method: str, X: Any, sample_domain: Any, **params: Any) -> Any:
        check_is_fitted(self, "estimator_")
        return call_inner(self.estimator_, method, X, sample_domain, **params)

    def predict(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """Predict; rows are target rows unless ``sample_domain`` says otherwise."""
        return self._call("predict", X, sample_domain)

    @available_if(inner_has("predict_proba"))
    def predict_proba(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """Each class's probability, in the order of ``classes_``."""
        return self._call("predict_proba", X, sample_domain)

    @available_if(inner_has("predict_log_proba"))
    def predict_log_proba(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """Each class's log probability, in the order of ``classes_``."""
        return self._call("predict_log_proba", X, sample_domain)

    @available_if(inner_has("decision_function"))
    def decision_function(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The wrapped estimator's scores."""
        return self._call("decision_function", X, sample_domain)

    def score(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> float:
        """The wrapped estimator's score on the labelled rows."""
        X, y, sample_weight, sample_domain = labeled_rows(X, y, sample_weight, sample_domain)
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return self._call("score", X, sample_domain, y=y, **weights)

    @property
    def classes_(self) -> np.ndarray:
        return self.estimator_.classes_

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), get_tags(self.estimator)
        tags.estimator_type = inner.estimator_type
        tags.input_tags = deepcopy(inner.input_tags)
        tags.target_tags.required = True
        if is_classifier(self.estimator):
            tags.classifier_tags = deepcopy(inner.classifier_tags)
            tags.classifier_tags.multi_label = False
        return tags


class LabeledOnly(Wrapper):
    """Fit any estimator on the labelled rows alone.

    As a pipeline's last step, it lets the earlier steps see the unlabelled text.

    Parameters
    ----------
    estimator : estimator

    Attributes
    ----------
    estimator_ : estimator
        The fitted clone.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> model = LabeledOnly(LogisticRegression()).fit([[0], [1], [9]], ["low", "high", None])
    >>> model.classes_.tolist()
    ['high', 'low']
    """

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Fit a clone of ``estimator`` on the rows that have a label."""
        if is_classifier(self.estimator):
            y = class_labels(y)
        if not has_label(y).any():
            raise ValueError("No row has a label. Give at least some labelled rows.")
        X, y, sample_weight, sample_domain = labeled_rows(X, y, sample_weight, sample_domain)
        self.estimator_ = fit_inner(
            self.estimator, X, y, sample_domain, sample_weight=sample_weight
        )
        return self

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_
