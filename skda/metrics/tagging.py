"""Span F1 and token accuracy. Sentences without tags, and unknown tags, are not scored."""

from typing import Any

import numpy as np

from skda.corpus import (
    Corpus,
    Spans,
    are_span_tags,
    check_span_spelling,
    detect_scheme,
    encode_tags,
    find_spans,
    index_of,
    look_up,
    object_array,
    offsets_from,
    sentence_weights,
)


def _coded(y_true: Any, y_pred: Any, sample_weight: Any) -> tuple[Corpus, Corpus, np.ndarray]:
    """Both sides coded, and each token's weight."""
    predicted = encode_tags(y_pred)
    true = encode_tags(y_true, predicted.lengths)
    if not true.words:
        raise ValueError("No token has a true tag, so there is nothing to score against.")
    check_span_spelling(true.words)
    return true, predicted, np.repeat(sentence_weights(sample_weight, len(true)), true.lengths)


def token_accuracy(y_true: Any, y_pred: Any, *, sample_weight: Any = None) -> float:
    """The share of tokens whose tag is right; ``sample_weight`` has a weight for each sentence.

    Examples
    --------
    >>> token_accuracy([["DT", "NN"], None], [["DT", "VB"], ["NN"]])
    0.5
    """
    true, predicted, weights = _coded(y_true, y_pred, sample_weight)
    right = predicted.translate(look_up(predicted.words, index_of(true.words))) == true.ids
    known = true.ids >= 0
    return float(np.average(right[known], weights=weights[known]))


def span_report(
    y_true: Any,
    y_pred: Any,
    *,
    mode: str = "lenient",
    scheme: str | None = None,
    sample_weight: Any = None,
) -> dict[str, dict[str, float]]:
    """Precision, recall, F1 and support for each span type, in seqeval's ``output_dict`` form.

    Parameters
    ----------
    y_true, y_pred : sequence of tag lists
        A predicted span that covers an unknown tag is not counted, unless it is right.
    mode : {"lenient", "strict"}, default="lenient"
        ``"lenient"`` reads spans as conlleval does: a stray ``I-`` opens one. ``"strict"``
        counts only those that are well formed in ``scheme``.
    scheme : {"IO", "IOB1", "IOB2", "BIOES", "BILOU", "BMES"}, default=None
        For strict mode; by default, that of ``y_true``.
    sample_weight : array-like of shape (n_sentences,), default=None

    Returns
    -------
    dict
        A row for each type, then ``"micro avg"``, ``"macro avg"`` and ``"weighted avg"``.

    Examples
    --------
    >>> span_report([["B-PER", "O", "B-LOC"]], [["B-PER", "O", "O"]])["micro avg"]["recall"]
    0.5
    """
    if mode not in ("lenient", "strict"):
        raise ValueError(f'mode must be "lenient" or "strict", not {mode!r}.')
    true, predicted, weights = _coded(y_true, y_pred, sample_weight)
    strict = (scheme or detect_scheme(true) or "IOB2") if mode == "strict" else None
    gold, found = find_spans(true, strict), find_spans(predicted, strict)
    types = sorted({*gold.types, *found.types})
    gold, found = (_over_types(spans, types) for spans in (gold, found))
    unknown_before = offsets_from(true.ids < 0)
    judged = unknown_before[found.ends] == unknown_before[found.starts]
    _, at_gold, at_found = np.intersect1d(gold.starts, found.starts, True, return_indices=True)
    right = at_gold[
        (gold.ends[at_gold] == found.ends[at_found])
        & (gold.kinds[at_gold] == found.kinds[at_found])
    ]
    counts = np.column_stack(
        [
            np.bincount(spans.kinds[rows], weights[spans.starts[rows]], minlength=len(types))
            for spans, rows in ((gold, right), (found, judged), (gold, slice(None)))
        ]
    )
    present = counts.any(axis=1)
    return _table(object_array(types)[present].tolist(), counts[present])


def _over_types(spans: Spans, types: list[str]) -> Spans:
    return spans._replace(kinds=look_up(spans.types, index_of(types))[spans.kinds], types=types)


def _table(types: list[str], counts: np.ndarray) -> dict[str, dict[str, float]]:
    """The report, from each type's numbers of right, predicted and true spans."""
    right, found, gold = np.vstack([counts, counts.sum(axis=0)]).T.astype(float)
    totals = np.column_stack([found, gold, (found + gold) / 2])
    scores = np.divide(right[:, None], totals, out=np.zeros_like(totals), where=totals > 0)
    macro = scores[:-1].sum(axis=0) / max(len(types), 1)
    weighted = gold[:-1] @ scores[:-1] / (gold[-1] or 1)
    rows = np.column_stack([[*scores, macro, weighted], [*gold, gold[-1], gold[-1]]]).tolist()
    names = [*(name or "_" for name in types), "micro avg", "macro avg", "weighted avg"]
    keys = ("precision", "recall", "f1-score", "support")
    return {n: dict(zip(keys, row, strict=True)) for n, row in zip(names, rows, strict=True)}


def span_f1(
    y_true: Any,
    y_pred: Any,
    *,
    mode: str = "lenient",
    scheme: str | None = None,
    sample_weight: Any = None,
) -> float:
    """F1 over all spans, which must match in type and both ends; see :func:`span_report`.

    Examples
    --------
    >>> span_f1([["B-PER", "I-PER"]], [["I-PER", "I-PER"]])
    1.0
    >>> span_f1([["B-PER", "I-PER"]], [["I-PER", "I-PER"]], mode="strict")
    0.0
    """
    report = span_report(y_true, y_pred, mode=mode, scheme=scheme, sample_weight=sample_weight)
    return report["micro avg"]["f1-score"]


def tagging_score(y_true: Any, y_pred: Any, tags: list, sample_weight: Any = None) -> float:
    """Span F1 where a tagger's tags mark spans, else token accuracy."""
    metric = span_f1 if are_span_tags(tags) else token_accuracy
    return metric(y_true, y_pred, sample_weight=sample_weight)
