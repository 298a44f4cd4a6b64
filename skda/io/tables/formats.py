"""Every form of documents, from a text file to a workbook, as a stream of rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from skda.io.tables.columns import (
    find_named_header,
    first_full_row,
    looks_like_header,
    named_columns,
)
from skda.io.tables.delimited import NO_DELIMITER, find_delimiter, iter_records, sample_records
from skda.io.tables.folders import folder_rows
from skda.io.tables.json_records import json_rows, looks_like_json
from skda.io.tables.rows import Row, as_text, peek
from skda.io.tables.workbook import sheet_rows
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, quoted, warn
from skda.io.text.source import Source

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
    form : {"lines", "csv", "json", "xlsx", "folder"}
    names : list of str
        Empty without a header. For JSON it grows as new keys are met, and a row has ``...``
        for a key that it lacks.
    """

    is_array = False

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
        return find_named_header(rows, layout.names) is not None

    if source.is_folder:
        return Table(path, "folder", ["file", "text", "label"], folder_rows(source))
    if source.workbook is not None:
        rows = sheet_rows(source.workbook, path, source.sheet, has_header)
        return _with_header(path, "xlsx", rows, layout)
    form = layout.form or _FORM_OF_SUFFIX.get(source.suffix)
    if form == "json" or (form is None and looks_like_json(source.head)):
        names: list[str] = []
        table = Table(path, "json", names, json_rows(source, names))
        table.is_array = source.head.lstrip().startswith("[")
        return table
    if form in (None, "csv"):
        delimiter = layout.delimiter or find_delimiter(source.head_lines, has_header)
        if source.suffix == ".tsv" and not layout.delimiter and "\t" in source.head:
            delimiter = "\t"
        if form or labeled or _is_plainly_a_table(source, delimiter, layout):
            rows = iter_records(source.lines(), delimiter, path)
            return _with_header(path, "csv", rows, layout, delimiter)
    lines = (Row(number, [line]) for number, line in enumerate(source.lines(), 1))
    return Table(path, "lines", [], lines)


def _is_plainly_a_table(source: Source, delimiter: str, layout: Layout) -> bool:
    """Whether text that is not named as a table has even rows, and a header or options for one."""
    rows = sample_records(source.head_lines, delimiter)
    if not rows or delimiter == NO_DELIMITER:
        return False
    at = find_named_header(rows, layout.names)
    if at is None:
        # The options are shared with a command's other files, so they do not speak for a .txt.
        is_asked = layout.text_columns or layout.delimiter or layout.header is not None
        widths = {len(row.cells) for row in rows}
        return bool(is_asked) and source.suffix != ".txt" and len(widths) == 1 and widths != {1}
    # "Review, then buy" is a sentence.
    is_spaced = any(cell.startswith(" ") for cell in rows[at].cells)
    if is_spaced and len(named_columns(rows[at], layout.names)) < 2:
        return False
    width = len(rows[at].cells)
    return sum(len(row.cells) == width for row in rows[at:]) > max(1, 0.9 * len(rows[at:]))


def _with_header(
    path: FilePath, form: str, rows: Iterator[Row], layout: Layout, delimiter: str = ","
) -> Table:
    if form == "csv":
        rows = (row for row in rows if any(map(str.strip, row.cells)))
    else:
        rows = (row for row in rows if any(as_text(cell).strip() for cell in row.cells))
    sample, rows = peek(rows)
    if sample and form == "csv" and delimiter.join(sample[0].cells).lower() == f"sep={delimiter}":
        sample, rows = peek(islice(rows, 1, None))
    if not sample:
        return Table(path, form, [], rows, delimiter)
    if (widest := max(sample, key=lambda row: len(row.cells))).cells[limits.COLUMNS :]:
        raise InputError(path, f"it is past the limit of {limits.COLUMNS:,} columns.", widest.line)
    at = None if layout.header is False else find_named_header(sample, layout.names)
    if at is None and layout.header is not False:
        first = first_full_row(sample)
        if layout.header or looks_like_header(sample[first:]):
            at = first
        if at is not None and not layout.header:
            shown = quoted(" | ".join(map(as_text, sample[at].cells)))
            warn(path, f"took {shown} for the header. If it is a document, give --no-header.")
    names = [] if at is None else [as_text(cell).strip() for cell in sample[at].cells]
    if form == "xlsx":
        width = max(len(row.cells) for row in sample[at or 0 :])
        names += [""] * (width - len(names)) if names else []
    else:
        widths = [len(row.cells) for row in sample]
        width = len(names) or max(set(widths), key=lambda n: (widths.count(n), -n))
    if at is None and form == "csv":
        at = next(n for n, row in enumerate(sample) if len(row.cells) >= width) - 1
        if at >= 0:
            warn(path, f"took what is above line {sample[at + 1].line} for a title.")
    body = islice(rows, 0 if at is None else at + 1, None)
    return Table(path, form, names, _even_rows(path, body, names, width, form == "csv"), delimiter)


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
            row = Row(row.line, [*row.cells, *[""] * (width - len(row.cells))][:width])
        # Exports that were joined repeat their header.
        if width == 1 or row.cells != names:
            yield row
