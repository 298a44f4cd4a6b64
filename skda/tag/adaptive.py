"""One CRF for the target, from whatever labels and text there are."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils import check_random_state, check_scalar

from skda._checks import check_finite, check_fitted
from skda.corpus import object_array, sample_rows
from skda.domains import domain_signs
from skda.tag.anchors import Labeled, hardest_rows, over_tags, with_word_dropout
from skda.tag.base import Examples, MarginalsMixin
from skda.tag.crf.tagger import CRFTagger
from skda.tag.features.container import SentenceFeatures
from skda.tag.fine_tuning import FineTuning, with_guesses
from skda.tag.respelling import tag_lists
from skda.tag.self_training import pseudo_labels
from skda.tag.surface.matching import like_target
from skda.tag.tag_sets import working_tags, written_marginals, written_tags

_SELF_TRAINING_ITERATIONS = 15
_AMPLE_TOKENS = 100_000  # from which scores stop improving long before the objective does


class AdaptiveTagger(MarginalsMixin, MetaEstimatorMixin, BaseEstimator):
    """Train a CRF for the target from source labels, target labels and raw target text.

    A first CRF learns from the source's sentences, rewritten as the target is written: in lower
    case, say, or without punctuation. The target's labels then fine-tune it, take its marginals
    as features, or replace it, whichever cross-validates best on them. With no target labels, it
    is fine-tuned on its own confident tags for the raw text. Meanwhile the source's hardest
    sentences anchor it, and some target words are hidden, so that it learns their contexts. Spans
    are learnt in BIOES where there are enough of them, and predicted in the scheme of the target's
    labels or, failing those, the source's.

    Parameters
    ----------
    crf : CRFTagger, default=None
        Cloned for each fit; ``None`` is ``CRFTagger()``. Where the first CRF has over 100,000
        tokens to learn from, a given ``tol`` is loosened up to fourfold.
    source_weight : float or "auto", default="auto"
        The multiple of the source CRF's weights that the target's labels start from: 1 trusts it
        fully and 0 not at all. ``"auto"`` cross-validates.
    confidence : float, default=0.8
        The marginal that a tag needs to be used in self-training; the rest stay unknown.
    max_raw_tokens : int, default=300000
        Self-training samples this much of the raw text; 0 turns it off.
    random_state : int, default=0
        For that sample, for which sentences are rewritten, and for which words are hidden.

    Attributes
    ----------
    crf_ : CRFTagger
    source_crf_ : CRFTagger or None
        Kept where its marginals are features.
    strategy_ : {"plain", "self-training", "fine-tuned", "stacked"}
    cv_results_ : list of dict
        For each way to use the target's labels that was tried: its ``strategy``,
        ``source_weight``, ``target_weight`` and ``score``, and whether it was ``anchored`` by
        source sentences and ``chosen``.
    surface_ : dict of str to float
        How the target is written where the source is not, such as ``{"lower case": 0.3}``.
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
        source_weight: float | str = "auto",
        confidence: float = 0.8,
        max_raw_tokens: int = 300_000,
        random_state: Any = 0,
    ) -> None:
        self.crf = crf
        self.source_weight = source_weight
        self.confidence = confidence
        self.max_raw_tokens = max_raw_tokens
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Learn from all rows; ``sample_domain`` is negative for the target's."""
        if self.source_weight != "auto":
            check_finite(self.source_weight, "source_weight")
        check_finite(self.confidence, "confidence", at_most=1)
        check_scalar(self.max_raw_tokens, "max_raw_tokens", Integral, min_val=0)
        rng = check_random_state(self.random_state)
        examples = Examples.checked(X, y, sample_weight)
        in_target = examples.by_domain(sample_domain)[0]
        examples, origins, surface = like_target(examples, in_target, rng)
        in_target, groups = examples.by_domain(domain_signs(in_target[origins]))
        schemes, tags = working_tags([examples.tags[rows].compact() for rows in groups.values()])
        rows = next(iter(groups.values()))
        first = Examples(examples.features[rows], tags[0], examples.weights[rows])
        self.scheme_, self.surface_ = schemes[-1], surface.summary()
        self.source_crf_: CRFTagger | None = None
        self.cv_results_: list[dict] = []
        crf = CRFTagger() if self.crf is None else clone(self.crf)
        tol, ample = crf.tol, np.clip(len(first.tags.ids) / _AMPLE_TOKENS, 1, 2) ** 2
        crf.set_params(tol=tol and tol * float(ample)).fit(*first)
        self.crf_, self.strategy_ = crf.set_params(tol=tol), "plain"
        is_raw = in_target & ~examples.with_known_tags() & (examples.weights > 0)
        raw = np.flatnonzero(is_raw & (examples.tags.lengths > 0))
        hardest = hardest_rows(first, crf.__dict__.pop("losses_", None))
        anchors = rows[hardest], first.tags[hardest]
        if len(groups) == 2:
            self._fine_tune(FineTuning(crf, examples, anchors, (groups[1], tags[1]), rng), rng)
        elif len(raw) and self.max_raw_tokens and 0 in groups:
            raw = np.sort(sample_rows(raw, examples.tags.lengths, self.max_raw_tokens, rng))
            self._self_train(examples, anchors, raw, rng)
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
        features, source = SentenceFeatures.of(X), self.source_crf_
        if source is None:
            return features
        return with_guesses(features, source.classes_.tolist(), source.marginal_matrix(features))

    def _fine_tune(self, tuning: FineTuning, rng: np.random.RandomState) -> None:
        best, scores = tuning.choose(tuning.strategies(self.source_weight), rng)
        self.cv_results_ = [
            {
                "strategy": strategy.name,
                "source_weight": strategy.source_weight,
                "target_weight": strategy.target_weight,
                "anchored": strategy.anchored,
                "score": score,
                "chosen": strategy == best,
            }
            for strategy, score in scores.items()
        ]
        self.source_crf_ = self.crf_ if best.stacked else None
        self.crf_, self.strategy_ = tuning.fit(best), best.name

    def _self_train(
        self, examples: Examples, anchors: Labeled, raw: np.ndarray, rng: np.random.RandomState
    ) -> None:
        source, scheme, features = self.crf_, self.crf_.scheme_, examples.features[raw]
        guessed = pseudo_labels(
            source.potentials(features), features.corpus, scheme, self.confidence
        )
        if (guessed.ids >= 0).any():
            rows, tags = np.append(anchors[0], raw), over_tags([anchors[1], guessed], guessed.words)
            features = with_word_dropout(examples.features[rows], len(anchors[0]), rng)
            crf = clone(source).set_params(max_iter=min(source.max_iter, _SELF_TRAINING_ITERATIONS))
            both = Examples(features, tags, examples.weights[rows])
            self.crf_ = crf.fit_coded(both, scheme, source.potentials(features)).add(source)
        self.strategy_ = "self-training"
