"""Choosing the sentences that teach a tagger most."""

import numpy as np

from skda.corpus import (
    UNKNOWN,
    Corpus,
    are_span_tags,
    find_spans,
    offsets_from,
    row_totals,
    rows_at,
)
from skda.tag import wordings

_PLAIN_SENTENCE = 0.02


def most_telling(
    text: Corpus, tags: Corpus, max_tokens: int, rng: np.random.RandomState
) -> tuple[Corpus, Corpus]:
    """A sample of at most about ``max_tokens`` that favours rare spans, or else rare words."""
    if are_span_tags(tags.words):
        spans = find_spans(tags)
        items, positions = wordings(text, spans), spans.starts
    else:
        positions = np.flatnonzero(tags.ids != UNKNOWN)
        items = text.ids[positions]
    novelty = np.minimum(1, 3 / np.bincount(items)[items]) ** 0.7
    rows = rows_at(text.offsets, positions)
    worth = np.bincount(rows, novelty, len(text)) + _PLAIN_SENTENCE
    # Exponential keys over weights give a weighted sample without replacement.
    order = np.argsort(rng.exponential(size=len(text)) * np.sqrt(text.lengths) / worth)
    order = order[row_totals(tags.offsets, tags.ids != UNKNOWN)[order] > 0]
    chosen = np.sort(order[offsets_from(text.lengths[order])[:-1] < max_tokens])
    return text[chosen], tags[chosen]
