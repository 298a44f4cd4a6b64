"""The lines of a file in CoNLL columns, as blocks and cells."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice, takewhile
from typing import NamedTuple

from skda.io.tables.delimited import iter_records
from skda.io.tables.rows import Row, as_text, unguarded
from skda.io.tables.workbook import sheet_rows
from skda.io.text import limits
from skda.io.text.errors import FilePath
from skda.io.text.labels import label_key
from skda.io.text.sentences import check_sentence_length
from skda.io.text.source import Source

TOKEN_HEADERS = {"token", "tokens", "word", "words", "form"}
_SENTENCE_ID = re.compile(r"sent(?:ence)?[ _]?(?:#|id|idx|no|number)")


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
        rows = sheet_rows(source.workbook, source.path, source.sheet, _names_tokens)
        return ("\t".join(map(as_text, row.cells)) for row in rows)
    filled = [line for line in source.head_lines if line.strip()]
    spaced = sum("\t" in line or " " in line.strip() for line in filled)
    if source.suffix == ".csv" or spaced < len(filled) / 2:
        for delimiter in "\t;,":
            if sum(delimiter in line for line in filled) > 0.9 * len(filled):
                rows = iter_records(source.lines(), delimiter, source.path)
                return ("\t".join(map(unguarded, row.cells)) for row in rows)
    return source.lines()


def _names_tokens(rows: list[Row]) -> bool:
    return not TOKEN_HEADERS.isdisjoint(map(label_key, rows[0].cells))


def sentence_id_place(header: str) -> int | None:
    """The column that says which sentence a token is in, if a line names one and the tokens."""
    names = [label_key(name).strip('"') for name in re.split("[\t;,]", header[:1000])]
    places = (at for at, name in enumerate(names) if _SENTENCE_ID.fullmatch(name))
    # A column of "tokens" beside the text is what skda predict adds to a row for each sentence.
    return None if TOKEN_HEADERS.isdisjoint(names) or "text" in names else next(places, None)


def iter_sentence_blocks(lines: Iterable[str], path: FilePath) -> Iterator[Block]:
    """Each run of lines between empty ones, and with one sentence id if there are such."""
    stream = iter(lines)
    at = sentence_id_place(first := next(stream, ""))
    stream = chain([first], stream)
    return _between_empty_lines(stream, path, 1) if at is None else _by_id(stream, path, at)


def _between_empty_lines(stream: Iterator[str], path: FilePath, number: int) -> Iterator[Block]:
    for first in stream:
        if first.strip():
            # This also takes the empty line that ends the block.
            block = [first, *islice(takewhile(str.strip, stream), limits.SENTENCE_TOKENS)]
            check_sentence_length(len(block), path, number)
            yield Block(number, block)
            number += len(block)
        number += 1


def _by_id(stream: Iterator[str], path: FilePath, at: int) -> Iterator[Block]:
    # An id may stand on its sentence's first line alone.
    sentence = ""

    def id_of(line: str) -> str:
        nonlocal sentence
        sentence = "".join(split_cells(line)[at : at + 1]) or sentence
        return sentence

    number = 1
    for _, group in groupby(stream, id_of):
        lines = list(islice(group, limits.SENTENCE_TOKENS + 1))
        check_sentence_length(len(lines), path, number)
        yield from _between_empty_lines(iter(lines), path, number)
        number += len(lines)


def are_numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts each sentence's tokens from 1."""
    ids = [row[0] for row in rows if row]
    whole = [int(cell) for cell in ids if cell.isdecimal() and len(cell) < 10]
    in_step = sum(n in (1, last + 1) for last, n in zip([0, *whole], whole, strict=False))
    # A few damaged lines must not change how all the others are read.
    return 1 in whole and in_step > len(ids) / 2
