"""Every form of documents, from a text file to a workbook, as a stream of rows."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

from skda.io.tables.delimited import NO_DELIMITER, find_delimiter, iter_records, sample_records
from skda.io.tables.folders import folder_rows
from skda.io.tables.header import find_header, find_named_header, has_plain_names
from skda.io.tables.json_records import json_rows, looks_like_json
from skda.io.tables.parquet import parquet_rows
from skda.io.tables.rows import Labels, Row, as_text, peek, unguarded
from skda.io.tables.workbook import sheet_rows
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, warn
from skda.io.text.source import Source

_THOUSANDS = re.compile(r"(?<!\d)\d{1,3}\n\d{3}(?!\w)")
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)(?:\s+|$)")
_FASTTEXT_LINE = re.compile(r"\s*__label__[^\s,;]+,?(\s|$)|.*\s__label__\S+\s*$")
_FORM_OF_SUFFIX = {
    **dict.fromkeys((".csv", ".tsv", ".tab"), "csv"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
}


@dataclass(frozen=True)
class Layout:
    """What the user says of a file; whatever is left out is detected."""

    text_columns: tuple[str, ...] = ()
    label_columns: tuple[str, ...] = ()
    form: str | None = None
    delimiter: str | None = None
    header: bool | None = None
    multi_label: bool = False
    exact_labels: bool | None = None

    @property
    def names(self) -> list[str]:
        return [*self.text_columns, *self.label_columns]


class Table:
    """Rows to be read once, with the first few at hand.

    Attributes
    ----------
    form : {"lines", "csv", "json", "xlsx", "parquet", "fasttext", "folder"}
    names : list of str
        Empty without a header. For JSON it grows as new keys are met, and a row has ``...``
        for a key that it lacks. A cell that a short row of CSV lacks is None.
    schema : pyarrow.Schema or None
        A Parquet file's.
    may_be_lines : bool
        Whether nothing but its delimiters says that it has several columns.
    """

    is_array = may_be_lines = False
    schema: Any = None

    def __init__(
        self, path: FilePath, form: str, names: list[str], rows: Iterator[Row], delimiter: str = ","
    ) -> None:
        self.path, self.form, self.names, self.delimiter = path, form, names, delimiter
        self.sample, self.rows = peek(rows)
        self.width = len(names) or max((len(row.cells) for row in self.sample), default=0)


def open_table(source: Source, layout: Layout, labeled: bool) -> Table:
    """The rows of a source. Text that need have no labels and shows no header is a row a line."""
    path = source.path

    def has_header(rows: list[Row]) -> bool:
        at = find_named_header(rows, layout.names)
        return at is not None and (len(rows[at].cells) > 1 or not any(r.cells[1:] for r in rows))

    if source.is_folder:
        return Table(
            path,
            "folder",
            ["file", "text", "label"],
            folder_rows(source, layout.form == "lines", labeled),
        )
    if source.workbook is not None:
        rows = sheet_rows(source.workbook, path, source.sheet, has_header)
        return _with_header(path, "xlsx", rows, layout, labeled)
    if source.parquet is not None:
        schema, rows = parquet_rows(source.parquet, path)
        table = Table(path, "parquet", schema.names, rows)
        table.schema = schema
        return table
    if layout.form is None:
        source.refuse_markup()
        head = [line for line in source.head_lines if line.strip()]
        if 2 * sum("__label__" in line and bool(_FASTTEXT_LINE.match(line)) for line in head) > len(
            head
        ):
            return Table(path, "fasttext", ["label", "text"], _fasttext_rows(source.lines()))
    form = layout.form or _FORM_OF_SUFFIX.get(source.suffix)
    if form == "json" or (form is None and looks_like_json(source.head)):
        names: list[str] = []
        table = Table(path, "json", names, json_rows(source, names, layout.text_columns))
        table.is_array = source.head.lstrip().startswith("[")
        return table
    if form in (None, "csv"):
        delimiter = layout.delimiter or find_delimiter(source.head_lines, has_header)
        if source.suffix == ".tsv" and not layout.delimiter and "\t" in source.head:
            delimiter = "\t"
        sample = sample_records(source.head_lines, delimiter)
        is_open = not (labeled or layout.delimiter or delimiter in ("\t", NO_DELIMITER))
        if is_open and _is_punctuation(sample, delimiter, layout):
            delimiter = NO_DELIMITER
            if form and len({len(row.cells) for row in sample}) == 1:
                warn(path, "read each whole line as a text. If it has columns, give --delimiter.")
        if form or labeled or _is_plainly_a_table(source, sample, delimiter, layout):
            rows = iter_records(source.lines(as_written=True), delimiter, path)
            table = _with_header(path, "csv", rows, layout, labeled, delimiter)
            is_quoted = f'{delimiter}"' in source.head or f'"{delimiter}' in source.head
            table.may_be_lines = is_open and not (table.names or is_quoted)
            return table
    lines = (Row(number, [line]) for number, line in enumerate(source.lines(), 1))
    return Table(path, "lines", [], lines)


def _fasttext_rows(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        labels = [label.rstrip(",") for label in _FASTTEXT_LABEL.findall(line)]
        if line.strip():
            yield Row(number, [Labels(labels) or None, _FASTTEXT_LABEL.sub("", line)])


def _is_punctuation(rows: list[Row], delimiter: str, layout: Layout) -> bool:
    """Whether the delimiters are mostly those of prose, as in "Hello, it cost 1,000"."""
    is_prose = [
        after.startswith(" ") or bool(_THOUSANDS.search(f"{before[-4:]}\n{after[:4]}"))
        for row in rows
        for before, after in pairwise(row.cells)
    ]
    is_numbered = any(map(str.isdecimal, layout.text_columns))
    is_told = is_numbered or layout.header or has_plain_names(rows, layout.names)
    if (at := find_named_header(rows, layout.names)) is not None:
        is_told = is_told or not any(cell.startswith(" ") for cell in rows[at].cells)
    is_quoted = any(delimiter in cell for row in rows for cell in row.cells)
    return 2 * sum(is_prose) > len(is_prose) and not (is_told or is_quoted)


def _is_plainly_a_table(source: Source, rows: list[Row], delimiter: str, layout: Layout) -> bool:
    """Whether text that is not named as a table has even rows, and a header or options for one."""
    if not rows or delimiter == NO_DELIMITER:
        return False
    at = find_named_header(rows, layout.names)
    if at is None:
        # The options are shared with a command's other files, so they do not speak for a .txt.
        is_asked = layout.text_columns or layout.delimiter or layout.header is not None
        widths = {len(row.cells) for row in rows}
        return bool(is_asked) and source.suffix != ".txt" and len(widths) == 1 and widths != {1}
    width = len(rows[at].cells)
    return sum(len(row.cells) == width for row in rows[at:]) > max(1, 0.9 * len(rows[at:]))


def _with_header(
    path: FilePath,
    form: str,
    rows: Iterator[Row],
    layout: Layout,
    labeled: bool,
    delimiter: str = ",",
) -> Table:
    if form == "csv":
        rows = _filled_records(rows)
    else:
        rows = (row for row in rows if any(as_text(cell).strip() for cell in row.cells))
    sample, rows = peek(rows)
    if sample and form == "csv" and delimiter.join(sample[0].cells).lower() == f"sep={delimiter}":
        sample, rows = peek(islice(rows, 1, None))
    if not sample:
        return Table(path, form, [], rows, delimiter)
    if (widest := max(sample, key=lambda row: len(row.cells))).cells[limits.COLUMNS :]:
        raise InputError(path, f"it is past the limit of {limits.COLUMNS:,} columns.", widest.line)
    at = find_header(
        _padded(sample) if form == "xlsx" else sample, layout.names, layout.header, labeled, path
    )
    names = [] if at is None else [as_text(cell) for cell in sample[at].cells]
    if form == "xlsx":
        width = max(len(row.cells) for row in sample[at or 0 :])
        names += [""] * (width - len(names)) if names else []
    else:
        widths = [len(row.cells) for row in sample]
        width = len(names) or max(set(widths), key=lambda n: (widths.count(n), -n))
    body = islice(rows, 0 if at is None else at + 1, None)
    return Table(path, form, names, _even_rows(path, body, names, width, form == "csv"), delimiter)


def _padded(rows: list[Row]) -> list[Row]:
    """A sheet's rows with the empty cells at their ends."""
    width = max(len(row.cells) for row in rows)
    return [Row(row.line, [*row.cells, *[None] * (width - len(row.cells))]) for row in rows]


def _filled_records(rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        text = "\0".join(row.cells)
        if text[:1] == "'" or "\0'" in text:
            row.cells = list(map(unguarded, row.cells))
        if text[:1].isalnum() or any(map(str.strip, row.cells)):
            yield row


def _even_rows(
    path: FilePath, rows: Iterator[Row], names: list[str], width: int, warns_of_short_rows: bool
) -> Iterator[Row]:
    for row in rows:
        if len(row.cells) != width:
            if len(row.cells) < width and warns_of_short_rows:
                warns_of_short_rows = False
                warn(
                    path,
                    f"line {row.line}, and perhaps others, has fewer than {width} cells; the rest "
                    "are taken as empty. If it continues a text, put quotation marks around that.",
                )
            if any(as_text(cell).strip() for cell in row.cells[width:]):
                raise InputError(
                    path,
                    f"the row has {len(row.cells)} cells where the table has {width} columns. "
                    "Put quotation marks around a text that holds the delimiter, or name the "
                    "right one with --delimiter.",
                    row.line,
                )
            row = Row(row.line, [*row.cells, *[None] * (width - len(row.cells))][:width])
        # Exports that were joined repeat their header.
        if width == 1 or row.cells != names:
            yield row
