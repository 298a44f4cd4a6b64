"""Documents and their labels, from any form of table."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

from skda.io.annotations.conll_columns import refuse_columns
from skda.io.tables.columns import find_column, label_candidates, text_candidates
from skda.io.tables.formats import Layout, Table, open_table
from skda.io.tables.regular import IrregularError, regular_columns
from skda.io.tables.rows import Row, as_text
from skda.io.text.errors import NO_TEXT, FilePath, InputError, quoted, warn
from skda.io.text.labels import check_spellings, common_spellings
from skda.io.text.source import Source


class Documents:
    """A table, and the columns that hold its text and, if ``labeled``, its labels.

    ``whole`` promises that the rows will not be streamed, which makes ``read`` quicker.
    """

    def __init__(self, source: Source, layout: Layout, labeled: bool, whole: bool = False) -> None:
        if not (layout.names or layout.form):
            refuse_columns(source.path, "A classifier needs a text a row.")
        is_text = source.workbook is None and not source.is_folder
        self._text = source.spare_pieces() if whole and is_text else None
        self.table: Table = open_table(source, layout, labeled)
        self.path = source.path
        if not self.table.sample:
            raise InputError(self.path, "it has no documents. Check that it is the right file.")
        self.label_at: int | None = None
        if self.table.form in ("lines", "folder"):
            self.text_at = [0] if self.table.form == "lines" else [1]
            if labeled and self.table.form == "folder":
                self.label_at = 2
        else:
            self._choose_columns(layout, labeled)
        if labeled and self.label_at is None:
            raise InputError(
                self.path,
                "it has no column of labels. Give a table with a column of text and one of "
                "labels, and name them with --text-column and --label-column.",
            )

    def _choose_columns(self, layout: Layout, labeled: bool) -> None:
        table = self.table
        if labeled and layout.label_columns:
            candidates = self._find(layout.label_columns, "--label-column")
            self.label_at = self._only(candidates, "labels", "--label-column")
        free = [at for at in range(table.width) if at != self.label_at]
        if layout.text_columns and (labeled or table.width > 1):
            self.text_at = self._find(layout.text_columns, "--text-column")
        else:
            candidates = text_candidates(table.names, table.sample, free)
            self.text_at = [self._only(candidates, "text", "--text-column")]
        if self.label_at in self.text_at:
            raise InputError(self.path, "--text-column and --label-column name the same column.")
        if labeled and self.label_at is None:
            free = [at for at in free if at not in self.text_at]
            if candidates := label_candidates(table.names, table.sample, free):
                self.label_at = self._only(candidates, "labels", "--label-column")

    def _find(self, wanted: Sequence[str], option: str) -> list[int]:
        """Those of the wanted columns that this file has, since files name theirs differently."""
        places = {name: find_column(self.table.names, self.table.width, name) for name in wanted}
        missing = ", ".join(quoted(name) for name, at in places.items() if at is None)
        found = [at for at in places.values() if at is not None]
        if not found:
            raise InputError(
                self.path,
                f"it has no column {missing}. Give {option} (again, where files differ) one of "
                f"{self.describe(range(self.table.width))}.",
            )
        if missing:
            warn(self.path, f"it has no column {missing}; using {self.describe(found)}.")
        return found

    def _only(self, candidates: list[int], what: str, option: str) -> int:
        if len(candidates) != 1:
            among = self.describe(candidates or range(self.table.width))
            problem = f"it is not evident which column holds the {what}. Give {option} one of"
            raise InputError(self.path, f"{problem} {among}.")
        return candidates[0]

    def describe(self, columns: Sequence[int]) -> str:
        """Some columns by their names, or else their numbers."""
        names = self.table.names
        shown = [quoted(names[at]) if names and names[at] else str(at + 1) for at in columns[:20]]
        return ", ".join(shown) + (", ..." if len(columns) > 20 else "")

    def _cell(self, row: Row, at: int) -> str:
        cell = row.cells[at] if at < len(row.cells) else ""
        if type(cell) is str:
            return cell
        if isinstance(cell, list) and len(cell) < 2:  # as labelling tools write one class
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

    def read(self) -> tuple[list[str], list[str | None]]:
        """The text and label of every row that has text."""
        try:
            texts, cells = self._read_at_once()
        except IrregularError:
            texts, cells = self._read_by_row()
        if not texts:
            raise InputError(self.path, NO_TEXT)
        written = Counter(cells)
        counts: Counter = Counter()
        for cell, count in written.items():
            counts[cell.strip()] += count
        del counts[""]
        spelling = common_spellings(counts)
        check_spellings(spelling, self.path, "--label-column")
        label_of = {cell: spelling.get(cell.strip()) for cell in written}
        return texts, list(map(label_of.__getitem__, cells))

    def _read_at_once(self) -> tuple[list[str], list[str]]:
        if self._text is None or len(self.text_at) > 1:
            raise IrregularError
        places = self.text_at + ([] if self.label_at is None else [self.label_at])
        cells, *labels = regular_columns(self.table, self._text, places)
        texts = list(map(clean_text, cells))
        if self.table.names and clean_text(self.table.names[places[0]]) in texts:
            raise IrregularError  # perhaps the header again
        if not labels:
            return (texts := list(filter(None, texts))), [""] * len(texts)
        if not all(texts):
            raise IrregularError  # the warning names a line
        return texts, labels[0]

    def _read_by_row(self) -> tuple[list[str], list[str]]:
        self._text = None
        texts, labels, blank = [], [], []
        for row in self.table.rows:
            label = "" if self.label_at is None else self._cell(row, self.label_at)
            if text := clean_text(self.text(row)):
                texts.append(text)
                labels.append(label)
            elif label.strip():
                blank.append(row.line)
        if blank and texts:
            warn(self.path, f"left out {len(blank)} rows with no text, from line {blank[0]} on.")
        return texts, labels


def clean_text(text: str) -> str:
    """Text as models see it: trimmed, with plain spaces, and with accents composed."""
    return unicodedata.normalize("NFC", text.strip().replace("\xa0", " "))


def _names(columns: str | int | Sequence[str] | None) -> tuple[str, ...]:
    return tuple(map(str, [columns] if isinstance(columns, str | int) else columns or ()))


def read_labeled(
    path: FilePath,
    text_column: str | int | Sequence[str] | None = None,
    label_column: str | int | None = None,
    *,
    encoding: str | None = None,
    delimiter: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> tuple[list[str], list[str | None]]:
    """Read labelled documents from CSV, TSV, .xlsx, JSON, JSON Lines or a folder for each class.

    Parameters
    ----------
    path : str or path
        A file may be gzipped; ``-`` is standard input.
    text_column, label_column : str or int, default=None
        A name, or a number counted from 1; needed only where the columns are not evident.
        Several text columns are joined.
    encoding, delimiter, header, sheet : default=None
        Detected unless given.

    Returns
    -------
    texts : list of str
    labels : list of str or None
        ``None`` for an empty cell. Labels that differ in case or spacing get one spelling.

    Examples
    --------
    >>> texts, labels = read_labeled("data/books.csv")
    >>> sorted(set(labels))
    ['negative', 'positive']
    """
    columns = _names(text_column), _names(label_column)
    layout = Layout(*columns, delimiter=delimiter, header=header)
    return Documents(Source(path, encoding, sheet), layout, labeled=True, whole=True).read()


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
    return Documents(Source(path, encoding, sheet), layout, labeled=False, whole=True).read()[0]
