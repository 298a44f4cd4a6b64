"""Text as an encoder's pieces, and the windows in which it reads them."""

from typing import NamedTuple, Self

import numpy as np

from skda.corpus import cut_evenly, offsets_from, select_rows


class Pieces(NamedTuple):
    """Rows of units, each of pieces. A unit is a word of a sentence, or a whole document."""

    ids: np.ndarray
    unit_offsets: np.ndarray  # in pieces
    row_offsets: np.ndarray  # in units
    lengths: np.ndarray  # each row's units
    sizes: np.ndarray  # each row's pieces

    @classmethod
    def of(cls, ids: np.ndarray, unit_offsets: np.ndarray, row_offsets: np.ndarray) -> Self:
        sizes = np.diff(unit_offsets[row_offsets])
        return cls(ids, unit_offsets, row_offsets, np.diff(row_offsets), sizes)

    def take(self, rows: np.ndarray) -> Pieces:
        units, row_offsets = select_rows(self.row_offsets, rows)
        places, unit_offsets = select_rows(self.unit_offsets, units)
        return Pieces.of(self.ids[places], unit_offsets, row_offsets)

    def shortened(self, most: int) -> Pieces:
        """Each unit cut to so many pieces: half from its start and half from its end."""
        counts = np.diff(self.unit_offsets)
        places = np.arange(len(self.ids)) - np.repeat(self.unit_offsets[:-1], counts)
        read = (places < most // 2) | (places >= np.repeat(counts, counts) - (most - most // 2))
        return Pieces.of(self.ids[read], offsets_from(read)[self.unit_offsets], self.row_offsets)


class Windows(NamedTuple):
    """Stretches of pieces that fit the encoder. Each piece is in the core of exactly one."""

    starts: np.ndarray
    ends: np.ndarray
    core_starts: np.ndarray
    core_ends: np.ndarray

    @classmethod
    def over(cls, sizes: np.ndarray, window: int) -> Self:
        """Where a row takes several, each core has an eighth of a window as context a side."""
        margin, offsets = window // 8, offsets_from(sizes)
        counts = np.where(sizes <= window, 1, -(-sizes // (window - 2 * margin)))
        cuts, rows = cut_evenly(offsets, counts)
        first, last = cuts[:-1], cuts[1:]
        starts = np.maximum(first - margin, offsets[rows])
        return cls(starts, np.minimum(last + margin, offsets[rows + 1]), first, last)
