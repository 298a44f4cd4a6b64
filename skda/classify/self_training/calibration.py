"""Turning a classifier's scores into probabilities that fit the target."""

from typing import NamedTuple

import numpy as np
from scipy import optimize
from scipy.special import log_softmax, softmax

_LEAST_GAIN, _MOST_STEPS = 1e-7, 30
# Among more classes, any two hardly compete, so the Hessian is nearly diagonal.
_MOST_COUPLED_CLASSES = 128


class Calibration(NamedTuple):
    """One slope and an offset a class, which turn scores into logits."""

    slope: float
    offsets: np.ndarray

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return self.slope * scores + self.offsets

    def shifted(self, offsets: np.ndarray) -> Calibration:
        return Calibration(self.slope, self.offsets + offsets)

    def scaled(self, factor: float) -> Calibration:
        """The same decisions, held more or less firmly."""
        return Calibration(self.slope * factor, self.offsets * factor)


def fit_calibration(scores: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> Calibration:
    """The slope and class offsets under which held-out scores best predict their labels.

    Weak priors keep the slope near 1 and the offsets near 0 where the labels are few.
    """
    precision, one_hot = 4.0, np.eye(scores.shape[1])[codes]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        slope = np.exp(point[0])
        logs = log_softmax(slope * scores + point[1:], axis=1)
        errors = weights[:, None] * (np.exp(logs) - one_hot)
        gradient = np.append(slope * np.vdot(errors, scores), errors.sum(axis=0))
        value = precision * point @ point / 2 - weights @ (logs * one_hot).sum(axis=1)
        return value, gradient + precision * point

    bounds = [(-10, 10)] + [(None, None)] * scores.shape[1]
    point = optimize.minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return Calibration(float(np.exp(point[0])), point[1:])


def offsets_for_mix(logits: np.ndarray, mix: np.ndarray, firmness: float = np.inf) -> np.ndarray:
    """What to add to each class's logit so that the mean probabilities become ``mix``.

    With a finite ``firmness``, an offset b leaves its class's share b / firmness short, so that
    a doubtful mix cannot push the boundary far through well separated classes.
    """
    precision = max(1 / firmness, 1e-6)

    def loss(offsets: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(logits + offsets, axis=1)
        normalisers = logits[:, 0] + offsets[0] - logs[:, 0]
        return normalisers.mean() - mix @ offsets + precision * offsets @ offsets / 2, np.exp(logs)

    # Newton's method; on a small pool, scipy's solvers would cost more than the classifiers do.
    offsets = np.zeros(len(mix))
    value, chances = loss(offsets)
    for _ in range(_MOST_STEPS):
        shares = chances.mean(axis=0)
        gradient = shares - mix + precision * offsets
        if len(mix) > _MOST_COUPLED_CLASSES:
            step = gradient / (shares - (chances**2).mean(axis=0) + precision)
        else:
            hessian = np.diag(shares + precision) - chances.T @ chances / len(chances)
            step = np.linalg.solve(hessian, gradient)
        while step @ gradient > _LEAST_GAIN and (trial := loss(offsets - step))[0] >= value:
            step /= 2
        if not step @ gradient > _LEAST_GAIN:
            break
        offsets, (value, chances) = offsets - step, trial
    return offsets


def spread(scores: np.ndarray) -> float:
    """The standard deviation of the scores about each class's mean; 1 if they are all alike."""
    deviation = float((scores - scores.mean(axis=0)).std())
    return deviation if deviation > 1e-6 else 1.0


def sharpened(scores: np.ndarray) -> np.ndarray:
    """The scores as logits under which a typical row's class is nearly certain."""
    return 2 / spread(scores) * scores


def correlation(scores: np.ndarray, others: np.ndarray) -> float:
    """Of two sets of scores for the same rows; 1 if either has no spread."""
    first, second = scores - scores.mean(axis=0), others - others.mean(axis=0)
    norms = np.linalg.norm(first) * np.linalg.norm(second)
    return float(np.vdot(first, second) / norms) if norms > 1e-9 else 1.0


def predicted_mix(scores: np.ndarray) -> np.ndarray:
    """The share of rows that each class wins, with close calls split."""
    return softmax(sharpened(scores), axis=1).mean(axis=0)
