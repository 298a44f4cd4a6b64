"""The forms in which the aligner counts words."""

import re
import unicodedata
from itertools import compress

from skda.corpus import Corpus

_ACCENT = re.compile("[\u0300-\u036f]")
_DIGIT = re.compile(r"\d")
_FREQUENT = 30


def stems_of(side: Corpus, length: int | None, known: list[str] | None = None) -> Corpus:
    """Fold case and accents, then cut all words but numbers and frequent or known ones."""
    side = side.without_columns().compact()
    side = side.rename(map(_fold, side.words))
    whole = set(compress(side.words, side.counts() >= _FREQUENT) if known is None else known)
    return side.rename(
        word if word in whole or _DIGIT.search(word) else _stem(word, length) for word in side.words
    )


def _fold(word: str) -> str:
    """A word without case or accents."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", word)))
    return word.lower()


def _stem(word: str, length: int | None) -> str:
    if length is not None and len(word) > 1 and unicodedata.east_asian_width(word[0]) == "W":
        # One Chinese character says about as much as five letters.
        return word[: max(1, length // 5)] + "-"
    return word[:length]
