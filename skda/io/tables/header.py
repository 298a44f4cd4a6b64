"""Which row of a table is its header. A row that may be a document is kept, or the file refused."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from itertools import islice
from math import prod

from skda.io.tables.columns import (
    LABEL_NAMES,
    NUMBER,
    TEXT_NAMES,
    column,
    count_words,
    is_closed,
    is_prose,
    last_word,
)
from skda.io.tables.rows import Row, as_text
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, quoted, warn
from skda.io.text.labels import label_key

# How much a name says that its row is the header.
_SURE, _LIKELY, _HINT = 4, 2, 1
_COMPOUND = re.compile(r"[^\W_]+_(text|label)|(review|ticket|message|full) text")
_STOCK_NAME = re.compile(
    r"(\w+_)?id|idx|timestamp|question|query|prompt|headline|(v|col|column|field|unnamed:)[ _]?\d"
)
_COMMON_NAMES = {"name", "user", "author", "title", "subject", "date", "time", "url", "source"}
_COMMON_NAMES |= {"rating", "score", "stars", "index", "type", "status", "team", "group", "id"}
_TITLE_ROWS = 30
_MANY_ROWS = 14  # enough that a row unlike them all in two columns is so once in 200 tables
_DIGITS = re.compile(r"\d+")


def _keys(row: Row) -> list[str]:
    return [label_key(as_text(cell)[:200]) for cell in row.cells[: limits.COLUMNS]]


def _filled(row: Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if as_text(cell).strip()]


def _shown(row: Row) -> str:
    return quoted(" | ".join(map(as_text, row.cells)), 60)


def _recurs(row: Row, below: Sequence[Row], at: int, any_digits: bool = False) -> bool:
    """Whether a cell is found again in its column, other than in a copy of its row."""
    others = [other for other in below if other.cells[:50] != row.cells[:50]]
    keys = [label_key(cell[:200]) for cell in [as_text(row.cells[at]), *column(others, at)]]
    own, *rest = [_DIGITS.sub("0", key) for key in keys] if any_digits else keys
    return own in rest


def _is_sentence(row: Row, below: Sequence[Row], at: int) -> bool:
    """Whether a cell is a text, and not a survey's question over its few answers."""
    text = as_text(row.cells[at]).strip()
    return count_words(text) > 3 and not (text.endswith("?") and is_closed(column(below, at)))


def _name_weights(row: Row, below: Sequence[Row], given: Collection[str]) -> dict[int, int]:
    """The cells that are column names, and that suit what their columns hold."""
    given = {label_key(name) for name in given if not name.isdecimal()}
    weights, n_names = {}, 0
    has_prose = cache(lambda: any(is_prose(column(below, at)) for at in _filled(row)[:50]))
    for at, key in enumerate(_keys(row)):
        word = last_word(key) if count_words(key) < 4 else ""
        if key in given or key in TEXT_NAMES[0] | LABEL_NAMES[0] or _COMPOUND.fullmatch(key):
            weights[at] = _SURE
        elif word in TEXT_NAMES[0] | TEXT_NAMES[1]:
            # "feedback" is a class where another column holds the prose.
            if is_prose(column(below, at)) or not has_prose():
                weights[at] = _LIKELY if word == key else _HINT
        elif word in LABEL_NAMES[0] | LABEL_NAMES[1]:
            if is_closed(cells := column(below, at)) or not is_prose(cells):
                weights[at] = _LIKELY if word == key else _HINT
        elif _STOCK_NAME.fullmatch(key) or word in _COMMON_NAMES:
            weights[at] = _LIKELY if _STOCK_NAME.fullmatch(key) else _HINT
        else:
            continue
        if (n_names := n_names + 1) > 8:
            break
    # A name that recurs is a value, unless it is a sure one beside another name.
    own = {at for at in weights if not _recurs(row, below, at)}
    is_named = any(weights[at] > _HINT for at in own) or sum(weights.values()) >= 2 * _SURE
    return {at: n for at, n in weights.items() if at in own or (is_named and n == _SURE)}


def _named_rows(rows: Sequence[Row], given: Collection[str]) -> list[tuple[int, bool]]:
    """The rows that have column names, best first, and whether each is surely the header."""
    found = []
    given_keys = set(map(label_key, given))
    for at, row in enumerate(rows[:_TITLE_ROWS]):
        below, filled = rows[at + 1 :], _filled(row)
        names = _name_weights(row, below, given)
        weight = sum(names.values())
        if weight < (_SURE if at else _LIKELY):
            continue
        others = [place for place in filled if place not in names][:50]
        is_sure = sum(n > _HINT for n in names.values()) > 1
        if not is_sure:
            # One name is not enough below a row that is as wide, unless a gap parts the two.
            is_apart = len(filled) == 1 and at and rows[at - 1].line < row.line - 1
            if not is_apart and any(len(_filled(above)) >= len(filled) for above in rows[:at]):
                continue
            is_even = sum(len(r.cells) == len(row.cells) for r in below) >= max(
                0.8 * len(below), at
            )
            if row.cells[1:] and not is_even and (at or names.get(0) != _SURE):
                continue
            recurs = any(_recurs(row, below, place, any_digits=True) for place in others)
            if recurs and weight < _SURE:
                continue
            is_sure = any(_keys(row)[place] in given_keys for place in names) or not (
                recurs or any(_is_sentence(row, below, place) for place in others)
            )
        found.append((-min(len(filled), 2), -min(weight, _SURE), at, is_sure))
    return [(at, is_sure) for *_, at, is_sure in sorted(found)]


def find_named_header(rows: Sequence[Row], given: Collection[str]) -> int | None:
    """The place of the likeliest row with known or given column names."""
    return next((at for at, _ in _named_rows(rows, given)), None)


def has_plain_names(rows: Sequence[Row], given: Collection[str]) -> bool:
    """Whether some first row has names that the words of a sentence are unlikely to be."""
    at = find_named_header(rows, given)
    weights = {} if at is None else _name_weights(rows[at], rows[at + 1 :], given)
    return weights.get(0) == _SURE or sum(weight > _HINT for weight in weights.values()) > 1


def _first_full_row(rows: Sequence[Row]) -> int:
    """The place of the first row below any title of one cell."""
    widths = [len(_filled(row)) for row in rows]
    if Counter(min(width, 2) for width in widths).most_common(1)[0][0] < 2:
        return 0
    # A title is in the first column; pandas leaves that of its index unnamed.
    return next(at for at, row in enumerate(rows) if _filled(row) != [0])


def _stands_out(row: Row, below: Sequence[Row]) -> bool | None:
    """Whether a row of unknown names is unlike all below it; None if it is only somewhat so."""
    filled = _filled(row)[:50]
    words = {at: count_words(as_text(row.cells[at])) for at in filled}
    if len(row.cells) > 1 and [as_text(row.cells[at]) for at in filled] == [
        *map(str, range(len(filled)))
    ]:
        return True  # pandas numbers the columns that have no names
    if len(below) < 2 or any(_recurs(row, below, at, any_digits=True) for at in filled):
        return False
    columns = {at: cells for at in filled if (cells := column(below, at))}
    if any(words[at] > 3 or NUMBER.fullmatch(as_text(row.cells[at])) for at in filled):
        return False
    if len(filled) > 1 and any(all(map(NUMBER.fullmatch, cells)) for cells in columns.values()):
        return True
    # For each column, the share of its cells that are as odd: a lone label, or so short a text.
    odd = {
        at: list(Counter(map(label_key, cells)).values()).count(1)
        if is_closed(cells)
        else sum(count_words(cell) <= max(words[at], 2) for cell in cells)
        for at, cells in columns.items()
    }
    chance = prod((odd[at] + 1) / (len(cells) + 1) for at, cells in columns.items())
    is_alone = all(
        30 * odd[at] <= len(cells) for at, cells in columns.items() if not is_closed(cells)
    )
    if len(filled) > 1 and is_alone and chance * _MANY_ROWS**2 < 1:
        return True
    return None if chance < 0.3 else False


def find_header(
    rows: Sequence[Row], given: Collection[str], asked: bool | None, labeled: bool, path: FilePath
) -> int | None:
    """The place of the header among a table's first rows; what is above it is a title."""
    if asked is False:
        return None
    named = _named_rows(rows, given)
    clear = [*islice((each for each in named if _document_above(rows, each[0]) is None), 1)]
    if named and not clear:
        problem = f"this row is above the header, {_shown(rows[named[0][0]])}. Move it below that"
        line = _document_above(rows, named[0][0])
        raise InputError(path, f"{problem}, delete it, or give --no-header.", line)
    at = clear[0][0] if clear else _first_full_row(rows)
    if not (asked or (clear and clear[0][1])):
        row, below = rows[at], rows[at + 1 :]
        verdict: bool | None
        if clear:  # a name beside what looks like data, as in "text,spam"
            is_rare = (
                len(below) >= _MANY_ROWS and _SURE in _name_weights(row, below, given).values()
            )
            verdict = is_rare or None
        else:
            verdict = _stands_out(row, below)
        if verdict is None and (clear or (labeled and _filled(row)[1:])):
            problem = f"{_shown(row)} may be a header or a document"
            raise InputError(path, f"{problem}. Give --header or --no-header.", row.line)
        if verdict is None:
            warn(path, f"kept {_shown(row)} as a document. If it is a header, give --header.")
        if not verdict:
            return None
        warn(path, f"took {_shown(row)} for the header. If it is a document, give --no-header.")
    if at:
        warn(
            path, f"left out the title above the header on line {rows[at].line}: {_shown(rows[0])}."
        )
    return at


def _document_above(rows: Sequence[Row], at: int) -> int | None:
    """The line of a row above a header that is like those below it, and so is no title."""
    below, width = rows[at + 1 :], max(len(_filled(rows[at])), 2)
    for row in rows[:at]:
        filled = _filled(row)
        if len(filled) >= width and any(
            _recurs(row, below, place) or _is_sentence(row, below, place) for place in filled[:50]
        ):
            return row.line
    return None
