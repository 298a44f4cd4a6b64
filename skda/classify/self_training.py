"""Learning the target's own vocabulary from a classifier's predictions on it."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._blas import one_blas_thread
from skda._progress import progress
from skda.classify.base import Rows, accuracy, check_finite, read_rows
from skda.classify.calibration import (
    Calibration,
    agreement,
    fit_calibration,
    offsets_for_mix,
    predicted_mix,
    sharpened,
    sharpness,
)
from skda.classify.class_mix import per_class, refine_mix, round_trip_mix
from skda.classify.refitting import Labeling, Refitter, centred_scores
from skda.domains.routing import takes_parameter
from skda.domains.wrapper import Wrapper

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


class SelfTrainer(Wrapper):
    """Label the target's raw rows, retrain on them, and repeat.

    Two things keep the loop from confirming its own mistakes. Each row is relabelled by a model
    that did not train on it. And the class mix is settled first, from ``target_prior`` or by
    estimate, and held in every round. Probabilities are calibrated on held-out rows.

    Parameters
    ----------
    estimator : classifier
        Needs ``decision_function`` or ``predict_proba``, and should take ``sample_weight``.
        It is fitted about ``n_rounds * n_folds`` times.
    n_rounds : int, default=8
        With 0, the classifier is only calibrated and moved to the target's class mix.
    n_folds : int, default=3
    target_prior : dict or array-like of shape (n_classes,), optional
        Each class's share of the target, where you know it.
    class_weight : dict or "balanced", optional
        Multiplies each class's probability: the cost of missing it. ``"balanced"`` is the
        inverse of the target's mix.
    target_weight : float, default=5.0
        How many source rows a labelled target row counts for.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        Threads that fit the folds; every core by default.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on the given and the inferred labels.
    labels_ : ndarray of object, shape (n_rows,)
        Those labels, with ``None`` for rows that were left out.
    target_prior_ : ndarray of shape (n_classes,)
        The target's class mix, as given or as estimated.
    slope_ : float
    offsets_ : ndarray of shape (n_classes,)
        The logits are ``slope_`` times the scores of ``estimator_``, plus ``offsets_``.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> source = [[1, 0, 0, 0], [0, 1, 0, 0]] * 20
    >>> target = [[1, 0, 1, 0], [0, 1, 0, 1]] * 20
    >>> y = ["good", "bad"] * 20 + [None] * 40
    >>> model = SelfTrainer(LogisticRegression()).fit(source + target, y)
    >>> model.predict([[0, 0, 1, 0], [0, 0, 0, 1]]).tolist()
    ['good', 'bad']
    """

    def __init__(
        self,
        estimator: Any,
        *,
        n_rounds: int = 8,
        n_folds: int = 3,
        target_prior: Any = None,
        class_weight: Any = None,
        target_weight: float = 5.0,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_rounds = n_rounds
        self.n_folds = n_folds
        self.target_prior = target_prior
        self.class_weight = class_weight
        self.target_weight = target_weight
        self.random_state = random_state
        self.n_jobs = n_jobs

    @one_blas_thread()
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None
    ) -> "SelfTrainer":
        """Label the unlabelled target rows, and fit a clone of ``estimator`` on the result."""
        self._check_parameters(sample_weight)
        if not hasattr(X, "shape") and hasattr(X, "__array__"):
            X = np.asarray(X)
        rows = read_rows(X, y, sample_weight, sample_domain)
        known_mix, costs = self._known_mix(rows.classes), self._costs(rows.classes)
        random = check_random_state(self.random_state)
        refitter = Refitter(
            self.estimator, X, rows.classes, rows.target, self.n_folds, random, self.n_jobs
        )
        adaptation = _Adaptation(refitter, rows, self.target_weight, known_mix)
        labeling, (self.slope_, offsets) = adaptation.run(self.n_rounds)
        self.estimator_ = refitter.fit(labeling)
        self.labels_ = refitter.labels(labeling.codes)
        self.target_prior_ = adaptation.mix
        self.offsets_ = offsets + np.log(1 / adaptation.mix if costs is None else costs)
        return self

    def _check_parameters(self, sample_weight: Any) -> None:
        check_scalar(self.n_rounds, "n_rounds", Integral, min_val=0)
        check_scalar(self.n_folds, "n_folds", Integral, min_val=2)
        check_finite(self.target_weight, "target_weight", positive=True)
        name = type(self.estimator).__name__
        if not any(hasattr(self.estimator, m) for m in ("decision_function", "predict_proba")):
            raise ValueError(f"{name} has neither decision_function nor predict_proba.")
        if sample_weight is not None and not takes_parameter(self.estimator, "sample_weight"):
            raise ValueError(f"{name}.fit does not take sample_weight; use one that does.")

    def _known_mix(self, classes: np.ndarray) -> np.ndarray | None:
        if self.target_prior is None:
            return None
        shares = per_class(self.target_prior, classes, "target_prior", default=None)
        return np.maximum(shares / shares.sum(), 1e-9)

    def _costs(self, classes: np.ndarray) -> np.ndarray | None:
        """Each class's weight, or ``None`` where that depends on the mix."""
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            return None
        weights = {} if self.class_weight is None else self.class_weight
        return np.maximum(per_class(weights, classes, "class_weight", default=1.0), 1e-300)

    def _logits(self, X: Any, sample_domain: Any) -> np.ndarray:
        if not hasattr(self, "offsets_"):
            check_is_fitted(self, "offsets_")
        scores = centred_scores(self.estimator_, X, self.classes_, sample_domain)
        return self.slope_ * scores + self.offsets_

    def predict(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The most probable class of each row."""
        best = self._logits(X, sample_domain).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """Each class's probability under the target's mix, in the order of ``classes_``."""
        return softmax(self._logits(X, sample_domain), axis=1)

    def predict_log_proba(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The logarithm of ``predict_proba``."""
        return log_softmax(self._logits(X, sample_domain), axis=1)

    def decision_function(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """Each class's logit; for two classes, the log odds of the second."""
        logits = self._logits(X, sample_domain)
        return logits[:, 1] - logits[:, 0] if logits.shape[1] == 2 else logits

    def score(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> float:
        """Accuracy on the labelled rows."""
        return accuracy(self, X, y, sample_weight, sample_domain)

    @property
    def coef_(self) -> np.ndarray:
        """The weights of a linear ``estimator_``, on the scale of the logits."""
        return self.slope_ * self.estimator_.coef_

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_


class _Adaptation:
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
