"""Predictions beside the truth, as counts for each document or sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from skda.corpus import (
    UNKNOWN,
    Corpus,
    Spans,
    are_span_tags,
    detect_scheme,
    encode_tags,
    find_spans,
    index_of,
    look_up,
    offsets_from,
    rewrite_tags,
    rows_at,
)


@dataclass(frozen=True)
class Outcomes:
    """For each thing to be labelled: its row of X, its true label and each model's.

    Labels are places in ``labels``. For spans, -1 says that a side has no span there.
    """

    labels: list[str]
    n_rows: int
    rows: np.ndarray
    truth: np.ndarray
    guesses: list[np.ndarray]

    def counts(self, model: int) -> sparse.csr_array:
        """For each row: the hits, the predictions and the true cases of each label."""
        guess, n_labels = self.guesses[model], len(self.labels)
        labels = np.concatenate([np.where(guess == self.truth, guess, UNKNOWN), guess, self.truth])
        columns = labels + np.repeat(np.arange(3) * n_labels, len(guess))
        kept = labels != UNKNOWN
        places = (np.tile(self.rows, 3)[kept], columns[kept])
        return sparse.csr_array((np.ones(kept.sum()), places), shape=(self.n_rows, 3 * n_labels))


def label_outcomes(sides: Sequence[Corpus]) -> Outcomes:
    """The outcomes of the tokens whose true tag is known; ``sides`` starts with the truth."""
    known = sides[0].ids != UNKNOWN
    used = {side.words[at] for side in sides for at in np.unique(side.ids[known]) if at >= 0}
    labels = sorted(used, key=str)
    for label, following in pairwise(labels):
        if str(label) == str(following):
            raise ValueError(f"The labels include {label!r} and {following!r}. Give them one type.")
    truth, *guesses = (s.translate(look_up(s.words, index_of(labels)))[known] for s in sides)
    rows = np.repeat(np.arange(len(sides[0])), sides[0].lengths)[known]
    return Outcomes(list(map(str, labels)), len(sides[0]), rows, truth, guesses)


def label_set_outcomes(sides: Sequence[Sequence]) -> Outcomes:
    """The outcomes of each label that any side gives a row; ``sides`` starts with the truth."""
    cells = [{(i, str(label)) for i, row in enumerate(y) for label in row or ()} for y in sides]
    given = sorted(set().union(*cells))
    labels = sorted({label for _, label in given})
    codes = look_up([label for _, label in given], index_of(labels))
    truth, *guesses = (np.where([cell in side for cell in given], codes, UNKNOWN) for side in cells)
    return Outcomes(labels, len(sides[0]), np.array([i for i, _ in given], int), truth, guesses)


def span_outcomes(sides: Sequence[Corpus], strict_scheme: str | None = None) -> Outcomes:
    """The outcomes of each stretch of tokens with known tags that any side marks as a span."""
    unknown, offsets = sides[0].ids == UNKNOWN, sides[0].offsets
    unknown_before = offsets_from(unknown)

    def scored(spans: Spans) -> Spans:
        kept = unknown_before[spans.starts] == unknown_before[spans.ends]
        return Spans(spans.starts[kept], spans.ends[kept], spans.kinds[kept], spans.types)

    found = [scored(find_spans(side, strict_scheme)) for side in sides]
    labels = sorted({spans.types[kind] for spans in found for kind in np.unique(spans.kinds)})
    stride = offsets[-1] + 1
    places = np.concatenate([spans.starts * stride + spans.ends for spans in found])
    places.sort(kind="stable")  # which only merges, as each side is in order
    places = places[np.diff(places, prepend=-1) > 0]

    def labels_at_places(spans: Spans) -> np.ndarray:
        kinds = np.full(len(places), UNKNOWN)
        at = np.searchsorted(places, spans.starts * stride + spans.ends)
        kinds[at] = look_up(spans.types, index_of(labels))[spans.kinds]
        return kinds

    truth, *guesses = map(labels_at_places, found)
    rows = rows_at(offsets, places // stride)
    return Outcomes(labels, len(offsets) - 1, rows, truth, guesses)


def code_sides(truth: Any, predictions: Sequence, is_tagging: bool) -> tuple[list[Corpus], bool]:
    """The truth and each prediction as coded tags in one scheme, and whether they mark spans."""
    gold = encode_tags(truth)
    sides = [gold, *(encode_tags(predicted, gold.lengths) for predicted in predictions)]
    if not (is_tagging and are_span_tags(list({tag for side in sides for tag in side.words}))):
        return sides, False
    scheme = detect_scheme(gold) or "IOB2"
    same = (
        side if detect_scheme(side) == scheme else rewrite_tags(side, scheme) for side in sides[1:]
    )
    return [gold, *same], True
