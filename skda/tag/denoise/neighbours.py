"""Nearest neighbours by sorting: two keys are as near as the bit prefix that they share."""

from typing import NamedTuple

import numpy as np

from skda._kernels import kernel


class Neighbourhoods(NamedTuple):
    """Unit ``u`` has the neighbours' votes ``votes[cells[u]]``, its own among them.

    ``order`` sorts the units by key.
    """

    cells: np.ndarray
    votes: np.ndarray
    order: np.ndarray


def pack(fields: list[tuple[np.ndarray, int]]) -> np.ndarray:
    """Join (values, number of bits) into 64-bit keys, first field first; the excess is cut off."""
    keys, free = np.zeros(len(fields[0][0]), dtype=np.uint64), 64
    for values, n_bits in fields:
        free -= n_bits
        bits = values.astype(np.uint64)
        keys |= bits << np.uint64(free) if free >= 0 else bits >> np.uint64(-free)
        if free <= 0:
            break
    return keys


def find_neighbourhoods(
    keys: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    n_labels: int,
    k: int,
    shared_bits: int,
) -> Neighbourhoods:
    """The votes of each unit's ``k`` nearest others; a unit labelled -1 has no vote.

    Units tied for the last places share them. All those with the very same key count in full.
    A neighbour must share the first ``shared_bits`` bits, so there may be fewer than ``k``.
    """
    order = np.argsort(keys)
    weights = np.where(labels >= 0, weights, 0)[order]
    before = np.append(0, np.cumsum(weights, dtype=np.float64))
    ranges = _cut_into_cells(keys[order], before, k + 1.0, np.uint64(2 ** (64 - shared_bits) - 1))
    cells = np.empty(len(keys), dtype=np.int32)
    cells[order] = np.repeat(np.arange(len(ranges), dtype=np.int32), ranges[:, 1] - ranges[:, 0])
    votes = _count_votes(ranges, labels[order], weights, before, n_labels, k + 1.0)
    return Neighbourhoods(cells, votes, order)


@kernel
def _cut_into_cells(keys: np.ndarray, before: np.ndarray, size: float, farthest: int) -> np.ndarray:
    """Split sorted keys bit by bit while a part weighs more than ``size``.

    Returns each cell's start and end, in order, then those of the part that it was split from.
    """
    cells = []
    pending = [(0, len(keys), 0, len(keys))]
    while pending:
        cell = pending.pop()
        start, end = cell[0], cell[1]
        differing = keys[start] ^ keys[end - 1]
        related = differing <= farthest
        if differing == 0 or (related and before[end] - before[start] <= size):
            cells.append(cell)
            continue
        for shift in (1, 2, 4, 8, 16, 32):
            differing |= differing >> np.uint64(shift)
        first_with_bit = keys[end - 1] & ~(differing >> np.uint64(1))
        middle = start + np.searchsorted(keys[start:end], first_with_bit)
        pending.append((middle, end, start if related else middle, end))
        pending.append((start, middle, start, end if related else middle))
    return np.array(cells)


@kernel
def _count_votes(
    ranges: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray,
    before: np.ndarray,
    n_labels: int,
    size: float,
) -> np.ndarray:
    """Each cell's own votes, made up to ``size`` from the rest of the part around it."""
    votes = np.zeros((len(ranges), n_labels), dtype=np.float32)
    total = np.zeros(n_labels)
    for cell in range(len(ranges)):
        start, end, outer_start, outer_end = ranges[cell]
        inner = before[end] - before[start]
        outer = before[outer_end] - before[outer_start] - inner
        share = (size - inner) / outer if inner < size and outer > 0 else 0.0
        total[:] = 0
        for unit in range(outer_start if share else start, outer_end if share else end):
            total[labels[unit]] += weights[unit] * (1.0 if start <= unit < end else share)
        for label in range(n_labels):
            votes[cell, label] = total[label]
    return votes
