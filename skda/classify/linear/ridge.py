"""A fast linear classifier for sparse text."""

from copy import copy
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags, check_scalar

from skda._blas import one_blas_thread
from skda._checks import check_finite
from skda.classify.base import (
    DecisionMixin,
    Rows,
    SoftmaxClassifier,
    class_scores,
    read_matrix,
    read_rows,
)
from skda.classify.linear.products import ChosenRows

# Turns least-squares fits of 0 and 1 into rough log probabilities.
_LOGIT_SCALE = 4.0
_ALIKE_LOG_LENGTH = 0.25


class NaiveBayesRidge(DecisionMixin, SoftmaxClassifier):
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
        Of the ratio, at most 1, between its rates in the labelled rows and in the target rows.
        This discounts terms that mark a domain.
    max_iter : int, default=30
        Most conjugate-gradient steps.
    tol : float, default=0.05
        Stop once the gradient has shrunk to this share of its first size.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_ : ndarray of shape (n_classes, n_features), or (1, n_features) for two classes
        The scores of a row x are ``coef_ @ x / norm(scale_ * x) + intercept_``.
    intercept_ : ndarray of shape (n_classes,), or (1,) for two classes
    scale_ : ndarray of shape (n_features,)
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
    ) -> None:
        self.alpha = alpha
        self.idf_power = idf_power
        self.contrast_power = contrast_power
        self.overlap_power = overlap_power
        self.max_iter = max_iter
        self.tol = tol

    @one_blas_thread()
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None
    ) -> "NaiveBayesRidge":
        """Fit on term counts, or better on their presence; unlabelled rows give the overlap."""
        matrix = self._checked(X)
        return self._fit_checked(matrix, read_rows(matrix, y, sample_weight, sample_domain))

    def _checked(self, X: Any) -> sparse.csr_matrix:
        check_finite(self.alpha, "alpha", positive=True)
        for name in ("idf_power", "contrast_power", "overlap_power", "tol"):
            check_finite(getattr(self, name), name)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        return _canonical(read_matrix(self, X, reset=True))

    def _fit_checked(self, X: sparse.csr_matrix, rows: Rows) -> "NaiveBayesRidge":
        labeled = ChosenRows.of(X, np.flatnonzero(rows.labeled))
        codes, weights = rows.codes[labeled.rows], rows.weights[labeled.rows].astype(X.dtype)
        counts = labeled.summed_squares(codes, len(rows.classes), weights)
        self.scale_ = self._term_scale(counts, weights.sum())
        self.scale_ *= _overlap(ChosenRows.of(X), rows) ** self.overlap_power
        targets = _LOGIT_SCALE * np.eye(len(rows.classes), dtype=X.dtype)
        if len(rows.classes) == 2:
            targets = np.diff(targets)
        # Rows have unit length, so a fitted intercept lets the model read a text's length.
        fit_intercept = _alike_in_length(X, rows.target)
        coef, self.intercept_ = self._solve(labeled, targets[codes], weights, fit_intercept)
        self.coef_, self.classes_ = coef.T, rows.classes
        return self

    def _term_scale(self, counts: np.ndarray, total_weight: float) -> np.ndarray:
        totals, in_class = counts.sum(axis=0), counts.sum(axis=1)
        shares = (in_class + 1) / (in_class + 1).sum()
        # Two pseudo-counts, split as the classes are, so that a term seen once says little.
        log_rates = np.log(counts / shares[:, None] + 2)
        log_rates -= shares @ log_rates
        contrast = 2 * np.sqrt(shares @ log_rates**2)
        idf = 1 + np.log(np.maximum(total_weight / (1 + totals), 1))
        return idf**self.idf_power * contrast**self.contrast_power * (totals > 0)

    def _solve(
        self, X: ChosenRows, targets: np.ndarray, weights: np.ndarray, fit_intercept: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """Conjugate gradients on every class at once, without a scaled copy of X."""
        scale, row_scale = self.scale_[:, None], X.inverse_lengths(self.scale_)
        shares, row_factors = weights / weights.sum(), row_scale * weights[:, None]
        intercept = shares @ targets
        residual = scale * X.transposed_times(row_factors * (targets - intercept))
        solution, direction = np.zeros_like(residual), residual.copy()
        size = first_size = np.vdot(residual, residual)
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter and size > self.tol**2 * first_size:
            change = row_scale * X.times(scale * direction)
            mean = shares @ change * fit_intercept
            curvature = scale * X.transposed_times(row_factors * (change - mean))
            curvature += self.alpha * direction
            step = size / np.vdot(direction, curvature)
            solution += step * direction
            intercept -= step * mean
            residual -= step * curvature
            before, size = size, np.vdot(residual, residual)
            direction = residual + size / before * direction
            self.n_iter_ += 1
        return scale * solution, intercept

    def _scores(self, X: Any) -> np.ndarray:
        return self._checked_scores(ChosenRows.of(_canonical(read_matrix(self, X, reset=False))))

    def _checked_scores(self, X: ChosenRows) -> np.ndarray:
        # Kernels do not check bounds, and these arrays may come from a file.
        if not self.scale_.shape == self.coef_.shape[1:] == (X.n_columns,):
            raise ValueError("The classifier's weights do not fit its features.")
        return X.unit_times(self.coef_.T, self.scale_) + self.intercept_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class RidgeRefits:
    """Many fits on one matrix. Checking and copying its rows would take longer than a fit does."""

    def __init__(self, ridge: NaiveBayesRidge, X: Any) -> None:
        self.ridge = copy(ridge)
        self.X = self.ridge._checked(X)

    def scores(self, given: Rows, rows: np.ndarray) -> np.ndarray:
        """Some rows' scores, with a column a class, under a model of the given labels."""
        model = copy(self.ridge)._fit_checked(self.X, given)
        return class_scores(model._checked_scores(ChosenRows.of(self.X, rows)))


def _canonical(X: Any) -> sparse.csr_matrix:
    """A CSR matrix with at most one entry for each cell, since entries are squared."""
    X = X if sparse.issparse(X) else sparse.csr_matrix(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def _overlap(X: ChosenRows, rows: Rows) -> Any:
    """The lesser of each term's rates in the labelled rows and in the target, over the greater."""
    groups = rows.labeled + 2 * rows.target
    _, labeled, target, labeled_target = X.summed_squares(groups, 4, np.ones(len(groups)))
    labeled += labeled_target
    target += labeled_target
    n_labeled, n_target = labeled.sum(), target.sum()
    if not (smaller := min(n_labeled, n_target)):
        return 1
    # Both are brought to the smaller group's size, so that its chance gaps are smoothed away.
    ratio = (labeled * (smaller / n_labeled) + 1) / (target * (smaller / n_target) + 1)
    # A target term needs no discount once labelled target rows have shown what it means.
    return np.minimum(np.maximum(ratio, labeled_target / (labeled_target + 3)), 1 / ratio)


def _alike_in_length(X: Any, target: np.ndarray) -> bool:
    """Whether a typical row has about as many terms in one domain as in the other."""
    if target.all() or not target.any():
        return True
    lengths = np.log1p(np.diff(X.indptr))
    return abs(lengths[target].mean() - lengths[~target].mean()) < _ALIKE_LOG_LENGTH
