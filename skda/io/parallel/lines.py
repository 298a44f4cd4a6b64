"""Parallel text, and word links in ``i-j`` form."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence

from skda.io.text.errors import NO_TEXT, FilePath, InputError, display_name, quoted
from skda.io.text.lines import iter_lines
from skda.io.text.output import write_text

_LINK = re.compile(r"[0-9]{1,9}-[0-9]{1,9}")


def read_parallel(
    source: FilePath, target: FilePath, *, encoding: str | None = None
) -> tuple[list[str], list[str]]:
    """Read two files in which line n of one translates line n of the other.

    Examples
    --------
    >>> english, spanish = read_parallel("data/parallel.en", "data/parallel.es")
    >>> len(english) == len(spanish)
    True
    """
    left, right = (
        [unicodedata.normalize("NFC", line) for line in iter_lines(path, encoding=encoding)]
        for path in (source, target)
    )
    for path, lines in ((source, left), (target, right)):
        if not any(map(str.strip, lines)):
            raise InputError(path, NO_TEXT)
    if os.path.realpath(source) == os.path.realpath(target):
        raise InputError(target, "it is given for both sides. Give its translation as one of them.")
    # Editors add empty lines at the end; those that have no partner are no sentences.
    for longer, shorter in ((left, right), (right, left)):
        while len(longer) > len(shorter) and not longer[-1].strip():
            longer.pop()
    _check_line_count(target, len(right), display_name(source), len(left))
    return left, right


def _check_line_count(path: FilePath, count: int, other: str, other_count: int) -> None:
    if count != other_count:
        raise InputError(
            path,
            f"it has {count:,} lines but {other} has {other_count:,}, so this line has no "
            "partner. Give both a line for each sentence pair, even an empty one.",
            min(count, other_count) + 1,
        )


def read_links(
    path: FilePath, n_pairs: int | None = None, *, encoding: str | None = None
) -> list[list[tuple[int, int]]]:
    """Read links such as ``0-0 1-2``, a line for each of ``n_pairs`` sentence pairs."""
    rows = []
    known: dict[str, tuple] = {}  # few distinct links occur, so each is parsed and held once
    for number, line in enumerate(iter_lines(path, encoding=encoding), 1):
        links = line.split()
        for link in links:
            if link not in known:
                if not _LINK.fullmatch(link):
                    problem = f"{quoted(link)} is no link. Write each as i-j, counting from 0."
                    raise InputError(path, problem, number)
                known[link] = tuple(map(int, link.split("-")))
        rows.append([known[link] for link in links])
    if n_pairs is not None:
        while len(rows) > n_pairs and not rows[-1]:
            rows.pop()
        _check_line_count(path, len(rows), "the parallel text", n_pairs)
    return rows


def write_links(path: FilePath, links: Iterable[Sequence[tuple[int, int]]]) -> None:
    """Write a line of ``i-j`` links for each sentence pair, atomically."""
    with write_text(path) as file:
        file.writelines(" ".join([f"{i}-{j}" for i, j in row]) + "\n" for row in links)
