"""The order of Brown's merges: the frequent words, the rare ones, and then the tree.

Keeping every pair's loss up to date is most of the work. But past the first few thousand words,
a new word loses far less by joining a cluster than any two clusters would by merging. While that
holds by a wide margin, pairs of clusters are not looked at.
"""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from skda._progress import progress
from skda._threads import thread_map
from skda.words.merging import (
    Window,
    add_words,
    as_triple,
    cheapest_pair,
    empty_window,
    merge,
    refresh,
)

_WORDS_AT_ONCE = 200  # short enough for Ctrl-C and the progress bar to be prompt
# Shares of the cheapest pair's loss: the shortcut starts once a whole batch of words loses under
# the first, and ends at a word that loses the second.
_CLEAR, _CLOSE = 0.7, 0.85
_NO_LIMIT = -(2**62)


def cluster_paths(
    bigrams: sparse.csr_array, sizes: np.ndarray, n_clusters: int, n_jobs: int | None
) -> list[str]:
    """The path of each word, given counts over the words by rank."""
    window = empty_window(min(n_clusters, len(sizes)), len(sizes), int(sizes.sum()))
    neighbours = tuple(as_triple(sparse.tril(side, format="csr")) for side in (bigrams, bigrams.T))
    with thread_map(n_jobs) as run:
        _add_all(window, sizes, neighbours, run)
    roots = window.parent
    while not np.array_equal(roots, jumped := roots[roots]):
        roots = jumped
    slots = window.slot_of[roots].tolist()
    return list(map(_merge_to_tree(window).__getitem__, slots))


def _add_all(window: Window, sizes: np.ndarray, neighbours: tuple, run: Callable) -> None:
    def add(start: int, end: int, limit: int) -> int:
        return add_words(window, int(window.sizes.argmin()), start, end, sizes, neighbours, limit)

    def add_exactly(start: int, end: int) -> Iterator[float]:
        for word in range(start, end):
            add(word, word + 1, _NO_LIMIT)
            yield _merge_cheapest(window)[2] if window.sizes.all() else np.inf

    limit, clear_batches, needed = _NO_LIMIT, 0, 1
    for start in progress("Clustering", range(0, len(sizes), _WORDS_AT_ONCE)):
        end = min(start + _WORDS_AT_ONCE, len(sizes))
        if limit != _NO_LIMIT:
            if (start := add(start, end, limit) + 1) > end:
                continue
            refresh(window, run)
            _merge_cheapest(window)
            # A refresh is costly, so each false start doubles the evidence for the next.
            limit, clear_batches, needed = _NO_LIMIT, 0, 2 * needed
        greatest = max(add_exactly(start, end), default=np.inf)
        least = cheapest_pair(window)[2] if np.count_nonzero(window.sizes) > 1 else 0
        clear_batches = clear_batches + 1 if greatest < _CLEAR * least else 0
        if clear_batches >= needed:
            limit = int(_CLOSE * least)
    if limit != _NO_LIMIT:
        refresh(window, run)


def _merge_cheapest(window: Window) -> tuple[int, int, int]:
    a, b, loss = cheapest_pair(window)
    merge(window, a, b)
    return a, b, loss


def _merge_to_tree(window: Window) -> dict[int, str]:
    """Merge the remaining clusters down to one, and give each slot its path from the root."""
    merges = [_merge_cheapest(window) for _ in range(np.count_nonzero(window.sizes) - 1)]
    paths = {int(np.argmax(window.sizes)): "" if merges else "0"}
    for a, b, _ in reversed(merges):
        paths[a], paths[b] = paths[a] + "0", paths[a] + "1"
    return paths
