"""Whole columns of a file that holds no surprise, with no Python call for each row.

Each reader gives up with ``IrregularError`` at anything that the row readers would have to judge.
"""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter

from skda.io.tables.formats import Table
from skda.io.tables.rows import as_text

_LONGEST_ROW = 2**20


class IrregularError(Exception):
    """The file must be read row by row."""


def regular_columns(table: Table, pieces: Iterator[str], places: Sequence[int]) -> list[list[str]]:
    """Some columns of a table, given its whole text; cells may differ in the spaces around them."""
    first, last = table.sample[0].line, table.sample[-1].line
    *above, start = next(pieces).split("\n", first - 1)
    if len(above) < first - 1 or first == last or table.is_array:
        raise IrregularError
    body = chain([start], pieces, ["\n"])
    if table.form == "csv":
        batches = _delimited(body, table, places)
    elif table.form == "json":
        batches = _json_lines(body, [table.names[at] for at in places])
    else:
        batches = ([lines] for lines in _whole_lines(body))
    return [list(chain.from_iterable(parts)) for parts in zip(*batches, strict=True)]


def _whole_lines(pieces: Iterable[str]) -> Iterator[list[str]]:
    rest = ""
    for piece in pieces:
        *lines, rest = (rest + piece).split("\n")
        if len(rest) > _LONGEST_ROW:
            raise IrregularError
        yield list(filter(None, lines))


def _row_pattern(table: Table, places: Sequence[int]) -> re.Pattern:
    """Two groups for each of some cells, quoted or bare; the last takes what follows the rows."""
    mark = re.escape(table.delimiter)
    # In TSV, a quotation mark that is still open at the end of a line may be text.
    inner = '[^"\n]*+' if table.delimiter == "\t" else '[^"]*+'
    quoted = f'{inner}(?:""{inner})*+'
    # Looking for one character is three times as quick as for two; the caller checks the other.
    cells = (
        f'(?:"({quoted})"|(?! *")([^{end}]*+)){end}'
        if at in places
        else f'(?:"{quoted}"|(?! *")[^{mark}\n]*+){end}'
        for at, end in enumerate([mark] * (table.width - 1) + ["\n"])
    )
    return re.compile("\n*+" + "".join(cells) + "|(.+)", re.DOTALL)


def _delimited(pieces: Iterable[str], table: Table, places: Sequence[int]) -> Iterator[list]:
    pattern, rest = _row_pattern(table, places), ""
    for piece in pieces:
        rows = pattern.findall(rest + piece)
        rest = rows.pop()[-1] if rows and rows[-1][-1] else ""
        if len(rest) > _LONGEST_ROW:
            raise IrregularError
        yield [_cells(rows, 2 * sorted(places).index(at), table.delimiter) for at in places]
    if rest.strip("\n"):
        raise IrregularError


def _cells(rows: list[tuple], group: int, delimiter: str) -> list[str]:
    bare = list(map(itemgetter(group + 1), rows))
    if "\n" in (joined := "".join(bare)) or delimiter in joined:
        raise IrregularError
    if all(bare):
        return bare
    pairs = zip(map(itemgetter(group), rows), bare, strict=True)
    return [one.replace('""', '"') if '"' in one else one or other for one, other in pairs]


def _json_lines(pieces: Iterable[str], keys: Sequence[str]) -> Iterator[list]:
    for lines in _whole_lines(pieces):
        try:
            records = json.loads("[" + ",\n".join(lines) + "]")
            columns = [list(map(itemgetter(key), records)) for key in keys]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise IrregularError from None
        kinds = set(map(type, chain.from_iterable(columns)))
        if len(records) != len(lines) or kinds & {list, dict}:
            raise IrregularError
        yield columns if kinds == {str} else [list(map(as_text, cells)) for cells in columns]
