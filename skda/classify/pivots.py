"""Describing each domain's terms by the terms that both domains share."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._blas import one_blas_thread
from skda.classify.base import ClassifierWrapper, Rows, read_matrix, read_rows
from skda.domains import call_inner, class_labels, fit_inner, in_target


class PivotProjector(ClassifierWrapper):
    """Fit a classifier on features that mean the same in both domains.

    Pivots are terms that are frequent in both domains and informative in the source. Every term
    is described by how it goes with them in its own domain's text, so that "leaks" in one
    domain resembles "boring" in the other. A document is the sum of its terms' descriptions,
    standardised in each domain, beside its TF-IDF vector.

    Standardising takes the class mix to be the same in both domains. Where it may not be, use
    ``make_classifier``.

    Parameters
    ----------
    estimator : classifier
        Must accept sparse input with negative values.
    n_pivots : int, default=500
    n_components : int, default=30
        The pivots are merged into one direction for each class and this many principal ones.
    min_df : int, default=5
        A pivot is in at least this many rows of each domain.

    Attributes
    ----------
    estimator_ : classifier
    pivots_ : ndarray of int
        The pivots' columns, best first.
    idf_ : ndarray of shape (n_features,)
    projections_ : ndarray of shape (2, n_features, n_directions)
    centres_ : ndarray of shape (2, n_directions)
        Each domain's projection and the mean to take from its result: source, then target.

    References
    ----------
    Blitzer, McDonald and Pereira (2006). "Domain Adaptation with Structural Correspondence
    Learning". EMNLP.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> source = [[1, 0, 1, 0, 0, 0], [0, 1, 0, 1, 0, 0]] * 10
    >>> target = [[1, 0, 0, 0, 1, 0], [0, 1, 0, 0, 0, 1]] * 10
    >>> y = ["good", "bad"] * 10 + [None] * 20
    >>> model = PivotProjector(LogisticRegression()).fit(source + target, y)
    >>> model.predict([[0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 1]]).tolist()
    ['good', 'bad']
    """

    def __init__(
        self, estimator: Any, *, n_pivots: int = 500, n_components: int = 30, min_df: int = 5
    ) -> None:
        self.estimator = estimator
        self.n_pivots = n_pivots
        self.n_components = n_components
        self.min_df = min_df

    @one_blas_thread()
    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Learn each domain's projection from all its rows, then fit a clone of ``estimator``."""
        check_scalar(self.n_pivots, "n_pivots", Integral, min_val=1)
        check_scalar(self.n_components, "n_components", Integral, min_val=0)
        check_scalar(self.min_df, "min_df", Integral, min_val=1)
        X = sparse.csr_matrix(read_matrix(self, X, reset=True))
        y = class_labels(y)
        rows = read_rows(X, y, sample_weight, sample_domain)
        present = (X != 0).astype(np.float32)
        self.idf_ = 1 + np.log((1 + rows.weights.sum()) / (1 + present.T @ rows.weights))
        self.pivots_ = self._choose_pivots(present, rows)
        pivots = normalize(present[:, self.pivots_]) if len(self.pivots_) else present[:, :0]
        directions = np.hstack(
            [_class_directions(pivots, rows), _principal_axes(pivots, self.n_components)]
        )
        terms, signals = self._tfidf(X), pivots @ directions
        projected = np.zeros_like(signals)
        self.projections_ = np.zeros((2, X.shape[1], signals.shape[1]), dtype=np.float32)
        self.centres_ = np.zeros((2, signals.shape[1]))
        if len(self.pivots_):
            for domain, members in enumerate((~rows.target, rows.target)):
                projected[members], self.projections_[domain], self.centres_[domain] = _project(
                    terms[members], signals[members]
                )
        features = sparse.hstack([terms, sparse.csr_matrix(projected)], "csr")
        self.estimator_ = fit_inner(
            self.estimator, features, y, sample_domain, sample_weight=sample_weight
        )
        return self

    def _choose_pivots(self, present: Any, rows: Rows) -> np.ndarray:
        """The shared columns that depend most on the class."""
        by_domain = present.T @ np.column_stack([~rows.target, rows.target]).astype(np.float32)
        shared = np.flatnonzero(by_domain.min(axis=1) >= self.min_df)
        memberships = rows.one_hot() * rows.weights[:, None]
        observed = (present.T @ memberships)[shared]
        expected = np.outer(observed.sum(axis=1), memberships.sum(axis=0) / memberships.sum())
        chi_square = ((observed - expected) ** 2 / (expected + 1)).sum(axis=1)
        return shared[np.argsort(-chi_square, kind="stable")[: self.n_pivots]]

    def _tfidf(self, X: Any) -> sparse.csr_matrix:
        terms = sparse.csr_matrix(X, dtype=float, copy=True)
        terms.data = np.sign(terms.data) * np.log1p(np.abs(terms.data)) * self.idf_[terms.indices]
        return normalize(terms, copy=False)

    def _call(self, method: str, X: Any, sample_domain: Any, **params: Any) -> Any:
        check_is_fitted(self, "estimator_")
        terms = self._tfidf(read_matrix(self, X, reset=False))
        target = np.ones(terms.shape[0], dtype=bool)
        if sample_domain is not None:
            target = in_target(sample_domain, len(target))
        projected = np.empty((len(target), self.centres_.shape[1]))
        for domain, members in enumerate((~target, target)):
            own = terms[members].astype(np.float32)
            projected[members] = own @ self.projections_[domain] - self.centres_[domain]
        features = sparse.hstack([terms, sparse.csr_matrix(projected)], "csr")
        return call_inner(self.estimator_, method, features, sample_domain, **params)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = False
        tags.classifier_tags.poor_score = True
        return tags


def _class_directions(pivots: Any, rows: Rows) -> np.ndarray:
    """Each class's ridge regression on the pivots."""
    known, weights = pivots[rows.labeled], rows.weights[rows.labeled, None]
    targets = rows.one_hot()[rows.labeled]
    targets -= np.average(targets, axis=0, weights=weights[:, 0])
    gram = (known.T @ known.multiply(weights)).toarray() + 3 * np.eye(pivots.shape[1])
    return np.linalg.solve(gram, known.T @ (weights * targets))


def _principal_axes(pivots: Any, n_axes: int) -> np.ndarray:
    means = np.asarray(pivots.sum(axis=0)).ravel() / pivots.shape[0]
    covariance = (pivots.T @ pivots).toarray() / pivots.shape[0] - np.outer(means, means)
    return np.linalg.eigh(covariance)[1][:, ::-1][:, :n_axes]


def _project(terms: Any, signals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One domain's standardised rows, and the projection and centre that give them."""
    signals = signals - signals.mean(axis=0)
    squares = terms.power(2)
    # Each term's own regression slope, shrunk as if by ten more uninformative rows.
    shrinkage = 1 / (squares.T @ np.ones(len(signals)) + 10 * len(signals) / max(terms.nnz, 1))
    slopes = shrinkage[:, None] * (terms.T @ signals)
    # A row must not see its own pivots through its rare terms, since new rows will not.
    projected = terms @ slopes - (squares @ shrinkage)[:, None] * signals
    spread = projected.std(axis=0)
    scale = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 1e-6)
    centre = projected.mean(axis=0) * scale
    return projected * scale - centre, slopes * scale, centre
