"""Spellings that word representations treat as one word."""

import re
from collections.abc import Iterable
from functools import lru_cache

from skda.corpus import fold_case

_DIGITS = re.compile(r"\d+")
_REPEATS = re.compile(r"(.)\1\1+")
_MAY_VARY = re.compile(r"\d|(.)\1\1|^(?:@.|https?:|www\.)")


def normalized(words: Iterable[str], level: str | None, folds_case: bool = True) -> list[str]:
    """Each word as it is, without its ``"case"``, or also without quirks of ``"spelling"``.

    Lists of words that other tools made are lower-cased, not case-folded.
    """
    if level not in (None, "case", "spelling"):
        raise ValueError(f'normalize must be None, "case" or "spelling", not {level!r}.')
    words = list(words if level is None else map(fold_case if folds_case else str.lower, words))
    return list(map(_plain, words)) if level == "spelling" else words


@lru_cache(maxsize=2**16)  # clusters and vectors ask for the same words in turn
def _plain(word: str) -> str:
    if not _MAY_VARY.search(word):
        return word
    if word.startswith(("http:", "https:", "www.")):
        return "http:"
    if word.startswith("@"):
        return "@user"
    return _REPEATS.sub(r"\1\1", _DIGITS.sub("0", word))
