"""A fast linear classifier for sparse text."""

from typing import Any

import numpy as np

from skda.classify.base import Rows
from skda.classify.linear.products import ChosenRows
from skda.classify.linear.scaled import ScaledClassifier

# Turns least-squares fits of 0 and 1 into rough log probabilities.
_LOGIT_SCALE = 4.0
_ALIKE_LOG_LENGTH = 0.25


class NaiveBayesRidge(ScaledClassifier):
    """Ridge regression on terms that are scaled by how well they tell the classes apart.

    Each column is multiplied by powers of three factors, and each row is then scaled to unit
    length. The probabilities are rough; ``SelfTrainer`` calibrates them.

    Parameters
    ----------
    alpha : float, default=0.7
        Weight of the squared-norm penalty.
    idf_power : float, default=1.0
        Of the term's inverse document frequency.
    contrast_power : float, default=0.5
        Of the spread of its naive Bayes log probability over the classes.
    overlap_power : float, default=0.5
        Of its rate in the target rows over its rate in the labelled rows, if that is under 1.
        This discounts terms that the target lacks.
    max_iter : int, default=30
        Most conjugate-gradient steps.
    tol : float, default=0.05
        Stop once the gradient has shrunk to this share of its first size.
    vector_weight : float, default=1.0
        Where the vectoriser has an encoder, a logistic regression on its vectors counts for this
        much beside the terms.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The scores of a row x are ``coef_ @ x / norm(scale_ * x) + intercept_``.
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
    scale_ : ndarray of shape (n_features,)
    vector_coef_ : ndarray of shape (n_channels + 1, n_scores) or None
        What an encoder's vector adds to the scores; the last row is a constant.
    n_iter_ : int

    Examples
    --------
    >>> NaiveBayesRidge().fit([[1, 0, 1], [0, 1, 1]], ["good", "bad"]).predict([[1, 0, 0]]).tolist()
    ['good']
    """

    def __init__(
        self,
        alpha: float = 0.7,
        *,
        idf_power: float = 1.0,
        contrast_power: float = 0.5,
        overlap_power: float = 0.5,
        max_iter: int = 30,
        tol: float = 0.05,
        vector_weight: float = 1.0,
    ) -> None:
        self.alpha = alpha
        self.idf_power = idf_power
        self.contrast_power = contrast_power
        self.overlap_power = overlap_power
        self.max_iter = max_iter
        self.tol = tol
        self.vector_weight = vector_weight

    def _solve(self, X: ChosenRows, rows: Rows) -> tuple[Any, np.ndarray]:
        labeled = X.take(np.flatnonzero(rows.labeled))
        codes, weights = rows.codes[labeled.rows], rows.weights[labeled.rows].astype(X.values.dtype)
        targets = _LOGIT_SCALE * np.eye(len(rows.classes), dtype=weights.dtype)
        if len(rows.classes) == 2:
            targets = np.diff(targets)
        # Rows have unit length, so a fitted intercept lets the model read a text's length.
        fit_intercept = _alike_in_length(X, rows.target)
        return self._least_squares(labeled, targets[codes], weights, fit_intercept)

    def _least_squares(
        self, X: ChosenRows, targets: np.ndarray, weights: np.ndarray, fit_intercept: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Conjugate gradients on every class at once, without a scaled copy of X."""
        scale, row_scale = self.scale_[:, None], X.inverse_lengths(self.scale_)
        shares, row_factors = weights / weights.sum(), row_scale * weights[:, None]
        intercept = shares @ targets
        residual = X.transposed_times(row_factors * (targets - intercept), self.scale_)
        solution, direction = np.zeros_like(residual), residual.copy()
        size = first_size = np.vdot(residual, residual)
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter and size > self.tol**2 * first_size:
            change = row_scale * X.times(scale * direction)
            mean = shares @ change * fit_intercept
            curvature = X.transposed_times(row_factors * (change - mean), self.scale_)
            curvature += self.alpha * direction
            step = size / np.vdot(direction, curvature)
            solution += step * direction
            intercept -= step * mean
            residual -= step * curvature
            before, size = size, np.vdot(residual, residual)
            direction = residual + size / before * direction
            self.n_iter_ += 1
        return scale * solution, intercept


def _alike_in_length(X: ChosenRows, target: np.ndarray) -> bool:
    """Whether a typical row has about as many terms in one domain as in the other."""
    if target.all() or not target.any():
        return True
    lengths = np.log1p(np.diff(X.bounds))
    return abs(lengths[target].mean() - lengths[~target].mean()) < _ALIKE_LOG_LENGTH
