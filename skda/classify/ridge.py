"""A fast linear classifier for sparse text."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import Tags, check_scalar

from skda._blas import one_blas_thread
from skda._kernels import lean_kernel
from skda.classify.base import (
    DecisionMixin,
    Rows,
    SoftmaxClassifier,
    check_finite,
    read_matrix,
    read_rows,
)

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
        check_finite(self.alpha, "alpha", positive=True)
        for name in ("idf_power", "contrast_power", "overlap_power", "tol"):
            check_finite(getattr(self, name), name)
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        X = sparse.csr_matrix(read_matrix(self, X, reset=True))
        rows = read_rows(X, y, sample_weight, sample_domain)
        self.classes_ = rows.classes
        squares = _squared(X)
        overlap = _overlap(squares, rows)
        # Rows have unit length, so a fitted intercept lets the model read a text's length.
        fit_intercept = _alike_in_length(X, rows.target)
        if not rows.labeled.all():
            X = X[rows.labeled]
            squares = _squared(X)
        targets = rows.one_hot()[rows.labeled].astype(X.dtype)
        weights = rows.weights[rows.labeled].astype(X.dtype)
        self.scale_ = self._term_scale(squares, targets * weights[:, None])
        self.scale_ *= overlap**self.overlap_power
        lengths = np.sqrt(squares @ self.scale_**2)
        if len(rows.classes) == 2:
            targets = np.diff(targets)
        coef, intercept = self._solve(
            X, _reciprocal(lengths), _LOGIT_SCALE * targets, weights, fit_intercept
        )
        self.coef_, self.intercept_ = coef.T, intercept
        return self

    def _term_scale(self, squares: Any, class_weights: np.ndarray) -> np.ndarray:
        counts = _column_sums(squares, class_weights)
        totals, in_class = counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
        shares = (in_class + 1) / (in_class + 1).sum()
        # Two pseudo-counts, split as the classes are, so that a term seen once says little.
        log_rates = np.log(counts / shares + 2)
        log_rates -= (shares * log_rates).sum(axis=0)
        contrast = 2 * np.sqrt((shares * log_rates**2).sum(axis=0))
        idf = 1 + np.log(np.maximum(class_weights.sum() / (1 + totals), 1))
        return idf**self.idf_power * contrast**self.contrast_power * (totals > 0)

    def _solve(
        self,
        X: Any,
        row_scale: np.ndarray,
        targets: np.ndarray,
        weights: np.ndarray,
        fit_intercept: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        """Conjugate gradients on every class at once, without a scaled copy of X."""
        scale, row_scale = self.scale_[:, None], row_scale[:, None]
        shares = weights / weights.sum()
        row_factors, X_transposed = row_scale * weights[:, None], X.T

        def pull_back(errors: np.ndarray) -> np.ndarray:
            if fit_intercept:
                errors = errors - shares @ errors
            return scale * (X_transposed @ (row_factors * errors))

        residual = pull_back(targets - shares @ targets)
        solution, direction = np.zeros_like(residual), residual.copy()
        size = first_size = np.vdot(residual, residual)
        self.n_iter_ = 0
        while self.n_iter_ < self.max_iter and size > self.tol**2 * first_size:
            curvature = pull_back(row_scale * (X @ (scale * direction))) + self.alpha * direction
            step = size / np.vdot(direction, curvature)
            solution += step * direction
            residual -= step * curvature
            before, size = size, np.vdot(residual, residual)
            direction = residual + size / before * direction
            self.n_iter_ += 1
        coef = scale * solution
        return coef, shares @ (targets - row_scale * (X @ coef) if fit_intercept else targets)

    def _scores(self, X: Any) -> np.ndarray:
        X = read_matrix(self, X, reset=False)
        if not sparse.issparse(X):
            X = sparse.csr_matrix(X)
        lengths = _row_lengths(X, self.scale_)
        return X @ self.coef_.T * _reciprocal(lengths)[:, None] + self.intercept_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


def _squared(X: Any) -> Any:
    return X if (X.data == 1).all() else X.power(2)


def _column_sums(X: Any, memberships: np.ndarray) -> np.ndarray:
    """``memberships.T @ X``, for rows that each belong to few groups."""
    sums = np.zeros((memberships.shape[1], X.shape[1]), dtype=X.dtype)
    _add_rows(X.indptr, X.indices, X.data, np.ascontiguousarray(memberships), sums)
    return sums


@lean_kernel
def _add_rows(
    bounds: np.ndarray,
    columns: np.ndarray,
    values: np.ndarray,
    memberships: np.ndarray,
    sums: np.ndarray,
) -> None:
    for row in range(len(memberships)):
        for group in range(len(sums)):
            weight = memberships[row, group]
            if weight != 0:
                for at in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
                    sums[group, np.uint64(columns[at])] += weight * values[at]


def _overlap(squares: Any, rows: Rows) -> Any:
    """The lesser of each term's rates in the labelled rows and in the target, over the greater."""
    groups = np.column_stack([rows.labeled, rows.target, rows.labeled & rows.target])
    labeled, target, labeled_target = _column_sums(squares, groups.astype(squares.dtype))
    smaller = min(labeled.sum(), target.sum())
    if not smaller:
        return 1
    # Both are brought to the smaller group's size, so that its chance gaps are smoothed away.
    ratio = (labeled * (smaller / labeled.sum()) + 1) / (target * (smaller / target.sum()) + 1)
    # A target term needs no discount once labelled target rows have shown what it means.
    return np.minimum(np.maximum(ratio, labeled_target / (labeled_target + 3)), 1 / ratio)


def _alike_in_length(X: Any, target: np.ndarray) -> bool:
    """Whether a typical row has about as many terms in one domain as in the other."""
    if target.all() or not target.any():
        return True
    lengths = np.log1p(np.diff(X.indptr))
    return abs(lengths[target].mean() - lengths[~target].mean()) < _ALIKE_LOG_LENGTH


def _row_lengths(X: Any, scale: np.ndarray) -> np.ndarray:
    """Each row's length once its columns are scaled."""
    if X.nnz > len(scale):
        return np.sqrt(_squared(X) @ scale**2)
    # A few short texts should not pay for the whole vocabulary.
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    return np.sqrt(np.bincount(rows, (X.data * scale[X.indices]) ** 2, X.shape[0]))


def _reciprocal(lengths: np.ndarray) -> np.ndarray:
    return 1 / np.where(lengths > 0, lengths, 1)
