"""Expected link counts of word pairs, in a hash table that kernels read and update."""

from typing import NamedTuple

import numpy as np

from skda._kernels import kernel

_EMPTY = -1
_SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Lexicon(NamedTuple):
    """Open addressing, at most half full. A key is ``source word << 32 | target word``."""

    keys: np.ndarray
    counts: np.ndarray
    source_totals: np.ndarray
    target_totals: np.ndarray


def build_lexicon(
    keys: np.ndarray, counts: np.ndarray, shape: tuple[int, int], room: int = 0
) -> Lexicon:
    """A table of distinct keys, with room for some more."""
    size = 1 << int(2 * (len(keys) + room) + 1).bit_length()
    lexicon = Lexicon(
        np.full(size, _EMPTY), np.zeros(size, dtype=np.float32), *map(np.zeros, shape)
    )
    add_counts(lexicon, keys, counts, 1.0)
    return lexicon


def entries(lexicon: Lexicon, least: float) -> tuple[np.ndarray, np.ndarray]:
    """The keys whose count is above ``least``, and those counts."""
    kept = np.flatnonzero(lexicon.counts > least)
    return lexicon.keys[kept], lexicon.counts[kept]


@kernel
def find_slot(keys: np.ndarray, key: int) -> np.uint64:
    """Where a key is or would go; an empty slot's count is 0."""
    mask = np.uint64(len(keys) - 1)
    slot = (np.uint64(key) * _SPREAD >> np.uint64(32)) & mask
    while keys[slot] != key and keys[slot] != _EMPTY:
        slot = (slot + np.uint64(1)) & mask
    return slot


@kernel
def add_counts(lexicon: Lexicon, keys: np.ndarray, counts: np.ndarray, sign: float) -> int:
    """Add or take away counts, and return how many keys were new."""
    table, totals, source_totals, target_totals = lexicon
    n_new = 0
    for n in range(len(keys)):
        key, count = keys[n], sign * counts[n]
        slot = find_slot(table, key)
        n_new += table[slot] == _EMPTY
        table[slot] = key
        totals[slot] = max(totals[slot] + count, 0.0)
        source_totals[key >> 32] += count
        target_totals[key & 0xFFFFFFFF] += count
    return n_new
