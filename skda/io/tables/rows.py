"""A row of any table, and its cells as text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

_SAMPLE_ROWS = 200


@dataclass(slots=True)
class Row:
    """A table's row, and the line on which it starts."""

    line: int
    cells: list

    def cell(self, at: int) -> Any:
        """A cell, or ``...`` past the row's end, as for a key that a JSON record lacks."""
        return self.cells[at] if at < len(self.cells) else ...


def peek(rows: Iterator[Row]) -> tuple[list[Row], Iterator[Row]]:
    """The first rows, and all of them."""
    sample = list(islice(rows, _SAMPLE_ROWS))
    return sample, chain(sample, rows)


def as_text(cell: Any) -> str:
    """A cell as a CSV file would have it; JSON's null and NaN are empty."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is ... or cell != cell:
        return ""
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
