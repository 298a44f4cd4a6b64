"""Any classifier as a tagger."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils.validation import check_is_fitted

from skda.corpus import Corpus, detect_scheme, object_array
from skda.domains import domain_signs, fit_inner, row_roles, takes_unlabeled
from skda.tag.base import Examples, TaggerMixin
from skda.tag.features.attributes import AttributeIndex
from skda.tag.features.container import SentenceFeatures
from skda.tag.respelling import tag_lists


class TokenwiseTagger(TaggerMixin, MetaEstimatorMixin, BaseEstimator):
    """Tag each token by itself, with a classifier over its sparse features.

    A token without a tag is an unlabelled row, in its sentence's domain, so the classifiers that
    adapt work here as they do on documents. Ill-formed spans in the output are mended.

    Parameters
    ----------
    classifier : estimator
        Must take sparse matrices.

    Attributes
    ----------
    classifier_ : estimator
        Its classes are places in ``classes_``.
    classes_ : ndarray of shape (n_tags,)
    scheme_ : str or None
    attributes_ : AttributeIndex

    Examples
    --------
    >>> from sklearn.naive_bayes import MultinomialNB
    >>> X = [[{"word": "cats"}, {"word": "sleep"}]]
    >>> TokenwiseTagger(MultinomialNB()).fit(X, [["NOUN", "VERB"]]).predict(X)[0]
    ['NOUN', 'VERB']
    """

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Fit a clone of the classifier, with a row for each token."""
        examples = Examples.checked(X, y, sample_weight)
        target = row_roles(y, sample_domain).target
        if not takes_unlabeled(self.classifier):
            target, examples = target[examples.usable()], examples.take(examples.usable())
        features, tags, weights = examples
        features.check_no_encoder()
        self.attributes_ = AttributeIndex()
        self.classifier_ = fit_inner(
            self.classifier,
            self.attributes_.learn(features).to_csr(),
            np.where(tags.ids >= 0, tags.ids, np.nan),
            np.repeat(domain_signs(target), tags.lengths),
            sample_weight=None if sample_weight is None else np.repeat(weights, tags.lengths),
        )
        self.classes_, self.scheme_ = object_array(tags.words), detect_scheme(tags)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A tag list for each sentence, in a 1-D object array."""
        check_is_fitted(self, "classifier_")
        features = SentenceFeatures.of(X)
        matrix = self.attributes_.matrix(features).to_csr()
        ids = self.classifier_.predict(matrix) if matrix.shape[0] else np.empty(0)
        tags = Corpus(self.classes_.tolist(), ids.astype(np.int32), features.corpus.offsets)
        return tag_lists(tags, self.scheme_)
