"""A CRF for the target's labels on top of the source's, in the way that cross-validates best."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from skda.corpus import Corpus, detect_scheme, sample_rows
from skda.metrics import tagging_score
from skda.tag.anchors import Labeled, over_tags, with_word_dropout
from skda.tag.base import Examples
from skda.tag.crf.decoder import Potentials
from skda.tag.crf.tagger import CRFTagger
from skda.tag.features.container import SentenceFeatures
from skda.tag.features.token_attributes import TokenAttributes
from skda.tag.tag_sets import shared_kinds, tags_of_kinds

_GUESS_SCALE = 3.0  # a larger feature is penalised less, so few labels suffice to trust it
_LEAST_GUESS = 0.05
_FOLDS = 3
_MOST_TOKENS = 12_000  # to cross-validate on
_TRIAL_ITERATIONS = 20
_TRIAL_ANCHORS = 0.3  # the share of them, hardest first
_ANCHORED_ITERATIONS = 30
_AMPLE_TOKENS = 50_000  # of target labels, which then need no anchors


class Strategy(NamedTuple):
    """The model is source_weight × the source's CRF + target_weight × what the target adds."""

    source_weight: float
    stacked: bool = False  # whether the source's marginals are features too
    anchored: bool = False  # whether the addition also learns from source sentences
    target_weight: float = 1.0

    @property
    def name(self) -> str:
        if self.stacked:
            return "stacked"
        return "fine-tuned" if self.source_weight else "plain"


def with_guesses(features: SentenceFeatures, tags: list, marginals: np.ndarray) -> SentenceFeatures:
    """The features, and the source CRF's marginals as further ones."""
    guesses = _GUESS_SCALE * marginals * (marginals >= _LEAST_GUESS)
    names = [f"source:{tag}" for tag in tags]
    return features.with_attributes([TokenAttributes.from_matrix(names, guesses)])


class FineTuning:
    """The target's labelled sentences, beside what a fitted source CRF makes of them."""

    def __init__(
        self, source: CRFTagger, examples: Examples, anchors: Labeled, labeled: Labeled, rng: Any
    ) -> None:
        rows, tags = labeled
        self.source, self.examples, self.rng = source, examples, rng
        self.anchors, self.labeled = anchors, labeled
        self.target = target = Examples(examples.features[rows], tags, examples.weights[rows])
        self.prior = source.potentials(target.features)
        shared = shared_kinds(self.prior.best_tags(source.scheme_), target.tags)
        self.alike = bool(shared)
        self.tags = sorted({*target.tags.words, *tags_of_kinds(self.prior.tags, shared)}, key=str)
        self.scheme = source.scheme_ if self.alike else detect_scheme(target.tags)

    def strategies(self, source_weight: float | str) -> list[Strategy]:
        """Those worth trying, the likeliest first."""
        if self.source.algorithm != "lbfgs":  # the others cannot start from a prior
            return [Strategy(0, stacked=True), Strategy(0)]
        if not isinstance(source_weight, str):
            return [Strategy(source_weight, not self.alike), Strategy(source_weight, self.alike)]
        others = [Strategy(0, stacked=True), Strategy(0)]
        if not self.alike:
            return [Strategy(0.5, stacked=True), Strategy(1), *others]
        anchored = len(self.target.tags.ids) < _AMPLE_TOKENS
        shrunk = [Strategy(1, False, anchored, weight) for weight in (1, 0.6, 0.3, 0)]
        return [*shrunk, *[Strategy(1)] * anchored, Strategy(0.5, stacked=True), *others]

    def choose(
        self, strategies: list[Strategy], rng: Any
    ) -> tuple[Strategy, dict[Strategy, float]]:
        """The best strategy, and each one's cross-validated score."""
        lengths = self.target.tags.lengths
        rows = sample_rows(np.arange(len(lengths)), lengths, _MOST_TOKENS, rng)
        if len(rows) < _FOLDS:
            return strategies[0], {}
        # Neighbouring sentences share names, so a fold is a run of them.
        rows = np.sort(rows)
        folds = [self._predict(strategies, rows, held) for held in np.array_split(rows, _FOLDS)]
        found = [Corpus.concatenate(parts) for parts in zip(*folds, strict=True)]
        true, weights = self.target.tags[rows], self.target.weights[rows]
        scores = np.array([tagging_score(true, tags, self.tags, weights) for tags in found])
        # The first stays unless another beats it by more than chance would, as in McNemar's test.
        n_counted = true.counts()[[tag != "O" for tag in true.words]].sum() + 1
        errors = np.sqrt([np.sum(tags.ids != found[0].ids) for tags in found]) / n_counted
        best = strategies[np.argmax(scores - errors)]
        return best, dict(zip(strategies, scores.tolist(), strict=True))

    def fit(self, strategy: Strategy) -> CRFTagger:
        """One CRF with the strategy's weights, from all of the target's labels."""
        crf = self._addition(strategy, np.arange(len(self.target.tags)), is_trial=False)
        crf.scale(strategy.target_weight)
        return crf.add(self.source, strategy.source_weight) if strategy.source_weight else crf

    def _features(self, strategy: Strategy, rows: np.ndarray) -> SentenceFeatures:
        features = self.target.features[rows]
        if not strategy.stacked:
            return features
        marginals = self.prior.take(rows).marginals(self.source.scheme_)
        return with_guesses(features, self.prior.tags, marginals)

    @cached_property
    def _with_anchors(self) -> tuple[Examples, Potentials]:
        """The anchors, the target's sentences, and those again with word dropout; their prior."""
        parts = [self.anchors, self.labeled, self.labeled]
        rows = np.concatenate([own for own, _ in parts])
        first_copy = len(rows) - len(self.target.tags)
        features = with_word_dropout(self.examples.features[rows], first_copy, self.rng)
        tags = over_tags([own for _, own in parts], self.tags)
        return Examples(features, tags, self.examples.weights[rows]), self.source.potentials(
            features
        )

    def _addition(self, strategy: Strategy, rows: np.ndarray, is_trial: bool) -> CRFTagger:
        max_iter = _TRIAL_ITERATIONS if is_trial else self.source.max_iter
        if strategy.anchored:
            (examples, prior), n_anchors = self._with_anchors, len(self.anchors[0])
            anchors = np.arange(int(n_anchors * _TRIAL_ANCHORS) if is_trial else n_anchors)
            rows = np.r_[anchors, n_anchors + rows, n_anchors + len(self.target.tags) + rows]
            examples = Examples(*(part[rows] for part in examples))
            max_iter = min(max_iter, _ANCHORED_ITERATIONS)
        else:
            tags, prior = over_tags([self.target.tags[rows]], self.tags), self.prior
            examples = Examples(self._features(strategy, rows), tags, self.target.weights[rows])
        prior = prior.take(rows).times(strategy.source_weight)
        crf = clone(self.source).set_params(max_iter=min(max_iter, self.source.max_iter))
        return crf.fit_coded(examples, self.scheme, prior if strategy.source_weight else None)

    def _predict(self, strategies: list[Strategy], rows: np.ndarray, held: np.ndarray) -> list:
        """Each strategy's tags for the held-out rows, learnt from the others."""
        added: dict[tuple, Potentials] = {}
        found, prior = [], self.prior.take(held)
        for strategy in strategies:
            if strategy[:3] not in added:
                crf = self._addition(strategy, np.setdiff1d(rows, held), is_trial=True)
                added[strategy[:3]] = crf.potentials(self._features(strategy, held))
            potentials = added[strategy[:3]].times(strategy.target_weight)
            found.append(
                potentials.plus(prior.times(strategy.source_weight)).best_tags(self.scheme)
            )
        return found
