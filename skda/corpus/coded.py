"""Sentences as integers: the one structure that every kernel reads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, count, pairwise, repeat
from typing import Any, Self

import numpy as np

UNKNOWN = -1


def offsets_from(lengths: Any) -> np.ndarray:
    """Where each row starts in a flat array, and then where the last one ends."""
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def select_rows(offsets: np.ndarray, rows: Any) -> tuple[np.ndarray, np.ndarray]:
    """The flat positions that some rows cover, and those rows' new offsets."""
    starts, lengths = offsets[:-1][rows], np.diff(offsets)[rows]
    selected = offsets_from(lengths)
    return np.repeat(starts - selected[:-1], lengths) + np.arange(selected[-1]), selected


def rows_at(offsets: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """The row that each flat position lies in."""
    return np.searchsorted(offsets, positions, side="right") - 1


def row_totals(offsets: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Each row's sum of one integer or boolean a position."""
    return np.diff(offsets_from(values)[offsets])


def cut_evenly(offsets: np.ndarray, n_pieces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The offsets once each row is cut into some equal pieces, and each piece's row."""
    rows = np.repeat(np.arange(len(n_pieces)), n_pieces)
    places = np.arange(len(rows)) - offsets_from(n_pieces)[rows]
    starts = offsets[rows] + places * np.diff(offsets)[rows] // n_pieces[rows]
    return np.append(starts, offsets[-1]), rows


def sample_rows(rows: np.ndarray, lengths: np.ndarray, n_tokens: float, rng: Any) -> np.ndarray:
    """Random rows of about ``n_tokens`` in all, or all of them, in random order."""
    rows = rng.permutation(rows)
    return rows[: np.searchsorted(np.cumsum(lengths[rows]), n_tokens) + 1]


def object_array(rows: Sequence) -> np.ndarray:
    """A 1-D array of the rows, even where they are lists of one length."""
    return np.fromiter(rows, dtype=object, count=len(rows))


def encode(items: Iterable, size: int = -1) -> tuple[list, np.ndarray]:
    """The distinct items in order of appearance, and each item's place among them."""
    index: dict = defaultdict(count().__next__)
    ids = np.fromiter(map(index.__getitem__, items), dtype=np.int32, count=size)
    return list(index), ids


def look_up(items: Sequence, index: Mapping) -> np.ndarray:
    """Each item's id in ``index``, or -1."""
    return np.fromiter(map(index.get, items, repeat(UNKNOWN)), dtype=np.int32, count=len(items))


def index_of(items: Iterable) -> dict:
    """Map each item to its position."""
    return dict(zip(items, count(), strict=False))


@dataclass(frozen=True, eq=False)
class Corpus:
    """Integer-coded sentences, or tag sequences.

    Attributes
    ----------
    words : list
        The distinct tokens: strings, or tuples where tokens have extra columns.
    ids : ndarray of int32, shape (n_tokens,)
        Each token's place in ``words``; -1 is an unknown tag.
    offsets : ndarray of int64, shape (n_sentences + 1,)
        Sentence ``i`` is ``ids[offsets[i]:offsets[i + 1]]``.
    """

    words: list
    ids: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_sentences(cls, sentences: Any) -> Corpus:
        """Code token lists; a corpus is returned as it is."""
        if isinstance(sentences, Corpus):
            return sentences
        rows = _token_lists(sentences)
        offsets = offsets_from(np.fromiter(map(len, rows), dtype=np.int64, count=len(rows)))
        try:
            words, ids = encode(chain.from_iterable(rows), offsets[-1])
        except TypeError as error:
            raise ValueError(f"A token must be a string or a tuple of strings: {error}.") from None
        _check_tokens(words)
        return cls(words, ids, offsets)

    @classmethod
    def concatenate(cls, parts: Sequence[Corpus]) -> Self:
        """The sentences of all parts, over one vocabulary."""
        words, new_ids = encode(chain.from_iterable(part.words for part in parts))
        tables = np.split(new_ids, np.cumsum([len(part.words) for part in parts[:-1]], dtype=int))
        ids = [part.translate(table) for part, table in zip(parts, tables, strict=True)]
        lengths = np.concatenate([part.lengths for part in parts])
        return cls(words, np.concatenate(ids), offsets_from(lengths))

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.offsets)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list]:
        return iter(self.split(object_array([*self.words, None])[self.ids]))

    def __getitem__(self, rows: Any) -> Any:
        """One sentence as a list, or several as a corpus with the same vocabulary."""
        if isinstance(rows, int | np.integer):
            return next(iter(self[[rows]]))
        positions, offsets = select_rows(self.offsets, rows)
        return Corpus(self.words, self.ids[positions], offsets)

    def split(self, values: np.ndarray) -> np.ndarray:
        """One value a token, as an object array with a list for each sentence."""
        flat = values.tolist()
        return object_array([flat[start:end] for start, end in pairwise(self.offsets.tolist())])

    def counts(self) -> np.ndarray:
        """How often each word occurs."""
        return np.bincount(self.ids + 1, minlength=len(self.words) + 1)[1:]

    def translate(self, table: np.ndarray) -> np.ndarray:
        """Each token's entry in a table of one integer a word; unknown stays unknown."""
        return np.append(table, UNKNOWN).astype(np.int32)[self.ids]

    def rename(self, new_words: Iterable) -> Corpus:
        """Replace each word by its counterpart, merging those that become equal."""
        words, table = encode(new_words)
        return Corpus(words, self.translate(table), self.offsets)

    def compact(self) -> Corpus:
        """The same sentences without the words that they do not use."""
        used = self.counts() > 0
        if used.all():
            return self
        words = object_array(self.words)[used].tolist()
        return Corpus(words, self.translate(np.cumsum(used) - 1), self.offsets)

    def without_columns(self) -> Corpus:
        """The same sentences with each tuple token reduced to its word."""
        if not self.words or isinstance(self.words[0], str):
            return self
        return self.rename(token[0] for token in self.words)


def _token_lists(sentences: Any) -> list:
    rows = [sentences] if isinstance(sentences, str) else list(sentences)
    for kind in set(map(type, rows)):
        if issubclass(kind, str | bytes | Mapping) or not hasattr(kind, "__len__"):
            row = next(i for i, sentence in enumerate(rows) if type(sentence) is kind)
            raise ValueError(
                f"Each sentence must be a list of tokens, but row {row} is a {kind.__name__}. "
                "Split raw text first, for example with skda.Tokenizer."
            )
    return rows


def _check_tokens(words: list) -> None:
    kinds = set(map(type, words))
    if all(issubclass(kind, str) for kind in kinds):
        if kinds != {str}:  # numpy's strings
            words[:] = map(str, words)
        return
    for token in words:
        columns = token if isinstance(token, tuple) and token else (token,)
        if not all(isinstance(column, str) for column in columns):
            raise ValueError(f"A token must be a string or a tuple of strings, not {token!r}.")
    # Raw rows may lack the labelled rows' extra columns; one kind keeps later steps simple.
    words[:] = [token if isinstance(token, tuple) else (token,) for token in words]
