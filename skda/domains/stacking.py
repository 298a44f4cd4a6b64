"""Source and target data as the rows of one X."""

from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse

from skda.corpus import object_array
from skda.domains.rows import (
    SOURCE,
    TARGET,
    BooleanLabels,
    IntegerLabels,
    check_same_length,
    count_rows,
    has_label,
    label_array,
    label_matrix,
    plain_column,
)


def stack_domains(
    *, source: Any, target: Any = None, unlabeled: Any = None, source_unlabeled: Any = None
) -> tuple[Any, Any, np.ndarray]:
    """Join labelled and raw data from two domains into the arguments of ``fit``.

    Parameters
    ----------
    source : (X, y), or a list of them
        Labelled source rows: strings, token lists, or a dense or sparse matrix. Each pair of a
        list is a source domain of its own.
    target : (X, y), optional
        Labelled target rows.
    unlabeled : X, optional
        Raw target rows.
    source_unlabeled : X, optional
        Raw source rows.

    Returns
    -------
    X : matrix, or 1-D object array of strings or token lists
        The rows, in the order of the parameters.
    y : ndarray or DataFrame
        Floats with NaN for numeric and boolean labels, which stock scorers accept; otherwise
        objects with ``None``. The array remembers integers and booleans, so that skda's estimators
        predict them. A multi-label matrix keeps its shape, with a row of NaN for each raw row.
        pandas frames are matched by column name and stay a frame; a column that one lacks is NaN.
    sample_domain : ndarray of int
        1 for source rows, or 1, 2, ... for several sources, and -1 for target rows.

    Examples
    --------
    >>> X, y, sample_domain = stack_domains(source=(["dull", "fun"], [0, 1]), unlabeled=["sharp"])
    >>> y.tolist(), sample_domain.tolist()
    ([0.0, 1.0, nan], [1, 1, -1])
    """
    given = [(_pair("source", pair), SOURCE + n) for n, pair in enumerate(_pairs(source))]
    if target is not None:
        given.append((_pair("target", target), TARGET))
    names = _label_names([labels for (_, labels), _ in given])
    parts = [(*_labeled_part(X, y, names), domain) for (X, y), domain in given]
    for rows, domain in ((unlabeled, TARGET), (source_unlabeled, SOURCE)):
        if rows is not None:
            rows = _sized(rows)
            parts.append((rows, np.full(count_rows(rows), None), domain))
    blocks, labels, domains = zip(*parts, strict=True)
    X, y = concatenate_rows(blocks), np.concatenate([part.astype(object) for part in labels])
    # Numbers for token lists are tags, even where all sentences are of one length.
    is_tagged = len(getattr(X, "shape", ())) < 2 and len(X) and not isinstance(X[0], str)
    matrix = None if is_tagged else label_matrix(y)
    y = _with_missing_labels(y) if matrix is None else matrix
    if matrix is not None and names:
        import pandas as pd

        y = pd.DataFrame(matrix, columns=names)
    return X, y, np.repeat(domains, [len(part) for part in labels])


def _pairs(source: Any) -> Sequence:
    """The sources, if a list of them is given, and otherwise the one."""

    def is_pair(part: Any) -> bool:
        if not isinstance(part, tuple | list) or len(part) != 2:
            return False
        return all(hasattr(side, "__len__") and not isinstance(side, str) for side in part)

    if not isinstance(source, tuple | list) or not source or not all(map(is_pair, source)):
        return [source]
    return [source] if len(source) == 2 and _is_two_rows(source) else source


def _is_two_rows(source: Sequence) -> bool:
    """Whether two pairs are one ``(X, y)`` of two rows, such as tagged sentences."""
    (a, b), (c, d) = (map(count_rows, part) for part in source)
    if a != b or c != d:
        return (a, b) == (c, d)
    if all(isinstance(part, list) for part in source) and isinstance(source, tuple):
        return True
    if a != c or (isinstance(source, list) and all(isinstance(part, tuple) for part in source)):
        return False
    # Either reading fits. Two sources share their labels; a sentence and its tags share little.
    second, last = (set(map(str, part[1])) for part in source)
    is_tokens = all(isinstance(w, dict) or len(str(w).split()) == 1 for w in source[0][0])
    return is_tokens and 2 * len(second & last) <= min(len(second), len(last))


def concatenate_rows(blocks: Sequence) -> Any:
    """The rows of several lists, matrices, data frames or corpora, one after another."""
    blocks = [block for block in blocks if count_rows(block)] or blocks[:1]
    first = blocks[0]
    same_type = all(type(block) is type(first) for block in blocks)
    if same_type and hasattr(first, "concatenate"):
        return type(first).concatenate(blocks)
    if same_type and hasattr(first, "iloc") and first.ndim == 2:
        import pandas as pd

        return pd.concat(blocks, ignore_index=True)
    if any(map(sparse.issparse, blocks)):
        return sparse.vstack(
            [b if sparse.issparse(b) else sparse.csr_matrix(b) for b in blocks], "csr"
        )
    if all(map(is_numeric_matrix, blocks)):
        return np.concatenate(blocks)
    if any(hasattr(block, "columns") for block in blocks):
        raise ValueError("Give the same kind of X for each domain: a table's text column, say.")
    lists = (block.tolist() if hasattr(block, "tolist") else block for block in blocks)
    return object_array(list(chain.from_iterable(lists)))


def is_numeric_matrix(block: Any) -> bool:
    """Whether the rows are numbers, rather than text or tokens."""
    if hasattr(block, "dtype"):
        return block.ndim == 2 and block.dtype.kind in "biuf"
    row = next(iter(block), ())
    return isinstance(row, Sequence | np.ndarray) and isinstance(next(iter(row), None), Number)


def _sized(rows: Any) -> Any:
    if isinstance(rows, Mapping):
        raise ValueError("Give the rows as a list or an array, not as a dict.")
    rows = plain_column(rows)
    return rows if hasattr(rows, "shape") or hasattr(rows, "__len__") else list(rows)


def _pair(name: str, part: Any) -> Sequence:
    if not isinstance(part, tuple | list) or len(part) != 2 or isinstance(part[0], str):
        raise ValueError(f"{name} must be a pair (X, y).")
    return part


def _is_label_frame(y: Any) -> bool:
    return hasattr(y, "iloc") and y.ndim == 2 and y.shape[1] > 1


def _label_names(ys: list) -> list:
    """The columns of every multi-label data frame, in the order in which they first come."""
    return list(dict.fromkeys(name for y in ys if _is_label_frame(y) for name in y.columns))


def _labeled_part(X: Any, y: Any, names: list) -> tuple[Any, np.ndarray]:
    rows, labels = _sized(X), label_array(y.reindex(columns=names) if _is_label_frame(y) else y)
    check_same_length(rows, labels)
    return rows, labels


def _with_missing_labels(labels: np.ndarray) -> np.ndarray:
    known = has_label(labels)
    labels[~known] = None
    numeric = int | float | np.integer | np.floating | np.bool_
    kinds = set(map(type, labels[known]))
    if not all(issubclass(kind, numeric) for kind in kinds):
        return labels
    floats = labels.astype(float)
    if np.abs(floats[known]).max(initial=0) >= 2**53:  # floats would merge neighbouring integers
        return labels
    if any(issubclass(kind, float | np.floating) for kind in kinds):
        return floats
    return floats.view(BooleanLabels if kinds <= {bool, np.bool_} else IntegerLabels)
