"""A row of any table, and its cells as text."""

import json
from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class Row:
    """A table's row, and the line on which it starts."""

    line: int
    cells: list


def as_text(cell: Any) -> str:
    """A cell as a CSV file would have it; JSON's null and NaN are empty."""
    if isinstance(cell, str):
        return cell
    if cell is None or cell is ... or cell != cell:
        return ""
    if isinstance(cell, bool | list | dict):
        return json.dumps(cell, ensure_ascii=False)
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
