"""A table of texts to choose from, of which some may have labels already."""

from collections.abc import Collection
from copy import copy
from typing import Any

from skda.io.tables.columns import LABEL_NAMES, column, named
from skda.io.tables.documents import Documents
from skda.io.tables.formats import Layout, Table
from skda.io.tables.label_cells import NOT_LABELED, parts_of
from skda.io.tables.rows import Row
from skda.io.text.labels import label_key
from skda.io.text.source import Source


class Pool(Documents):
    """Documents whose column of labels, if any, is the one that is named so or holds ``classes``.

    Attributes
    ----------
    rows : list of Row
    holds_tasks : bool
        Whether the rows are Label Studio's.
    label_name : str or None
        Of the column of labels, if readers will know it by that name.
    """

    def __init__(self, source: Source, layout: Layout, classes: Collection[str] = ()) -> None:
        super().__init__(source, layout, labeled=False)
        self.rows, self.label_name = list(self.table.rows), None
        self.holds_tasks = isinstance((self.rows[0].record or {}).get("data"), dict)
        if self.table.form in ("lines", "folder") or not classes:
            return
        free = [at for at in range(self.table.width) if at not in self.text_at]
        listing = named(self._names, LABEL_NAMES, free)
        if layout.label_columns:
            self.labels_at = self._find(layout.label_columns, "--label-column")
        else:
            keys = set(map(label_key, classes))
            fitting = [at for at in listing if not keys.isdisjoint(self._keys_in(at))]
            self.labels_at = (
                self._exported or fitting or named(self._names, LABEL_NAMES[:1], free)
            )[:1]
        if self.labels_at and self.labels_at == listing:
            self.label_name = self._names[listing[0]]

    def _keys_in(self, at: int) -> set[str]:
        return {
            label_key(p) for parts in parts_of(set(column(self.rows, at))).values() for p in parts
        }

    def has_label(self, row: Row) -> bool:
        """Whether somebody has filled in a row's label."""
        cell = self._label(row) if self.labels_at else None
        return "".join(cell or "").strip() not in ("", NOT_LABELED)

    def fields(self, row: Row) -> dict[str, Any]:
        """A row's cells by name; of a task, its data."""
        record = row.record or dict(zip(self.named_table().names, row.cells, strict=False))
        return record["data"] if isinstance(record.get("data"), dict) else record

    def named_table(self) -> Table:
        """The table with a header, so that columns can be added to it; a folder's has the text."""
        table = copy(self.table)
        if table.form == "folder":
            table.form, table.names = "csv", ["file", "text"]
        elif not table.names:
            places = range(table.width)
            table.names = ["text" if [at] == self.text_at else f"column_{at + 1}" for at in places]
        return table
