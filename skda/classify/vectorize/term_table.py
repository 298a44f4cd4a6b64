"""Counting the keys of terms, and finding each one's column."""

from collections.abc import Iterator

import numpy as np

from skda._kernels import kernel
from skda.classify.vectorize.ngrams import BATCH_ROWS, SPARE, SPARE_BITS, Batch


def build_table(keys: np.ndarray) -> np.ndarray:
    """An open-addressed table whose rows are a key and its column; no key is 0."""
    table = np.zeros((2 ** (2 * len(keys)).bit_length(), 2), dtype=np.uint64)
    _insert(table, keys)
    return table


@kernel
def _slot(table: np.ndarray, key: np.uint64) -> int:
    slot = np.int64(key >> np.uint64(SPARE_BITS)) & (len(table) - 1)
    # One test for "found or absent", since a branch for each would be unpredictable.
    while min(table[slot, 0] ^ key, table[slot, 0]):
        slot = (slot + 1) & (len(table) - 1)
    return slot  # type: ignore[return-value]


@kernel
def _insert(table: np.ndarray, keys: np.ndarray) -> None:
    for column in range(len(keys)):
        slot = _slot(table, keys[column])
        table[slot, 0] = keys[column]
        table[slot, 1] = column


@kernel
def look_up_terms(
    table: np.ndarray, keys: np.ndarray, offsets: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The known terms' columns, each text's first one, and their places among the keys."""
    columns = np.empty(len(keys), dtype=np.int32)
    places = np.empty(len(keys), dtype=np.int64)
    row_starts = np.empty(len(offsets), dtype=np.int32)
    row_starts[0] = n = 0
    for text in range(len(offsets) - 1):
        for place in range(offsets[text], offsets[text + 1]):
            slot = _slot(table, keys[place])
            columns[n], places[n] = table[slot, 1], place
            n += table[slot, 0] != 0
        row_starts[text + 1] = n
    return columns[:n], row_starts, places[:n]


def count_columns(
    columns: np.ndarray, row_starts: np.ndarray, n_columns: int, binary: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's distinct columns in order, their counts unless ``binary``, and their number."""
    # One sort does every text's, and narrow numbers sort twice as fast.
    kind = np.uint32 if len(row_starts) * n_columns < 2**32 else np.uint64
    firsts = np.arange(len(row_starts) - 1, dtype=kind) * n_columns
    cells = firsts.repeat(row_starts[1:] - row_starts[:-1]) + columns.view(np.uint32)
    cells.sort()
    distinct, counts, sizes = _count_runs(cells, row_starts, firsts)
    return distinct.copy(), counts[: 0 if binary else None].copy(), sizes


@kernel
def _count_runs(
    cells: np.ndarray, row_starts: np.ndarray, firsts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    columns, counts = np.empty(len(cells), np.int32), np.empty(len(cells), np.float32)
    sizes, n = np.empty(len(firsts), np.int64), 0
    for text in range(len(firsts)):
        start, run, last = n, 0, np.int64(-1)
        for at in range(row_starts[text], row_starts[text + 1]):
            column = np.int64(cells[at] - firsts[text])
            n += column != last
            run, last = run * (column == last) + 1, column
            columns[n - 1], counts[n - 1] = column, run
        sizes[text] = n - start
    return columns[:n], counts[:n], sizes


def count_texts(batches: Iterator[Batch]) -> tuple[np.ndarray, np.ndarray]:
    """The distinct keys, and how many texts hold each."""
    tallies = []
    for batch in batches:
        rows = np.repeat(np.arange(len(batch.offsets) - 1, dtype=np.uint64), np.diff(batch.offsets))
        pairs = np.sort(batch.keys | rows)
        keys = pairs[_run_starts(pairs)] & ~SPARE
        starts = _run_starts(keys)
        tallies.append(keys[starts] | np.diff(starts, append=len(keys)).astype(np.uint64))
    keys = np.concatenate(tallies)
    del tallies
    keys.sort()
    counts = keys.astype(np.uint16) & BATCH_ROWS
    keys &= ~SPARE
    starts = _run_starts(keys)
    return keys[starts], np.add.reduceat(counts, starts, dtype=np.int32)


def _run_starts(ordered: np.ndarray) -> np.ndarray:
    changes = np.ones(len(ordered), dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=changes[1:])
    return np.flatnonzero(changes)
