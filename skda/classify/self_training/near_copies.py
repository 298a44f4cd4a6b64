"""Finding the rows that repeat another, wholly or from a template, by min-hashing their terms."""

from typing import Any

import numpy as np
from scipy import sparse

from skda._kernels import lean_kernel
from skda.classify.linear.products import ChosenRows
from skda.classify.linear.term_scale import BOILERPLATE
from skda.classify.vectorize.vectorizer import TextVectorizer
from skda.corpus import encode

_N_BINS = 32
_EMPTY = np.uint32(2**32 - 1)
# Two rows are near-copies if they share this much of the terms that either has.
_LEAST_JACCARD = 0.5
# Short texts are often alike by chance, and a few of them mislead no model.
_COPIES_KEPT = 3


def repeats(X: Any, rows: np.ndarray) -> np.ndarray:
    """Which of some rows are near-copies of several earlier ones. Dense rows never are."""
    if not sparse.issparse(X):
        texts = [] if len(getattr(X, "shape", ())) > 1 else np.array(X, dtype=object)[rows]
        if not len(texts) or not all(isinstance(text, str) for text in texts):
            return np.zeros(len(rows), dtype=bool)
        X, rows = TextVectorizer((1, 2)).fit_transform([*texts, "a"]), np.arange(len(rows))
    terms = _without_measurements(X.tocsr())
    chosen = ChosenRows.of(terms, rows)
    sketches = np.full((len(rows), _N_BINS), _EMPTY)
    is_boilerplate = chosen.row_counts() >= BOILERPLATE * len(rows)
    _sketch(chosen.bounds, chosen.columns, rows, is_boilerplate, sketches)
    groups = _group(sketches)
    order = np.argsort(groups, kind="stable")
    found = np.zeros(len(rows), dtype=bool)
    found[order[_COPIES_KEPT:]] = groups[order[_COPIES_KEPT:]] == groups[order[:-_COPIES_KEPT]]
    if terms.shape != X.shape:  # rows of nothing but measurements are dense rows
        found &= (sketches != _EMPTY).any(axis=1)
    return found


def copies_of(X: Any, rows: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """Which of some rows are exactly one of the originals."""
    if not len(originals):
        return np.zeros(len(rows), dtype=bool)
    if sparse.issparse(X):
        keys = X @ np.random.default_rng(0).random(X.shape[1])
    else:
        keys = encode(repr(row) for row in np.asarray(X, dtype=object).tolist())[1]
    return np.isin(keys[rows], keys[originals])


def _without_measurements(X: Any) -> Any:
    """Drop the columns, such as an embedding's, that rows all fill with values of their own."""
    # A few rows rule out nearly every term, at no cost.
    some = X[:: max(X.shape[0] // 50, 1)]
    columns, counts = np.unique(some.indices, return_counts=True)
    if not len(full := columns[counts == some.shape[0]]):
        return X
    varied = full[np.ptp(some[:, full].toarray().astype(float), axis=0) > 0]
    return X[:, np.setdiff1d(np.arange(X.shape[1]), varied)] if len(varied) else X


@lean_kernel
def _sketch(
    bounds: np.ndarray, columns: np.ndarray, rows: np.ndarray, skipped: np.ndarray, out: np.ndarray
) -> None:
    """Hash each term into a bin, and keep each bin's least (Li, Owen and Zhang 2012)."""
    for i, row in enumerate(rows):
        for at in range(bounds[row], bounds[row + 1]):
            if skipped[columns[at]]:
                continue
            mixed = np.uint64(columns[at] + 1) * np.uint64(0x9E3779B97F4A7C15)
            mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
            place = (mixed >> np.uint64(24)) % np.uint64(_N_BINS)
            out[i, place] = min(out[i, place], np.uint32(mixed >> np.uint64(33)))


def _group(sketches: np.ndarray) -> np.ndarray:
    """Each row's leader: itself, or a like row with which it agrees in some pair of bins.

    Rows join leaders alone, so that a chain of likenesses does not become one group.
    """
    buckets = [
        np.unique(band, return_inverse=True)[1] for band in sketches.view(np.uint64).T.copy()
    ]
    # The most typical of a template's rows is in the fullest buckets.
    rows = np.argsort(-sum(np.log(np.bincount(b))[b] for b in buckets), kind="stable")
    leaders, leads = np.arange(len(sketches)), np.zeros(len(sketches), dtype=bool)
    for bucket in buckets:
        _, firsts, inverse = np.unique(bucket[rows], return_index=True, return_inverse=True)
        heads = rows[firsts][inverse]
        joins = (heads != rows) & ~leads[rows]
        ours, theirs = sketches[rows[joins]], sketches[heads[joins]]
        shared = ((ours == theirs) & (ours != _EMPTY)).sum(axis=1)
        joins[joins] = shared >= _LEAST_JACCARD * (np.minimum(ours, theirs) != _EMPTY).sum(axis=1)
        leaders[rows[joins]], leads[heads[joins]] = heads[joins], True
        rows = rows[~joins]
    return leaders
