"""Labels from a table's cells: one a row, or for multi-label data a list."""

import ast
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from skda.io.tables.rows import as_text, is_missing
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.labels import check_spellings, common_spellings, label_key, refuse_doubtful

# A cell's text, or the labels that it lists; None where JSON or Parquet has no value.
LabelCell = str | tuple[str, ...] | None
NOT_LABELED = "?"  # with several labels a row, an empty cell says that it has none
_SEPARATORS = ",;|"
_YES = {"1", "true", "yes", "y", "x"}
_NO = {"0", "false", "no", "n"}


def label_cell(value: Any) -> LabelCell:
    """A value of any table as a label cell. Raises ValueError if it can be none."""
    if is_missing(value):
        return None
    if isinstance(value, dict):
        if isinstance(value.get("choices"), list):  # Label Studio's short export
            return label_cell(value["choices"])
        return marked(list(value), list(value.values())) or ()
    if not isinstance(value, list):
        return as_text(float(value) if isinstance(value, Decimal) else value)
    if any(isinstance(item, list | dict) for item in value):
        raise ValueError("holds lists or objects, not labels. Is it for skda train tagger?")
    return tuple(filter(None, (str(label_cell(item) or "").strip() for item in value)))


def _mark(value: Any) -> str:
    mark = as_text(value).strip().lower()
    return mark.partition(".")[0] if mark[1:].rstrip("0") == "." else mark


def is_indicator(values: Iterable) -> bool:
    """Whether a column holds 0 and 1, or other words for yes and no, but for a few slips."""
    marks = list(filter(None, map(_mark, values)))
    return sum(mark in _YES or mark in _NO for mark in marks) >= 0.7 * len(marks)


def marked(names: Sequence[str], values: Sequence) -> tuple[str, ...] | None:
    """The names whose values say yes; None if all are empty."""
    marks = list(map(_mark, values))
    for name, mark in zip(names, marks, strict=True):
        if mark and mark not in _YES and mark not in _NO:
            raise ValueError(
                f"has {quoted(mark)} for the label {quoted(name)}. Write 0 or 1, or if that is no "
                "label, give --label-column for each column that is."
            )
    found = tuple(name for name, mark in zip(names, marks, strict=True) if mark in _YES)
    return found if any(marks) else None


def says_no(values: Iterable) -> bool:
    """Whether any of some marks is a 0, so that an empty cell need not stand for one."""
    return not _NO.isdisjoint(map(_mark, values))


def _listed(cell: LabelCell) -> LabelCell:
    """The labels in a cell such as ``['joy', 'fear']``, which is how pandas saves a list."""
    if isinstance(cell, str) and (text := cell.strip()).startswith("[") and len(text) < 10_000:
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            # numpy prints no commas, and Python would join the strings.
            return label_cell(ast.literal_eval(text.replace("' '", "', '").replace("'\n", "',")))
    return cell


def parts_of(cells: Iterable[LabelCell]) -> dict[LabelCell, tuple[str, ...]]:
    """Each cell's labels, if there may be several."""
    listed = {cell: _listed(cell) for cell in cells}
    text = "".join(cell for cell in listed.values() if isinstance(cell, str))
    separator = next((mark for mark in _SEPARATORS if mark in text), ",")
    return {
        cell: tuple(filter(None, map(str.strip, found.split(separator))))
        if isinstance(found, str)
        else found or ()
        for cell, found in listed.items()
    }


def _first_with_several(cells: Iterable[LabelCell], exact: bool | None) -> LabelCell:
    """A list of labels, or a cell each of whose parts is a label in other cells too."""
    parts = {cell: frozenset(map(label_key, found)) for cell, found in parts_of(cells).items()}
    sets = set(parts.values()) - {frozenset()}
    n_sets = Counter(key for keys in sets for key in keys)
    # Where all have as many parts, as in "billing, late", they are a class and its subclass.
    may_split = not exact and len(set(map(len, sets))) > 1
    for cell, keys in parts.items():
        is_list = isinstance(cell if exact else _listed(cell), tuple)
        if len(keys) > 1 and (is_list or (may_split and all(n_sets[key] > 1 for key in keys))):
            return cell
    return None


def read_labels(
    cells: Sequence[LabelCell],
    lines: Sequence[int],
    path: FilePath,
    multi: bool,
    exact: bool | None,
) -> list:
    """Each row's label, or if ``multi`` its list of them; None for an unlabelled row."""
    if multi:
        unread = {cell for cell in set(cells) if _whole(cell) in ((NOT_LABELED,), ("？",))}
        cells = [None if cell in unread else cell for cell in cells]
    written = Counter(cells)
    if multi:
        parts = parts_of(written)
    elif several := _first_with_several(written, exact):
        problem = f"the row has several labels ({quoted(several, 60)}). Give --multi-label"
        if isinstance(several, str):
            problem += ", or if that is one class, --exact-labels"
        raise InputError(path, f"{problem}.", lines[cells.index(several)])
    else:
        parts = {cell: _whole(cell) for cell in written}
    counts: Counter = Counter()
    for cell, count in written.items():
        counts.update(dict.fromkeys(parts[cell], count))
    spelling = {label: label for label in counts} if exact else common_spellings(counts)
    if exact is None:
        refuse_doubtful(counts, spelling, path)
    check_spellings(spelling, path, "--label-column", " --exact-labels keeps them apart.")
    labels = {cell: list(dict.fromkeys(map(spelling.get, parts[cell]))) for cell in written}
    if multi:
        return [None if cell is None else labels[cell].copy() for cell in cells]
    return list(map({cell: next(iter(found), None) for cell, found in labels.items()}.get, cells))


def _whole(cell: LabelCell) -> tuple[str, ...]:
    if isinstance(cell, str):
        return (cell.strip(),) if cell.strip() else ()
    return cell or ()
