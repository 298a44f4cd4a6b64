"""One CRF for the target, from whatever labels and text there are."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils import check_random_state, check_scalar

from skda._checks import check_finite, check_fitted
from skda.corpus import Corpus, object_array, sample_rows
from skda.domains import domain_signs
from skda.tag.base import Examples, MarginalsMixin
from skda.tag.crf.tagger import CRFTagger
from skda.tag.features.container import SentenceFeatures
from skda.tag.features.token_attributes import TokenAttributes
from skda.tag.respelling import tag_lists
from skda.tag.surface.matching import like_target
from skda.tag.tag_sets import (
    only_kinds,
    shared_kinds,
    working_tags,
    written_marginals,
    written_tags,
)

_GUESS_SCALE = 3.0  # a larger feature is penalised less, so few labels suffice to trust it
_LEAST_GUESS = 0.05


class _TrainingData:
    """Rows of one container to train on, each group with its own tags and weights."""

    def __init__(self, examples: Examples) -> None:
        self.examples = examples
        self.groups: list[tuple[np.ndarray, Corpus, float, bool]] = []

    def add(self, rows: np.ndarray, tags: Corpus, weight: float, is_source: bool = False) -> None:
        self.groups.append((rows, tags, weight, is_source))

    def gathered(self) -> Examples:
        rows, tags, weights, marks = zip(*self.groups, strict=True)
        sizes, chosen = list(map(len, rows)), np.concatenate(rows)
        features = self.examples.features[chosen]
        if any(marks):
            # Lets the source's tag frequencies differ, and costs nothing on target text.
            ids = np.repeat(np.repeat(marks, sizes), features.corpus.lengths).astype(np.int32) - 1
            domain = Corpus(["source"], ids, features.corpus.offsets)
            features = features.with_attributes([TokenAttributes.from_labels("domain", domain)])
        scaled = self.examples.weights[chosen] * np.repeat(weights, sizes)
        return Examples(features, Corpus.concatenate(tags), scaled)


class AdaptiveTagger(MarginalsMixin, MetaEstimatorMixin, BaseEstimator):
    """Train a CRF for the target from source labels, target labels and raw target text.

    With both label sets, a source CRF first tags the target's labelled sentences. If that shows
    the tags to mean the same, the sets are trained on together. If not, the source CRF's
    marginals become features. With no target labels, the CRF is trained again with its own
    confident tags for the raw text. Spans are learnt in BIOES where there are enough of them,
    and predicted in the scheme of the target's labels or, failing those, the source's.

    Parameters
    ----------
    crf : CRFTagger, default=None
        Cloned for each fit; ``None`` is ``CRFTagger()``.
    source_weight : float, default=0.2
        Of a source sentence beside a target one, when they are trained on together.
    confidence : float, default=0.9
        The marginal that a tag needs to be used in self-training; the rest stay unknown.
    max_raw_tokens : int, default=300000
        Self-training samples this much of the raw text; 0 turns it off.
    random_state : int, default=0
        For that sample.

    Attributes
    ----------
    crf_ : CRFTagger
    source_crf_ : CRFTagger or None
        Kept where its marginals are features.
    strategy_ : {"plain", "self-training", "joint", "stacked"}
    surface_ : dict of str to float
        How the target is written where the source is not, such as ``{"lower case": 0.3}``.
        The source's sentences were rewritten to match.
    classes_ : ndarray of shape (n_tags,)
    scheme_ : str or None

    Examples
    --------
    >>> X = [[{"word": "Rome"}, {"word": "fell"}]] * 2
    >>> y = [["NNP", "VBD"], ["PROPN", "VERB"]]
    >>> tagger = AdaptiveTagger().fit(X, y, sample_domain=[1, -1])
    >>> tagger.strategy_, tagger.predict(X)[0]
    ('stacked', ['PROPN', 'VERB'])
    """

    def __init__(
        self,
        crf: CRFTagger | None = None,
        *,
        source_weight: float = 0.2,
        confidence: float = 0.9,
        max_raw_tokens: int = 300_000,
        random_state: Any = 0,
    ) -> None:
        self.crf = crf
        self.source_weight = source_weight
        self.confidence = confidence
        self.max_raw_tokens = max_raw_tokens
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None
    ) -> "AdaptiveTagger":
        """Learn from all rows; ``sample_domain`` is negative for the target's."""
        check_finite(self.source_weight, "source_weight")
        check_finite(self.confidence, "confidence", at_most=1)
        check_scalar(self.max_raw_tokens, "max_raw_tokens", Integral, min_val=0)
        examples = Examples.checked(X, y, sample_weight)
        rng = check_random_state(self.random_state)
        in_target = examples.by_domain(sample_domain)[0]
        examples, origins, surface = like_target(examples, in_target, rng)
        self.surface_ = surface.summary()
        in_target, by_domain = examples.by_domain(domain_signs(in_target[origins]))
        groups = list(by_domain.values())
        schemes, tags = working_tags([examples.tags[rows].compact() for rows in groups])
        self.scheme_ = schemes[-1]

        training_data = _TrainingData(examples)
        training_data.add(groups[0], tags[0], 1.0)
        self.source_crf_: CRFTagger | None = None
        self.crf_, self.strategy_ = self._train(training_data), "plain"
        raw = np.flatnonzero(~examples.with_known_tags() & in_target & (examples.tags.lengths > 0))
        if len(groups) == 2:
            self._add_target(examples, groups, tags)
        elif len(raw) and self.max_raw_tokens and not in_target[groups[0]].any():
            self._self_train(training_data, raw)
        self.classes_ = object_array(written_tags(self.crf_.classes_, self.scheme_))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The best tag list for each target sentence, in a 1-D object array."""
        features = self._read(X)
        return tag_lists(self.crf_.predict_coded(features), self.scheme_)

    def marginal_matrix(self, X: Any) -> np.ndarray:
        """Tag probabilities of shape (n_tokens, n_tags). In IOB1, ``I-`` includes ``B-``."""
        features = self._read(X)
        marginals = self.crf_.marginal_matrix(features)
        return written_marginals(marginals, self.crf_.classes_.tolist(), self.scheme_)

    def _read(self, X: Any) -> SentenceFeatures:
        check_fitted(self, "classes_")
        return self._with_guesses(SentenceFeatures.of(X))

    def _train(self, training_data: _TrainingData) -> CRFTagger:
        features, tags, weights = training_data.gathered()
        crf = CRFTagger() if self.crf is None else clone(self.crf)
        return crf.fit(self._with_guesses(features), tags, sample_weight=weights)

    def _add_target(self, examples: Examples, groups: list[np.ndarray], tags: list[Corpus]) -> None:
        training_data = _TrainingData(examples)
        training_data.add(groups[1], tags[1], 1.0)
        if shared := shared_kinds(self.crf_.predict_coded(examples.features[groups[1]]), tags[1]):
            training_data.add(
                groups[0], only_kinds(tags[0], shared), self.source_weight, is_source=True
            )
        else:
            self.source_crf_ = self.crf_
        self.crf_, self.strategy_ = self._train(training_data), "joint" if shared else "stacked"

    def _self_train(self, training_data: _TrainingData, raw: np.ndarray) -> None:
        rng = check_random_state(self.random_state)
        raw = np.sort(
            sample_rows(raw, training_data.examples.tags.lengths, self.max_raw_tokens, rng)
        )
        training_data.add(raw, self._sure_tags(training_data.examples.features[raw]), 1.0)
        del self.crf_  # to make room for the larger one
        self.crf_, self.strategy_ = self._train(training_data), "self-training"

    def _sure_tags(self, features: SentenceFeatures) -> Corpus:
        best = self.crf_.predict_coded(features)
        chances = self.crf_.marginal_matrix(features)[np.arange(len(best.ids)), best.ids]
        sure = np.where(chances >= self.confidence, best.ids, -1).astype(np.int32)
        return Corpus(best.words, sure, best.offsets)

    def _with_guesses(self, features: SentenceFeatures) -> SentenceFeatures:
        source = self.source_crf_
        if source is None:
            return features
        marginals = source.marginal_matrix(features)
        guesses = _GUESS_SCALE * marginals * (marginals >= _LEAST_GUESS)
        names = [f"source:{tag}" for tag in source.classes_.tolist()]
        return features.with_attributes([TokenAttributes.from_matrix(names, guesses)])
