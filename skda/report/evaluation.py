"""Scores with bootstrap intervals, and a paired test of two models."""

from typing import Any

import numpy as np

from skda.domains import is_tag_list, label_array, label_matrix, labeled_rows
from skda.metrics import (
    Outcomes,
    code_sides,
    entity_outcomes,
    label_outcomes,
    label_scores,
    label_set_outcomes,
    macro_f1,
    micro_accuracy,
    micro_f1,
    score_with_interval,
    span_outcomes,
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
    y_true : sequence of labels, of tag lists, or of lists of (start, end, type)
        Rows and tokens whose label is ``None`` are skipped. For several labels a row, give a
        ``set`` for each, or an array of 0 and 1.
    y_pred, y_other : the same
        One model's predictions, and optionally a second's to test it against. Span tags may be
        in any scheme. A prediction of ``None`` is wrong.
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
    label_sets = None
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
    return result | ({"comparison": comparison} if comparison else {})
