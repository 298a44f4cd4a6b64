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


class IntegerLabels(np.ndarray):
    """Integers held as floats, so that NaN fits among them and stock scorers still take them."""

    label_type: type = int

    def __array_wrap__(self, array: np.ndarray, context: Any = None, scalar: bool = False) -> Any:
        # What is computed from labels is not labels.
        return array[()] if scalar else np.asarray(array)


class BooleanLabels(IntegerLabels):
    """Booleans held in the same way."""

    label_type = bool


class DomainError(ValueError):
    """A mistake in one domain's rows; ``domain`` is their ``sample_domain``."""

    def __init__(self, problem: str, domain: int = TARGET) -> None:
        super().__init__(problem)
        self.domain = domain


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
    y = y.toarray() if sparse.issparse(y) else plain_column(y)
    if hasattr(y, "to_numpy") and not isinstance(getattr(y, "dtype", None), np.dtype):
        # pandas would turn nullable integers into floats.
        y = np.asarray(y, dtype=object)
    if not hasattr(y, "__array__"):
        return object_array(list(y))
    labels = np.asarray(y)
    if labels.ndim > 1:  # a row of NaN is one missing label
        return object_array([None if _all_missing(row) else row for row in labels.tolist()])
    if isinstance(y, IntegerLabels) and labels.dtype.kind == "f":
        known, restored = ~np.isnan(labels), np.full(len(labels), None)
        restored[known] = labels[known].astype(y.label_type)
        if (restored[known] == labels[known]).all():  # unless the caller wrote other numbers
            return restored
    return labels


def _all_missing(row: list) -> bool:
    return len(row) > 1 and row[0] is not None and all(map(is_missing, row))


def plain_column(column: Any) -> Any:
    """A polars or Arrow column as a list, which keeps its types and nulls; others as they are."""
    if hasattr(column, "to_pylist") and not hasattr(column, "columns"):
        return column.to_pylist()
    is_polars = hasattr(column, "to_list") and not hasattr(column, "tolist")
    return column.to_list() if is_polars else column


def checked_texts(X: Any) -> list[str]:
    """X as a list, if it is one column of strings."""
    if isinstance(X, str | bytes):
        raise ValueError("X must be a list of texts, not one string.")
    if len(getattr(X, "shape", ())) > 1:
        raise ValueError(f"X must be one column of texts, but its shape is {X.shape}.")
    texts = list(plain_column(X))
    for kind in set(map(type, texts)):
        if not issubclass(kind, str):
            row = next(row for row, text in enumerate(texts) if not isinstance(text, str))
            raise ValueError(f"Each text must be a string, but row {row} is {texts[row]!r:.40}.")
    return texts


def label_matrix(y: Any) -> np.ndarray | None:
    """A multi-label ``y`` as floats, with NaN for what is unknown; ``None`` for any other ``y``."""
    rows = label_array(y)
    known = has_label(rows)
    given = rows[known].tolist()
    if not given or not all(map(is_tag_list, given)) or len(set(map(len, given))) > 1:
        return None
    cells = object_array([cell for row in given for cell in row])
    present = has_label(cells)
    if len(given[0]) < 2 or not all(np.isscalar(c) and c in (0, 1) for c in cells[present]):
        return None
    matrix = np.full((len(rows), len(given[0])), np.nan)
    matrix[known] = np.where(present, cells, np.nan).reshape(len(given), -1)
    return matrix


def class_labels(y: Any) -> np.ndarray:
    """``y`` as a 1-D array; a single column counts, as it does in scikit-learn."""
    labels = label_array(y)
    if len(labels) and isinstance(labels[0], list | tuple | np.ndarray | set | frozenset):
        if any(hasattr(row, "__len__") and len(row) != 1 for row in labels):
            raise ValueError(
                "y must hold one class a row, as a 1d array. For several labels a row, give "
                "make_classifier() a matrix of 0 and 1, as MultiLabelBinarizer makes."
            )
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
    X = plain_column(X)
    if hasattr(X, "iloc"):
        return X.iloc[rows]
    if sparse.issparse(X):
        return X.tocsr()[rows]
    if hasattr(X, "shape"):
        return X[rows]
    items: Any = X if isinstance(X, Sequence) else np.asarray(X)
    return [items[row] for row in rows.tolist()]
