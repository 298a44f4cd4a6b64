"""The rounds of self-training: from given labels to inferred ones, and a calibration."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from skda._progress import progress
from skda.classify.base import Rows
from skda.classify.self_training.calibration import (
    Calibration,
    agreement,
    fit_calibration,
    offsets_for_mix,
    predicted_mix,
    sharpened,
    sharpness,
)
from skda.classify.self_training.class_prior import refine_mix, round_trip_mix
from skda.classify.self_training.refitting import Labeling, Refitter

# Fewer unlabelled rows than this say nothing of use about the target.
_SMALLEST_POOL = 20
# A pool of this size is half trusted to have the class mix of the whole target.
_HALF_TRUSTED_POOL = 100
# An estimated mix may be missed by one point for each two logits of offset that it needs.
_ESTIMATE_FIRMNESS = 200.0
# The say that the first classifier keeps in every round, against drift where the signal is weak.
_ANCHOR = 0.2
# The share of a rare class's handicap in the source that it still has in another domain.
_HANDICAP_KEPT = 0.6


class Rounds:
    """One run of self-training. The pool is the unlabelled target rows."""

    def __init__(
        self, refitter: Refitter, rows: Rows, target_weight: float, known_mix: np.ndarray | None
    ) -> None:
        self.refitter = refitter
        self.n_classes = len(rows.classes)
        self.labeled = np.flatnonzero(rows.labeled)
        self.labeled_target = np.flatnonzero(rows.labeled & rows.target & (rows.weights > 0))
        self.pool = np.flatnonzero(rows.target & ~rows.labeled & (rows.weights > 0))
        self.given = Labeling(rows.codes, rows.weights.copy())
        if not rows.target[self.labeled].all():
            self.given.weights[self.labeled_target] *= target_weight
        totals = self.given.class_totals(self.n_classes)
        self.labeled_mix = totals / totals.sum()
        self.estimates_mix = known_mix is None
        self.mix = self.labeled_mix if known_mix is None else known_mix

    def run(self, n_rounds: int) -> tuple[Labeling, Calibration]:
        """The labels to train on, and how to calibrate a model of them."""
        labeling, refitter = self.given, self.refitter
        if len(self.pool) < _SMALLEST_POOL:
            return labeling, self._calibrate(refitter.held_out_scores(labeling, self.labeled))
        first_scores = refitter.scores(labeling.balanced(self.n_classes), self.pool)
        if self.estimates_mix:
            self.mix = self._estimate_mix(first_scores)
        for round_ in progress("Self-training", range(n_rounds), unit=" rounds"):
            logits = sharpened(first_scores)
            if round_:
                latest = sharpened(refitter.held_out_scores(labeling, self.pool))
                logits = sharpened(_ANCHOR * logits + (1 - _ANCHOR) * latest)
            labeling = self._label_pool(logits + self._offsets_to_mix(logits))
        held_out = refitter.held_out_scores(labeling, np.append(self.labeled, self.pool))
        labeled_scores, scores = np.split(held_out, [len(self.labeled)])
        calibration = self._calibrate(labeled_scores)
        # A model is too sure of what it taught itself, the more so the further it has moved.
        modesty = agreement(scores, first_scores) ** 1.5
        modesty *= self._slope_on_target(modesty * calibration.logits(labeled_scores))
        if self.estimates_mix:
            # Softer probabilities would carry an error in the mix further into the decisions.
            return labeling, self._match_mix(calibration, scores).scaled(modesty)
        softer = Calibration(calibration.slope * modesty, calibration.offsets)
        return labeling, self._match_mix(softer, scores)

    def _label_pool(self, logits: np.ndarray) -> Labeling:
        """Add the pool's best classes, each weighted by its lead over the runner-up."""
        probabilities = softmax(logits, axis=1)
        codes, weights = self.given.codes.copy(), self.given.weights.copy()
        codes[self.pool] = probabilities.argmax(axis=1)
        weights[self.pool] *= np.diff(np.sort(probabilities, axis=1)[:, -2:])[:, 0]
        return Labeling(codes, weights)

    def _estimate_mix(self, scores: np.ndarray) -> np.ndarray:
        logits = sharpened(scores)
        unchanged = self._label_pool(logits + offsets_for_mix(logits, self.labeled_mix))
        pool_alone = unchanged.without(self.labeled).balanced(self.n_classes)
        reverse = replace(self.refitter, target=self.given.codes >= 0)
        back = reverse.scores(pool_alone, self.labeled)
        # A rare class is predicted even more rarely, which would hide a change in its share.
        own = self.refitter.held_out_scores(self.given.balanced(self.n_classes), self.labeled)
        lift = offsets_for_mix(sharpened(own), self.labeled_mix) / sharpness(own) * _HANDICAP_KEPT
        forward, backward = predicted_mix(scores + lift), predicted_mix(back + lift)
        mix = round_trip_mix(self.labeled_mix, forward, backward, len(self.pool))
        if not len(self.labeled_target):
            return mix
        held_out = self.refitter.held_out_scores(
            self.given.balanced(self.n_classes), np.append(self.labeled_target, self.pool)
        )
        labeled, pool = np.split(softmax(sharpened(held_out), axis=1), [len(self.labeled_target)])
        return refine_mix(mix, pool, labeled, self.given.codes[self.labeled_target])

    def _offsets_to_mix(self, logits: np.ndarray) -> np.ndarray:
        trust = 1 / (1 + (_HALF_TRUSTED_POOL / len(self.pool)) ** 2)
        firmness = _ESTIMATE_FIRMNESS if self.estimates_mix else np.inf
        return trust * offsets_for_mix(logits, self.mix, firmness)

    def _match_mix(self, calibration: Calibration, scores: np.ndarray) -> Calibration:
        return calibration.shifted(self._offsets_to_mix(calibration.logits(scores)))

    def _calibrate(self, labeled_scores: np.ndarray) -> Calibration:
        codes, weights = (values[self.labeled] for values in self.given)
        calibration = fit_calibration(labeled_scores, codes, weights)
        if self.estimates_mix:
            return calibration
        return calibration.shifted(np.log(self.mix / self.labeled_mix))

    def _slope_on_target(self, labeled_logits: np.ndarray) -> float:
        """The further slope that the labelled target rows ask for; 1 without any."""
        logits = labeled_logits[np.searchsorted(self.labeled, self.labeled_target)]
        codes = self.given.codes[self.labeled_target]
        return fit_calibration(logits, codes, np.ones(len(codes))).slope
