"""The rounds of self-training: from given labels to pseudo-labels, and a calibration."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import softmax

from skda._progress import progress
from skda.classify.base import best_classes
from skda.classify.self_training.calibration import (
    Calibration,
    correlation,
    fit_calibration,
    offsets_for_mix,
    predicted_mix,
    sharpened,
    spread,
)
from skda.classify.self_training.class_prior import round_trip_mix
from skda.classify.self_training.refitting import Labeling, Refitter
from skda.classify.self_training.target_sample import TargetSample

# Fewer unlabelled rows than this say nothing of use about the target.
_SMALLEST_POOL = 20
# Nor do fewer than this for each class teach a word.
_FEWEST_ROWS_A_CLASS = 3
# A pool of this size is half trusted to have the class mix of the whole target.
_HALF_TRUSTED_POOL = 100
# Rows times classes. Beyond it a sample of the rows is scored, which bounds time and memory.
_MOST_SCORES = 2**21
# How far an estimated mix is held to, in the rounds and at the end; see ``offsets_for_mix``.
_FIRMNESS, _FINAL_FIRMNESS = 200.0, 15.0
_MOST_MISSED = 0.1  # of the rows
# The say that the first classifier keeps in every round, against drift where the signal is weak.
_ANCHOR = 0.1
# Classes are half balanced in training, so that a small one is learnt. Offsets undo that later.
_BALANCE = 0.5
_MOST_OUT_OF_SCOPE = 0.5
_TELLING_CONTRAST = 1.5
# The say in the mix of the source's labels alone, where the target's are no random sample.
_SOURCE_SAY = 0.4
# A power. Held to its true share, a rare class would see many of its rows taught as another's.
_EVENING_OF_KNOWN = 0.75
# The supervised model's say in the result grows from none to the most as the labelled rows' own
# logits spread less, since unsure pseudo-labels teach topics, or as more rows are of no class.
_SUPERVISED_SAY = 0.75
_HARD_AND_EASY, _FEW_AND_MANY_OUT_OF_SCOPE = (1.1, 1.45), (0.2, 0.4)


class Rounds:
    """One run of self-training. The pool is the unlabelled target rows.

    Attributes
    ----------
    mix : ndarray of shape (n_classes,)
        The target's class prior, once ``run`` has settled it.
    scores : ndarray of shape (n_rows, n_classes)
        Held-out scores of the rows most like those to be predicted, after ``run``.
    supervised_model : classifier or None
        Fitted on the given labels alone, if it is blended in.
    supervised_weight : float
        How much of its scores is added to the self-trained model's.
    """

    def __init__(self, refitter: Refitter, given: Labeling, known_mix: np.ndarray | None) -> None:
        rows = refitter.rows
        self.refitter, self.given, self.n_classes = refitter, given, len(rows.classes)
        self.labeled = np.flatnonzero(rows.labeled & (given.weights > 0))
        self.labeled_target = self._sample(self.labeled[rows.target[self.labeled]])
        self.pool = self._sample(np.flatnonzero(rows.target & ~rows.labeled & (rows.weights > 0)))
        self.uses_pool = len(self.pool) >= max(
            _SMALLEST_POOL, _FEWEST_ROWS_A_CLASS * self.n_classes
        )
        self.checked = self._sample(self.labeled)
        self.labeled_mix = given.mix(self.n_classes)
        self.estimates_mix = known_mix is None
        self.mix = self.labeled_mix if known_mix is None else known_mix
        self.supervised = refitter.with_scaling(overlap_power=0)
        self.supervised_labels = given.balanced(self.n_classes, _BALANCE)
        self.supervised_model: Any = None
        self.supervised_weight = 0.0

    def run(self, n_rounds: int) -> tuple[Labeling, Calibration]:
        """The labels to train on, and how to calibrate a model of them."""
        labeling, at_once = self.supervised_labels, 3 * len(self.checked) < len(self.labeled)
        own = self.scores = self.refitter.held_out_scores(labeling, self.checked, at_once)
        calibration = fit_calibration(own, *(values[self.checked] for values in self.given))
        if not self.uses_pool:
            offsets = offsets_for_mix(calibration.slope * own, self.labeled_mix, len(own) / 2)
            offsets += np.log(self.mix / self.labeled_mix)
            return labeling, self._corrected(labeling, Calibration(calibration.slope, offsets))
        first = self.refitter.scores(self.given.balanced(self.n_classes), self.pool)
        if self.estimates_mix:
            self.mix = self._estimate_mix()
        out_of_scope, self.scores = _share_out_of_scope(own, first), first
        logits, stability = self._round_logits(first), 1.0
        for _ in progress("Self-training", range(n_rounds), unit=" rounds"):
            labeling = self._label_pool(logits, out_of_scope).balanced(self.n_classes, _BALANCE)
            self.scores = self.refitter.held_out_scores(labeling, self.pool)
            before, logits = logits, self._round_logits(first)
            stability = float(np.mean(best_classes(before) == best_classes(logits)))
        if not n_rounds:
            self.scores = self.refitter.scores(labeling, self.pool)
        slope = calibration.slope * stability * _trust(own, first, self.scores)
        slope *= self._fall_back(calibration.slope * spread(own), out_of_scope)
        if not self.estimates_mix:
            slope = self._slope_that_finds_each_class(slope)
        offsets = self._offsets_to_mix(slope * self.scores, self.mix, _FINAL_FIRMNESS)
        return labeling, self._corrected(labeling, Calibration(slope, offsets))

    def _round_logits(self, first: np.ndarray) -> np.ndarray:
        """The pool's latest scores, anchored to the first and moved to the mix."""
        logits = sharpened(_ANCHOR * sharpened(first) + (1 - _ANCHOR) * sharpened(self.scores))
        mix = self.mix if self.estimates_mix else self.mix**_EVENING_OF_KNOWN
        return logits + self._offsets_to_mix(logits, mix / mix.sum(), _FIRMNESS)

    def _fall_back(self, ease: float, out_of_scope: float) -> float:
        """Blend the supervised model into the scores. Gives the factor that keeps their spread."""
        if_hard = np.interp(ease, _HARD_AND_EASY, (1, 0))
        if_stray = np.interp(out_of_scope, _FEW_AND_MANY_OUT_OF_SCOPE, (0, 1))
        say = _SUPERVISED_SAY * float(max(if_hard, if_stray))
        if not say:
            return 1.0
        self.supervised_model = self.supervised.fit(self.supervised_labels)
        own, others = self.scores, self.supervised.scores_under(self.supervised_model, self.pool)
        self.supervised_weight = say / (1 - say) * spread(own) / spread(others)
        self.scores = own + self.supervised_weight * others
        return spread(own) / spread(self.scores)

    def _slope_that_finds_each_class(self, slope: float) -> float:
        """Whoever gives a class's share expects about as many rows to be given that class."""
        for _ in range(4):
            logits = slope * self.scores
            best = (logits + offsets_for_mix(logits, self.mix)).argmax(axis=1)
            found = np.bincount(best, minlength=self.n_classes) + 1
            if np.minimum(found / (self.mix * len(best)), 1).mean() > 0.85:
                break
            slope *= 1.4
        return slope

    def _sample(self, rows: np.ndarray) -> np.ndarray:
        most = max(_MOST_SCORES // self.n_classes, 1000)
        if len(rows) <= most:
            return rows
        return np.sort(self.refitter.random.choice(rows, most, replace=False))

    def _label_pool(self, logits: np.ndarray, left_out: float = 0.0) -> Labeling:
        """Add the pool's best classes, each weighted by its lead over the runner-up.

        A share of the rows, those that are least like any class, gets no label.
        """
        chances, likeness = softmax(logits, axis=1), logits.max(axis=1) - logits.mean(axis=1)
        codes, weights = self.given.codes.copy(), self.given.weights.copy()
        in_scope = likeness >= np.quantile(likeness, left_out)
        codes[self.pool] = np.where(in_scope, chances.argmax(axis=1), -1)
        weights[self.pool] *= np.diff(np.partition(chances, -2, axis=1)[:, -2:])[:, 0]
        return Labeling(codes, weights)

    def _estimate_mix(self) -> np.ndarray:
        mix = self._round_trip_mix(self.given)
        if not len(self.labeled_target):
            return mix
        sample = self._target_sample(self.refitter.held_out_scores, self.given)
        mix = sample.mix(mix)
        source = self.given.without(np.flatnonzero(self.refitter.rows.target))
        has_every_class = np.isin(np.arange(self.n_classes), source.codes[self.checked]).all()
        if sample.is_picked_by_class() or not has_every_class:
            return mix
        # Rows from one corner of the target, such as the least certain, shift every other's score.
        if self._target_sample(self.refitter.scores, source).differs_from_pool():
            return _SOURCE_SAY * self._round_trip_mix(source) + (1 - _SOURCE_SAY) * mix
        return mix

    def _round_trip_mix(self, given: Labeling) -> np.ndarray:
        # The terms that mark a class most are the least disturbed by a change of domain.
        refitter = self.refitter.with_scaling(contrast_power=_TELLING_CONTRAST)
        logits = sharpened(refitter.scores(given.balanced(self.n_classes), self.pool))
        own_mix = given.mix(self.n_classes)
        unchanged = self._label_pool(logits + offsets_for_mix(logits, own_mix))
        pool_alone = unchanged.without(self.labeled).balanced(self.n_classes)
        checked = self.checked[given.codes[self.checked] >= 0]
        back = refitter.reversed(given.codes >= 0).scores(pool_alone, checked)
        return round_trip_mix(own_mix, predicted_mix(logits), predicted_mix(back), len(self.pool))

    def _target_sample(self, scores_of: Callable, given: Labeling) -> TargetSample:
        """The labelled target rows and the pool, as a model of some labels scores them."""
        rows = np.append(self.labeled_target, self.pool)
        logits = sharpened(scores_of(given.balanced(self.n_classes), rows)) / 2
        sample, pool = np.split(logits, [len(self.labeled_target)])
        return TargetSample(sample, self.given.codes[self.labeled_target], pool)

    def _offsets_to_mix(self, logits: np.ndarray, mix: np.ndarray, firmness: float) -> np.ndarray:
        trust = 1 / (1 + (_HALF_TRUSTED_POOL / len(self.pool)) ** 2)
        offsets = offsets_for_mix(logits, mix, firmness if self.estimates_mix else len(logits))
        # An offset b leaves b / firmness undone. A footer on every text needs far more than noise.
        if self.estimates_mix and np.abs(offsets).max() / firmness > _MOST_MISSED:
            offsets = offsets_for_mix(logits, mix, 10 * firmness)
        # A small pool may have another mix by chance, but that explains only so large an offset.
        expected = (1 - _BALANCE) * np.log(mix / self.labeled_mix)
        return offsets + np.clip((1 - trust) * (expected - offsets), -1.5, 1.5)

    def _corrected(self, labeling: Labeling, calibration: Calibration) -> Calibration:
        """The calibration, as the labelled target rows correct it."""
        if not 0 < len(self.labeled_target) < len(self.labeled):
            return calibration
        scores = self.refitter.held_out_scores(labeling, self.labeled_target)
        if self.supervised_weight:
            others = self.supervised.held_out_scores(self.supervised_labels, self.labeled_target)
            scores += self.supervised_weight * others
        pool = calibration.logits(self.scores if self.uses_pool else scores)
        sample = TargetSample(
            calibration.logits(scores), self.given.codes[self.labeled_target], pool
        )
        slope, offsets = sample.calibration(keeps_mix=not self.estimates_mix)
        return calibration.scaled(slope).shifted(offsets)


def _share_out_of_scope(own: np.ndarray, pool: np.ndarray) -> float:
    """The excess of pool rows whose best score is as low as the labelled rows' lowest quarter.

    A new domain lowers every score, whereas rows of no class leave the best rows as they were.
    So the pool's scores are first raised until its best rows match.
    """
    most = _MOST_OUT_OF_SCOPE * (1 - 2 / own.shape[1])  # between two classes, they have no lead
    own, pool = own.max(axis=1), pool.max(axis=1)
    raised = pool * max(np.quantile(own, 0.95) / max(np.quantile(pool, 0.95), 1e-9), 1)
    excess = (np.mean(raised < np.quantile(own, 0.25)) - 0.25) / 0.75
    return float(np.clip(excess, 0, most))


def _trust(own: np.ndarray, first: np.ndarray, last: np.ndarray) -> float:
    """What to multiply the source's slope by, for a model that has taught itself.

    Self-training spreads the scores whether or not it is right, so that is undone. They shrink as
    the first model found less evidence than in the source, and as the last has moved from it.
    """
    evidence, agreement = min(spread(first) / spread(own), 1), max(correlation(last, first), 0.1)
    return 1.2 * agreement * evidence**1.4 * spread(own) / spread(last)
