"""Scores with bootstrap intervals, and a paired test of two models."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from statistics import fmean
from typing import Any

import numpy as np

from skda.domains import has_label, is_tag_list, label_array, label_matrix, labeled_rows
from skda.metrics import (
    Outcomes,
    calibration,
    code_sides,
    entity_outcomes,
    label_outcomes,
    label_scores,
    label_set_outcomes,
    macro_f1,
    mean_absolute_error,
    micro_accuracy,
    micro_f1,
    precision_thresholds,
    ranking_scores,
    score_with_interval,
    span_outcomes,
)

_PRECISIONS = (0.8, 0.9, 0.95, 0.99)
_MANY_CLASSES, _FEWEST_CASES = 10, 3


def macro_f1_caution(supports: Iterable[int], n_classes: int) -> str | None:
    """A sample that all but lacks some classes averages over others than the whole target does."""
    if n_classes <= max(sum(support >= _FEWEST_CASES for support in supports), _MANY_CLASSES):
        return None
    return (
        f"Some of these many classes have under {_FEWEST_CASES} texts in the sample, so macro "
        "F1 is less certain than its interval says."
    )


def _per_label(outcomes: Outcomes) -> dict[str, dict]:
    columns = label_scores(outcomes.counts(0).sum(axis=0).astype(int))
    return {
        label: {name: values[at].item() for name, values in columns.items()}
        for at, label in enumerate(outcomes.labels)
    }


def _confusion(outcomes: Outcomes, marks_spans: bool) -> dict:
    size = len(outcomes.labels) + 1
    table = np.zeros((size, size), dtype=int)
    np.add.at(table, (outcomes.truth, outcomes.guesses[0]), 1)
    table[-1, -1] = 0  # spans that only the second model found
    if marks_spans or table[:, -1].any():
        return {"labels": [*outcomes.labels, "(none)"], "counts": table.tolist()}
    return {"labels": outcomes.labels, "counts": table[:-1, :-1].tolist()}


def evaluate(
    y_true: Any,
    y_pred: Any,
    y_other: Any = None,
    *,
    probabilities: Mapping | None = None,
    confidence: Any = None,
    precisions: Sequence[float] = _PRECISIONS,
    n_resamples: int = 2000,
    random_state: int = 0,
) -> dict[str, Any]:
    """Score class labels or tag lists, with 95% bootstrap intervals over the rows.

    Parameters
    ----------
    y_true : sequence of labels, of tag lists, or of lists of (start, end, type)
        Rows and tokens whose label is ``None`` are skipped. For several labels a row, give a
        ``set`` for each, or an array of 0 and 1.
    y_pred, y_other : the same
        One model's predictions, and optionally a second's to test it against. Span tags may be
        in any scheme. A prediction of ``None`` is wrong.
    probabilities : mapping or DataFrame, optional
        For each class or label, the first model's probability of it in every row:
        ``dict(zip(model.classes_, model.predict_proba(X).T))``. Entities bring their own scores.
    confidence : array-like of shape (n_rows,), optional
        What a threshold on classes applies to; by default, the predicted class's probability.
    precisions : sequence of float, default=(0.8, 0.9, 0.95, 0.99)
        Those for which to find a threshold.
    n_resamples : int, default=2000
    random_state : int, default=0

    Returns
    -------
    dict
        ``accuracy``; ``f1``, over exact spans for span tags, over all labels for label sets, and
        else the mean over classes; ``f1_kind``; ``rows``; ``intervals`` for both scores;
        ``per_class``; and ``confusion``, whose rows are true labels. With ``y_other`` also
        ``comparison``, which has for both scores ``other``, ``difference``, its ``interval`` and
        a two-sided ``p_value`` from a paired randomisation test. Spans of characters have no
        ``accuracy``. Label sets have no ``confusion``, and a row is right if every label is.

        ``caution`` says so where many classes, some of them rare, make F1's interval too narrow.
        Labels that are 3 to 11 numbers add ``mean_absolute_error``. Probabilities add ``roc_auc``
        and ``average_precision``, for each class and as the mean over classes. They, and entities'
        scores, add ``calibration``, with its expected ``error`` and ``bins``, and ``thresholds``:
        for each ``wanted`` precision the lowest ``threshold`` that reaches it, or ``None``, with
        its ``precision``, that one's ``interval``, its ``coverage`` and its ``recall``.

    Examples
    --------
    >>> evaluate(["a", "a", "b", "b", None], ["a", "b", "b", "b", "a"])["accuracy"]
    0.75
    """
    second = None if y_other is None else label_array(y_other)
    predicted, truth, second = labeled_rows(label_array(y_pred), y_true, second)
    rows = [y.tolist() for y in (truth, predicted, second) if y is not None]
    if len(getattr(y_true, "shape", ())) == 2 and label_matrix(y_true) is not None:
        rows = [[set(np.flatnonzero(row).tolist()) for row in y] for y in rows]
    label_sets, given = None, rows
    if isinstance(rows[0][0], set | frozenset):
        label_sets = label_set_outcomes(rows)
        rows = [[repr(sorted(map(str, labels or ()))) for labels in y] for y in rows]
    is_tagging = is_tag_list(rows[0][0])
    if not is_tagging:
        rows = [[[label] for label in y] for y in rows]
    scores = {}
    if any(isinstance(row[0], tuple | list) for y in rows for row in y if is_tagging and len(row)):
        main, marks_spans = entity_outcomes(rows), True
    else:
        sides, marks_spans = code_sides(rows[0], rows[1:], is_tagging)
        scores["accuracy"] = (tokens := label_outcomes(sides)), micro_accuracy
        main = label_sets or (span_outcomes(sides) if marks_spans else tokens)
    kind = "micro" if label_sets else "span" if marks_spans else "macro"
    scores["f1"] = main, macro_f1 if kind == "macro" else micro_f1
    result: dict[str, Any] = {"rows": len(truth), "intervals": {}}
    comparison = {}
    for name, (outcomes, metric) in scores.items():
        result[name], result["intervals"][name], compared = score_with_interval(
            outcomes, metric, n_resamples, random_state
        )
        if compared:
            comparison[name] = compared
    result |= {"f1_kind": kind, "per_class": _per_label(main)}
    if not label_sets:
        result["confusion"] = _confusion(main, marks_spans)
    if is_tagging:
        result |= entity_confidence(given[0], given[1], precisions)
    elif probabilities is not None or confidence is not None:
        is_scored = has_label(label_array(y_true))
        columns = {
            str(k): _column(v, is_scored)
            for k, v in dict({} if probabilities is None else probabilities).items()
        }
        sure = None if confidence is None else _column(confidence, is_scored)
        _add_class_confidence(result, given[:2], columns, sure, precisions)
    if kind == "macro" and not is_tagging:
        if (error := mean_absolute_error(*given[:2])) is not None:
            result["mean_absolute_error"] = error
        supports = [row["support"] for row in result["per_class"].values()]
        if caution := macro_f1_caution(supports, len(supports)):
            result["caution"] = caution
    return result | ({"comparison": comparison} if comparison else {})


def _column(values: Any, is_scored: np.ndarray) -> np.ndarray:
    column = np.asarray(values, dtype=float)
    if column.shape != is_scored.shape or not ((column >= 0) & (column <= 1 + 1e-6)).all():
        raise ValueError(f"Give a probability from 0 to 1 for each of the {len(is_scored):,} rows.")
    return column[is_scored]


def _add_class_confidence(
    result: dict, sides: list, columns: dict, sure: np.ndarray | None, precisions: Sequence[float]
) -> None:
    truth, guesses = (_rows_of_labels(side) for side in sides)
    n_rows, ranked = len(sides[0]), []
    is_true = {
        label: np.isin(np.arange(n_rows), truth.get(label, ())) for label in {*columns, *guesses}
    }
    for label in columns.keys() & truth.keys():
        result["per_class"][label] |= (scores := ranking_scores(is_true[label], columns[label]))
        ranked += [scores] * bool(scores)
    for name in ("roc_auc", "average_precision") if ranked else ():
        result[name] = fmean(scores[name] for scores in ranked)
    if sure is None and (lacking := sorted(guesses.keys() - columns.keys())):
        raise ValueError(f"{lacking[0]!r} is predicted, but probabilities has no column for it.")
    kept = [
        ((columns[label] if sure is None else sure)[rows], is_true[label][rows])
        for label, rows in guesses.items()
    ]
    if sure is not None:  # a threshold keeps a prediction of an ignored class too
        nameless = sure[[guess is None for guess in sides[1]]]
        kept += [(nameless, np.zeros(len(nameless), dtype=bool))]
    if kept:
        n_true = sum(map(len, truth.values()))
        chances, is_right = map(np.concatenate, zip(*kept, strict=True))
        result |= _confidence(chances, is_right, n_true, precisions)


def _rows_of_labels(side: list) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, labels in enumerate(side):
        for label in labels if isinstance(labels, set | frozenset) else {labels} - {None}:
            rows[str(label)].append(row)
    return rows


def entity_confidence(truth: Sequence, guessed: Sequence, precisions: Sequence[float]) -> dict:
    """The ``calibration`` and ``thresholds`` of entities that have scores, if there are any."""
    if not hasattr(
        next(chain.from_iterable(row for row in guessed if row is not None), None), "score"
    ):
        return {}
    spans = [{tuple(span[:3]) for span in row} for row in truth]
    found = [(e.score, e[:3] in own) for row, own in zip(guessed, spans, strict=True) for e in row]
    scores, is_right = map(np.array, zip(*found, strict=True))
    return _confidence(scores, is_right, sum(map(len, spans)), precisions)


def _confidence(scores: np.ndarray, is_right: np.ndarray, n_true: int, wanted: Sequence) -> dict:
    return {
        "calibration": calibration(scores, is_right),
        "thresholds": precision_thresholds(scores, is_right, n_true, wanted),
    }
