"""Which row of a table is its header, and which columns hold the text and the labels."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from statistics import mean

from skda.io.tables.rows import Row, as_text
from skda.io.text import limits
from skda.io.text.labels import label_key

# The names of each kind of column; those in an earlier set win.
_TEXT_NAMES = (
    {"text", "texts", "texto", "tekst", "texte", "文本"},
    {"body", "content", "message", "sentence", "document", "description", "comment", "review"}
    | {"tweet", "post", "utterance", "feedback", "ticket", "内容", "评论", "正文"},
)
_LABEL_NAMES = (
    {"label", "labels", "etiqueta", "标签"},
    {"class", "category", "sentiment", "polarity", "topic", "intent", "emotion", "target"}
    | {"tag", "gold", "y", "类别"}
    | {"classes", "categories", "topics", "intents", "emotions", "tags", "cats"},
)
_KNOWN_NAMES = set().union(*_TEXT_NAMES, *_LABEL_NAMES)
_TITLE_ROWS = 30
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")
_WORDS = re.compile(r"[\u3040-\u9fff]{1,2}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4}|\w\S*")


def _keys(row: Row) -> list[str]:
    return [label_key(as_text(cell)[:200]) for cell in row.cells[: limits.COLUMNS]]


def _column(rows: Sequence[Row], at: int) -> list[str]:
    cells = (as_text(row.cells[at]).strip() for row in rows if at < len(row.cells))
    return [cell for cell in cells if cell]


def _mean_words(cells: list[str]) -> float:
    return mean(len(_WORDS.findall(cell[:500])) for cell in cells) if cells else 0


def _is_prose(cells: list[str]) -> bool:
    words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
    return len(words) > len(cells) / 2 and _mean_words(words) >= 3


def _is_closed(cells: list[str]) -> bool:
    """Whether a column's values recur, as labels do."""
    parts = [label_key(part) for cell in cells for part in cell[:500].split(",")]
    return bool(cells) and len(set(parts)) <= len(cells) / 2


def _recurs(rows: Sequence[Row], at: int, columns: Collection[int]) -> bool:
    """Whether some cells of a row are found lower down, other than in a copy of that row."""
    keys = _keys(rows[at])
    return any(
        other != keys and any(other[c : c + 1] == [keys[c]] for c in columns)
        for other in map(_keys, rows[at + 1 : at + 200])
    )


def named_columns(row: Row, given: Collection[str]) -> list[int]:
    """The cells of a row that are known or given column names."""
    names = _KNOWN_NAMES | {label_key(name) for name in given if not name.isdecimal()}
    return [at for at, key in enumerate(_keys(row)) if key in names or _is_compound(key)]


def find_named_header(rows: Sequence[Row], given: Collection[str] = ()) -> int | None:
    """The place of the first row that has a known or given column name, under any title."""
    widths = [sum(map(bool, _keys(row))) for row in rows[: _TITLE_ROWS + 20]]
    found = []
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        named = named_columns(row, given)
        if named and (widths[at] > 1 or max(widths) == 1 or at == 0):
            is_data = len(named) < 2 and _recurs(rows, at, named)
            # Rows above a header are a title, unless they look like the rows below it.
            if not is_data and (len(named) > 1 or widths[:at].count(widths[at]) < 2):
                found.append((-min(len(named), 2), -min(widths[at], 2), at))
    return min(found)[2] if found else None


def _is_compound(key: str) -> bool:
    return re.fullmatch(r"[^\W_]+_(text|label)|(review|ticket|message|full) text", key) is not None


def first_full_row(rows: Sequence[Row]) -> int:
    """The place of the first row below any title of one cell."""
    widths = [sum(map(bool, _keys(row))) for row in rows[:200]]
    if Counter(min(width, 2) for width in widths).most_common(1)[0][0] < 2:
        return 0
    first = next(at for at, width in enumerate(widths) if width > 1)
    return first if looks_like_header(rows[first:]) else 0


def looks_like_header(rows: Sequence[Row]) -> bool:
    """Whether the first row names the columns, though by no name that skda knows."""
    keys = _keys(rows[0])
    filled = [at for at, key in enumerate(keys) if key]
    if any(_NUMBER.fullmatch(keys[at]) or _mean_words([keys[at]]) > 4 for at in filled):
        return False
    if len(rows) < 3 or _recurs(rows, 0, filled):
        return False
    columns = [_column(rows[1:], at) for at in filled]
    if len(columns) == 1:
        return _mean_words(columns[0]) >= 4 and keys[filled[0]].replace("_", "").isalnum()
    return any(_is_closed(cells) or all(map(_NUMBER.fullmatch, cells)) for cells in columns)


def find_column(names: Sequence[str], width: int, wanted: str) -> int | None:
    """The place of the column with some name, or some number counted from 1."""
    if wanted in names:
        return names.index(wanted)
    keys = [label_key(name) for name in names]
    if label_key(wanted) in keys:
        return keys.index(label_key(wanted))
    is_number = wanted.isdecimal() and len(wanted) < 10
    return int(wanted) - 1 if is_number and 1 <= int(wanted) <= width else None


def _named(names: Sequence[str], ranks: Sequence[set[str]], columns: list[int]) -> list[int]:
    """The columns with the best kind of name: a whole name, then one that ends in such a word."""
    keys = {at: label_key(names[at]) for at in columns} if names else {}
    for words in ranks:
        if exact := [at for at, key in keys.items() if key in words]:
            return exact
        if partial := [at for at, key in keys.items() if re.split(r"[ _.-]", key)[-1] in words]:
            return partial
    return []


def text_candidates(names: Sequence[str], rows: Sequence[Row], columns: list[int]) -> list[int]:
    """The columns that may be the text; one, where that is evident."""
    cells = {at: _column(rows, at) for at in columns}
    empty = [at for at in columns if not cells[at]]
    columns = [at for at in columns if cells[at]] or columns
    prose = [at for at in columns if _is_prose(cells[at])]
    # "ticket" or "post" is as often the name of a number.
    worded = [at for at in columns if any(re.search(r"\s|^\D+$", cell) for cell in cells[at])]
    if named := _named(names, _TEXT_NAMES, worded) or _named(names, _TEXT_NAMES[:1], columns):
        return named
    if named := _named(names, _TEXT_NAMES[:1] if prose else _TEXT_NAMES, empty):
        return named
    labels = _named(names, _LABEL_NAMES, columns)
    # Ids or labels are no text, even where nothing else is.
    unlikely = [at for at in labels if _is_closed(cells[at])]
    unlikely += [at for at in columns if cells[at] and all(map(_NUMBER.fullmatch, cells[at]))]
    if set(unlikely) == set(columns):
        return []
    for candidates in (
        columns,
        [at for at in columns if at not in labels],
        [at for at in worded if at not in labels and not _is_closed(cells[at])],
        [at for at in prose if at not in labels],
    ):
        if len(candidates) == 1:
            return candidates
    if len(columns) == 2:
        short, long = sorted(columns, key=lambda at: sum(map(len, cells[at])))
        if sum(map(len, cells[long])) >= 2 * sum(map(len, cells[short])):
            return [long]
    return prose or columns


def label_columns_by_name(names: Sequence[str], columns: list[int]) -> list[int]:
    """The columns that are named as labels are."""
    return _named(names, _LABEL_NAMES, columns)


def label_candidates(names: Sequence[str], rows: Sequence[Row], columns: list[int]) -> list[int]:
    """The columns that may be the labels; one, where that is evident."""
    if named := label_columns_by_name(names, columns):
        return named
    cells = {at: _column(rows, at) for at in columns}
    columns = [at for at in columns if cells[at]]
    # A column in which no value recurs is an id.
    return [at for at in columns if len(rows) < 10 or len(set(cells[at])) < len(cells[at])]
