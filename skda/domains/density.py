"""How much more likely each row is in the target than in the source."""

from typing import Any

import numpy as np
from scipy import optimize


def word_log_ratios(counts: Any, target: np.ndarray, smoothing: float = 1.0) -> np.ndarray:
    """log p(w | target) - log p(w | source) for each column of a matrix of word counts.

    Parameters
    ----------
    counts : array or sparse matrix of shape (n_rows, n_words)
    target : ndarray of bool, shape (n_rows,)
    smoothing : float, default=1.0
        Added to each word's count in each domain. With 0, a word that one domain lacks gets
        an infinite ratio, and one that both lack a ratio of 1.
    """
    totals = counts.T @ np.column_stack([~target, target]).astype(float)
    used = totals.any(axis=1)
    totals = totals[used] + smoothing
    ratios = np.zeros(len(used))
    if totals.any(axis=0).all():
        with np.errstate(divide="ignore"):
            ratios[used] = np.diff(np.log(totals / totals.sum(axis=0)))[:, 0]
    return ratios


def effective_sample_size(weights: np.ndarray) -> float:
    """How many equally weighted rows give an average as precise as these weights do."""
    return float(weights.sum() ** 2 / (weights @ weights))


def weights_from_logs(log_ratios: np.ndarray, min_effective_share: float = 0.0) -> np.ndarray:
    """Weights of mean 1 from their logs, without overflow.

    They are raised to the largest power, up to 1, at which their effective sample size is
    still ``min_effective_share`` of the rows.
    """
    shifted = log_ratios - log_ratios.max()

    def surplus(power: float) -> float:
        return effective_sample_size(np.exp(power * shifted)) / len(shifted) - min_effective_share

    power = 1.0 if surplus(1.0) >= 0 else optimize.brentq(surplus, 0.0, 1.0)
    weights = np.exp(power * shifted)
    return weights / weights.mean()
