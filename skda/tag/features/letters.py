"""Words as arrays of code points, so that affixes and shapes need no string for each word."""

import sys
from collections.abc import Iterator
from functools import cached_property
from operator import itemgetter

import numpy as np

from skda.corpus import offsets_from

_CODEC = "utf-32-le", "surrogatepass"
_BASE = np.uint64(0xD1342543DE82EF95)
_KINDS = np.zeros(sys.maxunicode + 1, dtype="<u4")  # filled in as characters are met


def _code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode(*_CODEC), dtype="<u4")


def _kind(character: str) -> str:
    if character.isalpha():
        return "X" if character.isupper() else "x" if character.islower() else "a"
    return "d" if character.isdigit() else " " if character.isspace() else character


def kinds_of_letters(text: str) -> str:
    """Each character's kind: ``XX-dx`` for ``IL-2a``."""
    codes = _code_points(text)
    kinds = _KINDS[codes]
    if len(new := codes[(kinds == 0) & (codes != 0)]):
        new = np.unique(new)
        _KINDS[new] = [ord(_kind(chr(code))) for code in new.tolist()]
        kinds = _KINDS[codes]
    return kinds.tobytes().decode(*_CODEC)


class Letters:
    """Some words, and 63-bit hashes of their beginnings and endings."""

    def __init__(self, words: list[str], longest: int) -> None:
        self.words, self.longest = words, longest

    @cached_property
    def keys(self) -> np.ndarray:
        """By end (0 for prefixes), length less one, and word. A shorter word is its own affix."""
        lengths = np.fromiter(map(len, self.words), np.int64, len(self.words))
        codes, offsets = _code_points("".join(self.words) + "\0"), offsets_from(lengths)
        depths = np.arange(self.longest)[:, None]
        places = np.array([offsets[:-1] + depths, offsets[1:] - 1 - depths])
        letters = (codes.take(places, mode="clip") + np.uint32(1)) * (depths < lengths)
        terms = letters.astype(np.uint64)
        terms *= _BASE ** (depths.astype(np.uint64) + np.uint64(1))
        for depth in range(1, self.longest):
            terms[:, depth] += terms[:, depth - 1]
        return np.right_shift(terms, np.uint64(1), out=terms).view(np.int64)


class Affixes:
    """Each word's prefix or suffix of one length, spelled out only when it is read."""

    def __init__(self, letters: Letters, length: int, at_end: bool) -> None:
        self.letters, self.length, self.at_end = letters, length, at_end
        self._cut = slice(-length, None) if at_end else slice(length)

    @property
    def keys(self) -> np.ndarray:
        return self.letters.keys[int(self.at_end), self.length - 1]

    def keys_of(self, values: list[str]) -> np.ndarray:
        """The keys that some affixes of this kind have; a digest gets a negative one."""
        keys = Affixes(Letters(values, self.length), self.length, self.at_end).keys
        return np.where(
            np.fromiter(map(len, values), int, len(values)) <= self.length,
            keys,
            -1 - np.arange(len(keys)),
        )

    def __len__(self) -> int:
        return len(self.letters.words)

    def __getitem__(self, word: int) -> str:
        return self.letters.words[word][self._cut]

    def __iter__(self) -> Iterator[str]:
        return map(itemgetter(self._cut), self.letters.words)
