"""What labelled target rows say of the whole target, however they were picked.

Rows that are picked at random, or by their text as in active learning, keep the chance of each
class given a score. Rows that are picked by class keep each class's scores instead.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from skda.classify.self_training.calibration import Calibration, fit_calibration, offsets_for_mix
from skda.classify.self_training.class_prior import refine_mix

_BEYOND_CHANCE = 3.0  # standard errors


class TargetSample(NamedTuple):
    """The held-out logits and class codes of the labelled target rows, and the pool's logits."""

    logits: np.ndarray
    codes: np.ndarray
    pool: np.ndarray

    def is_picked_by_class(self) -> bool:
        """Whether it has as many of each class, or differs from the pool without being harder."""
        sizes = np.bincount(self.codes)
        if np.ptp(sizes[sizes > 0]) <= 1:
            return True
        sample, pool = (softmax(logits, axis=1).max(axis=1) for logits in (self.logits, self.pool))
        return bool(_excess(sample, pool) >= -_BEYOND_CHANCE) and self.differs_from_pool()

    def differs_from_pool(self) -> bool:
        """Whether its mean probabilities are further from the pool's than chance would put them."""
        excess = _excess(softmax(self.logits, axis=1), softmax(self.pool, axis=1))
        return bool(np.square(excess).mean() > _BEYOND_CHANCE**2)

    def mix(self, estimate: np.ndarray) -> np.ndarray:
        """The pool's class prior, from an estimate that used no target label."""
        if self.is_picked_by_class():
            pool, sample = softmax(self.pool, axis=1), softmax(self.logits, axis=1)
            return refine_mix(estimate, pool, sample, self.codes)
        offsets = offsets_for_mix(self.pool, estimate)
        correction = fit_calibration(self.logits + offsets, self.codes, np.ones(len(self.codes)))
        return softmax(correction.logits(self.pool + offsets), axis=1).mean(axis=0)

    def calibration(self, keeps_mix: bool) -> Calibration:
        """The further slope that the rows ask for, and offsets if they can tell the mix."""
        correction = fit_calibration(self.logits, self.codes, np.ones(len(self.codes)))
        if keeps_mix or self.is_picked_by_class():
            mix = softmax(self.pool, axis=1).mean(axis=0)
            return correction._replace(offsets=offsets_for_mix(correction.slope * self.pool, mix))
        return correction


def _excess(sample: np.ndarray, pool: np.ndarray) -> np.ndarray:
    """How far a sample's mean is over the pool's, in standard errors."""
    error = (pool.std(axis=0) + 1e-3) / len(sample) ** 0.5
    return (sample.mean(axis=0) - pool.mean(axis=0)) / error
