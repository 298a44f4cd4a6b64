"""What each row of X is: labelled or not, source or target."""

from collections.abc import Sequence
from itertools import repeat
from operator import is_not
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.utils import column_or_1d

from skda.corpus import Corpus, is_missing, object_array

SOURCE = 1
TARGET = -1


class Roles(NamedTuple):
    """Two boolean masks over the rows."""

    labeled: np.ndarray
    target: np.ndarray


def row_roles(y: Any, sample_domain: Any = None) -> Roles:
    """Tell labelled rows from unlabelled ones, and target rows from source ones.

    Parameters
    ----------
    y : sequence of shape (n_rows,)
        Class labels or tag lists. ``None``, NaN and ``pandas.NA`` mean no label; any tag list
        is a label, even an empty one.
    sample_domain : array-like of shape (n_rows,), optional
        Negative for target rows. Without it, the unlabelled rows are the target.

    Examples
    --------
    >>> row_roles(["good", None, -1]).target.tolist()
    [False, True, False]
    """
    labeled = has_label(y)
    if sample_domain is None:
        return Roles(labeled, ~labeled)
    return Roles(labeled, in_target(sample_domain, len(labeled)))


def in_target(sample_domain: Any, n_rows: int) -> np.ndarray:
    """Which rows ``sample_domain`` puts in the target."""
    domain = np.asarray(sample_domain)
    if domain.dtype.kind not in "iuf" or np.isnan(domain).any():
        raise ValueError(
            "sample_domain must hold numbers: 0 and up for source rows, negative for target rows."
        )
    if domain.shape != (n_rows,):
        raise ValueError(
            f"sample_domain must have one number for each of the {n_rows} rows, "
            f"but its shape is {domain.shape}."
        )
    return domain < 0


def domain_signs(target: np.ndarray) -> np.ndarray:
    """The ``sample_domain`` of a mask of target rows."""
    return np.where(target, TARGET, SOURCE)


def has_label(y: Any) -> np.ndarray:
    """Which entries of ``y`` are not missing."""
    if isinstance(y, Corpus):
        return np.ones(len(y), dtype=bool)
    labels = label_array(y)
    if labels.dtype != object:
        return labels == labels
    items = labels.tolist()
    if set(map(type, items)) <= {str, int, bool, list, NoneType}:  # no Python call for each row
        return np.fromiter(map(is_not, items, repeat(None)), dtype=bool, count=len(items))
    return ~np.fromiter(map(is_missing, items), dtype=bool, count=len(items))


def label_array(y: Any) -> np.ndarray:
    """``y`` as a 1-D array, without turning a NaN into text or tag lists into a matrix."""
    if y is None:
        raise ValueError("This estimator requires y to be passed, but the target y is None.")
    if isinstance(y, str):
        raise ValueError("y must hold one label a row, not one string.")
    if hasattr(y, "iloc") and y.shape[1:] == (1,):  # as df[["label"]] gives
        y = y.iloc[:, 0]
    if hasattr(y, "to_numpy") and not isinstance(getattr(y, "dtype", None), np.dtype):
        # pandas would turn nullable integers into floats.
        y = np.asarray(y, dtype=object)
    if not hasattr(y, "__array__"):
        return object_array(list(y))
    labels = np.asarray(y)
    return labels if labels.ndim == 1 else object_array(labels.tolist())


def class_labels(y: Any) -> np.ndarray:
    """``y`` as a 1-D array; a single column counts, as it does in scikit-learn."""
    labels = label_array(y)
    if len(labels) and is_tag_list(labels[0]):
        return column_or_1d(np.array(labels.tolist(), dtype=object), warn=True)
    return labels


def is_tag_list(label: Any) -> bool:
    """Whether one entry of ``y`` is a sentence's tags rather than a class."""
    return isinstance(label, list | tuple | np.ndarray)


def count_rows(X: Any) -> int:
    """How many rows a list, matrix or container has."""
    if isinstance(X, str | bytes):
        raise ValueError("X must hold one document or sentence a row, not one string.")
    if hasattr(X, "shape"):
        return X.shape[0]
    return len(np.asarray(X) if hasattr(X, "__array__") else X)


def check_same_length(X: Any, y: Any) -> None:
    """Refuse rows and labels that cannot be paired."""
    if count_rows(X) != count_rows(y):
        raise ValueError(
            f"X and y have inconsistent numbers of samples: {count_rows(X)} rows but "
            f"{count_rows(y)} labels. Give None as the label of each unlabelled row."
        )


def take_rows(X: Any, rows: Any) -> Any:
    """Some rows of a list, array, sparse matrix, data frame or corpus, in the same type.

    Examples
    --------
    >>> take_rows(["a", "b", "c"], [True, False, True])
    ['a', 'c']
    """
    rows = np.asarray(rows)
    rows = np.flatnonzero(rows) if rows.dtype == bool else rows.astype(np.intp)
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    if sparse.issparse(X):
        return X.tocsr()[rows]
    if hasattr(X, "shape"):
        return X[rows]
    items: Any = X if isinstance(X, Sequence) else np.asarray(X)
    return [items[row] for row in rows.tolist()]
