"""Learning the target's own vocabulary from a classifier's predictions on it."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn.base import clone
from sklearn.utils import check_random_state, check_scalar

from skda._blas import one_blas_thread
from skda._checks import check_finite, check_fitted, row_weights
from skda.classify.base import ClassifierWrapper, best_classes, read_rows
from skda.classify.linear.scaled import ScaledClassifier
from skda.classify.self_training.class_prior import per_class
from skda.classify.self_training.domain_weights import weighted_labels
from skda.classify.self_training.multi_label import BinaryRelevance
from skda.classify.self_training.near_copies import copies_of, repeats
from skda.classify.self_training.refitting import Refitter, centred_scores
from skda.classify.self_training.rounds import Rounds
from skda.classify.vectorize.encoded import EncodedTexts, terms_of
from skda.domains import (
    check_same_length,
    class_labels,
    count_rows,
    domain_signs,
    label_array,
    label_matrix,
    row_roles,
    take_rows,
    takes_parameter,
)

_MOST_SCORES_AT_ONCE = 2**22
_LEAST_COST = 1e-300


class SelfTrainer(ClassifierWrapper):
    """Give the target's raw rows pseudo-labels, retrain on them, and repeat.

    Four things keep the loop from confirming its own mistakes. Near-copies are dropped from the
    raw rows. Rows that resemble no class get no label. Each row is relabelled by a model that did
    not train on it. And the class prior is settled first, from ``target_prior`` or by estimate,
    and held in every round. Where the labels are hard to learn, the supervised model is blended
    in. Probabilities are calibrated on held-out rows.

    With a 2-D ``y`` of 0 and 1 it is a multi-label classifier, and does all that for each label.

    Parameters
    ----------
    estimator : classifier
        Needs ``decision_function`` or ``predict_proba``, and should take ``sample_weight``.
        It is fitted about ``(n_rounds + 2) * n_folds`` times.
    n_rounds : int, default=5
        With 0, the classifier is only calibrated and moved to the target's class mix.
    n_folds : int, default=3
    target_prior : dict or array-like of shape (n_classes,), optional
        Each class's share of the target, where you know it. For several labels a row, the share
        of the rows that have each.
    class_weight : dict or "balanced", optional
        Multiplies each class's probability: the cost of missing it. ``"balanced"`` is the
        inverse of the target's mix. For several labels a row, it multiplies each one's odds.
    rare_class_lift : float, default=0.25
        Each class's probability is divided by this power of its share, which trades a little
        accuracy for finding rare classes. Use 0 for the most probable class. It does not apply
        with ``"balanced"`` or ``target_prior``.
    target_weight : float or "auto", default="auto"
        How many source rows a labelled target row counts for. ``"auto"`` is 5, but nearly
        ignores the source if held-out target rows show that it misleads.
    max_raw_pieces : int, default=200_000
        Where the vectoriser has an encoder, it reads a sample of the raw rows of about this size.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        Threads that fit the folds; every core by default.

    Attributes
    ----------
    estimator_ : classifier
        Fitted on the given labels and the pseudo-labels.
    labels_ : ndarray of object, shape (n_rows,), optional
        Those labels, with ``None`` for rows that were left out. A model file leaves it out.
    target_prior_ : ndarray of shape (n_classes,)
        The target's class mix, as given or as estimated.
    supervised_ : classifier or None
        Fitted on the given labels alone, where they are hard to learn.
    supervised_weight_ : float
        So much of its scores is added to those of ``estimator_``.
    slope_ : float
    offsets_ : ndarray of shape (n_classes,)
        The logits are ``slope_`` times that sum, plus ``offsets_``.

    See Also
    --------
    make_classifier : This, with the best terms and linear model for text.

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
        n_rounds: int = 5,
        n_folds: int = 3,
        target_prior: Any = None,
        class_weight: Any = None,
        rare_class_lift: float = 0.25,
        target_weight: float | str = "auto",
        max_raw_pieces: int = 200_000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.n_rounds = n_rounds
        self.n_folds = n_folds
        self.target_prior = target_prior
        self.class_weight = class_weight
        self.rare_class_lift = rare_class_lift
        self.target_weight = target_weight
        self.max_raw_pieces = max_raw_pieces
        self.random_state = random_state
        self.n_jobs = n_jobs

    @one_blas_thread()
    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Label the unlabelled target rows, and fit a clone of ``estimator`` on the result.

        If no labelled row has a ``sample_weight`` of 1 or more, all are scaled up until one has.
        """
        self._check_parameters(sample_weight)
        if not hasattr(X, "shape") and hasattr(X, "__array__"):
            X = np.asarray(X)
        matrix = label_matrix(y)
        labels = class_labels(y) if matrix is None else label_array(matrix)
        check_same_length(X, labels)
        labeled, target = row_roles(labels, sample_domain)
        weights = row_weights(sample_weight, len(labels), "sample_weight").copy()
        # Shares that add up to 1 would make the whole set count as a single row.
        weights /= min(weights[labeled].max(initial=0), 1) or 1
        pool = np.flatnonzero(target & ~labeled & (weights > 0))
        weights[pool[repeats(terms_of(X), pool)]] = 0
        # A labelled row that is still in the raw text would not be held out from its own test.
        weights[pool[copies_of(terms_of(X), pool, np.flatnonzero(target & labeled))]] = 0
        if isinstance(X, EncodedTexts):
            pool = check_random_state(self.random_state).permutation(pool[weights[pool] > 0])
            weights[pool[X.count_within(pool, self.max_raw_pieces) :]] = 0
        domains = domain_signs(target) if sample_domain is None else np.asarray(sample_domain)
        if matrix is None:
            return self._fit_one(X, labels, weights, domains)
        return self._fit_each(X, matrix, getattr(y, "columns", None), weights, domains)

    def _fit_one(self, X: Any, y: Any, weights: np.ndarray, domains: np.ndarray) -> Self:
        rows = read_rows(X, y, weights, domains)
        known_mix, costs = self._known_mix(rows.classes), self._costs(rows.classes)
        random = check_random_state(self.random_state)
        refitter = Refitter(self.estimator, X, rows, self.n_folds, random, self.n_jobs)
        rounds = Rounds(refitter, weighted_labels(refitter, domains, self.target_weight), known_mix)
        labeling, calibration = rounds.run(self.n_rounds)
        self.estimator_ = refitter.fit(labeling)
        self.supervised_ = rounds.supervised_model
        self.supervised_weight_ = rounds.supervised_weight
        self.labels_, self.target_prior_ = refitter.labels(labeling.codes), rounds.mix
        if costs is None:
            costs = 1 / softmax(calibration.logits(rounds.scores), axis=1).mean(axis=0)
        elif known_mix is None:
            costs = costs / rounds.mix**self.rare_class_lift
        # A class whose rows all have weight 0 was not learnt, however rare it seems.
        is_learnt = np.isin(np.arange(len(costs)), rows.codes[rows.weights > 0])
        costs = np.where(is_learnt, costs, _LEAST_COST)
        self.slope_, self.offsets_ = calibration.shifted(np.log(costs))
        return self

    def _fit_each(
        self, X: Any, y: np.ndarray, names: Any, weights: np.ndarray, domains: np.ndarray
    ) -> Self:
        labels = np.arange(y.shape[1]) if names is None else np.array(list(names))
        costs, shares = self._costs(labels), self.target_prior
        if shares is not None:
            shares = per_class(shares, labels, "target_prior", default=None)
            if shares.max() > 1:
                raise ValueError(
                    "target_prior must be each label's share of the rows, from 0 to 1."
                )

        def fit_label(label: int) -> SelfTrainer:
            binary = clone(self).set_params(
                class_weight="balanced" if costs is None else [1, costs[label]],
                target_prior=None if shares is None else [1 - shares[label], shares[label]],
            )
            if isinstance(self.estimator, ScaledClassifier):
                # A label's own words are rarer in the target whenever the label is.
                binary.set_params(estimator__overlap_power=0)
            return binary._fit_one(X, y[:, label], weights, domains)

        self.estimator_ = BinaryRelevance().fit_each(y, fit_label)
        self.estimator_.name_labels(labels)
        models = self.estimator_.estimators_
        if all(isinstance(model, bool) for model in models):
            raise ValueError("Every labelled row has the same labels. Give rows that differ.")
        self.target_prior_ = np.array(
            [
                float(model) if isinstance(model, bool) else model.target_prior_[1]
                for model in models
            ]
        )
        self.slope_, self.offsets_ = 1.0, np.zeros(len(labels))
        self.supervised_, self.supervised_weight_ = None, 0.0
        self.__dict__.pop("labels_", None)
        return self

    def _check_parameters(self, sample_weight: Any) -> None:
        check_scalar(self.n_rounds, "n_rounds", Integral, min_val=0)
        check_scalar(self.n_folds, "n_folds", Integral, min_val=2)
        check_scalar(self.max_raw_pieces, "max_raw_pieces", Integral, min_val=1)
        check_finite(self.rare_class_lift, "rare_class_lift", at_most=1)
        if self.target_weight != "auto":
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
        return np.maximum(per_class(weights, classes, "class_weight", default=1.0), _LEAST_COST)

    def _logits(self, X: Any, sample_domain: Any) -> np.ndarray:
        if self.is_multi_label_:
            return self.estimator_.log_odds(X, sample_domain)
        scores = centred_scores(self.estimator_, X, self.classes_, sample_domain)
        if self.supervised_ is not None:
            others = centred_scores(self.supervised_, X, self.classes_, sample_domain)
            scores += self.supervised_weight_ * others
        return self.slope_ * scores + self.offsets_

    def predict(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The class of each row, or a row of 0 and 1 where there are several labels."""
        check_fitted(self, "offsets_")
        if self.is_multi_label_:
            return (self._logits(X, sample_domain) > 0).astype(int)
        n_rows, step = count_rows(X), _MOST_SCORES_AT_ONCE // len(self.offsets_)
        if n_rows <= step:
            return self.classes_.take(best_classes(self._logits(X, sample_domain)))
        parts = np.array_split(np.arange(n_rows), -(-n_rows // step))
        domains = [None if sample_domain is None else take_rows(sample_domain, p) for p in parts]
        return np.concatenate(
            list(map(self.predict, (take_rows(X, p) for p in parts), domains, strict=True))
        )

    def predict_proba(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """Each class's probability in the target, in the order of ``classes_``."""
        check_fitted(self, "offsets_")
        logits = self._logits(X, sample_domain)
        return expit(logits) if self.is_multi_label_ else softmax(logits, axis=1)

    def predict_log_proba(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The logarithm of ``predict_proba``."""
        check_fitted(self, "offsets_")
        logits = self._logits(X, sample_domain)
        return log_expit(logits) if self.is_multi_label_ else log_softmax(logits, axis=1)

    def decision_function(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """Each class's logit; for two classes, the log odds of the second."""
        check_fitted(self, "offsets_")
        logits = self._logits(X, sample_domain)
        is_binary = logits.shape[1] == 2 and not self.is_multi_label_
        return logits[:, 1] - logits[:, 0] if is_binary else logits

    def score(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> float:
        """Accuracy on the labelled rows. With several labels, a row is right if all of them are."""
        check_fitted(self, "offsets_")
        if not self.is_multi_label_:
            return super().score(X, y, sample_weight, sample_domain)
        names = self.classes_.tolist()
        if hasattr(y, "columns") and set(y.columns) == set(names):
            y = y[names]
        if (matrix := label_matrix(y)) is None or matrix.shape[1] != len(names):
            raise ValueError(f"y must be a matrix of 0 and 1 with {len(names)} columns, as in fit.")
        known = ~np.isnan(matrix)
        weights = row_weights(sample_weight, len(matrix), "sample_weight") * known.any(axis=1)
        right = (self.predict(X, sample_domain) == matrix) | ~known
        return float(np.average(right.all(axis=1), weights=weights))

    @property
    def is_multi_label_(self) -> bool:
        """Whether ``y`` had a column for each label."""
        return isinstance(self.estimator_, BinaryRelevance)

    @property
    def coef_(self) -> np.ndarray:
        """The weights of a linear ``estimator_``, on the scale of the logits."""
        if self.is_multi_label_:
            models, zeros = self.estimator_.estimators_, np.zeros((1, self.n_features_in_))
            return np.vstack([zeros if isinstance(m, bool) else m.coef_ for m in models])
        others = 0 if self.supervised_ is None else self.supervised_weight_ * self.supervised_.coef_
        return self.slope_ * (self.estimator_.coef_ + others)

    @property
    def n_features_in_(self) -> int:
        return self.estimator_.n_features_in_
