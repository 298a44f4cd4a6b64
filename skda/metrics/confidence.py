"""What a model's probabilities are worth: ranking, calibration, and precision against coverage."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaincinv

_BINS, _FEWEST_A_BIN = 10, 20
_DECIMALS = 4  # of a threshold, which somebody will type


def ranking_scores(is_true: np.ndarray, chances: np.ndarray) -> dict[str, float]:
    """One label's ROC AUC and average precision; neither, unless some rows have it and some not."""
    if is_true.all() or not is_true.any():
        return {}
    _, kept, hits = _kept_and_right(chances, is_true)
    recall, misses = hits / hits[-1], np.append(0, kept - hits) / (kept[-1] - hits[-1])
    return {
        "roc_auc": float(np.diff(misses) @ (recall + np.append(0, recall[:-1])) / 2),
        "average_precision": float(np.diff(recall, prepend=0) @ (hits / kept)),
    }


def _kept_and_right(scores: np.ndarray, is_right: np.ndarray) -> tuple[np.ndarray, ...]:
    """The distinct scores from the highest; how many reach each, and how many of them are right."""
    values, places = np.unique(-scores, return_inverse=True)
    return -values, np.bincount(places).cumsum(), np.bincount(places, is_right).cumsum()


def calibration(confidence: np.ndarray, is_right: np.ndarray) -> dict:
    """The expected calibration error, over up to ten groups of like size, and those groups."""
    n_bins = np.clip(len(confidence) // _FEWEST_A_BIN, 1, _BINS)
    edges = np.quantile(confidence, np.arange(1, n_bins) / n_bins)
    places = np.searchsorted(edges, confidence)
    sizes, sure, right = (np.bincount(places, values) for values in (None, confidence, is_right))
    return {
        "error": float(np.abs(sure - right).sum() / len(confidence)),
        "confidence": float(confidence.mean()),
        "precision": float(is_right.mean()),
        "bins": [
            {"count": int(n), "confidence": float(a / n), "precision": float(b / n)}
            for n, a, b in zip(sizes, sure, right, strict=True)
            if n
        ],
    }


def precision_thresholds(
    confidence: np.ndarray, is_right: np.ndarray, n_true: int, wanted: Sequence[float]
) -> list[dict]:
    """For each wanted precision, the lowest threshold that reaches it, or ``None``.

    ``coverage`` is the share of the predictions that it keeps, ``recall`` the share of the
    ``n_true`` answers that those find, and ``interval`` is Clopper and Pearson's.
    """
    typed = np.floor(confidence * 10**_DECIMALS) / 10**_DECIMALS
    thresholds, kept, hits = _kept_and_right(typed, is_right)
    table = []
    for precision in sorted(set(wanted)):
        row: dict = {"wanted": precision, "threshold": None}
        for at in np.flatnonzero(hits / kept >= precision)[-1:]:
            right, wrong = hits[at], kept[at] - hits[at]
            row |= {
                "threshold": float(thresholds[at]) if at + 1 < len(kept) else 0.0,
                "precision": float(right / kept[at]),
                "interval": [
                    float(betaincinv(right, wrong + 1, 0.025)) if right else 0.0,
                    float(betaincinv(right + 1, wrong, 0.975)) if wrong else 1.0,
                ],
                "coverage": float(kept[at] / len(confidence)),
                "recall": float(right / max(n_true, 1)),
            }
        table.append(row)
    return table
