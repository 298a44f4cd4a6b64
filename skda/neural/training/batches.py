"""Rows of like length, in batches that waste little on padding."""

import numpy as np

from skda.corpus import sample_rows


def by_length(rows: np.ndarray, lengths: np.ndarray, size: int) -> list[np.ndarray]:
    """Cut rows into batches of at most ``size`` padded tokens; a longer row stands alone."""
    rows = rows[np.argsort(-lengths[rows], kind="stable")]
    batches, start = [], 0
    while start < len(rows):
        count = max(1, size // max(1, int(lengths[rows[start]])))
        batches.append(rows[start : start + count])
        start += count
    return batches


def shuffled(
    rows: np.ndarray, lengths: np.ndarray, size: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """One pass over the rows, in batches of random members and in random order."""
    batches = by_length(rng.permutation(rows), lengths, size)
    return [batches[i] for i in rng.permutation(len(batches))]


def drawn(
    rows: np.ndarray, lengths: np.ndarray, size: int, count: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Exactly ``count`` random batches, going over the rows again if they run out."""
    batches: list[np.ndarray] = []
    n_tokens = count * max(size, lengths[rows].max())
    while len(batches) < count:
        batches += shuffled(sample_rows(rows, lengths, n_tokens, rng), lengths, size, rng)
    return batches[:count]
