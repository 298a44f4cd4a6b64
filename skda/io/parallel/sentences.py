"""Parallel text, from one file or two."""

import os
import unicodedata

from skda.io.parallel.columns import read_columns
from skda.io.parallel.tmx import declared_encoding, is_tmx, read_tmx
from skda.io.parallel.units import ParallelText, Sides
from skda.io.text.errors import NO_TEXT, FilePath, InputError, display_name
from skda.io.text.lines import iter_lines
from skda.io.text.source import Source


def read_parallel(
    source: FilePath,
    target: FilePath | None = None,
    *,
    sides: Sides = None,
    encoding: str | None = None,
    sheet: str | None = None,
) -> tuple[list[str], list[str]]:
    """Read sentences and their translations.

    Parameters
    ----------
    source : str or path
        The source side, a sentence a line. Or both sides, as TMX, ``source ||| target`` lines,
        or columns of TSV, CSV, JSON or .xlsx.
    target : str or path, default=None
        Its line n translates line n of ``source``.
    sides : (str, str), default=None
        In one file, the source and the target: TMX languages, or columns by name or by number
        from 1. Needed where there are more than two, or the target comes first.
    encoding : str, default=None
        Detected unless given.
    sheet : str, default=None
        Of a workbook that has several.

    Returns
    -------
    source, target : lists of str, of equal length

    Examples
    --------
    >>> english, spanish = read_parallel("data/parallel.en", "data/parallel.es")
    >>> len(english) == len(spanish)
    True
    """
    return read_parallel_text(source, target, sides, encoding, sheet)[:2]


def read_parallel_text(
    source: FilePath, target: FilePath | None, sides: Sides, encoding: str | None, sheet: str | None
) -> ParallelText:
    """As ``read_parallel``, with each pair's line."""
    if sides is not None:
        if isinstance(sides, str) or len(sides) != 2:
            raise ValueError(f'sides must be a pair such as ("en", "de"), not {sides!r}.')
        sides = str(sides[0]), str(sides[1])
    if target is None:
        file = Source(source, encoding or declared_encoding(source), sheet)
        return read_tmx(file, sides) if is_tmx(file) else read_columns(file, sides)
    if sides is not None:
        raise InputError(target, "--sides chooses within one file. Give it or a second file.")
    return _read_two_files(source, target, encoding)


def _read_two_files(source: FilePath, target: FilePath, encoding: str | None) -> ParallelText:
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
    check_line_count(target, len(right), display_name(source), len(left))
    return ParallelText(left, right, range(1, len(left) + 1))


def check_line_count(path: FilePath, count: int, other: str, other_count: int) -> None:
    if count != other_count:
        raise InputError(
            path,
            f"it has {count:,} lines but {other} has {other_count:,}, so this line has no "
            "partner. Give both a line for each sentence pair, even an empty one.",
            min(count, other_count) + 1,
        )
