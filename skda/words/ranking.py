"""Which words are frequent enough to represent."""

from numbers import Integral

import numpy as np
from sklearn.utils import check_scalar

_PLENTY_OF_TOKENS = 10_000


def frequent_words(counts: np.ndarray, min_count: int | str) -> np.ndarray:
    """The ids of the words that occur ``min_count`` times, most frequent first."""
    if min_count == "auto":
        plenty = counts.sum() >= _PLENTY_OF_TOKENS and counts.max() > 1
        min_count = 2 if plenty else 1
    check_scalar(min_count, "min_count", Integral, min_val=1)
    if not counts.any():
        raise ValueError("There are no words to learn from: the text is empty.")
    if counts.max() < min_count:
        raise ValueError(f"No word occurs {min_count} times. Give more text, or lower min_count.")
    return np.argsort(-counts, kind="stable")[: np.sum(counts >= min_count)]
