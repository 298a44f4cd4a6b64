"""Documents and their labels, from any form of table."""

import re
import unicodedata
from collections.abc import Sequence
from operator import methodcaller
from typing import Any

from skda.io.annotations.conll_columns import refuse_columns
from skda.io.tables.columns import (
    LABEL_NAMES,
    TEXT_NAMES,
    column,
    find_column,
    is_closed,
    label_candidates,
    named,
    text_candidates,
)
from skda.io.tables.formats import Layout, Table, open_table
from skda.io.tables.label_cells import (
    LabelCell,
    is_indicator,
    label_cell,
    marked,
    read_labels,
    says_no,
)
from skda.io.tables.nested import Getter, exported_labels, nested_columns
from skda.io.tables.rows import Row, as_text
from skda.io.text.errors import NO_TEXT, FilePath, InputError, quoted, warn
from skda.io.text.lines import with_line_feeds
from skda.io.text.source import Source

_ID = re.compile(r"[\d.,:/+ -]+|\S*[\d_@]\S*")


class Documents:
    """A table, and the columns that hold its text and, if ``labeled``, its labels.

    Attributes
    ----------
    text_at, labels_at : list of int
        The places of those columns. Labels have several where each has a column of 0 and 1.
    lines : list of int
        After ``read``: the line on which each text's row starts.
    """

    _has_zeros = False

    def __init__(self, source: Source, layout: Layout, labeled: bool) -> None:
        if not (layout.names or layout.form):
            refuse_columns(source.path, "A classifier needs a text a row.")
        self.table: Table = open_table(source, layout, labeled)
        self.path, self._layout = source.path, layout
        if not self.table.sample:
            raise InputError(self.path, "it has no documents. Check that it is the right file.")
        self.labels_at: list[int] = []
        self._names = list(self.table.names)
        self._getters: list[Getter] = [methodcaller("cell", at) for at in range(self.table.width)]
        if self.table.form in ("lines", "folder"):
            self.text_at = [0] if self.table.form == "lines" else [1]
            if labeled and self.table.form == "folder":
                self.labels_at = [2]
        else:
            self._choose_columns(layout, labeled)
        if labeled and not self.labels_at:
            raise InputError(
                self.path,
                "it has no column of labels. Give a table with a column of text and one of "
                "labels, and name them with --text-column and --label-column.",
            )

    def _add_columns(self, getters: dict[str, Getter]) -> list[int]:
        start = len(self._names)
        self._names += getters
        self._getters += getters.values()
        return list(range(start, len(self._names)))

    def _choose_columns(self, layout: Layout, labeled: bool) -> None:
        table, names = self.table, self._names
        free, nested, exported = list(range(table.width)), [], []
        if table.form in ("json", "parquet"):
            nested = self._add_columns(nested_columns(table.names, table.sample))
            exported = self._add_columns(exported_labels(table.names, table.sample))
        self._exported = exported
        self._sample = [Row(row.line, [get(row) for get in self._getters]) for row in table.sample]
        if labeled and layout.label_columns:
            self.labels_at = self._labels_among(self._find(layout.label_columns, "--label-column"))
        if layout.text_columns and (labeled or len(self._getters) > 1):
            self.text_at = self._find(layout.text_columns, "--text-column")
        else:
            self.text_at = [self._text_among(free, nested, labeled)]
        if set(self.labels_at) & set(self.text_at):
            raise InputError(self.path, "--text-column and --label-column name the same column.")
        if labeled and not self.labels_at:
            free = [at for at in free if at not in self.text_at]
            listing = named(names, LABEL_NAMES, free) or named(names, LABEL_NAMES, nested)
            candidates = exported or listing or label_candidates(names, self._sample, free)
            # A label of its own may be called "topic"; a column named "labels" lists them all.
            marks = self._indicators(free)
            if layout.multi_label and len(marks) > 1 and set(exported + listing) <= set(marks):
                candidates = marks
            if candidates:
                self.labels_at = self._labels_among(candidates)

    def _text_among(self, own: list[int], nested: list[int], labeled: bool) -> int:
        def plain(columns: list[int]) -> list[int]:
            objects = {at for at in columns for row in self._sample if _has_objects(row.cells[at])}
            return [at for at in columns if at not in objects and at not in self.labels_at]

        free, nested = plain(own), plain(nested)
        # Label Studio keeps the user's own columns under "data".
        inside = [at for at in nested if self._names[at].startswith("data.")]
        if not named(self._names, TEXT_NAMES[:1] if inside else TEXT_NAMES, free):
            free = inside or free + nested
        at = self._only(
            text_candidates(self._names, self._sample, free, labeled), "text", "--text-column"
        )
        for other in free if self.table.may_be_lines else ():
            cells = column(self._sample, other)
            if other != at and not (is_closed(cells) or all(map(_ID.fullmatch, cells))):
                raise InputError(
                    self.path,
                    f"column {other + 1} may be part of the text. Give --text-column {at + 1} to "
                    "leave it out, or --input-format lines to read whole lines.",
                )
        return at

    def _indicators(self, columns: list[int]) -> list[int]:
        columns = [at for at in columns if self._names and self._names[at]]
        return [at for at in columns if is_indicator(row.cells[at] for row in self._sample)]

    def _labels_among(self, candidates: list[int]) -> list[int]:
        marks = self._indicators(candidates)
        if self._layout.multi_label and marks == candidates:
            return marks
        hint = ", or --multi-label if each is a label" * (len(marks) > 1)
        return [self._only(candidates, "labels", "--label-column", hint)]

    def _find(self, wanted: Sequence[str], option: str) -> list[int]:
        """Those of the wanted columns that this file has, since files name theirs differently."""
        places = {name: find_column(self._names, len(self._getters), name) for name in wanted}
        missing = ", ".join(quoted(name) for name, at in places.items() if at is None)
        found = [at for at in places.values() if at is not None]
        if not found:
            raise InputError(
                self.path,
                f"it has no column {missing}. Give {option} (again, where files differ) one of "
                f"{self.describe(range(len(self._getters)))}.",
            )
        if missing:
            warn(self.path, f"it has no column {missing}; using {self.describe(found)}.")
        return found

    def _only(self, candidates: list[int], what: str, option: str, hint: str = "") -> int:
        if len(candidates) != 1:
            among = self.describe(candidates or range(len(self._getters)))
            problem = f"it is not evident which column holds the {what}. Give {option} one of"
            raise InputError(self.path, f"{problem} {among}{hint}.")
        return candidates[0]

    def describe(self, columns: Sequence[int]) -> str:
        """Some columns by their names, or else their numbers."""
        names = self._names
        shown = [
            quoted(names[at].strip()) if names and names[at] else str(at + 1) for at in columns[:20]
        ]
        return ", ".join(shown) + (", ..." if len(columns) > 20 else "")

    def _cell(self, row: Row, at: int) -> str:
        cell = row.cells[at] if at < self.table.width <= len(row.cells) else self._getters[at](row)
        if type(cell) is str:
            return cell
        if (
            cell is None
            and self.table.form == "csv"
            and len(" ".join(filter(None, row.cells)).split()) > 1
        ):
            problem = (
                "the row ends before its text. If it continues the text above, put quotation "
                "marks around that; else delete it."
            )
            raise InputError(self.path, problem, row.line)
        if isinstance(cell, list) and len(cell) < 2:
            cell = next(iter(cell), None)
        if isinstance(cell, list | dict):
            problem = f"{self.describe([at])} holds a list or an object. It must be one value."
            raise InputError(self.path, problem, row.line)
        return as_text(cell)

    def text(self, row: Row) -> str:
        """A row's text as the file has it; several columns are joined by a line break."""
        if len(self.text_at) == 1:
            return self._cell(row, self.text_at[0])
        return "\n".join([self._cell(row, at) for at in self.text_at])

    def _label(self, row: Row) -> LabelCell:
        if len(self.labels_at) == 1 and type(cell := self._getters[self.labels_at[0]](row)) is str:
            return cell
        values = [self._getters[at](row) for at in self.labels_at]
        try:
            if len(values) == 1:
                cell = label_cell(values[0])
                return "" if cell is None and self.table.form in ("csv", "xlsx") else cell
            self._has_zeros = self._has_zeros or says_no(values)
            return marked([self._names[at].strip() for at in self.labels_at], values)
        except ValueError as error:
            subject = "the row" if values[1:] else self.describe(self.labels_at)
            raise InputError(self.path, f"{subject} {error}", row.line) from None

    def read(self) -> tuple[list[str], list]:
        """The text and label of every row that has text; with ``multi_label``, a list of labels."""
        texts, cells, lines, blank = [], [], [], []
        for row in self.table.rows:
            label = self._label(row) if self.labels_at else None
            if text := clean_text(self.text(row)):
                texts.append(text)
                cells.append(label)
                lines.append(row.line)
            elif "".join(label or "").strip():
                blank.append(row.line)
        self.lines = lines
        if not texts:
            problem = f"column {self.describe(self.text_at)} has no text. Is --text-column right?"
            raise InputError(self.path, problem if self.table.names else NO_TEXT)
        if blank:
            warn(self.path, f"left out {len(blank)} rows with no text, from line {blank[0]} on.")
        if self.labels_at[1:] and not self._has_zeros:
            cells = [cell or () for cell in cells]
        layout = self._layout
        return texts, read_labels(cells, lines, self.path, layout.multi_label, layout.exact_labels)


def _has_objects(cell: Any) -> bool:
    return any(isinstance(item, dict) for item in (cell if isinstance(cell, list) else [cell]))


def clean_text(text: str) -> str:
    """Text as models see it: trimmed, with plain spaces, and with accents composed."""
    text = with_line_feeds(text).replace("\xa0", " ").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text.strip())


def _names(columns: str | int | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(map(str, [columns] if isinstance(columns, str | int) else columns or ()))


def read_labeled(
    path: FilePath,
    text_column: str | int | Sequence[str] | None = None,
    label_column: str | int | Sequence[str] | None = None,
    *,
    multi_label: bool = False,
    exact_labels: bool | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> tuple[list[str], list[Any]]:
    """Read labelled documents from a table, JSON, fastText's format or a folder for each class.

    Parameters
    ----------
    path : str or path
        A file may be gzipped; ``-`` is standard input.
    text_column, label_column : str or int, default=None
        A name, or a number counted from 1; needed only where the columns are not evident.
        Several text columns are joined.
    multi_label : bool, default=False
        Whether a row may have several labels: a list, a cell with commas, or a column of 0 and 1
        for each label. If not, a file that evidently has several is refused.
    exact_labels : bool, default=None
        Whether labels that differ only in case, spacing or a final ``.0`` are kept apart. By
        default they get one spelling, and a file in which they may be distinct is refused.
    encoding, delimiter, header, sheet : default=None
        Detected unless given.

    Returns
    -------
    texts : list of str
    labels : list of str or None
        ``None`` for an empty cell. With ``multi_label`` each is a list, which is empty for an empty
        cell; ``None`` then stands for JSON's ``null``, or for empty cells in place of 0 and 1.

    Examples
    --------
    >>> texts, labels = read_labeled("data/books.csv")
    >>> sorted(set(labels))
    ['negative', 'positive']
    """
    columns = _names(text_column), _names(label_column)
    layout = Layout(*columns, None, delimiter, header, multi_label, exact_labels)
    return Documents(Source(path, encoding, sheet), layout, labeled=True).read()


def read_texts(
    path: FilePath,
    text_column: str | int | Sequence[str] | None = None,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> list[str]:
    """Read documents from a text file, one a line, or from any form of :func:`read_labeled`'s.

    Empty documents are left out.

    Examples
    --------
    >>> read_texts("data/books.csv") == read_labeled("data/books.csv")[0]
    True
    """
    layout = Layout(_names(text_column), delimiter=delimiter, header=header)
    return Documents(Source(path, encoding, sheet), layout, labeled=False).read()[0]
