"""Tokens that know where in their text they stand."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count, pairwise
from operator import ne
from typing import NamedTuple

import numpy as np

from skda.corpus.coded import Corpus, encode, object_array, offsets_from, select_rows
from skda.corpus.spans import find_spans, sentence_starts
from skda.corpus.tokenize.rules import UNSPACED_RUN, compiled

# str.split's white space, by code point; the last entry stands for all higher ones.
_IS_SPACE = np.strings.isspace(np.arange(0x3002, dtype=np.uint32).view("U1"))


class Tokens(NamedTuple):
    """A corpus with a row for each text, and each token's characters in its own text."""

    corpus: Corpus
    starts: np.ndarray
    ends: np.ndarray


def token_offsets(text: str, tokens: Iterable[str]) -> list[tuple[int, int]]:
    """The start and end of each token in the text that it was split from."""
    offsets, end = [], 0
    for token in tokens:
        if (start := text.find(token, end)) < 0:
            raise ValueError(
                f"The token {token!r} is not in the text after {text[max(end - 30, 0) : end]!r}. "
                "A tokeniser must give pieces of the text, unchanged and in order."
            )
        end = start + len(token)
        offsets.append((start, end))
    return offsets


def locate_by_text(texts: Sequence[str], split: Callable[[str], list[str]]) -> Tokens:
    """The tokens that a function finds in each text."""
    rows = list(map(split, texts))
    corpus = Corpus.from_sentences(rows)
    lengths = _lengths(corpus.words)[corpus.ids]
    # Where tokens fill their text, their lengths give their places, with no search.
    before = offsets_from(lengths)
    starts = before[:-1] - np.repeat(before[corpus.offsets[:-1]], corpus.lengths)
    for row in compress(count(), map(ne, texts, map("".join, rows), strict=True)):
        found = [start for start, _ in token_offsets(texts[row], rows[row])]
        starts[corpus.offsets[row] : corpus.offsets[row + 1]] = found
    return Tokens(corpus, starts, starts + lengths)


def locate_by_chunk(texts: Sequence[str], split: Callable[[str], list[str]]) -> Tokens:
    """The tokens that a function finds in each run between spaces; it sees each just once."""
    joined = " ".join(texts)
    chunks, chunk_ids = encode(joined.split())
    pieces = locate_by_text(chunks, split)
    positions, first_tokens = select_rows(pieces.corpus.offsets, chunk_ids)
    chunk_starts, text_starts = _chunk_starts(joined), offsets_from(_lengths(texts) + 1)
    offsets = first_tokens[np.searchsorted(chunk_starts, text_starts)]
    shifts = np.repeat(chunk_starts, np.diff(first_tokens))
    shifts -= np.repeat(text_starts[:-1], np.diff(offsets))
    corpus = Corpus(pieces.corpus.words, pieces.corpus.ids[positions], offsets)
    return Tokens(corpus, pieces.starts[positions] + shifts, pieces.ends[positions] + shifts)


def _lengths(strings: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(len, strings), dtype=np.int64, count=len(strings))


def _chunk_starts(text: str) -> np.ndarray:
    points = np.frombuffer(f" {text}".encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
    is_space = _IS_SPACE.take(points, mode="clip")
    return np.flatnonzero(is_space[:-1] & ~is_space[1:])


def join_tokens(sentences: Sequence[Sequence[str]]) -> tuple[list[str], Tokens]:
    """Token lists as texts, with a space between tokens unless both are of an unspaced script."""
    corpus = Corpus.from_sentences(sentences).without_columns()
    is_unspaced = compiled(rf"{UNSPACED_RUN}|[\u3001-\u303f\uff01-\uff20]").match
    tight = np.array([bool(is_unspaced(word)) for word in corpus.words], dtype=bool)[corpus.ids]
    spaced = ~(sentence_starts(corpus.offsets) | (tight & np.roll(tight, 1)))
    lengths = _lengths(corpus.words)[corpus.ids]
    before = offsets_from(lengths + spaced)
    ends = before[1:] - np.repeat(before[corpus.offsets[:-1]], corpus.lengths)
    spellings = object_array([*corpus.words, *(f" {word}" for word in corpus.words)])
    texts = list(map("".join, corpus.split(spellings[corpus.ids + spaced * len(corpus.words)])))
    return texts, Tokens(corpus, ends - lengths, ends)


def character_spans(tokens: Tokens, tags: Corpus) -> list[list[tuple[int, int, str]]]:
    """Each text's tagged spans, as their first character, their end and their type."""
    starts, ends, kinds, types = find_spans(tags)
    places = tokens.starts[starts].tolist(), tokens.ends[ends - 1].tolist()
    found = list(zip(*places, object_array(types)[kinds], strict=True))
    cuts = np.searchsorted(starts, tokens.corpus.offsets).tolist()
    return [found[first:last] for first, last in pairwise(cuts)]
