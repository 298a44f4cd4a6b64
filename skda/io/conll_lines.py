"""The lines of a file in CoNLL columns, as blocks and cells."""

from collections.abc import Iterable, Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from skda.io import limits
from skda.io.delimited import iter_records
from skda.io.errors import FilePath
from skda.io.rows import as_text
from skda.io.sentences import check_sentence_length
from skda.io.source import Source
from skda.io.workbook import read_sheets


class Block(NamedTuple):
    """The lines up to an empty one, and the number of the first."""

    start: int
    lines: list[str]


def split_cells(line: str) -> list[str]:
    """Only a tab or a plain space parts columns: a token may be, or hold, any other space."""
    if "\t" in line:
        cells = line.split("\t")
        return [cell.strip(" ") for cell in cells] if " " in line else cells
    return list(filter(None, line.split(" ")))


def without_empty_end(cells: list[str]) -> list[str]:
    """The cells up to the last that holds something."""
    while cells and not cells[-1]:
        cells = cells[:-1]
    return cells


def column_lines(source: Source) -> Iterator[str]:
    """The lines, with tabs between the cells where a spreadsheet saved them."""
    if source.workbook is not None:
        rows = next(iter(read_sheets(source.workbook, source.path).values()))
        return ("\t".join(map(as_text, row.cells)) for row in rows)
    filled = [line for line in source.head_lines if line.strip()]
    spaced = sum("\t" in line or " " in line.strip() for line in filled)
    if source.suffix == ".csv" or spaced < len(filled) / 2:
        for delimiter in "\t;,":
            if sum(delimiter in line for line in filled) > 0.9 * len(filled):
                rows = iter_records(source.lines(), delimiter, source.path)
                return ("\t".join(row.cells) for row in rows)
    return source.lines()


def iter_sentence_blocks(lines: Iterable[str], path: FilePath) -> Iterator[Block]:
    """Each run of lines between empty ones."""
    number, stream = 1, iter(lines)
    for first in stream:
        if first.strip():
            # This also takes the empty line that ends the block.
            block = [first, *islice(takewhile(str.strip, stream), limits.SENTENCE_TOKENS)]
            check_sentence_length(len(block), path, number)
            yield Block(number, block)
            number += len(block)
        number += 1


def are_numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts each sentence's tokens from 1."""
    ids = [row[0] for row in rows if row]
    whole = [int(cell) for cell in ids if cell.isdecimal() and len(cell) < 10]
    in_step = sum(n in (1, last + 1) for last, n in zip([0, *whole], whole, strict=False))
    # A few damaged lines must not change how all the others are read.
    return 1 in whole and in_step > len(ids) / 2
