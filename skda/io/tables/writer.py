"""Rows written as CSV, TSV, JSON, Parquet or .xlsx, in which users' text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from itertools import count
from types import SimpleNamespace
from typing import Any

from skda.io.tables.delimited import NO_DELIMITER
from skda.io.tables.formats import Table
from skda.io.tables.parquet import write_parquet
from skda.io.tables.rows import Labels, Row, as_json, as_text, guarded, is_missing
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.output import write_bytes, write_text
from skda.io.text.source import suffix_of

OUTPUT_FORMS = ("csv", "tsv", "jsonl", "json", "xlsx", "parquet")
_BINARY = {"xlsx", "parquet"}
_CELL_CHARACTERS = 32_767  # as in Excel


def form_of_name(path: FilePath) -> str | None:
    """The form of table that a file's name asks for, if any."""
    form = suffix_of(path).removeprefix(".")
    form = {"ndjson": "jsonl", "pq": "parquet", "tab": "tsv"}.get(form, form)
    return form if form in OUTPUT_FORMS else None


def write_table(
    path: FilePath,
    form: str,
    names: Sequence[str],
    rows: Iterable[Sequence],
    delimiter: str = ",",
) -> None:
    """Write rows as they come, atomically. CSV, TSV and .xlsx have no header if no names."""
    if form in ("jsonl", "json"):
        write_json(path, (dict(zip(names, row, strict=True)) for row in rows), form == "json")
    elif form == "parquet":
        write_parquet(path, names, rows)
    elif form == "xlsx":
        _write_workbook(path, _under_header(names, rows))
    else:
        _write_delimited(path, _under_header(names, rows), "\t" if form == "tsv" else delimiter)


def _write_delimited(path: FilePath, rows: Iterable[Sequence], delimiter: str) -> None:
    with write_text(path) as file:
        # csv quotes a lone CR only if the line ending has one, which is taken off again here.
        lines = SimpleNamespace(write=lambda line: file.write(f"{line[:-2]}\n"))
        csv.writer(lines, delimiter=delimiter).writerows(
            [
                cell if type(cell) is str and cell[:1].isalnum() else guarded(as_text(cell))
                for cell in row
            ]
            for row in rows
        )


def write_extended(
    path: FilePath,
    form: str | None,
    table: Table,
    new_names: Sequence[str],
    rows: Iterable[tuple[Row, Sequence]],
) -> None:
    """Write a table's rows with further cells after each; by default, in the table's own form.

    A first new column ``prediction`` may hold lists of labels.
    """
    if form and (named := form_of_name(path)) not in (None, form) and {form, named} & _BINARY:
        raise InputError(path, f"its name says {named}, and --format says {form}. Change one.")
    delimiter = table.delimiter if table.delimiter != NO_DELIMITER else ","
    if form is None:
        form = "csv" if table.form != "json" else "json" if table.is_array else "jsonl"
    elif delimiter == "\t":
        delimiter = ","
    own = {"lines": ["text"], "folder": ["file"]}.get(table.form, table.names)
    width = len(own) or table.width
    if form in ("json", "jsonl"):
        write_json(path, _records(own or [""] * width, new_names, rows), form == "json")
        return

    def extended() -> Iterator[list]:
        for row, new in rows:
            if table.form == "json" and len(row.cells) > width:
                problem = f"the key {quoted(own[width])} is new, and a table cannot grow a column."
                raise InputError(table.path, f"{problem} Use --format jsonl.", row.line)
            if new_names[0] == "prediction" and isinstance(new[0], list):
                new = [Labels(new[0]), *new[1:]]
            cells = row.cells if len(row.cells) == width else [*row.cells, *[None] * width][:width]
            yield [*cells, *new]

    names = _distinct([*(own or [""] * width), *new_names])
    if form == "parquet":
        write_parquet(path, names, extended(), table.schema)
    else:
        write_table(path, form, [*own, *names[width:]] if own else [], extended(), delimiter)


def _distinct(names: Sequence[str]) -> list[str]:
    """The names, numbered where they are empty or taken, so that none hides another."""
    found: dict[str, None] = {}
    for at, name in enumerate(names, 1):
        numbered = (f"{name or f'column_{at}'}{f'_{n}' if n > 1 else ''}" for n in count(1))
        found[next(candidate for candidate in numbered if candidate not in found)] = None
    return list(found)


def _records(
    own: list[str], new_names: Sequence[str], rows: Iterable[tuple[Row, Sequence]]
) -> Iterator[dict]:
    keys: list[str] = []
    for row, new in rows:
        if len(keys) != len(own) + len(new):
            keys = _distinct([*own, *new_names])
        record = row.record or dict(zip(keys[: len(own)], row.cells, strict=False))
        yield record | dict(zip(keys[len(own) :], new, strict=True))


def _under_header(names: Sequence[str], rows: Iterable[Sequence]) -> Iterator[Sequence]:
    if names:
        yield names
    yield from rows


def write_json(path: FilePath, records: Iterable[dict], as_array: bool = False) -> None:
    """Write records as JSON Lines, or as an array with a record a line."""
    with write_text(path) as file:
        if not as_array:
            file.writelines(as_json(record) + "\n" for record in records)
            return
        file.write("[")
        file.writelines(
            f"{',' if n else ''}\n{as_json(record)}" for n, record in enumerate(records)
        )
        file.write("\n]\n")


def _fits_a_cell(value: Any) -> bool:
    """Whether a value is no text, and Excel keeps it whole: 15 digits, and no time zone."""
    if isinstance(value, int | float | Decimal):
        return -1e15 < value < 1e15 and (
            isinstance(value, float) or Decimal(f"{float(value):.15g}") == value
        )
    return isinstance(value, date | time | timedelta) and getattr(value, "tzinfo", None) is None


def _write_workbook(path: FilePath, rows: Iterable[Sequence]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    too_large = InputError(
        path,
        f".xlsx holds at most {limits.SHEET_ROWS:,} rows, and {_CELL_CHARACTERS:,} characters a "
        "cell. Write CSV instead.",
    )

    def cell(value: Any) -> Any:
        if is_missing(value):
            return None
        if _fits_a_cell(value):
            return value
        # XML cannot hold control characters; this is Excel's spelling of them.
        text = re.sub(
            "[\0-\b\v-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)",
            lambda found: f"_x{ord(found[0]):04X}_",
            as_text(value).encode(errors="backslashreplace").decode(),
        )
        if len(text) > _CELL_CHARACTERS:
            raise too_large
        typed = WriteOnlyCell(sheet, text)
        typed.data_type = "s"
        return typed

    try:
        for number, row in enumerate(rows, 1):
            if number > limits.SHEET_ROWS:
                raise too_large
            sheet.append(list(map(cell, row)))
    finally:
        sheet.close()
    book.save(content := io.BytesIO())
    with write_bytes(path) as file:
        file.write(content.getbuffer())
