"""What the recurrent taggers know of each word, as arrays with a row for each word type."""

from collections import Counter
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from skda._caches import CachesMixin
from skda.corpus import Corpus, encode, index_of, look_up, offsets_from
from skda.tag import TokenFeatures

_EDGE_LETTERS = 10  # of a longer word, only this many at each end are read
_MOST_VALUES = 30_000  # of one attribute, since each step sweeps their whole table
_FEWEST_RAW = 5  # times that raw text must show a word, for its loss to teach a vector
PADDING, _EDGE, _RARE_LETTER = range(3)
_LEARNT_FROM_TEXT = ("word", "case", "cluster", "group")


class Spelled(NamedTuple):
    """Sentences, and each of their words as numbers."""

    corpus: Corpus
    lengths: np.ndarray
    vectors: np.ndarray  # (n_words, vector size)
    attributes: np.ndarray  # (n_words, n_columns); 0 is none
    letters: np.ndarray  # all words' letters, each word between two edge marks
    letter_offsets: np.ndarray
    counts: np.ndarray

    @property
    def sizes(self) -> np.ndarray:
        return self.lengths


class Lexicon(CachesMixin):
    """Numbers for the letters and attributes that the labelled text shows at least twice.

    The attributes are the word, its extra columns, its clusters and, with ``spelling``, its
    affixes, shape and usual case, all as ``TokenFeatures`` describes them. Words and
    clusters count in ``raw`` text too, so that a loss on that text has their vectors to train.
    """

    features: TokenFeatures
    values: dict[str, list[str]]
    letters: list[str]

    def __init__(
        self, features: TokenFeatures, labeled: Corpus, raw: Corpus, spelling: bool
    ) -> None:
        self.features = features
        in_labeled, in_raw = _count_values(features, labeled), _count_values(features, raw)
        self.values = {}
        for name, counts in in_labeled.items():
            if name == "word" or name.startswith("cluster"):
                self.values[name] = _commonest([(counts, 2), (in_raw[name], _FEWEST_RAW)])
            elif spelling or name.startswith("column"):
                self.values[name] = _commonest([(counts, 2)])
        self.values.pop("bias", None)
        letters = Counter("".join(_words_of(labeled.words)))
        self.letters = sorted(letter for letter, count in letters.items() if count > 1)

    @property
    def n_attributes(self) -> int:
        return 1 + sum(map(len, self.values.values()))

    @property
    def n_letters(self) -> int:
        return _RARE_LETTER + 1 + len(self.letters)

    @property
    def vector_size(self) -> int | None:
        return None if self.features.vectors_ is None else self.features.vectors_.vectors_.shape[1]

    def only_for_known_words(self) -> np.ndarray:
        """Which columns an unseen word lacks."""
        return np.array([name.startswith(_LEARNT_FROM_TEXT) for name in self.values])

    @cached_property
    def _indexes(self) -> list[dict]:
        return [index_of(values) for values in (self.letters, *self.values.values())]

    def spell(self, corpus: Corpus) -> Spelled:
        self.features.transform(corpus)  # refuses tokens that lack their extra columns
        words, columns = _words_of(corpus.words), self.features.describe(corpus.words)
        attributes = np.zeros((len(words), len(self.values)), dtype=np.int32)
        first = 1
        for i, (name, index) in enumerate(zip(self.values, self._indexes[1:], strict=True)):
            found = look_up(list(columns[name]), index)
            attributes[:, i] = np.where(found >= 0, first + found, 0)
            first += len(index)
        letters = self._letters(words)
        vectors = self._vectors(words)
        return Spelled(corpus, corpus.lengths, vectors, attributes, *letters, corpus.counts())

    def _vectors(self, words: list[str]) -> np.ndarray:
        if self.features.vectors_ is None:
            return np.zeros((len(words), 0), dtype=np.float32)
        vectors = self.features.vectors_.vectors_of(words).astype(np.float32)
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)

    def _letters(self, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        n = _EDGE_LETTERS
        words = [word if len(word) <= 2 * n else word[:n] + word[-n:] for word in words]
        offsets = offsets_from(np.fromiter(map(len, words), dtype=int, count=len(words)) + 2)
        seen, ids = encode("".join([f" {word} " for word in words]))
        letters = (look_up(seen, self._indexes[0]) + _RARE_LETTER + 1)[ids]
        letters[offsets[:-1]] = letters[offsets[1:] - 1] = _EDGE
        return letters, offsets


def _words_of(tokens: list) -> list[str]:
    return [token if isinstance(token, str) else token[0] for token in tokens]


def _count_values(features: TokenFeatures, text: Corpus) -> dict[str, Counter]:
    """How often some text shows each value of each attribute."""
    # A word of only one row counts for nothing, as a model file must not show it.
    shared: Any = features.shared_text_
    columns = features.describe(text.words)
    counts = (text.counts() * [w in shared.values["word"] for w in columns["word"]]).tolist()
    totals: dict[str, Counter] = {name: Counter() for name in columns}
    for name, column in columns.items():
        for value, count in zip(column, counts, strict=True):
            totals[name][value] += count
    return totals


def _commonest(counts_and_least: list[tuple[Counter, int]]) -> list[str]:
    """The values that are common enough in some text; an earlier text's are kept first."""
    values = dict.fromkeys(
        value
        for counts, least in counts_and_least
        for value, count in counts.most_common()
        if count >= least and value is not None
    )
    return sorted(list(values)[:_MOST_VALUES])
