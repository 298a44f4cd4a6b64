"""A classifier's rows to label: those that together stand nearest to the whole pool.

With a similarity s, and each row's mean similarity r to its neighbours, the chosen set S greedily
raises

    Σ_j max_{i in S} s(i, j) / r_j

A row's gain counts for more if it is long, and each predicted class has a quota. Doubt counts only
once the model has had target labels. Before that it is unsure of oddities, and sure of much that it
gets wrong, so that its most doubtful rows are worse than random ones.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import normalize

from skda.classify import EncodedTexts, TextVectorizer
from skda.domains import call_inner, concatenate_rows, count_rows, is_numeric_matrix

CANDIDATES, BATCH = 3000, 300
# Without r, texts that share a template would take most of the labels.
_NEIGHBOURS, _LEAST_CLOSENESS = 15, 0.02
# In units of r. At a similarity of 1, a row that resembles nothing would be worth as much as any.
_OWN_SIMILARITY = 1.3
_LEAST_DOUBT, _DOUBT_POWER, _LENGTH_POWER = 0.01, 0.5, 0.3
# A class's quota follows this power of its share; rows past it have this much of their worth.
_QUOTA_POWER, _PAST_QUOTA = 0.7, 0.01
_COMMON = 1 / 30  # of the rows; a dense product is quicker for a term that so many have


def choose(model: Any, rows: Any, done: Any, n: int) -> np.ndarray:
    """The places of ``n`` of the rows, beside others that are ``done``."""
    n_rows, rows = count_rows(rows), concatenate_rows([rows, done])
    last, features = _described(model, rows)
    doubts, classes = (values[:n_rows] for values in _doubts(last, features))
    terms, dense = _views(rows, features)
    similarities = _similarities([_shared_terms(terms), dense], n_rows)
    among = similarities[:n_rows]
    np.fill_diagonal(among, 0)
    k = min(_NEIGHBOURS, n_rows)
    closeness = np.partition(among, -k, axis=1)[:, -k:].mean(axis=1) + _LEAST_CLOSENESS
    np.fill_diagonal(among, _OWN_SIMILARITY * closeness)
    similarities /= closeness
    lengths = terms.getnnz(axis=1)[:n_rows] + 1
    merits = lengths**_LENGTH_POWER
    if count_rows(done):
        merits *= (doubts + _LEAST_DOUBT) ** _DOUBT_POWER
    return greedy(among, similarities[n_rows:].max(axis=0, initial=0), merits, classes, n)


def greedy(
    similarities: np.ndarray, nearest: np.ndarray, merits: np.ndarray, classes: np.ndarray, n: int
) -> np.ndarray:
    """Lazily, as in Minoux (1978): a gain can only shrink, so few need working out again."""
    quotas = np.bincount(classes) ** _QUOTA_POWER
    quotas *= n / quotas.sum()
    gains, merits, chosen = np.full(len(merits), np.inf), merits.astype(float), list[int]()
    while len(chosen) < n:
        best = int(np.argmax(gains * merits))
        gain = np.maximum(similarities[best] - nearest, 0).sum()
        if gain < gains[best]:
            gains[best] = gain
            continue
        chosen.append(best)
        gains[best], nearest = -1, np.maximum(nearest, similarities[best])
        quotas[own := classes[best]] -= 1
        if -1 < quotas[own] <= 0:
            merits[classes == own] *= _PAST_QUOTA
    return np.array(chosen, dtype=int)


def _described(model: Any, rows: Any) -> tuple[Any, Any]:
    """A model's last step, and the rows as that takes them."""
    if isinstance(model, FrozenEstimator) or hasattr(model, "best_estimator_"):
        is_frozen = isinstance(model, FrozenEstimator)
        return _described(model.estimator if is_frozen else model.best_estimator_, rows)
    if not isinstance(model, Pipeline):
        return model, rows
    for _, step in model.steps[:-1]:
        if step not in (None, "passthrough"):
            rows = call_inner(step, "transform", rows)
    return _described(model.steps[-1][1], rows)


def _doubts(classifier: Any, X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each row's expected errors, and its likeliest class."""
    if hasattr(classifier, "predict_proba"):
        chances = classifier.predict_proba(X)
        if isinstance(chances, list):  # of a matrix for each label
            chances = np.column_stack([each[:, -1] for each in chances])
    elif hasattr(classifier, "decision_function"):
        scores = classifier.decision_function(X)
        chances = softmax(np.outer(scores, [-1, 1]) if scores.ndim == 1 else 2 * scores, axis=1)
    else:
        chances = np.ones((count_rows(X), 1))
    if np.allclose(chances.sum(axis=1), 1, atol=1e-3):
        return 1 - chances.max(axis=1), chances.argmax(axis=1)
    return np.minimum(chances, 1 - chances).sum(axis=1), chances.argmax(axis=1)


def _views(rows: Any, features: Any) -> tuple[Any, np.ndarray]:
    """The rows' terms, and whatever dense features the model has for them."""
    if isinstance(features, EncodedTexts):
        features = features.vectors
    features = (
        features.select_dtypes("number").to_numpy() if hasattr(features, "iloc") else features
    )
    is_matrix = sparse.issparse(features) or is_numeric_matrix(features)
    terms, dense = _terms_and_dense(features if is_matrix else np.zeros((count_rows(rows), 0)))
    if rows.ndim == 1 and isinstance(rows[0], str):  # the model may know none of their words
        words = TextVectorizer(
            (1, 2), binary=True, punctuation=True, prefix=5, characters=5, by_length=True
        )
        terms = words.fit_transform(rows)
    return terms, dense


def _similarities(views: list, n_candidates: int) -> np.ndarray:
    """Of every row to the first few: the mean of the cosines in each view."""
    total = np.zeros((views[0].shape[0], n_candidates), dtype=np.float32)
    views = [view for view in views if view.shape[1]]
    for view in map(normalize, views):
        if sparse.issparse(view):
            is_common = np.bincount(view.indices, minlength=view.shape[1]) > _COMMON * len(total)
            rare, view = view[:, ~is_common], view[:, is_common].toarray()
            total += (rare @ rare[:n_candidates].T).toarray()
            total += view @ view[:n_candidates].T
        else:
            # Cosines of states are large even for unrelated rows; the power brings them down.
            total += np.maximum(view @ view[:n_candidates].T, 0) ** 2
    total /= max(len(views), 1)
    return total


def _terms_and_dense(matrix: Any) -> tuple[Any, np.ndarray]:
    """The sparse columns; and centred, those that every row fills, as an encoder's."""
    matrix = sparse.csr_matrix(matrix, dtype=np.float32)
    is_dense = matrix.getnnz(axis=0) > 0.95 * matrix.shape[0]
    dense = matrix[:, is_dense].toarray()
    dense = dense[:, np.ptp(dense, axis=0) > 0]
    return matrix[:, ~is_dense], dense - dense.mean(axis=0)


def _shared_terms(terms: Any) -> Any:
    """TF-IDF of the terms that two rows or more have."""
    counts = terms.getnnz(axis=0)
    shared = terms[:, counts > 1]
    shared.data *= 1 + np.log(terms.shape[0] / (counts[counts > 1] + 1))[shared.indices]
    return shared
