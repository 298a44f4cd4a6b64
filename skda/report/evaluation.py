"""Scores with bootstrap intervals, and a paired test of two models."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from skda.domains import is_tag_list, label_array, labeled_rows
from skda.metrics import Outcomes, code_sides, label_outcomes, span_outcomes

_CELLS_AT_ONCE = 2**22
Metric = Callable[[np.ndarray], np.ndarray]


def _ratio(above: np.ndarray, below: np.ndarray) -> np.ndarray:
    return above / np.maximum(below, 1)


def _accuracy(totals: np.ndarray) -> np.ndarray:
    hits, _, true = (part.sum(axis=-1) for part in np.split(totals, 3, axis=-1))
    return _ratio(hits, true)


def _micro_f1(totals: np.ndarray) -> np.ndarray:
    hits, predicted, true = (part.sum(axis=-1) for part in np.split(totals, 3, axis=-1))
    return _ratio(2 * hits, predicted + true)


def _macro_f1(totals: np.ndarray) -> np.ndarray:
    hits, predicted, true = np.split(totals, 3, axis=-1)
    seen = predicted + true
    return _ratio(_ratio(2 * hits, seen).sum(axis=-1), np.count_nonzero(seen, axis=-1))


class _Resampler:
    """Draws whole rows, since the tokens of a sentence go wrong together.

    Rows with equal counts are drawn as one kind, so a million documents cost as much as a few.
    """

    def __init__(self, outcomes: Outcomes, n_resamples: int, seed: int) -> None:
        counts = [outcomes.counts(model) for model in range(len(outcomes.guesses))]
        both = sparse.hstack(counts, format="csr")
        self._rng = np.random.default_rng(seed)
        fingerprints = both @ self._rng.random(both.shape[1])
        _, first, self._sizes = np.unique(fingerprints, return_index=True, return_counts=True)
        self._kinds = [matrix[first] for matrix in counts]
        self._n_resamples = n_resamples
        self.totals = [self._sizes @ matrix for matrix in self._kinds]

    def _batches(self) -> Iterator[int]:
        step = max(1, _CELLS_AT_ONCE // sum(self._kinds[0].shape))
        for done in range(0, self._n_resamples, step):
            yield min(step, self._n_resamples - done)

    def bootstrap(self, metric: Metric) -> np.ndarray:
        """Each model's score on the same resamples; shape (n_models, n_resamples)."""
        draw = partial(self._rng.multinomial, self._sizes.sum(), self._sizes / self._sizes.sum())
        weights = map(draw, self._batches())
        return np.hstack([[metric(w @ matrix) for matrix in self._kinds] for w in weights])

    def p_value(self, metric: Metric) -> float:
        """How often swapping the two models' answers on random rows leaves as large a gap."""
        first, second = self.totals
        gap, change = abs(metric(first) - metric(second)), self._kinds[1] - self._kinds[0]
        as_large = 0
        for size in self._batches():
            moved = self._rng.binomial(self._sizes, 0.5, (size, len(self._sizes))) @ change
            gaps = abs(metric(first + moved) - metric(second - moved))
            as_large += int(np.sum(gaps >= gap - 1e-12))
        return float((as_large + 1) / (self._n_resamples + 1))


def _interval(draws: np.ndarray) -> list[float]:
    return np.quantile(draws, [0.025, 0.975]).tolist()


def _per_label(outcomes: Outcomes) -> dict[str, dict]:
    hits, predicted, true = np.split(outcomes.counts(0).sum(axis=0), 3)
    columns = {
        "precision": _ratio(hits, predicted),
        "recall": _ratio(hits, true),
        "f1": _ratio(2 * hits, predicted + true),
        "support": true.astype(int),
    }
    return {
        label: {name: values[at].item() for name, values in columns.items()}
        for at, label in enumerate(outcomes.labels)
    }


def _confusion(outcomes: Outcomes, marks_spans: bool) -> dict:
    size = len(outcomes.labels) + 1
    table = np.zeros((size, size), dtype=int)
    np.add.at(table, (outcomes.truth, outcomes.guesses[0]), 1)
    table[-1, -1] = 0  # spans that only the second model found
    if marks_spans:
        return {"labels": [*outcomes.labels, "(none)"], "counts": table.tolist()}
    return {"labels": outcomes.labels, "counts": table[:-1, :-1].tolist()}


def evaluate(
    y_true: Any,
    y_pred: Any,
    y_other: Any = None,
    *,
    n_resamples: int = 2000,
    random_state: int = 0,
) -> dict[str, Any]:
    """Score class labels or tag lists, with 95% bootstrap intervals over the rows.

    Parameters
    ----------
    y_true : sequence of labels or of tag lists
        Rows and tokens whose label is ``None`` are skipped.
    y_pred, y_other : the same
        One model's predictions, and optionally a second's to test it against. Span tags may be
        in any scheme. A prediction of ``None`` is wrong.
    n_resamples : int, default=2000
    random_state : int, default=0

    Returns
    -------
    dict
        ``accuracy``; ``f1``, over exact spans for span tags and else the mean over classes;
        ``f1_kind``; ``rows``; ``intervals`` for both scores; ``per_class``; and ``confusion``,
        whose rows are true labels. With ``y_other`` also ``comparison``, which has for both
        scores ``other``, ``difference``, its ``interval`` and a two-sided ``p_value`` from a
        paired randomisation test.

    Examples
    --------
    >>> evaluate(["a", "a", "b", "b", None], ["a", "b", "b", "b", "a"])["accuracy"]
    0.75
    """
    second = None if y_other is None else label_array(y_other)
    predicted, truth, second = labeled_rows(label_array(y_pred), y_true, second)
    rows = [y.tolist() for y in (truth, predicted, second) if y is not None]
    is_tagging = is_tag_list(rows[0][0])
    if not is_tagging:
        rows = [[[label] for label in y] for y in rows]
    sides, marks_spans = code_sides(rows[0], rows[1:], is_tagging)
    tokens = label_outcomes(sides)
    main = span_outcomes(sides) if marks_spans else tokens
    result: dict[str, Any] = {"rows": len(truth), "intervals": {}}
    comparison = {}
    scores = {
        "accuracy": (tokens, _accuracy),
        "f1": (main, _micro_f1 if marks_spans else _macro_f1),
    }
    for name, (outcomes, metric) in scores.items():
        resampler = _Resampler(outcomes, n_resamples, random_state)
        own, *other = (float(metric(totals)) for totals in resampler.totals)
        draws = resampler.bootstrap(metric)
        result[name], result["intervals"][name] = own, _interval(draws[0])
        if own in (0, 1):
            # No resample can differ, so the exact binomial bound on the rows stands in.
            bound = 0.025 ** (1 / outcomes.n_rows)
            result["intervals"][name] = [bound, 1.0] if own else [0.0, 1 - bound]
        if other:
            comparison[name] = {
                "other": other[0],
                "difference": own - other[0],
                "interval": _interval(draws[0] - draws[1]),
                "p_value": resampler.p_value(metric),
            }
    result["f1_kind"] = "span" if marks_spans else "macro"
    result |= {"per_class": _per_label(main), "confusion": _confusion(main, marks_spans)}
    return result | ({"comparison": comparison} if comparison else {})
