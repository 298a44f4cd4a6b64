"""Parallel text in columns: ``source ||| target`` lines, delimited text, JSON or a workbook."""

import re
from collections.abc import Iterable, Iterator

from skda.io.parallel.units import ParallelText, Sides, gather
from skda.io.tables.delimited import NO_DELIMITER, find_delimiter, iter_records
from skda.io.tables.formats import Layout, open_table
from skda.io.tables.json_records import looks_like_json
from skda.io.tables.rows import Row, as_text
from skda.io.text.errors import NO_TEXT, FilePath, InputError, quoted, warn
from skda.io.text.source import Source

_BARS = "|||"
_SOURCE = re.compile(r"(?i)(source|src|original)([ _-]?(text|sentence|segment))?")
_TARGET = re.compile(r"(?i)(target|tgt|trg|translation)([ _-]?(text|sentence|segment))?")
_ENGLISH = re.compile(r"(?i)en|eng|english")
_LANGUAGE_TAG = re.compile(r"(?i)[a-z]{2}([_-][a-z]{2,4})?")
_LETTER = re.compile(r"[^\W\d_]")
_ONE_SIDE = (
    "Give one file of TMX, of two columns or of source ||| target lines; or two files, the "
    "source text and its translation."
)


def read_columns(source: Source, sides: Sides) -> ParallelText:
    """The two columns that ``sides`` or a header names, or else the only two that hold words."""
    path = source.path
    names, rows = _rows(source)
    filled = [row for row in rows if any(map(str.strip, row.cells))]
    if not filled:
        raise InputError(path, NO_TEXT)
    if not names and (header := _header(filled, sides)):
        names = [cell.strip() for cell in header.cells]
        if header is not filled[0]:
            warn(path, f"took what is above line {header.line} for a title.")
        # Exports that were joined repeat their header.
        rows = [row for row in rows if row.line > header.line and row.cells != header.cells]
        filled = [row for row in rows if any(map(str.strip, row.cells))]
        if not filled:
            raise InputError(path, NO_TEXT)
    width = _width(names, filled, path)
    rows = [row for row in rows if row.line <= filled[-1].line]  # editors add empty lines
    for row in rows:
        row.cells += [""] * (width - len(row.cells))
    first, second = _choose(names, filled, width, sides, path)
    return gather(((row.cells[first], row.cells[second], row.line) for row in rows), path)


def _rows(source: Source) -> tuple[list[str], list[Row]]:
    """The columns' names if the format has any, and rows of text; an empty line keeps its place."""
    if source.workbook or source.parquet or looks_like_json(source.head):
        table = open_table(source, Layout(header=False), labeled=True)
        rows = list(table.rows)
        return _flattened(table.names, rows)
    head = [line for line in source.head_lines if line.strip()]
    if not head:
        raise InputError(source.path, NO_TEXT)
    if 2 * sum(_BARS in line for line in head) > len(head):
        return [], [Row(n, line.split(_BARS)) for n, line in enumerate(source.lines(), 1)]
    has_tabs = 2 * sum("\t" in line for line in head) > len(head)
    delimiter = "\t" if has_tabs else find_delimiter(source.head_lines, _starts_with_header)
    if delimiter == NO_DELIMITER:
        raise InputError(source.path, f"it has just one column. {_ONE_SIDE}")
    rows = list(_records(source.lines(), delimiter, source.path))
    return [], rows[delimiter.join(rows[0].cells).lower() == f"sep={delimiter}" :]


def _records(lines: Iterable[str], delimiter: str, path: FilePath) -> Iterator[Row]:
    for row in iter_records(lines, delimiter, path):
        if len(row.cells) == 1 and "\t" in row.cells[0]:  # one side opens a quotation, one ends it
            row = Row(row.line, f'"{row.cells[0]}"'.split("\t"))
        yield row


def _flattened(names: list[str], rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Cells as text. Hugging Face's ``{"translation": {"en": ...}}`` has a column a language."""
    if "translation" in names:
        at = names.index("translation")
        nested = [row.cells[at] if at < len(row.cells) else None for row in rows]
        if all(isinstance(cell, dict) for cell in nested):
            names = list(nested[0] or ())
            cells = ([(cell or {}).get(name) for name in names] for cell in nested)
            rows = [Row(row.line, own) for row, own in zip(rows, cells, strict=True)]
    return names, [Row(row.line, list(map(as_text, row.cells))) for row in rows]


def _starts_with_header(rows: list[Row]) -> bool:
    return bool(rows) and _header(rows, None) is not None


def _header(rows: list[Row], sides: Sides) -> Row | None:
    """The first row of several cells, if it names languages or sides."""
    row = next((row for row in rows if sum(bool(cell.strip()) for cell in row.cells) > 1), rows[0])
    cells = [cell.strip().lower() for cell in row.cells if cell.strip()]
    asked = {side.lower() for side in sides or () if not side.isdecimal()}
    named = any(known.fullmatch(cell) for cell in cells for known in (_SOURCE, _ENGLISH))
    is_header = named or asked & set(cells) or all(map(_LANGUAGE_TAG.fullmatch, cells))
    return row if is_header and len(cells) > 1 else None


def _width(names: list[str], rows: list[Row], path: FilePath) -> int:
    """How many columns there are. A sentence that holds the delimiter must not be cut at it."""
    widths = [len(row.cells) for row in rows]
    width = len(names) or max(set(widths), key=widths.count)
    if width < 2:
        raise InputError(path, f"it has just one column. {_ONE_SIDE}")
    for row in rows:
        if any(map(str.strip, row.cells[width:])):
            problem = (
                f"the row has {len(row.cells)} cells where most have {width}. Take the delimiter "
                f"out of the sentence, or in CSV put quotation marks around it. {_ONE_SIDE}"
            )
            raise InputError(path, problem, row.line)
    if short := [row.line for row in rows if len(row.cells) < 2]:
        if 10 * len(short) > len(rows):
            raise InputError(path, f"the row has just one cell. {_ONE_SIDE}", short[0])
        warn(path, f"{len(short):,} row(s) have no translation, the first on line {short[0]}.")
    return width


def _choose(
    names: list[str], rows: list[Row], width: int, sides: Sides, path: FilePath
) -> list[int]:
    keys = [name.lower() for name in names]
    if sides is not None:
        places = {str(at + 1): at for at in range(width)} | {key: keys.index(key) for key in keys}
        chosen = [places[side.lower()] for side in sides if side.lower() in places]
    else:
        chosen = [
            at for side in (_SOURCE, _TARGET) for at, key in enumerate(keys) if side.fullmatch(key)
        ]
        if len(chosen) != 2:
            chosen = [at for at, key in enumerate(keys) if _LANGUAGE_TAG.fullmatch(key)]
            chosen = [at for at in chosen if at or keys[0] != "id" or width == 2]  # or Indonesian
        if len(chosen) != 2:  # ids, scores and links have no words
            chosen = [
                at
                for at in range(width)
                if (at or keys[:1] != ["id"]) and any(_LETTER.search(r.cells[at]) for r in rows)
            ]
    if len(chosen) != 2:
        shown = ", ".join(quoted(cell, 24) for cell in (names or rows[0].cells)[:12])
        problem = "Choose two by name, or by number from 1, with --sides SOURCE TARGET."
        raise InputError(path, f"its columns start with {shown}. {problem}")
    return chosen
