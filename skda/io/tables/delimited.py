"""CSV and its relatives: the delimiter, and records that may run over several lines."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice, repeat
from operator import call

from skda.io.tables.rows import Row
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError

# In order of preference: prose holds commas often, semicolons seldom and tabs hardly ever.
DELIMITERS = "\t;,|"
NO_DELIMITER = "\0"
_SPACED_QUOTE = re.compile(' +"')
_SAMPLE_RECORDS = 200


def iter_records(lines: Iterable[str], delimiter: str, path: FilePath) -> Iterator[Row]:
    """Every record, empty ones too.

    A quotation mark that cannot be CSV's own, as in ``"Great" book``, stays in the text.
    """
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE_CHARACTERS))
    numbered = enumerate(lines, 1)
    waiting: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def next_line() -> str:
        taken.append(waiting.popleft() if waiting else next(numbered))
        return line if (line := taken[-1][1]).endswith(("\r", "\n")) else line + "\n"

    def parse(reader: Iterator[list[str]]) -> list[str] | None:
        waiting.extendleft(reversed(taken))
        taken.clear()
        try:
            return next(reader)
        except csv.Error:
            return None

    # Unlike a generator, this goes on after the file's end, for lines that were put back.
    feed = map(call, repeat(next_line))
    exact = csv.reader(feed, delimiter=delimiter, strict=True)
    spaced = csv.reader(feed, delimiter=delimiter, strict=True, skipinitialspace=True)
    width = 0  # of the last record
    bare_until = 0  # a line before which quotation marks were found to quote nothing
    while item := (waiting.popleft() if waiting else next(numbered, None)):
        number, line = item[0], item[1].rstrip("\r\n")
        if '"' not in line or number < bare_until:
            yield (row := Row(number, line.split(delimiter)))
            width = len(row.cells) if line else width
            continue
        taken[:] = [item]
        cells = parse(exact)
        # A space is part of its cell, but for one that people type before an opening quote.
        if cells is None or any(map(_SPACED_QUOTE.match, cells)):
            other = parse(spaced)
            is_same = [*map(str.lstrip, other or ())] == [*map(str.lstrip, cells or ())]
            is_exact = not other or is_same or len(cells or ()) == width != len(other)
            cells = parse(exact) if is_exact else other
        if len(taken) > 1 and delimiter == "\t":
            # Much TSV is written with no quoting: lines that each have their tabs are rows.
            tabs = {text.count("\t") for _, text in taken if text.strip("\r\n")}
            fits_better = cells is not None and len(cells) == width and tabs != {width - 1}
            if cells is None or (len(tabs) == 1 and tabs != {0} and not fits_better):
                cells = None
                waiting.extendleft(reversed(taken[1:]))
                bare_until = taken[-1][0] if len(taken) > _SAMPLE_RECORDS else 0
        elif cells is None and delimiter != "\t" and (len(taken) > 1 or line.count('"') % 2):
            raise InputError(
                path,
                "a quoted cell that starts here is not closed, or is past the limit of "
                f'{limits.LINE_CHARACTERS:,} characters. Close it, and write a " inside it as "".',
                number,
            )
        yield (row := Row(number, line.split(delimiter) if cells is None else cells))
        width = len(row.cells)


def sample_records(lines: list[str], delimiter: str) -> list[Row]:
    """The records that are not empty among a file's first lines, as far as they can be read."""
    rows = []
    with suppress(InputError):
        for row in islice(iter_records(lines, delimiter, ""), _SAMPLE_RECORDS):
            del row.cells[limits.COLUMNS + 1 :]
            if any(map(str.strip, row.cells)):
                rows.append(row)
    return rows


def find_delimiter(lines: list[str], has_header: Callable[[list[Row]], bool]) -> str:
    """The delimiter that shows a header of several columns, or else gives the most even rows."""
    if lines[0].lower().startswith("sep=") and len(lines[0].strip(" ")) == len("sep=;"):
        return lines[0][4]
    scores = {}
    for delimiter in DELIMITERS:
        rows = sample_records(lines, delimiter)
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        if widths:
            evenness = max(widths.values()) / len(rows)
            is_plain = delimiter == "\t" and evenness == 1 and len(rows) > 2
            scores[delimiter] = (is_plain or has_header(rows), evenness)
    best = max(scores, key=scores.__getitem__, default=NO_DELIMITER)
    named, evenness = scores.get(best, (False, 0))
    if named:
        return best
    one_column = has_header(sample_records(lines, NO_DELIMITER)[:1])
    return best if evenness >= 0.7 and not one_column else NO_DELIMITER
