"""Handing unlabelled rows and per-row parameters to the estimators that take them."""

from inspect import signature
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skda.domains.rows import check_same_length, label_array, row_roles, take_rows

_ROUTED_METHODS = (
    "fit",
    "transform",
    "predict",
    "predict_proba",
    "predict_log_proba",
    "decision_function",
    "score",
)


class DomainAwareMixin:
    """Declares that ``fit`` takes unlabelled rows, and requests ``sample_domain`` by default.

    The request covers each method that has the parameter. List the mixin before
    ``BaseEstimator``.
    """

    takes_unlabeled_rows = True

    def __init_subclass__(cls, **kwargs: Any) -> None:
        for method in _ROUTED_METHODS:
            if "sample_domain" in _parameters(cls, method):
                setattr(cls, f"__metadata_request__{method}", {"sample_domain": True})
        super().__init_subclass__(**kwargs)


def _parameters(kind: type, method: str) -> frozenset[str]:
    function = getattr(kind, method, None)
    return frozenset(signature(function).parameters if callable(function) else ())


def _delegate(estimator: Any) -> Any:
    """The estimator to which this one passes its rows and parameters on, if any."""
    if isinstance(estimator, Pipeline):
        return estimator.steps[-1][1]
    is_search = hasattr(type(estimator), "fit") and hasattr(estimator, "refit")
    return estimator.estimator if is_search or isinstance(estimator, FrozenEstimator) else None


def takes_unlabeled(estimator: Any) -> bool:
    """Whether an estimator, or a pipeline's last step, declares that it takes unlabelled rows."""
    if (inner := _delegate(estimator)) is not None:
        return takes_unlabeled(inner)
    return getattr(estimator, "takes_unlabeled_rows", False)


def takes_parameter(estimator: Any, name: str, method: str = "fit") -> bool:
    """Whether a method of an estimator, or of a pipeline's last step, has this parameter."""
    if (inner := _delegate(estimator)) is not None:
        return takes_parameter(inner, name, method)
    return name in _parameters(type(estimator), method)


def addressed(estimator: Any, name: str) -> list[str]:
    """The keywords under which ``fit``, with routing off, takes one per-row parameter.

    The domains go to every step of a pipeline that takes them, weights to its last step alone.
    """
    if isinstance(estimator, FrozenEstimator):
        return []
    if isinstance(estimator, Pipeline):
        steps = estimator.steps if name == "sample_domain" else estimator.steps[-1:]
        return [f"{label}__{key}" for label, step in steps for key in addressed(step, name)]
    if (inner := _delegate(estimator)) is not None:
        return addressed(inner, name)
    return [name] if name in _parameters(type(estimator), "fit") else []


def fit_inner(estimator: Any, X: Any, y: Any, sample_domain: Any = None, **row_params: Any) -> Any:
    """Fit a clone of a wrapped estimator on the rows and parameters that it takes.

    Parameters
    ----------
    estimator : estimator
        Any estimator or pipeline. A ``FrozenEstimator`` is returned as it is.
    X, y, sample_domain
        As for ``fit``. Unlabelled rows are dropped unless the estimator takes them.
    **row_params : array-like of shape (n_rows,)
        Such as ``sample_weight``. ``None`` is left out; one that the estimator cannot take is
        an error, since dropping it would change the result unseen.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> fit_inner(DummyClassifier(), [[0], [1], [2]], [-1, 1, None]).classes_.tolist()
    [-1, 1]
    """
    model = clone(estimator)
    if isinstance(model, FrozenEstimator):
        return model
    roles = row_roles(y, sample_domain)
    check_same_length(X, roles.labeled)
    params = {name: value for name, value in row_params.items() if value is not None}
    for name, value in params.items():
        if not addressed(model, name):
            raise ValueError(f"{type(model).__name__}.fit does not take {name}; use one that does.")
        check_same_length(X, np.asarray(value))
    if sample_domain is not None:
        params["sample_domain"] = np.asarray(sample_domain)
    if not takes_unlabeled(model):
        if not roles.labeled.any():
            raise ValueError("No row has a label. Give at least some labelled rows.")
        if not roles.labeled.all():
            X = take_rows(X, roles.labeled)
            params = {name: np.asarray(value)[roles.labeled] for name, value in params.items()}
        y = native_labels(label_array(y)[roles.labeled])
    keywords = {key: value for name, value in params.items() for key in addressed(model, name)}
    if not keywords:
        return model.fit(X, y)
    # Prefixes reach every step, whether or not the user has asked for routing.
    with config_context(enable_metadata_routing=False):
        return model.fit(X, y, **keywords)


def native_labels(labels: np.ndarray) -> np.ndarray:
    """Numbers that are held as objects become a numeric array, which stock estimators need."""
    if labels.dtype == object and all(
        isinstance(v, int | float | np.number | np.bool_) for v in labels
    ):
        return np.array(labels.tolist())
    return labels


def call_inner(
    estimator: Any, method: str, X: Any, sample_domain: Any = None, **params: Any
) -> Any:
    """Call a fitted estimator's method, with ``sample_domain`` for the steps that take it."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps[:-1]:
            if step is not None and step != "passthrough":
                X = call_inner(step, "transform", X, sample_domain)
        return call_inner(estimator.steps[-1][1], method, X, sample_domain, **params)
    if sample_domain is not None:
        if isinstance(estimator, FrozenEstimator):
            return call_inner(estimator.estimator, method, X, sample_domain, **params)
        if "sample_domain" in _parameters(type(estimator), method):
            params["sample_domain"] = sample_domain
    return getattr(estimator, method)(X, **params)
