"""Naive Bayes that also learns from unlabelled rows."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_non_negative

from skda._checks import check_finite
from skda.classify.base import SoftmaxClassifier, read_matrix, read_rows
from skda.classify.linear.products import ChosenRows


class EMNaiveBayes(SoftmaxClassifier):
    """Multinomial naive Bayes, with the missing labels filled in by expectation maximisation.

    Parameters
    ----------
    alpha : float, default=1.0
        Added to each word's count in each class.
    unlabeled_weight : float, default=1.0
        What an unlabelled row counts for; 0 gives plain naive Bayes.
    max_iter : int, default=100
    tol : float, default=1e-4
        Stop once the unlabelled rows' class probabilities move less than this on average.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    coef_, intercept_ : ndarray
        Log probabilities of words and of classes; for two classes, their difference.
    n_iter_ : int

    References
    ----------
    Nigam, McCallum, Thrun and Mitchell (2000). "Text Classification from Labeled and Unlabeled
    Documents using EM". Machine Learning 39.

    Examples
    --------
    >>> X = [[3, 0, 0, 0], [0, 3, 0, 0], [2, 0, 2, 0], [0, 2, 0, 2]]
    >>> EMNaiveBayes().fit(X, ["good", "bad", None, None]).predict([[0, 0, 1, 0]]).tolist()
    ['good']
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        unlabeled_weight: float = 1.0,
        max_iter: int = 100,
        tol: float = 1e-4,
    ) -> None:
        self.alpha = alpha
        self.unlabeled_weight = unlabeled_weight
        self.max_iter = max_iter
        self.tol = tol

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit on word counts, with ``None`` or NaN in ``y`` for unlabelled rows."""
        check_finite(self.alpha, "alpha", positive=True)
        check_finite(self.unlabeled_weight, "unlabeled_weight")
        check_finite(self.tol, "tol")
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        X = read_matrix(self, X, reset=True)
        check_non_negative(X, "EMNaiveBayes, which needs word counts")
        rows = read_rows(X, y, sample_weight, None)
        self.classes_ = rows.classes
        known = rows.one_hot() * rows.weights[:, None]
        known_counts, known_sizes = (X.T @ known).T.copy() + self.alpha, known.sum(axis=0) + 1e-300
        raw = ChosenRows.of(sparse.csr_matrix(X), np.flatnonzero(~rows.labeled))
        raw_weights = self.unlabeled_weight * rows.weights[raw.rows]
        raw_counts = raw.transposed_times(raw_weights[:, None]).T
        # A row for each class. The first follows from the others, which spares it both products.
        scores, posterior = np.zeros((2, len(rows.classes), len(raw.rows)))
        counts, sizes = known_counts, known_sizes
        for iteration in range(1, self.max_iter + 1):
            self.n_iter_ = iteration
            log_words = np.log(counts / counts.sum(axis=1, keepdims=True))
            log_prior = np.log(sizes / sizes.sum())
            if not raw_weights.any():
                break
            scores[1:] = raw.times((log_words[1:] - log_words[0]).T).T
            before, posterior = posterior, softmax(scores + log_prior[:, None], axis=0)
            if np.abs(posterior - before).mean() < self.tol:
                break
            others = raw.transposed_times((posterior[1:] * raw_weights).T).T
            first = np.maximum(raw_counts - others.sum(axis=0), 0)
            counts = known_counts + np.vstack([first, others])
            sizes = known_sizes + posterior @ raw_weights
        self._keep_weights(log_words.T, log_prior)
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True
        return tags
