"""What the ridge and the SVM share: scaled terms, rows of unit length, and quick refits."""

from copy import copy
from numbers import Integral
from typing import Any, Self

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
from skda.classify.linear.dense import DenseRegression
from skda.classify.linear.products import ChosenRows
from skda.classify.linear.term_scale import Powers, term_scale
from skda.classify.vectorize.encoded import EncodedTexts, terms_of


class ScaledClassifier(DecisionMixin, SoftmaxClassifier):
    """Base of linear classifiers that score a row x as ``coef_ @ x / norm(scale_ * x)``.

    Where the rows have an encoder's vectors too, a logistic regression on those adds its scores.
    """

    alpha: Any
    idf_power: float
    contrast_power: Any
    overlap_power: float
    max_iter: int
    tol: float
    vector_weight: float
    scale_: np.ndarray
    vector_coef_: np.ndarray | None

    @one_blas_thread()
    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Fit on term counts, or better on their presence; unlabelled rows give the overlap."""
        matrix = self._checked(X)
        rows = read_rows(matrix, y, sample_weight, sample_domain)
        self._fit_checked(ChosenRows.of(matrix), rows, _target_counts(matrix, rows))
        self.vector_coef_ = None
        if isinstance(X, EncodedTexts):
            dense = DenseRegression(X, rows)
            self.vector_coef_ = self.vector_weight * dense.for_raw_vectors(dense.fit(rows))
        return self

    def _checked(self, X: Any) -> sparse.csr_matrix:
        for name in ("alpha", "idf_power", "contrast_power", "overlap_power", "tol"):
            check_finite(self._setting(name, 2), name, positive=name == "alpha")
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        check_finite(self.vector_weight, "vector_weight")
        return _canonical(read_matrix(self, terms_of(X), reset=True))

    def _setting(self, name: str, n_classes: int) -> float:
        """A parameter's value for so many classes."""
        return getattr(self, name)

    def _fit_checked(self, X: ChosenRows, rows: Rows, in_target: np.ndarray) -> Self:
        contrast = self._setting("contrast_power", len(rows.classes))
        powers = Powers(self.idf_power, contrast, self.overlap_power)
        self.scale_ = term_scale(X, rows, powers, in_target)
        coef, self.intercept_ = self._solve(X, rows)
        self.coef_, self.classes_ = coef.T, rows.classes
        return self

    def _solve(self, X: ChosenRows, rows: Rows) -> tuple[Any, np.ndarray]:
        """Weights with a column a class, or one column for two classes, and the intercepts."""
        raise NotImplementedError

    def _scores(self, X: Any) -> np.ndarray:
        terms = _canonical(read_matrix(self, terms_of(X), reset=False))
        scores = self._checked_scores(ChosenRows.of(terms))
        if self.vector_coef_ is None:
            return scores
        if not isinstance(X, EncodedTexts):
            raise ValueError("The classifier needs an encoder's vectors, which these rows lack.")
        return scores + X.vectors @ self.vector_coef_[:-1] + self.vector_coef_[-1]

    def _checked_scores(self, X: ChosenRows) -> np.ndarray:
        # Kernels do not check bounds, and these arrays may come from a file.
        if not self.scale_.shape == self.coef_.shape[1:] == (X.n_columns,):
            raise ValueError("The classifier's weights do not fit its features.")
        scores = X.unit_times(self.coef_.T, self.scale_)
        scores += self.intercept_
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True
        return tags


class QuickRefits:
    """Many fits on one matrix. Checking and copying its rows would take longer than a fit does."""

    def __init__(self, classifier: ScaledClassifier, X: Any, rows: Rows) -> None:
        self.classifier = copy(classifier)
        self.X = self.classifier._checked(X)
        self.in_target = _target_counts(self.X, rows)
        self.dense = DenseRegression(X, rows) if isinstance(X, EncodedTexts) else None

    def fit(self, given: Rows) -> ScaledClassifier:
        return copy(self.classifier)._fit_checked(ChosenRows.of(self.X), given, self.in_target)

    def scores(self, given: Rows, rows: np.ndarray) -> np.ndarray:
        """Some rows' scores, with a column a class, under a model of the given labels."""
        scores = self.fit(given)._checked_scores(ChosenRows.of(self.X, rows))
        if self.dense is not None:
            scores += self.classifier.vector_weight * self.dense.scores(self.dense.fit(given), rows)
        return class_scores(scores)


def _target_counts(X: sparse.csr_matrix, rows: Rows) -> np.ndarray:
    return ChosenRows.of(X, np.flatnonzero(rows.target & (rows.weights > 0))).row_counts()


def _canonical(X: Any) -> sparse.csr_matrix:
    """A CSR matrix with at most one entry for each cell, since entries are counted and squared."""
    X = X if sparse.issparse(X) else sparse.csr_matrix(X)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X
