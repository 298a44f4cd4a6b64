"""Sentence pairs, and the links between their words, as integers."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise
from operator import index
from typing import Any

import numpy as np

from skda.corpus import Corpus, offsets_from, select_rows
from skda.io import LINK


@dataclass(frozen=True, eq=False)
class Pairs:
    """A parallel corpus: row ``i`` of ``target`` translates row ``i`` of ``source``."""

    source: Corpus
    target: Corpus

    def __post_init__(self) -> None:
        if len(self.source) != len(self.target):
            raise ValueError(
                f"There are {len(self.source)} source sentences but {len(self.target)} target "
                "sentences. Each needs its translation in the same row, or an empty one."
            )

    @classmethod
    def from_pairs(cls, pairs: Any) -> Pairs:
        """Code pairs of token lists; ``None`` for a side is an empty sentence."""
        if isinstance(pairs, Pairs):
            return pairs
        rows = list(pairs)
        for row, pair in enumerate(rows):
            if isinstance(pair, str) or not hasattr(pair, "__len__") or len(pair) != 2:
                raise ValueError(
                    f"Row {row} must be a pair of token lists, source then target, "
                    f"not {pair!r:.80}. Use list(zip(source_sentences, target_sentences))."
                )
        sides = ([() if pair[side] is None else pair[side] for pair in rows] for side in (0, 1))
        return cls(*map(Corpus.from_sentences, sides))

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return len(self.source)

    def __iter__(self) -> Iterator[tuple[list, list]]:
        return zip(self.source, self.target, strict=True)

    def __getitem__(self, rows: Any) -> Any:
        sides = self.source[rows], self.target[rows]
        return sides if isinstance(rows, int | np.integer) else Pairs(*sides)


class LinkError(ValueError):
    """A sentence pair that cannot be linked, or whose links do not fit; ``row`` counts from 0."""

    def __init__(self, row: int, cause: str) -> None:
        super().__init__(row, cause)
        self.row, self.cause = row, cause

    def __str__(self) -> str:
        return f"Pair {self.row} (line {self.row + 1}): {self.cause}"


@dataclass(frozen=True, eq=False)
class Links:
    """Word links: source token ``i[n]`` with target token ``j[n]``, counted within a pair.

    Pair ``p`` has the links ``offsets[p]:offsets[p + 1]``.
    """

    i: np.ndarray
    j: np.ndarray
    offsets: np.ndarray

    @classmethod
    def from_lists(cls, links: Any) -> Links:
        """Code a list of ``(i, j)``, or a string such as ``"0-0 2-1"``, for each pair."""
        if isinstance(links, Links):
            return links
        rows = [_link_list(row, number) for number, row in enumerate(links)]
        offsets = offsets_from([len(row) for row in rows])
        flat = _whole_number_pairs(list(chain.from_iterable(rows)))
        if flat is None:
            row = next(n for n, row in enumerate(rows) if _whole_number_pairs(row) is None)
            raise LinkError(row, f"a link must be two whole numbers, but got {rows[row]!r:.80}.")
        return cls(flat[:, 0], flat[:, 1], offsets)

    @property
    def shape(self) -> tuple[int]:
        return (len(self),)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[list[tuple[int, int]]]:
        # Few distinct links exist, so each tuple is made once and shared.
        width = int(self.j.max(initial=0)) + 1
        codes = (self.i.astype(np.int64) * width + self.j).tolist()
        tuples = {code: divmod(code, width) for code in set(codes)}
        flat = list(map(tuples.__getitem__, codes))
        return (flat[start:end] for start, end in pairwise(self.offsets.tolist()))

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            return next(iter(self[[rows]]))
        positions, offsets = select_rows(self.offsets, rows)
        return Links(self.i[positions], self.j[positions], offsets)

    def positions(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """Each link's two ends among all the source and all the target tokens, once checked."""
        if len(self) != len(pairs):
            raise ValueError(
                f"There are {len(pairs)} sentence pairs but {len(self)} rows of links. "
                "A pair without links needs an empty row."
            )
        rows = np.repeat(np.arange(len(self)), np.diff(self.offsets))
        self._check_range(rows, pairs.source.lengths[rows], pairs.target.lengths[rows])
        return pairs.source.offsets[rows] + self.i, pairs.target.offsets[rows] + self.j

    def _check_range(self, rows: np.ndarray, n_source: np.ndarray, n_target: np.ndarray) -> None:
        def outside(i: np.ndarray, j: np.ndarray) -> np.ndarray:
            return (i < 0) | (i >= n_source) | (j < 0) | (j >= n_target)

        wrong = outside(self.i, self.j)
        if not wrong.any():
            return
        if not outside(self.i - 1, self.j - 1).any():
            remedy = "The links look 1-based: subtract 1, so that a sentence's first token is 0."
        elif not outside(self.j, self.i).any():
            remedy = "The links look swapped: the source position must come first."
        elif not outside(self.j - 1, self.i - 1).any():
            remedy = "The links look 1-based and swapped: count from 0, source position first."
        else:
            remedy = "Links count from 0, and need the same tokens that the aligner saw."
        n = int(wrong.argmax())
        raise LinkError(
            int(rows[n]),
            f"the link {self.i[n]}-{self.j[n]} is out of range for {n_source[n]} source "
            f"and {n_target[n]} target tokens. {remedy}",
        )


def _link_list(row: Any, number: int) -> Any:
    if isinstance(row, str):
        found = ((link, LINK.fullmatch(link)) for link in row.split())
        return [tuple(map(int, ends.groups())) if ends else link for link, ends in found]
    if row is not None and not hasattr(row, "__len__"):
        raise LinkError(number, f"each pair needs a list of (i, j), but got {row!r:.80}.")
    return () if row is None else row


def _whole_number_pairs(links: Any) -> np.ndarray | None:
    try:
        if not set(map(len, links)) <= {2}:
            return None
        ends = map(index, chain.from_iterable(links))
        return np.fromiter(ends, np.int64, 2 * len(links)).reshape(-1, 2)
    except TypeError, OverflowError:
        return None
