"""Scorers that estimate how well a model does on the target, without target labels."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from skda.domains.density import weights_from_logs
from skda.domains.routing import call_inner, fit_inner
from skda.domains.rows import count_rows, is_tag_list, label_array, take_rows
from skda.domains.stacking import is_numeric_matrix, stack_domains
from skda.domains.wrapper import labeled_rows

_FOLDS = 3
_MOST_TARGET_ROWS = 10_000
_MIN_EFFECTIVE_SHARE = 0.1
# A word, or one character of the scripts that put no space between words.
_WORD = r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+"


def importance_weighted_scorer(X_target: Any) -> _ImportanceWeightedScorer:
    """A scorer that counts each held-out row by how much it resembles the target.

    The weights are the odds of a logistic regression that tells the held-out rows from the
    target's. They depend on the rows alone, so every candidate is scored with the same ones.

    Parameters
    ----------
    X_target : strings, token lists or a matrix
        Raw target rows, of the same kind as the X that is searched on.

    Returns
    -------
    callable
        For ``scoring=``. It calls the estimator's own ``score`` with ``sample_weight``.

    Examples
    --------
    >>> from sklearn.dummy import DummyClassifier
    >>> texts, y = ["a long book"] * 6 + ["a sharp knife"] * 6, [0] * 6 + [1] * 6
    >>> always_1 = DummyClassifier(strategy="constant", constant=1).fit(texts, y)
    >>> importance_weighted_scorer(["my knife is sharp"] * 9)(always_1, texts, y) > 0.5
    True
    """
    return _ImportanceWeightedScorer(_checked(X_target))


def reverse_validation_scorer(X_target: Any) -> _ReverseValidationScorer:
    """A scorer that asks whether a model's predictions on the target can teach the task back.

    The candidate labels the target. A clone of it is trained on those labels, with the held-out
    rows as its unlabelled target, and is scored on them. Each score costs one more fit.

    Parameters
    ----------
    X_target : strings, token lists or a matrix
        Raw target rows, of the same kind as the X that is searched on.

    Returns
    -------
    callable
        For ``scoring=``.

    Examples
    --------
    >>> from sklearn.linear_model import LogisticRegression
    >>> X, y = [[0], [1], [4], [5]], [0, 0, 1, 1]
    >>> reverse_validation_scorer([[-1], [1], [6]])(LogisticRegression().fit(X, y), X, y)
    1.0
    """
    return _ReverseValidationScorer(_checked(X_target))


def _checked(X_target: Any) -> Any:
    if count_rows(X_target) < _FOLDS:
        raise ValueError(f"X_target needs at least {_FOLDS} rows.")
    return X_target


class _ImportanceWeightedScorer:
    def __init__(self, X_target: Any) -> None:
        n_rows = count_rows(X_target)
        sample = np.linspace(0, n_rows - 1, min(n_rows, _MOST_TARGET_ROWS))
        self.target = _as_matrix(take_rows(X_target, sample))

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        X, y, sample_weight = labeled_rows(X, y, sample_weight)
        weights = self.weights(X) * (1 if sample_weight is None else sample_weight)
        return float(call_inner(estimator, "score", X, y=y, sample_weight=weights))

    def weights(self, X: Any) -> np.ndarray:
        """Each row's weight, with mean 1."""
        n_rows = count_rows(X)
        if n_rows < _FOLDS:
            return np.ones(n_rows)
        both = sparse.vstack([_as_matrix(X), self.target], "csr")
        both = both[:, np.union1d(both.indices, [0])]
        if both.nnz > both.shape[0] * both.shape[1] / 2:
            both = StandardScaler().fit_transform(both.toarray())
        log_odds = cross_val_predict(
            LogisticRegression(class_weight="balanced", solver="newton-cg"),
            both,
            np.arange(both.shape[0]) >= n_rows,
            cv=StratifiedKFold(_FOLDS, shuffle=True, random_state=0),
            method="decision_function",
        )
        return weights_from_logs(log_odds[:n_rows], _MIN_EFFECTIVE_SHARE)


def _as_matrix(X: Any) -> sparse.csr_matrix:
    if sparse.issparse(X):
        return sparse.csr_matrix(X, dtype=float)
    if hasattr(X, "columns") or is_numeric_matrix(X):
        return sparse.csr_matrix(np.asarray(X, dtype=float))
    texts = (row if isinstance(row, str) else " ".join(map(str, row)) for row in X)
    return HashingVectorizer(token_pattern=_WORD, binary=True).transform(texts)


class _ReverseValidationScorer:
    def __init__(self, X_target: Any) -> None:
        self.X_target = X_target

    def __call__(self, estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> float:
        X, y, sample_weight = labeled_rows(X, y, sample_weight)
        guesses = label_array(estimator.predict(self.X_target))
        if not is_tag_list(guesses[0]) and (guesses == guesses[0]).all():
            # One class can teach only itself.
            return float(np.average(y == guesses[0], weights=sample_weight))
        reverse = fit_inner(estimator, *stack_domains(source=(self.X_target, guesses), unlabeled=X))
        weights = {} if sample_weight is None else {"sample_weight": sample_weight}
        return float(call_inner(reverse, "score", X, y=y, **weights))
