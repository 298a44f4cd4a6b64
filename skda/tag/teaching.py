"""A quick tagger, taught by a slow one."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from skda.corpus import Corpus, encode_tags, object_array, sample_rows, sentence_weights
from skda.domains import Wrapper, domain_signs, fit_inner, row_roles, takes_parameter
from skda.tag.base import FitOnlyMixin

_TAUGHT_WEIGHT = 0.5  # beside a sentence that a person labelled


class TaughtTagger(FitOnlyMixin, Wrapper):
    """Train a tagger on a teacher's tags for raw target text, beside the labels that there are.

    With an encoder as the teacher and ``make_tagger()`` as the student, prediction has the CRF's
    speed and needs no torch. With two of a kind, this is self-training.

    Parameters
    ----------
    estimator : tagger
        The student. It takes token lists, and gets the taught sentences as labelled target rows.
    teacher : tagger
        Cloned and fitted on the same rows, unless frozen. A fitted model's file leaves it out.
    max_tokens : int, default=500_000
        How much of the raw target text the teacher tags, chosen at random.
    random_state : int, RandomState or None, default=0

    Attributes
    ----------
    estimator_ : tagger
    classes_ : ndarray of shape (n_tags,)

    Examples
    --------
    >>> from sklearn.frozen import FrozenEstimator
    >>> from skda import make_tagger
    >>> teacher = make_tagger().fit([["Rome", "fell"]], [["NAME", "VERB"]])
    >>> student = TaughtTagger(make_tagger(), FrozenEstimator(teacher))
    >>> student.fit([["Rome", "fell"]], [None]).predict([["Rome", "fell"]])[0]
    ['NAME', 'VERB']
    """

    _fit_only = ("teacher",)

    def __init__(
        self, estimator: Any, teacher: Any, *, max_tokens: int = 500_000, random_state: Any = 0
    ) -> None:
        self.estimator = estimator
        self.teacher = teacher
        self.max_tokens = max_tokens
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Fit the teacher, have it tag raw target rows, and fit the student."""
        check_scalar(self.max_tokens, "max_tokens", Integral, min_val=1)
        if self.teacher is None:
            raise ValueError("There is no teacher, as a model file leaves it out. Set teacher.")
        text = Corpus.from_sentences(X)
        encode_tags(y, text.lengths)
        sentences, tags = object_array(list(text)), object_array(list(y))
        roles, weights = row_roles(tags, sample_domain), sentence_weights(sample_weight, len(text))
        raw = np.flatnonzero(~roles.labeled & roles.target & (text.lengths > 0) & (weights > 0))
        if not len(raw):
            raise ValueError("The teacher has nothing to tag. Give raw target text, labelled None.")
        raw = sample_rows(raw, text.lengths, self.max_tokens, check_random_state(self.random_state))
        teacher = fit_inner(
            self.teacher, sentences, tags, sample_domain, sample_weight=sample_weight
        )
        tags[raw] = object_array(list(teacher.predict(sentences[raw])))
        if (roles.labeled & roles.target).any() and takes_parameter(
            self.estimator, "sample_weight"
        ):
            sample_weight = weights.copy()
            sample_weight[raw] *= _TAUGHT_WEIGHT
        domains = domain_signs(roles.target)
        self.estimator_ = fit_inner(
            self.estimator, sentences, tags, domains, sample_weight=sample_weight
        )
        return self

    def predict_marginals(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """For each sentence, a list of each token's ``{tag: probability}``."""
        return self._call("predict_marginals", X, sample_domain)
