"""A prediction for each labelled row from a model that did not learn from it."""

from typing import Any

import numpy as np
from sklearn.utils.parallel import Parallel, delayed

from skda.domains.routing import call_inner, fit_inner
from skda.domains.rows import domain_signs, label_array, row_roles, take_rows
from skda.domains.split import DomainSplit


def out_of_fold_predict(
    estimator: Any,
    X: Any,
    y: Any,
    *,
    sample_domain: Any = None,
    cv: Any = 5,
    method: str = "predict",
    n_jobs: int | None = None,
) -> np.ndarray:
    """Predict each labelled row with a model that did not see its label.

    ``cross_val_predict`` cannot, since it wants every row in some test fold.

    Parameters
    ----------
    estimator : classifier or tagger
    X, y, sample_domain
        As for ``fit``.
    cv : int or splitter, default=5
        A number means ``DomainSplit(cv)``.
    method : {"predict", "predict_proba"}, default="predict"
    n_jobs : int, optional
        Folds to fit at once.

    Returns
    -------
    ndarray with a row for each row of X
        Rows that no fold tests hold ``None``, or NaN where predictions are floats.
        Probabilities have a column for each class, in sorted order.

    Examples
    --------
    >>> from sklearn.neighbors import KNeighborsClassifier
    >>> X, y = [[0], [1], [8], [9], [5]], ["low", "low", "high", "high", None]
    >>> out_of_fold_predict(KNeighborsClassifier(1), X, y, cv=2).tolist()
    ['low', 'low', 'high', 'high', None]
    """
    if method not in ("predict", "predict_proba"):
        raise ValueError(f"method must be 'predict' or 'predict_proba', not {method!r}.")
    labels = label_array(y)
    roles = row_roles(labels, sample_domain)
    domains = domain_signs(roles.target) if sample_domain is None else np.asarray(sample_domain)
    splitter = DomainSplit(int(cv)) if isinstance(cv, int | np.integer) else cv
    folds = list(splitter.split(X, labels, domains))
    results = Parallel(n_jobs)(
        delayed(_predict_fold)(estimator, method, X, labels, domains, *fold) for fold in folds
    )
    if method == "predict":
        floats = all(predicted.dtype.kind == "f" for predicted, _ in results)
        merged = np.full(len(labels), np.nan if floats else None)
        for (_, test), (predicted, _) in zip(folds, results, strict=True):
            merged[test] = predicted
        return merged
    # A fold may lack a rare class.
    classes = np.unique(np.concatenate([seen for _, seen in results]))
    merged = np.full((len(labels), len(classes)), np.nan)
    for (_, test), (probabilities, seen) in zip(folds, results, strict=True):
        merged[test] = 0
        merged[np.ix_(test, np.searchsorted(classes, seen))] = probabilities
    return merged


def _predict_fold(
    estimator: Any,
    method: str,
    X: Any,
    labels: np.ndarray,
    domains: np.ndarray,
    train: np.ndarray,
    test: np.ndarray,
) -> tuple[np.ndarray, Any]:
    model = fit_inner(estimator, take_rows(X, train), labels[train], domains[train])
    predicted = call_inner(model, method, take_rows(X, test), domains[test])
    classes = getattr(model, "classes_", None)
    return label_array(predicted) if method == "predict" else predicted, classes
