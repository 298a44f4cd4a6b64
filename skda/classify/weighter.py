"""Weighting source documents by how much they resemble the target."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_non_negative

from skda._checks import check_finite
from skda.classify.base import ClassifierWrapper, read_matrix, read_rows
from skda.domains import (
    class_labels,
    effective_sample_size,
    fit_inner,
    inner_has,
    takes_parameter,
    weights_from_logs,
    word_log_ratios,
)


def density_ratio(
    counts: Any,
    target: np.ndarray,
    *,
    smoothing: float = 1.0,
    per_word: bool = True,
    min_effective_share: float = 0.9,
) -> np.ndarray:
    """Each row's weight, from a unigram model of each domain.

    Target rows get 1, and source rows have mean 1. ``target`` is a mask over the rows;
    see ``DensityRatioWeighter`` for the rest.

    Examples
    --------
    >>> density_ratio(np.array([[1, 0], [0, 1], [0, 2]]), np.array([False, False, True])).round(2)
    array([0.67, 1.33, 1.  ])
    """
    weights = np.ones(len(target))
    if target.all() or not target.any():
        return weights
    source = sparse.csr_matrix(counts[~target])
    source.eliminate_zeros()
    logs = source @ word_log_ratios(counts, target, smoothing)
    if per_word:
        # Long documents would otherwise get the extreme weights, whatever they are about.
        lengths = source @ np.ones(source.shape[1])
        logs = np.divide(logs * lengths.mean(), lengths, out=logs, where=lengths > 0)
        if 0 < np.count_nonzero(lengths) < len(lengths):
            logs[lengths == 0] = np.median(logs[lengths > 0])
    possible = np.isfinite(logs)
    if not possible.any():
        raise ValueError("Every source row has a word that the target lacks. Raise smoothing.")
    source_weights = np.zeros(len(logs))
    source_weights[possible] = weights_from_logs(logs[possible], min_effective_share)
    weights[~target] = source_weights / possible.mean()
    return weights


class DensityRatioWeighter(ClassifierWrapper):
    """Fit a classifier with each source row weighted by λ(x) = p(x | target) / p(x | source).

    Each column is taken for a word's counts, and each domain for a unigram model, so that
    λ(x) = Π p(w | target) / p(w | source). That product gives nearly all the weight to one
    or two documents, so by default it is evened out. For the literal product, pass
    ``per_word=False, min_effective_share=0``. Weights are always scaled to mean 1.

    Parameters
    ----------
    estimator : classifier
        Gets the weights as ``density_ratio`` if its ``fit`` takes that, else as
        ``sample_weight``, multiplied by any that you give.
    smoothing : float, default=1.0
        Added to each word's count in each domain.
    per_word : bool, default=True
        Weigh every document as if it were of average length.
    min_effective_share : float in [0, 1], default=0.9
        Temper the weights until their effective sample size is this share of the source rows.
        Lower it where only a part of the source is like the target; elsewhere that wastes labels.

    Attributes
    ----------
    estimator_ : classifier
    weights_ : ndarray of shape (n_rows,), optional
        λ for source rows, and 1 for target rows.
    effective_sample_size_ : float
        That of the source rows' weights.

    References
    ----------
    Kang Liu and Jun Zhao. "Domain Adaptation in NLP based on Hybrid Generative and Discriminative
    Model".

    Examples
    --------
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> model = DensityRatioWeighter(MultinomialNB()).fit([[1, 0], [0, 1], [0, 2]], [0, 1, None])
    >>> model.weights_.round(2)
    array([0.67, 1.33, 1.  ])
    """

    def __init__(
        self,
        estimator: Any,
        *,
        smoothing: float = 1.0,
        per_word: bool = True,
        min_effective_share: float = 0.9,
    ) -> None:
        self.estimator = estimator
        self.smoothing = smoothing
        self.per_word = per_word
        self.min_effective_share = min_effective_share

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Weigh the source rows, then fit a clone of ``estimator``."""
        check_finite(self.smoothing, "smoothing")
        check_finite(self.min_effective_share, "min_effective_share", at_most=1)
        counts = read_matrix(self, X, reset=True)
        check_non_negative(counts, "DensityRatioWeighter, which needs word counts")
        y = class_labels(y)
        rows = read_rows(counts, y, sample_weight, sample_domain)
        self.weights_ = density_ratio(
            counts,
            rows.target,
            smoothing=self.smoothing,
            per_word=self.per_word,
            min_effective_share=self.min_effective_share,
        )
        source = self.weights_[~rows.target]
        self.effective_sample_size_ = effective_sample_size(source) if len(source) else 0.0
        if takes_parameter(self.estimator, "density_ratio"):
            weights = {"density_ratio": self.weights_, "sample_weight": sample_weight}
        else:
            weights = {"sample_weight": self.weights_ * rows.weights}
        X = X if hasattr(X, "columns") else counts
        self.estimator_ = fit_inner(self.estimator, X, y, sample_domain, **weights)
        return self

    # Where both exist, scikit-learn's checks compare the two on negative data.
    @available_if(
        lambda self: inner_has("decision_function")(self) and not inner_has("predict_proba")(self)
    )
    def decision_function(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The scores of a classifier that has no probabilities."""
        return self._call("decision_function", X, sample_domain)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.input_tags.allow_nan = False
        return tags
