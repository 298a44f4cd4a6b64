"""Span F1 and token accuracy. Sentences without tags, and unknown tags, are not scored."""

from itertools import compress
from typing import Any

import numpy as np

from skda.corpus import (
    Corpus,
    are_span_tags,
    check_span_spelling,
    detect_scheme,
    encode_tags,
    index_of,
    look_up,
    sentence_weights,
)
from skda.metrics.outcomes import span_outcomes
from skda.metrics.scores import label_scores, pooled


def _coded(y_true: Any, y_pred: Any, sample_weight: Any) -> tuple[Corpus, Corpus, np.ndarray]:
    """Both sides coded, and each sentence's weight."""
    predicted = encode_tags(y_pred)
    true = encode_tags(y_true, predicted.lengths)
    if not true.words:
        raise ValueError("No token has a true tag, so there is nothing to score against.")
    check_span_spelling(true.words)
    return true, predicted, sentence_weights(sample_weight, len(true))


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
    return float(np.average(right[known], weights=np.repeat(weights, true.lengths)[known]))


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
        counts only those that are well formed in ``scheme``. Both read BILOU's and BMES's
        letters as BIOES's; seqeval's lenient mode does not know them, and loses or joins spans.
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
    outcomes = span_outcomes([true, predicted], strict)
    totals = (weights @ outcomes.counts(0)).reshape(3, -1)
    present = totals.any(axis=0)
    return _table(list(compress(outcomes.labels, present)), totals[:, present].ravel())


def _table(types: list[str], totals: np.ndarray) -> dict[str, dict[str, float]]:
    each, micro = (np.column_stack([*label_scores(t).values()]) for t in (totals, pooled(totals)))
    scores, support = each[:, :3], each[:, 3]
    macro = scores.sum(axis=0) / max(len(types), 1)
    weighted = support @ scores / (support.sum() or 1)
    rows = np.vstack([each, micro, [*macro, support.sum()], [*weighted, support.sum()]]).tolist()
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
