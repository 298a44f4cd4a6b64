"""Logistic regression on an encoder's vectors, whose scores are added to those of the terms."""

from typing import NamedTuple

import numpy as np
from scipy import optimize

from skda.classify.base import Rows
from skda.classify.vectorize.encoded import EncodedTexts

# A domain of so many rows is half trusted to show its own means and variances.
_HALF_TRUSTED = 50
_PENALTY = 0.25
_MOST_STEPS = 15
_SCORE_A_LOGIT = 0.3  # the terms' scores are near ±1 where they are sure
_CENTERING = 1.0
_SOURCE_ONLY = 1.0


class Fitted(NamedTuple):
    """A column a class, or one for two classes."""

    weights: np.ndarray
    intercepts: np.ndarray


class DenseRegression:
    """The vectors of the rows that have a weight, prepared for many fits.

    Much of a change of domain or language is a change in each channel's mean and spread, so each
    domain is standardised apart. A direction along which only the source varies is shrunk, as
    terms are that the target lacks. Last come the principal axes, in which L-BFGS needs few steps.
    """

    def __init__(self, X: EncodedTexts, rows: Rows) -> None:
        used = np.flatnonzero((rows.weights > 0) & (rows.labeled | rows.target))
        vectors, target = X[used].vectors, rows.target[used]
        self.places = np.zeros(len(X), dtype=np.intp)
        self.places[used] = np.arange(len(used))
        mean, variances = vectors.mean(axis=0), vectors.var(axis=0)
        variances += variances.mean() / len(used) + 1e-12
        standard, covariances = np.empty_like(vectors), []
        for side in filter(np.any, (~target, target)):  # the last is the one to predict for
            own, trust = vectors[side], side.sum() / (side.sum() + _HALF_TRUSTED)
            self.center = mean + _CENTERING * trust * (own.mean(axis=0) - mean)
            scales = ((variances + trust * (own.var(axis=0) - variances)) * len(mean)) ** -0.5
            standard[side] = own = (own - self.center) * scales
            own -= own.mean(axis=0)
            covariances.append(own.T @ own / len(own))
        excess, axes = np.linalg.eigh(covariances[0] - covariances[-1])
        # Fewer rows than channels would miss most directions by chance.
        trust = 1 / (1 + (len(mean) / max(target.sum(), 1)) ** 2)
        basis = axes / np.sqrt(1 + _SOURCE_ONLY * trust * len(mean) * np.maximum(excess, 0))
        self.spreads, axes = np.linalg.eigh(basis.T @ sum(covariances) @ basis / len(covariances))
        basis = (basis @ axes).astype(np.float32)
        self.vectors, self.basis = standard @ basis, scales[:, None] * basis

    def fit(self, rows: Rows) -> Fitted:
        """Minimise Σ weight × −log p(class | vector) + penalty × |W|² / 2."""
        chosen = np.flatnonzero(rows.labeled & (rows.weights > 0))
        vectors, codes = self.vectors[self.places[chosen]], rows.codes[chosen]
        weights, n_classes = rows.weights[chosen].astype(np.float32), len(rows.classes)
        first, at = int(n_classes == 2), np.arange(len(chosen))
        curvature = weights.sum() / 4 / n_classes
        steps = (np.append(np.maximum(self.spreads, 0), 1) * curvature + _PENALTY) ** -0.5
        steps = steps.astype(np.float32)

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            coef = point.astype(np.float32).reshape(-1, len(steps)) * steps
            logits = np.zeros((n_classes, len(chosen)), dtype=np.float32)
            logits[first:] = coef[:, :-1] @ vectors.T + coef[:, -1:]
            logits -= logits.max(axis=0)
            errors = np.exp(logits)
            totals = errors.sum(axis=0)
            value = np.dot(weights, (np.log(totals) - logits[codes, at]).astype(float))
            errors *= weights / totals
            errors[codes, at] -= weights
            gradient = np.column_stack([errors[first:] @ vectors, errors[first:].sum(axis=1)])
            gradient = (gradient + _PENALTY * coef) * steps
            return value + _PENALTY * np.vdot(coef, coef) / 2, gradient.ravel().astype(float)

        start = np.zeros((n_classes - first) * len(steps))
        options = {"maxiter": _MOST_STEPS, "ftol": 1e-4, "maxcor": 5}
        point = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        coef = _SCORE_A_LOGIT * (point.reshape(-1, len(steps)) * steps).T.astype(np.float32)
        return Fitted(coef[:-1], coef[-1])

    def scores(self, fitted: Fitted, rows: np.ndarray) -> np.ndarray:
        """Of some of its own rows, each as of its own domain."""
        return self.vectors[self.places[rows]] @ fitted.weights + fitted.intercepts

    def for_target(self, fitted: Fitted) -> np.ndarray:
        """The weights for a target text's vector as it comes, and then the intercepts."""
        weights = self.basis @ fitted.weights
        return np.vstack([weights, fitted.intercepts - self.center @ weights], dtype=np.float32)
