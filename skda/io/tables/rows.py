"""A row of any table, and its cells as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import chain, islice
from typing import Any

import simplejson

_SAMPLE_ROWS = 200
# Apostrophes before a formula get one more, so that taking one off always gives the text back.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+@＝＋＠－-])")
_NUMBER = re.compile(r"'* *(?:[-+]?(?:[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?%?|-)")


@dataclass(slots=True)
class Row:
    """A table's row, the line on which it starts, and in JSON the record as it came."""

    line: int
    cells: list
    record: dict | None = None

    def cell(self, at: int) -> Any:
        """A cell, or ``...`` past the row's end, as for a key that a JSON record lacks."""
        return self.cells[at] if at < len(self.cells) else ...


class Labels(list):
    """A row's labels, which a table holds in one cell."""

    def __str__(self) -> str:
        """With commas, or in JSON where that could not be read back."""
        texts = list(map(as_text, self))
        return as_json(texts) if re.search(r"[,;|\[]", "".join(texts)) else ",".join(texts)


class JsonNumber(Decimal):
    """A number with a fraction or an exponent, which is written again as it was read."""

    def __init__(self, literal: str) -> None:
        self._literal = literal

    def __str__(self) -> str:
        return self._literal


def peek(rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows, and all of them."""
    sample = list(islice(rows, _SAMPLE_ROWS))
    return sample, chain(sample, rows)


def is_missing(cell: Any) -> bool:
    return cell is None or cell is ... or cell != cell


def as_text(cell: Any) -> str:
    """A cell as a CSV file would have it; JSON's null and NaN are empty."""
    if isinstance(cell, str):
        return cell
    if is_missing(cell):
        return ""
    if isinstance(cell, bool | list | dict) and type(cell) is not Labels:
        return as_json(cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return str(
        int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e16 else cell
    )


# Unlike json, this writes a Decimal's own digits, and null for NaN, which JSON lacks.
as_json = simplejson.JSONEncoder(
    ensure_ascii=False, ignore_nan=True, default=as_text, encoding=None, namedtuple_as_object=False
).encode


def guarded(text: str) -> str:
    """Text with an apostrophe before it, if a spreadsheet would take it for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguarded(text: str) -> str:
    """The text that ``guarded`` was given."""
    return text[1:] if text.startswith("'") and guarded(text[1:]) == text else text
