"""Logistic regression on an encoder's vectors, whose scores are added to those of the terms."""

import numpy as np
from scipy import optimize

from skda.classify.base import Rows
from skda.classify.vectorize.encoded import EncodedTexts
from skda.pretrained import Axes

_PENALTY = 0.25
_MOST_STEPS = 15
# The terms' scores are near ±1 where they are sure. A table of embeddings adds less to them.
_SCORE_A_LOGIT, _SCORE_A_TABLES_LOGIT = 0.3, 0.15


class DenseRegression:
    """The vectors of the rows that have a part in a fit, prepared for many such fits."""

    def __init__(self, X: EncodedTexts, rows: Rows) -> None:
        used = np.flatnonzero((rows.weights > 0) & (rows.labeled | rows.target))
        # Any other row is out of range, rather than taken for the first.
        vectors, self.places = X[used].vectors, np.full(len(X), len(used))
        self.places[used] = np.arange(len(used))
        self.basis, spreads = Axes.of(vectors, self.places[used], length=1.0)
        turned = vectors @ self.basis[:-1] + self.basis[-1]
        self.vectors = np.column_stack([turned, np.ones(len(used), dtype=np.float32)])
        self.spreads = np.append(spreads, 1)
        self.say = _SCORE_A_LOGIT if X.encoder.layers_ else _SCORE_A_TABLES_LOGIT

    def fit(self, rows: Rows) -> np.ndarray:
        """Minimise Σ weight × −log p(class | vector) + penalty × |W|² / 2.

        W has a column a class, or one for two classes.
        """
        chosen = np.flatnonzero(rows.labeled & (rows.weights > 0))
        vectors, codes = self.vectors[self.places[chosen]], rows.codes[chosen]
        weights, n_classes = rows.weights[chosen].astype(np.float32), len(rows.classes)
        first, at = int(n_classes == 2), np.arange(len(chosen))
        curvature = self.spreads * weights.sum() / (4 * n_classes) + _PENALTY
        steps = (curvature**-0.5).astype(np.float32)

        def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
            coef = point.astype(np.float32).reshape(-1, len(steps)) * steps
            logits = np.zeros((n_classes, len(chosen)), dtype=np.float32)
            logits[first:] = coef @ vectors.T
            logits -= logits.max(axis=0)
            errors = np.exp(logits)
            totals = errors.sum(axis=0)
            value = np.dot(weights, (np.log(totals) - logits[codes, at]).astype(float))
            errors *= weights / totals
            errors[codes, at] -= weights
            gradient = (errors[first:] @ vectors + _PENALTY * coef) * steps
            return value + _PENALTY * np.vdot(coef, coef) / 2, gradient.ravel().astype(float)

        start = np.zeros((n_classes - first) * len(steps))
        options = {"maxiter": _MOST_STEPS, "ftol": 1e-4, "maxcor": 5}
        point = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x
        return (self.say * point.reshape(-1, len(steps)) * steps).T.astype(np.float32)

    def scores(self, coef: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Of some of its own rows."""
        return self.vectors[self.places[rows]] @ coef

    def for_raw_vectors(self, coef: np.ndarray) -> np.ndarray:
        """The weights for a vector as the encoder gives it, and then a constant."""
        weights = self.basis @ coef[:-1]
        weights[-1] += coef[-1]
        return weights
