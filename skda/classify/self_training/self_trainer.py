"""Learning the target's own vocabulary from a classifier's predictions on it."""

from numbers import Integral
from typing import Any

import numpy as np
from scipy.special import log_softmax, softmax
from sklearn.utils import check_random_state, check_scalar

from skda._blas import one_blas_thread
from skda._checks import check_finite, check_fitted
from skda.classify.base import ClassifierWrapper, best_classes, read_rows
from skda.classify.self_training.class_prior import per_class
from skda.classify.self_training.refitting import Refitter, centred_scores
from skda.classify.self_training.rounds import Rounds
from skda.domains import takes_parameter


class SelfTrainer(ClassifierWrapper):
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
        rounds = Rounds(refitter, rows, self.target_weight, known_mix)
        labeling, (self.slope_, offsets) = rounds.run(self.n_rounds)
        self.estimator_ = refitter.fit(labeling)
        self.labels_ = refitter.labels(labeling.codes)
        self.target_prior_ = rounds.mix
        self.offsets_ = offsets + np.log(1 / rounds.mix if costs is None else costs)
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
        check_fitted(self, "offsets_")
        scores = centred_scores(self.estimator_, X, self.classes_, sample_domain)
        return self.slope_ * scores + self.offsets_

    def predict(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The most probable class of each row."""
        best = best_classes(self._logits(X, sample_domain))
        return self.classes_.take(best)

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

    @property
    def coef_(self) -> np.ndarray:
        """The weights of a linear ``estimator_``, on the scale of the logits."""
        return self.slope_ * self.estimator_.coef_

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_
