"""An encoder's states in the form in which a linear model learns them best."""

from typing import NamedTuple, Self

import numpy as np

_MOST_SAMPLED = 4000


class Axes(NamedTuple):
    """A map that standardises states, scales them, and turns them to their principal axes.

    The turn changes neither a loss nor its L2 penalty, but lets a diagonal precondition them.
    """

    basis: np.ndarray  # (channels + 1) × axes; the last row is a constant
    spreads: np.ndarray  # the variance along each axis

    @classmethod
    def of(cls, vectors: np.ndarray, rows: np.ndarray, length: float) -> Self:
        """The one that gives some rows this length, on average."""
        sample = vectors[rows[:: len(rows) // _MOST_SAMPLED + 1]].astype(float)
        centre, variances = sample.mean(axis=0), sample.var(axis=0)
        # A few rows can agree in a channel by chance.
        variances += (variances.mean() + np.mean(sample**2) * 1e-3 + 1e-12) / len(sample)
        scales = length / np.sqrt(variances * len(variances))
        sample = (sample - centre) * scales
        spreads, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        basis = scales[:, None] * axes
        return cls(np.vstack([basis, -centre @ basis]).astype(np.float32), np.maximum(spreads, 0))
