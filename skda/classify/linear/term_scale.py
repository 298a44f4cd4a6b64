"""How much each term may count, before any weight is learnt for it."""

from typing import NamedTuple

import numpy as np

from skda._kernels import kernel
from skda.classify.base import Rows
from skda.classify.linear.products import ChosenRows

# Lets a column that no row lacks, such as a dense feature, still count.
_LEAST_CONTRAST = 0.1
# A term of this share of the target's rows, such as a footer's, could only shift them all.
BOILERPLATE, _FEWEST_TO_SHOW_BOILERPLATE = 0.95, 50


class Powers(NamedTuple):
    """The exponents of a term's three factors; see ``NaiveBayesRidge``."""

    idf: float
    contrast: float
    overlap: float


def term_scale(X: ChosenRows, rows: Rows, powers: Powers, in_target: np.ndarray) -> np.ndarray:
    """The three factors, multiplied. ``in_target`` is how many target rows hold each term."""
    by_class = np.flatnonzero(rows.labeled & (rows.weights > 0))
    by_class = by_class[np.argsort(rows.codes[by_class], kind="stable")]
    codes, weights = rows.codes[by_class], rows.weights[by_class]
    sizes = np.bincount(codes, weights * np.diff(X.bounds)[by_class], len(rows.classes)) + 1
    shares, moments = sizes / sizes.sum(), np.zeros((3, X.n_columns), X.values.dtype)
    _add_class_moments(X.bounds, X.columns, by_class, codes, weights, shares, moments)
    totals, mean, mean_square = moments
    squared_contrast = 4 * np.maximum(mean_square - mean**2, 0) + _LEAST_CONTRAST**2
    idf = 1 + np.log(np.maximum(float(weights.sum()) / (1 + totals), 1))
    scale = idf**powers.idf * squared_contrast ** (powers.contrast / 2) * (totals > 0)
    n_target = np.count_nonzero(rows.target & (rows.weights > 0))
    if n_target >= _FEWEST_TO_SHOW_BOILERPLATE:
        scale *= (in_target < BOILERPLATE * n_target) | (totals >= BOILERPLATE * weights.sum())
    if powers.overlap and in_target.any() and totals.any():
        scale *= _overlap(totals, in_target) ** powers.overlap
    return scale


@kernel
def _add_class_moments(
    bounds: np.ndarray,
    columns: np.ndarray,
    rows: np.ndarray,
    codes: np.ndarray,
    weights: np.ndarray,
    shares: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Each term's count, and two moments over the classes of its log rate.

    The rate has two pseudo-counts, so that a term seen once says little. Its logarithm is taken
    to be 0 in a class that lacks the term, so only the cells that are filled cost time.
    """
    counts = np.zeros(moments.shape[1], dtype=moments.dtype)
    seen, n_seen = np.empty(moments.shape[1] + 1, dtype=np.uint32), 0
    for i, row in enumerate(rows):
        for at in range(bounds[row], bounds[row + 1]):
            column = np.uint32(columns[at])
            seen[n_seen] = column
            n_seen += counts[column] == 0
            counts[column] += max(weights[i], 1e-30)
        if i + 1 == len(rows) or codes[i + 1] != codes[i]:
            share = shares[codes[i]]
            for column in seen[:n_seen]:
                log_rate = np.log(1 + counts[column] / (2 * share))
                moments[0, column] += counts[column]
                moments[1, column] += share * log_rate
                moments[2, column] += share * log_rate**2
                counts[column] = 0
            n_seen = 0


def _overlap(labeled: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Each term's rate in the target over its rate in the labelled rows, if that is under 1.

    Such a term would explain the labels and then be missing, so the weight should go elsewhere.
    """
    n_labeled, n_target = labeled.sum(), target.sum()
    smaller = min(n_labeled, n_target)
    # Both are brought to the smaller group's size, so that its chance gaps are smoothed away.
    return np.minimum(
        (target * (smaller / n_target) + 1) / (labeled * (smaller / n_labeled) + 1), 1
    )
