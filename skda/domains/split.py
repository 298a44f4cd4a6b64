"""Cross-validation that keeps unlabelled rows for training."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_random_state
from sklearn.utils.parallel import Parallel, delayed

from skda.corpus.coded import encode
from skda.domains.routing import call_inner, fit_inner
from skda.domains.rows import (
    check_same_length,
    domain_signs,
    is_tag_list,
    label_array,
    row_roles,
    take_rows,
)


class DomainSplit(BaseCrossValidator):
    """K folds over the labelled rows; unlabelled rows are in every training fold.

    Rows are shuffled, and class labels are spread evenly over the folds.

    Parameters
    ----------
    n_splits : int, default=5
    test_on : {"labeled", "target"}, default="labeled"
        With ``"target"``, only labelled target rows are tested on. Pass ``sample_domain`` as
        ``groups`` too, since a splitter sees nothing else.
    random_state : int, RandomState or None, default=0

    Examples
    --------
    >>> folds = DomainSplit(2).split(["a", "b", "c"], ["x", "y", None])
    >>> [(train.tolist(), test.tolist()) for train, test in folds]
    [([1, 2], [0]), ([0, 2], [1])]
    """

    __metadata_request__split = {"groups": True}  # noqa: RUF012

    def __init__(self, n_splits: int = 5, test_on: str = "labeled", random_state: Any = 0) -> None:
        if not isinstance(n_splits, int | np.integer) or n_splits < 2:
            raise ValueError(f"n_splits must be an integer of 2 or more, not {n_splits!r}.")
        if test_on not in ("labeled", "target"):
            raise ValueError(f"test_on must be 'labeled' or 'target', not {test_on!r}.")
        self.n_splits = n_splits
        self.test_on = test_on
        self.random_state = random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits

    def split(
        self, X: Any, y: Any = None, groups: Any = None
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield each fold's training and test rows."""
        labels = label_array(y)
        check_same_length(X, labels)
        rows = check_random_state(self.random_state).permutation(self._testable(labels, groups))
        if not is_tag_list(labels[rows[0]]):
            classes = np.zeros(len(labels), dtype=int)
            classes[np.sort(rows)] = encode(labels[np.sort(rows)].tolist())[1]
            rows = rows[np.argsort(classes[rows], kind="stable")]
        fold_of = np.full(len(labels), -1)
        fold_of[rows] = np.arange(len(rows)) % self.n_splits
        for fold in range(self.n_splits):
            yield np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)

    def _testable(self, labels: np.ndarray, groups: Any) -> np.ndarray:
        if self.test_on == "labeled":
            testable, kind = row_roles(labels).labeled, "labelled"
        elif groups is None:
            raise ValueError("test_on='target' needs the domains: pass groups=sample_domain.")
        else:
            testable, kind = np.logical_and(*row_roles(labels, groups)), "labelled target"
        if testable.sum() < self.n_splits:
            raise ValueError(
                f"{self.n_splits} folds need as many {kind} rows, but there are {testable.sum()}."
            )
        return np.flatnonzero(testable)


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
    domains = domain_signs(roles.target)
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
    return label_array(predicted) if method == "predict" else predicted, getattr(
        model, "classes_", None
    )
