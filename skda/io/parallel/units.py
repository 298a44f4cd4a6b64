"""Sentence pairs as a file holds them."""

import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from skda.io.text.errors import FilePath, InputError

Sides = tuple[str, str] | None


class ParallelText(NamedTuple):
    """Sentences, their translations, and the line of the file on which each pair starts."""

    source: list[str]
    target: list[str]
    lines: Sequence[int]


def gather(units: Iterable[tuple[str, str, int]], path: FilePath) -> ParallelText:
    """Each side as one line of composed text, from (source, target, line) triples."""
    lines: list[int] = []
    text = ParallelText([], [], lines)
    for source, target, line in units:
        text.source.append(_one_line(source))
        text.target.append(_one_line(target))
        lines.append(line)
    if not any(map(all, zip(text.source, text.target, strict=True))):
        raise InputError(path, "no sentence has a translation. Check that it is the right file.")
    if text.source == text.target:
        raise InputError(path, "both sides are the same text. Give two languages.")
    return text


def _one_line(sentence: str) -> str:
    return unicodedata.normalize("NFC", sentence).replace("\n", " ").strip(" \t")
