"""Documents as sentences of tokens, and spans of characters as spans of tokens."""

from collections.abc import Collection, Iterable, Sequence
from itertools import chain, filterfalse
from operator import index
from typing import Any, NamedTuple, Self

import numpy as np

from skda._kernels import kernel
from skda.corpus import (
    Corpus,
    Spans,
    Tokens,
    encode,
    index_of,
    look_up,
    normalize_word,
    rows_at,
    sentence_offsets,
)


class Entity(NamedTuple):
    """A named entity: ``text`` is the document's ``[start:end]``, and ``score`` a probability."""

    start: int
    end: int
    type: str
    text: str
    score: float


class Segmented(NamedTuple):
    """Some documents' tokens, with the words as models see them, in sentences."""

    texts: Sequence[str]
    tokens: Tokens
    sentences: Corpus

    @classmethod
    def of(cls, texts: Sequence[str], tokens: Tokens, breaks: Sequence, longest: int) -> Self:
        """From the texts' tokens, and the characters at which their sentences begin."""
        corpus = tokens.corpus
        unusual = list(filterfalse(str.isascii, corpus.words))
        if unusual != list(map(normalize_word, unusual)):
            corpus = corpus.rename(map(normalize_word, corpus.words))
        sentences = Corpus(corpus.words, corpus.ids, sentence_offsets(tokens, breaks, longest))
        return cls(texts, tokens, sentences)

    @property
    def offsets(self) -> np.ndarray:
        """Where each document's tokens begin."""
        return self.tokens.corpus.offsets

    def documents_at(self, positions: np.ndarray) -> np.ndarray:
        return rows_at(self.offsets, positions)

    def sentence_documents(self) -> np.ndarray:
        return self.documents_at(self.sentences.offsets[:-1])

    def joined_at(self, spans: Spans) -> Self:
        """The same, but with no sentence ending inside a span."""
        cuts = self.sentences.offsets
        is_free = np.searchsorted(spans.starts, cuts) == np.searchsorted(spans.ends, cuts, "right")
        return self._replace(
            sentences=Corpus(self.sentences.words, self.sentences.ids, cuts[is_free])
        )

    def entities(self, spans: Spans, scores: np.ndarray) -> list[list[Entity]]:
        """Each document's entities, from spans of tokens in order."""
        found: list[list[Entity]] = [[] for _ in self.texts]
        columns = self.tokens.starts[spans.starts], self.tokens.ends[spans.ends - 1]
        table = np.transpose([self.documents_at(spans.starts), *columns, spans.kinds])
        for (row, start, end, kind), score in zip(table.tolist(), scores.tolist(), strict=True):
            text = self.texts[row][start:end]
            found[row].append(Entity(start, end, spans.types[kind], text, score))
        return found


def checked_spans(spans: Any, text: str, row: int) -> list[tuple[int, int, str]]:
    """One document's spans as triples. Each may also be a dict, or a span of spaCy's."""
    checked = []
    if isinstance(spans, str) or not isinstance(spans, Iterable):
        raise ValueError(
            f"Row {row} has {spans!r} for its spans. Give a list of (start, end, type)."
        )
    for span in getattr(spans, "ents", spans):
        try:
            if isinstance(span, dict):
                kind = next(span[key] for key in ("type", "label", "entity_group") if key in span)
                span = span["start"], span["end"], kind
            elif hasattr(span, "start_char"):
                span = span.start_char, span.end_char, span.label_
            start, end, kind = span[:3]
            is_valid = (
                isinstance(kind, str) and kind and 0 <= index(start) < index(end) <= len(text)
            )
        except KeyError, StopIteration, TypeError, ValueError:
            is_valid = False
        if not is_valid:
            raise ValueError(
                f"Row {row} has the span {span!r}. A span is (start, end, type), with start < end "
                f"counted in characters of the text, which has {len(text):,}, and a string as type."
            )
        checked.append((int(start), int(end), str(kind)))
    return checked


def token_spans(tokens: Tokens, rows: Sequence[Collection]) -> tuple[Spans, np.ndarray]:
    """The tokens that each span of characters touches, and whether it covers just those."""
    flat = list(chain.from_iterable(rows))
    types, kinds = encode((span[2] for span in flat), len(flat))
    places = np.array([span[:2] for span in flat], dtype=np.int64).reshape(-1, 2)
    # One line of numbers for all documents lets one search serve them all.
    stride = max(tokens.ends.max(initial=0), places.max(initial=0)) + 1
    bases = np.arange(len(rows)) * stride
    places += np.repeat(bases, list(map(len, rows)))[:, None]
    base = np.repeat(bases, tokens.corpus.lengths)
    firsts, lasts = np.append(tokens.starts + base, -1), np.append(tokens.ends + base, -1)
    starts = np.searchsorted(lasts[:-1], places[:, 0], "right")
    ends = np.searchsorted(firsts[:-1], places[:, 1])
    is_exact = (firsts[starts] == places[:, 0]) & (lasts[ends - 1] == places[:, 1])
    return Spans(starts, ends, kinds, types), is_exact


def take_spans(spans: Spans, chosen: np.ndarray) -> Spans:
    return Spans(spans.starts[chosen], spans.ends[chosen], spans.kinds[chosen], spans.types)


def with_types(spans: Spans, types: list[str]) -> Spans:
    """The same spans, with their kinds as places in another list of types, or -1."""
    return spans._replace(kinds=look_up(spans.types, index_of(types))[spans.kinds], types=types)


def joined_spans(parts: Sequence[Spans]) -> Spans:
    """The spans of all parts, over all their types."""
    types = sorted({kind for part in parts for kind in part.types})
    starts, ends, kinds = np.hstack([with_types(part, types)[:3] for part in parts]).astype(int)
    return Spans(starts, ends, kinds, types)


def flat_spans(spans: Spans) -> Spans:
    """The spans in order, without those that overlap a longer one, or an equal one before them."""
    return take_spans(spans, disjoint(spans, spans.ends - spans.starts))


def disjoint(spans: Spans, priorities: np.ndarray) -> np.ndarray:
    """The places, in the text's order, of the spans that overlap none of higher priority."""
    order = np.argsort(-priorities, kind="stable")
    kept = order[_first_come(spans.starts[order], spans.ends[order])]
    return kept[np.argsort(spans.starts[kept])]


@kernel
def _first_come(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    is_taken = np.zeros(ends.max() if len(ends) else 0, dtype=np.bool_)
    is_kept = np.zeros(len(starts), dtype=np.bool_)
    for span in range(len(starts)):
        is_kept[span] = starts[span] < ends[span]
        for at in range(starts[span], ends[span]):
            is_kept[span] &= not is_taken[at]
        if is_kept[span]:
            is_taken[starts[span] : ends[span]] = True
    return is_kept
