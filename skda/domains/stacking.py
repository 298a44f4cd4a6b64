"""Source and target data as the rows of one X."""

from collections.abc import Mapping, Sequence
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from scipy import sparse

from skda.corpus import object_array
from skda.domains.rows import SOURCE, TARGET, check_same_length, count_rows, has_label, label_array


def stack_domains(
    *, source: Any, target: Any = None, unlabeled: Any = None, source_unlabeled: Any = None
) -> tuple[Any, np.ndarray, np.ndarray]:
    """Join labelled and raw data from two domains into the arguments of ``fit``.

    Parameters
    ----------
    source : (X, y)
        Labelled source rows: strings, token lists, or a dense or sparse matrix.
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
    y : ndarray
        Floats with NaN for numeric and boolean labels, which stock scorers accept;
        otherwise objects with ``None``.
    sample_domain : ndarray of int
        1 for source rows and -1 for target rows.

    Examples
    --------
    >>> X, y, sample_domain = stack_domains(source=(["dull", "fun"], [0, 1]), unlabeled=["sharp"])
    >>> y.tolist(), sample_domain.tolist()
    ([0.0, 1.0, nan], [1, 1, -1])
    """
    parts = [(*_labeled_part("source", source), SOURCE)]
    if target is not None:
        parts.append((*_labeled_part("target", target), TARGET))
    for rows, domain in ((unlabeled, TARGET), (source_unlabeled, SOURCE)):
        if rows is not None:
            rows = _sized(rows)
            parts.append((rows, np.full(count_rows(rows), None), domain))
    blocks, labels, domains = zip(*parts, strict=True)
    return (
        concatenate_rows(blocks),
        _with_missing_labels(np.concatenate([part.astype(object) for part in labels])),
        np.repeat(domains, [len(part) for part in labels]),
    )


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
    return rows if hasattr(rows, "shape") or hasattr(rows, "__len__") else list(rows)


def _labeled_part(name: str, part: Any) -> tuple[Any, np.ndarray]:
    if not isinstance(part, tuple | list) or len(part) != 2 or isinstance(part[0], str):
        raise ValueError(f"{name} must be a pair (X, y).")
    rows, labels = _sized(part[0]), label_array(part[1])
    check_same_length(rows, labels)
    return rows, labels


def _with_missing_labels(labels: np.ndarray) -> np.ndarray:
    known = has_label(labels)
    labels[~known] = None
    numeric = int | float | np.integer | np.floating | np.bool_
    if not all(issubclass(kind, numeric) for kind in set(map(type, labels[known]))):
        return labels
    floats = labels.astype(float)
    # Floats would merge neighbouring integers from 2**53 up.
    return floats if np.abs(floats[known]).max(initial=0) < 2**53 else labels
