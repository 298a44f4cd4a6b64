"""Spellings that word representations treat as one word."""

import re
from collections.abc import Iterable

_DIGITS = re.compile(r"\d+")
_REPEATS = re.compile(r"(.)\1\1+")
_MAY_VARY = re.compile(r"\d|(.)\1\1|^(?:@.|https?:|www\.)")


def normalized(words: Iterable[str], level: str | None) -> list[str]:
    """Each word as it is, without its ``"case"``, or also without quirks of ``"spelling"``."""
    if level not in (None, "case", "spelling"):
        raise ValueError(f'normalize must be None, "case" or "spelling", not {level!r}.')
    words = list(words if level is None else map(str.lower, words))
    if level == "spelling":
        return [_plain(word) if _MAY_VARY.search(word) else word for word in words]
    return words


def _plain(word: str) -> str:
    if word.startswith(("http:", "https:", "www.")):
        return "http:"
    if word.startswith("@"):
        return "@user"
    return _REPEATS.sub(r"\1\1", _DIGITS.sub("0", word))
