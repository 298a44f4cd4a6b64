"""Running an encoder over text: each distinct window once, in batches, on threads."""

import hashlib
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skda._progress import progress
from skda._threads import thread_map
from skda.corpus import offsets_from, select_rows
from skda.pretrained import cache
from skda.pretrained.network import Network
from skda.pretrained.pieces import Pieces, Windows
from skda.pretrained.subwords import Subwords

_PIECES_A_BATCH = 256  # its activations stay in the processor's cache
_PIECES_AT_ONCE = 20_000


class Reader(NamedTuple):
    """An encoder, and whether it gives a vector for each window or for each piece."""

    network: Network
    subwords: Subwords
    pools: bool
    n_jobs: int | None

    def vectors(self, text: Pieces) -> np.ndarray:
        """One for each unit: the mean over its pieces, or over its windows by their cores."""
        counts = np.diff(text.unit_offsets)
        shares = np.repeat(1 / counts, counts).astype(np.float32)
        if not self.network.layers:
            shape = len(counts), len(self.network.table)
            return self.network.sums(sparse.csr_array((shares, text.ids, text.unit_offsets), shape))
        vectors = np.zeros((len(counts), self.network.width), dtype=np.float32)
        unit_of = np.repeat(np.arange(len(counts)), counts)
        windows = Windows.over(text.sizes, self.subwords.window)
        with progress("Encoding", total=len(text.ids), unit=" pieces", unit_scale=True) as bar:
            for own in _by_length(windows):
                states = self._cores(text.ids, own)
                cores = np.stack([own.core_starts, own.core_ends], axis=1).ravel()
                pieces = select_rows(cores, slice(None, None, 2))[0]
                columns = np.arange(len(states))
                if self.pools:
                    columns = np.repeat(columns, own.core_ends - own.core_starts)
                units, rows = np.unique(unit_of[pieces], return_inverse=True)
                vectors[units] += sparse.csr_array((shares[pieces], (rows, columns))) @ states
                bar.update(len(pieces))
        return vectors

    def _cores(self, ids: np.ndarray, windows: Windows) -> np.ndarray:
        """A row for each window or, unless it pools, for each piece of each window's core."""
        contents = [ids[start:end].tobytes() for start, end in zip(*windows[:2], strict=True)]
        found, cores = self._read(list(dict.fromkeys(contents))), []
        first, last = windows.core_starts - windows.starts, windows.core_ends - windows.starts
        for content, start, end in zip(contents, first, last, strict=True):
            states = np.frombuffer(found[content], np.float16).reshape(-1, self.network.width)
            cores.append(states if self.pools else states[start:end])
        return np.concatenate(cores, dtype=np.float32)

    def _read(self, contents: list[bytes]) -> dict[bytes, bytes]:
        """The states of windows that come in order of length, from the cache where it has them."""
        words = self.subwords
        frame = words.before, words.after, self.pools, words.pooling, words.n_unpooled
        setting = self.network.checksum + repr(frame).encode()
        keys = {content: hashlib.sha256(setting + content).digest() for content in contents}
        kept = zip(contents, cache.recall(keys.values()), strict=True)
        found = {content: states for content, states in kept if states is not None}
        if missing := [content for content in contents if content not in found]:
            self.network.start()
            with thread_map(self.n_jobs) as run:
                for batch in run(self._run, _batches(missing)):
                    found |= batch
            cache.remember((keys[content], found[content]) for content in missing)
        return found

    def _run(self, contents: list[bytes]) -> dict[bytes, bytes]:
        before, after = self.subwords.before, self.subwords.after
        text = np.frombuffer(b"".join(contents), np.int32).reshape(len(contents), -1)
        marks = [np.tile(np.array(side, np.int32), (len(text), 1)) for side in (before, after)]
        states = self.network.states(np.hstack([marks[0], text, marks[1]]))
        own = states[:, len(before) : len(before) + text.shape[1]]
        if self.pools:
            own = _pooled(states[:, self.subwords.n_unpooled :], own, states[:, 0], self.subwords)
        # Rounded even when fresh, so that the cache never changes a result.
        return dict(zip(contents, map(np.ndarray.tobytes, own.astype(np.float16)), strict=True))


def _pooled(seen: np.ndarray, text: np.ndarray, first: np.ndarray, words: Subwords) -> np.ndarray:
    """Each window's vector as sentence-transformers makes it, or else the mean of its text."""
    if words.pooling == "cls":
        return first
    if words.pooling == "max":
        return seen.max(axis=1)
    return (seen if words.pooling else text).mean(axis=1)


def _by_length(windows: Windows) -> Iterator[Windows]:
    """The windows that are not empty, shortest first and some at a time."""
    sizes = windows.ends - windows.starts
    order = np.argsort(sizes, kind="stable")[np.count_nonzero(sizes == 0) :]
    cuts = np.flatnonzero(np.diff(offsets_from(sizes[order])[:-1] // _PIECES_AT_ONCE)) + 1
    return (Windows(*(x[rows] for x in windows)) for rows in np.split(order, cuts) if len(rows))


def _batches(contents: list[bytes]) -> Iterator[list[bytes]]:
    for size, group in groupby(contents, len):
        alike, step = list(group), max(_PIECES_A_BATCH * np.int32().nbytes // size, 1)
        yield from (alike[start : start + step] for start in range(0, len(alike), step))
