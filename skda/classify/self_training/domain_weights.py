"""How much each domain's labelled rows count."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import log_softmax

from skda.classify.linear.products import ChosenRows
from skda.classify.self_training.calibration import correlation, fit_calibration
from skda.classify.self_training.refitting import Labeling, Refitter
from skda.classify.vectorize.encoded import terms_of

_TARGET_WEIGHT, _DISTRUSTED = 5.0, 0.005
_FEWEST_TO_JUDGE_BY, _MOST_TO_JUDGE_BY = 20, 2000
# In nats a row. Rows that were chosen, and above all the source's most doubtful, resemble each
# other more than the rest of the target does, so they find even a good source of little use.
_CLEAR_GAIN = 0.1
# Mild, since a source that is written like the target is not always the one labelled like it.
_LIKENESS_POWER, _LEAST_LIKENESS = 10, 0.05
# A source is fully trusted if its labels and the nearest source's scores correlate by this much.
_CONSISTENT = 0.1


def weighted_labels(refitter: Refitter, domains: np.ndarray, target_weight: Any) -> Labeling:
    """The given labels, weighted by how much their domain says of the target."""
    rows = refitter.rows
    usable = rows.labeled & (rows.weights > 0)
    sources = [
        np.flatnonzero(usable & (domains == d)) for d in np.unique(domains[usable]) if d >= 0
    ]
    target = np.flatnonzero(usable & rows.target)
    given = Labeling(rows.codes, rows.weights.copy())
    if len(sources) > 1 and (rows.target & (rows.weights > 0)).any():
        _weigh_sources(refitter, sources, given.weights)
    if not sources or not len(target):
        return given
    given.weights[target] *= _TARGET_WEIGHT if target_weight == "auto" else target_weight
    if target_weight != "auto" or len(target) < _FEWEST_TO_JUDGE_BY:
        return given
    wary = Labeling(rows.codes, np.where(rows.target, 1, _DISTRUSTED) * given.weights)
    checked = target[:: -(-len(target) // _MOST_TO_JUDGE_BY)]
    gains = _log_likelihoods(refitter, wary, checked) - _log_likelihoods(refitter, given, checked)
    return wary if gains.mean() - gains.std() / len(gains) ** 0.5 > _CLEAR_GAIN else given


def _weigh_sources(refitter: Refitter, sources: list[np.ndarray], weights: np.ndarray) -> None:
    """Discount a source that is unlike the target, or that contradicts the nearest source."""
    codes, n_classes = refitter.rows.codes, len(refitter.classes)
    likeness = _likeness(refitter, sources)
    nearest = sources[likeness.argmax()]
    others = np.setdiff1d(np.arange(len(codes)), nearest)
    judge = Labeling(codes, weights.copy()).without(others).balanced(n_classes)
    for source, share in zip(sources, likeness / max(likeness.max(), 1e-9), strict=True):
        weights[source] *= max(share**_LIKENESS_POWER, _LEAST_LIKENESS)
        judged = source[np.isin(codes[source], codes[nearest])]
        checked = judged[:: -(-len(judged) // _MOST_TO_JUDGE_BY) or 1]
        can_judge = len(nearest) >= 5 * _FEWEST_TO_JUDGE_BY and len(set(codes[checked])) > 1
        if source is not nearest and can_judge and len(checked) >= _FEWEST_TO_JUDGE_BY:
            fit = correlation(refitter.scores(judge, checked), np.eye(n_classes)[codes[checked]])
            weights[judged] *= np.clip(fit / _CONSISTENT, _DISTRUSTED, 1)


def _likeness(refitter: Refitter, sources: list[np.ndarray]) -> np.ndarray:
    """The Bhattacharyya coefficient of each source's terms and the target's; 1 without terms."""
    if not sparse.issparse(terms := terms_of(refitter.X)):
        return np.ones(len(sources))
    X, target = (
        ChosenRows.of(terms.tocsr()),
        refitter.rows.target & (refitter.rows.weights > 0),
    )
    counts = np.array([X.take(rows).row_counts() for rows in (np.flatnonzero(target), *sources)])
    roots = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
    return roots[1:] @ roots[0]


def _log_likelihoods(refitter: Refitter, labeling: Labeling, rows: np.ndarray) -> np.ndarray:
    """Of each row's label, under a calibrated model that did not see it."""
    scores, codes = refitter.held_out_scores(labeling, rows), labeling.codes[rows]
    logits = fit_calibration(scores, codes, np.ones(len(rows))).logits(scores)
    return log_softmax(logits, axis=1)[np.arange(len(rows)), codes]
