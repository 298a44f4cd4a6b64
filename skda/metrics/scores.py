"""Scores from totals: along the last axis, each label's hits, then predictions, then true cases."""

from collections.abc import Callable

import numpy as np

Metric = Callable[[np.ndarray], np.ndarray]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.where(below > 0, below, 1)


def pooled(totals: np.ndarray) -> np.ndarray:
    """The totals of all labels, as those of one."""
    return totals.reshape(*totals.shape[:-1], 3, totals.shape[-1] // 3).sum(axis=-1)


def label_scores(totals: np.ndarray) -> dict[str, np.ndarray]:
    """Each label's ``precision``, ``recall``, ``f1`` and ``support``."""
    hits, predicted, true = np.split(totals, 3, axis=-1)
    return {
        "precision": _ratio(hits, predicted),
        "recall": _ratio(hits, true),
        "f1": _ratio(2 * hits, predicted + true),
        "support": true,
    }


def micro_accuracy(totals: np.ndarray) -> np.ndarray:
    """The share of true cases that were hit."""
    return label_scores(pooled(totals))["recall"][..., 0]


def micro_f1(totals: np.ndarray) -> np.ndarray:
    """F1 over all cases."""
    return label_scores(pooled(totals))["f1"][..., 0]


def macro_f1(totals: np.ndarray) -> np.ndarray:
    """The mean F1 of the labels that either side has."""
    hits, predicted, true = np.split(totals, 3, axis=-1)
    seen = predicted + true
    return _ratio(_ratio(2 * hits, seen).sum(axis=-1), np.count_nonzero(seen, axis=-1))
