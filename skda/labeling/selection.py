"""The rows most worth labelling, for any classifier, tagger or recogniser."""

from collections.abc import Hashable, Iterator
from math import ceil
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import is_classifier
from sklearn.utils import check_random_state, check_scalar

from skda._blas import one_blas_thread
from skda.corpus import is_missing
from skda.domains import concatenate_rows, count_rows, plain_column, take_rows
from skda.io import clean_text
from skda.labeling import coverage, facility_location


@one_blas_thread()
def select_for_labeling(
    model: Any,
    X: Any,
    n: int,
    *,
    labeled: Any = None,
    skip: Any = None,
    random: bool = False,
    random_state: Any = 0,
) -> np.ndarray:
    """The places in ``X`` most worth labelling, the best first.

    For a classifier, these are texts that each resemble many others, spread over its classes;
    once some are ``labeled``, its doubt counts too. For a tagger or a recogniser, they are rows
    that between them hold the most of the words that it doubts. A large pool is sampled first.

    Parameters
    ----------
    model : fitted classifier, tagger or EntityRecognizer
    X : sequence
        The pool, as the model's ``predict`` takes it.
    n : int
        How many rows to choose.
    labeled : sequence, optional
        Target rows that the model has learnt from, in the same form. They are not chosen again,
        and rows like them are worth less.
    skip : sequence, optional
        Other rows not to choose, such as the test set.
    random : bool, default=False
        Draw a random sample instead, which is what a test set must be.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    ndarray of int
        Fewer than ``n`` if the pool runs out. Empty rows are never chosen, nor are two that are
        the same but for spacing, unless the sample is random.

    Examples
    --------
    >>> from skda import make_classifier
    >>> model = make_classifier().fit(["a great story", "a dull story"], ["good", "bad"])
    >>> pool = ["sharp knife", "sharp knife", "", "leaky kettle", "a great pan"]
    >>> chosen = select_for_labeling(model, pool, 5, labeled=["a great pan"])
    >>> sorted(pool[at] for at in chosen)
    ['leaky kettle', 'sharp knife']
    """
    check_scalar(n, "n", Integral, min_val=0)
    X, rng = _rows(X, "X"), check_random_state(random_state)
    labeled, skip = (
        take_rows(X, []) if rows is None else _rows(rows, name)
        for name, rows in (("labeled", labeled), ("skip", skip))
    )
    seen = {"", *(_key(rows, at) for rows in (labeled, skip) for at in range(count_rows(rows)))}
    method = facility_location if is_classifier(model) else coverage
    wanted = n if random else ceil(n / method.BATCH) * method.CANDIDATES
    candidates = np.fromiter(_open_rows(X, seen, wanted, not random, rng), int)
    if random or not len(candidates):
        return candidates
    n, chosen = min(n, len(candidates)), np.zeros(0, int)
    n_batches = ceil(n / method.BATCH)
    # Each batch has candidates of its own, so that time grows no faster than n.
    for batch in range(n_batches):
        own, size = candidates[batch::n_batches], len(range(batch, n, n_batches))
        done = concatenate_rows([labeled, take_rows(X, chosen)])
        done = take_rows(done, rng.permutation(count_rows(done))[: method.CANDIDATES])
        chosen = np.append(chosen, own[method.choose(model, take_rows(X, own), done, size)])
    return chosen


def _rows(X: Any, name: str) -> Any:
    if isinstance(X, str | bytes):
        raise ValueError(f"{name} must be a list of rows, not one string.")
    if sparse.issparse(X):
        return X.tocsr()
    X = plain_column(X)
    return X if hasattr(X, "ndim") and X.ndim == 2 else concatenate_rows([list(X)])


def _open_rows(X: Any, seen: set, most: int, distinct: bool, rng: Any) -> Iterator[int]:
    """Some rows that are not among those ``seen``, in a random order."""
    for at in rng.permutation(count_rows(X)).tolist():
        if not most:
            return
        if (key := _key(X, at)) not in seen:
            yield at
            most -= 1
            if distinct:
                seen.add(key)


def _key(X: Any, at: int) -> Hashable:
    """Equal for the same row, however a tool has spaced it or split it into tokens."""
    if sparse.issparse(X):
        cells = slice(*X.indptr[at : at + 2])
        return X.indices[cells].tobytes(), X.data[cells].tobytes()
    row = X.iloc[at] if hasattr(X, "iloc") else X[at]
    if is_missing(row):
        return ""
    if isinstance(row, str) or all(isinstance(token, str) for token in row):
        return "".join(clean_text(row if isinstance(row, str) else "".join(row)).split())
    return repr(list(row))
