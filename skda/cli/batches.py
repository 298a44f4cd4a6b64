"""Rows in batches of a bounded size, so that any file can be streamed."""

from collections.abc import Callable, Iterable, Iterator
from operator import length_hint

from skda.io import (
    Documents,
    Row,
)

_BATCH_CHARACTERS = 2**21
_ROW_COST = 100  # so that a batch of empty rows is bounded too


def in_batches[Item](items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    from skda._progress import progress

    batch, size = [], 0
    for item in progress("Predicting", items, unit=" rows"):
        batch.append(item)
        size += size_of(item) + _ROW_COST
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def text_batches(documents: Documents) -> Iterator[tuple[list[Row], list[str]]]:
    def size_of(row: Row) -> int:
        return sum(map(length_hint, row.cells)) + 20 * len(row.cells)

    for rows in in_batches(documents.table.rows, size_of):
        yield rows, list(map(documents.text, rows))
