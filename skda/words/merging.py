"""Brown's greedy merging over a window of clusters.

With f(n) = n log n, the mutual information of adjacent clusters is, up to a constant,
Σ f(n_ab) − 2 Σ f(n_a). Merging a and b therefore loses

    2 g(n_a, n_b) − Σ_d g(n_ad, n_bd) − Σ_d g(n_da, n_db) − corner(a, b)

where g(x, y) = f(x + y) − f(x) − f(y), and the corner corrects the four cells among a and b.
g is zero unless both counts are positive, so a step costs the word's neighbours times the
window, not the window squared. f is in fixed point: updates are exact and never drift.

Slot 0 of the window is the sentence boundary, a context that merges with nothing.
"""

from typing import NamedTuple

import numpy as np

from skda._kernels import kernel

_SCALE = 2.0**20
_TABLE_SIZE = 2**20
_NEVER = 2**62


class Window(NamedTuple):
    """The clusters that may merge, by slot."""

    bigrams: np.ndarray  # [0, a, b] counts a before b; [1] is its transpose
    repeats: np.ndarray  # the diagonal of bigrams, contiguous
    sizes: np.ndarray  # tokens in each cluster, 0 for the boundary and free slots
    loss: np.ndarray  # symmetric
    floor: np.ndarray  # each pair's loss is at least the floor of one of its two slots
    table: np.ndarray  # f of small counts
    word_in: np.ndarray  # the word that names each slot's cluster
    slot_of: np.ndarray  # for each naming word
    parent: np.ndarray  # for each word, another word of its cluster, or itself


def empty_window(n_clusters: int, n_words: int, n_bigrams: int) -> Window:
    """Room for the boundary, the clusters and one incoming word."""
    width = n_clusters + 2
    counts = np.arange(min(_TABLE_SIZE, 2 * n_bigrams + 1))
    count_type = np.uint32 if n_bigrams < 2**32 else np.uint64
    return Window(
        bigrams=np.zeros((2, width, width), dtype=count_type),
        repeats=np.zeros(width, dtype=count_type),
        sizes=np.zeros(width, dtype=count_type),
        loss=np.full((width, width), _NEVER),
        floor=np.full(width, _NEVER),
        table=(_SCALE * counts * np.log(np.maximum(counts, 1))).astype(np.int64),
        word_in=np.zeros(width, dtype=np.int64),
        slot_of=np.zeros(n_words + 1, dtype=np.int64),
        parent=np.arange(n_words + 1),
    )


@kernel
def _f(table: np.ndarray, n: np.uint64) -> np.int64:
    if n < np.uint64(len(table)):
        return table[n]
    return np.int64(_SCALE * n * np.log(n))


@kernel
def _g(table: np.ndarray, x: np.uint64, y: np.uint64) -> np.int64:
    return _f(table, x + y) - _f(table, x) - _f(table, y)


@kernel
def _add_own_terms(window: Window, a: int, sign: int) -> None:
    """The parts of a's losses that involve no third cluster."""
    table, sizes, repeats, loss = window.table, window.sizes, window.repeats, window.loss[a]
    after, before = window.bigrams[0, a], window.bigrams[1, a]
    size, aa = np.uint64(sizes[a]), np.uint64(repeats[a])
    for b in range(len(sizes)):
        loss[b] += 2 * sign * _g(table, size, np.uint64(sizes[b]))
    for b in range(len(sizes)):
        ab, ba, bb = np.uint64(after[b]), np.uint64(before[b]), np.uint64(repeats[b])
        if aa or ab or ba:
            corner = _g(table, aa + ab, ba + bb) - _g(table, aa, ba) - _g(table, ab, bb)
            loss[b] -= sign * corner


@kernel
def _grow_context(
    table: np.ndarray, loss: np.ndarray, context: np.ndarray, old: np.uint64, new: np.uint64
) -> None:
    """Update one cluster's losses as its count in one context grows."""
    own = _f(table, new) - _f(table, old)
    for b in range(len(loss)):
        loss[b] -= _f(table, new + context[b]) - _f(table, old + context[b]) - own


@kernel
def _lower(window: Window, x: int, y: int, amount: np.int64) -> None:
    loss = window.loss[x, y] - amount
    window.loss[x, y] = window.loss[y, x] = loss
    window.floor[x] = min(window.floor[x], loss)


@kernel
def _nonzero(values: np.ndarray) -> np.ndarray:
    found, n_found = np.empty(len(values) + 1, dtype=np.uint32), 0
    for i in range(len(values)):
        found[n_found] = i
        n_found += values[i] != 0
    return found[:n_found]


@kernel
def _lowest(values: np.ndarray) -> int:
    """As argmin, in two passes of which the longer vectorises."""
    least = values[0]
    for i in range(len(values)):
        least = min(least, values[i])
    place = 0
    while values[place] != least:
        place += 1
    return place


@kernel
def _publish_row(window: Window, a: int) -> None:
    """Mirror a's new losses, and let its floor vouch for them."""
    loss, sizes = window.loss, window.sizes
    for b in range(len(sizes)):
        if b == a or sizes[b] == 0 or sizes[a] == 0:
            loss[a, b] = _NEVER
        loss[b, a] = loss[a, b]
    window.floor[a] = loss[a, _lowest(loss[a])]


@kernel
def _cluster_of(parent: np.ndarray, word: int) -> int:
    while parent[word] != word:
        parent[word] = parent[parent[word]]
        word = parent[word]
    return word


@kernel
def _add_word(window: Window, slot: int, word: int, size: int, neighbours: tuple) -> None:
    bigrams, table = window.bigrams, window.table
    window.word_in[slot], window.slot_of[word], window.sizes[slot] = word, slot, size
    for side in range(2):
        starts, others, counts = neighbours[side]
        for i in range(starts[word], starts[word + 1]):
            other = window.slot_of[_cluster_of(window.parent, others[i])]
            bigrams[side, slot, other] += counts[i]
            if other != slot:
                bigrams[1 - side, other, slot] += counts[i]
    window.repeats[slot] = bigrams[0, slot, slot]
    loss = window.loss[slot]
    loss[:] = 0
    _add_own_terms(window, slot, np.int64(1))
    for side in range(2):
        own = bigrams[side, slot]
        contexts = _nonzero(own)
        for x in contexts:
            _grow_context(table, loss, bigrams[1 - side, x], np.uint64(0), np.uint64(own[x]))
        # The word is also a new context for each pair of its neighbours.
        for i, x in enumerate(contexts):
            for y in contexts[:i]:
                if x != slot and y != slot:
                    _lower(window, x, y, _g(table, np.uint64(own[x]), np.uint64(own[y])))
    _publish_row(window, slot)


@kernel
def _join_contexts(window: Window, first: np.ndarray, second: np.ndarray) -> None:
    """Update all other pairs' losses as two contexts, given by their counts, become one."""
    table, contexts = window.table, _nonzero(second)
    only_first = [y for y in _nonzero(first) if second[y] == 0]
    for i, x in enumerate(contexts):
        old, added = np.uint64(first[x]), np.uint64(second[x])
        own = _f(table, old + added) - _f(table, old)
        for y in only_first:
            gain = _f(table, old + added + first[y]) - _f(table, old + first[y]) - own
            _lower(window, x, y, gain)
        for y in contexts[:i]:
            old_y, added_y = np.uint64(first[y]), np.uint64(second[y])
            gain = _g(table, old + added, old_y + added_y) - _g(table, old, old_y)
            _lower(window, x, y, gain - _g(table, added, added_y))


@kernel
def _folded(counts: np.ndarray, a: int, b: int) -> np.ndarray:
    folded = counts.copy()
    folded[a], folded[b] = counts[a] + counts[b], 0
    return folded


@kernel
def _merge(window: Window, a: int, b: int) -> None:
    """Fold b, best the smaller, into a."""
    bigrams, loss = window.bigrams, window.loss[a]
    for side in range(2):
        _join_contexts(window, _folded(bigrams[side, a], a, b), _folded(bigrams[side, b], a, b))
    _add_own_terms(window, a, np.int64(-1))
    for side in range(2):
        for d in _nonzero(bigrams[side, b]):
            old = np.uint64(bigrams[side, a, d])
            _grow_context(window.table, loss, bigrams[1 - side, d], old, old + bigrams[side, b, d])
    repeats = bigrams[0, a, a] + bigrams[0, a, b] + bigrams[0, b, a] + bigrams[0, b, b]
    for side in range(2):
        for d in _nonzero(bigrams[side, b]):
            bigrams[side, a, d] = bigrams[1 - side, d, a] = (
                bigrams[side, a, d] + bigrams[side, b, d]
            )
            bigrams[side, b, d] = bigrams[1 - side, d, b] = 0
    for side in range(2):
        bigrams[side, a, a], bigrams[side, a, b], bigrams[side, b, a] = repeats, 0, 0
    window.sizes[a] += window.sizes[b]
    window.sizes[b] = window.repeats[b] = 0
    window.repeats[a] = repeats
    _add_own_terms(window, a, np.int64(1))
    _publish_row(window, a)
    window.parent[window.word_in[b]] = window.word_in[a]


@kernel
def _cheapest_pair(window: Window) -> tuple[int, int]:
    """The pair that loses least, larger cluster first."""
    while True:
        a = _lowest(window.floor)
        b = _lowest(window.loss[a])
        if window.loss[a, b] <= window.floor[a]:
            return (a, b) if window.sizes[a] > window.sizes[b] else (b, a)
        window.floor[a] = window.loss[a, b]


@kernel
def add_words(window: Window, start: int, end: int, sizes: np.ndarray, neighbours: tuple) -> None:
    """Bring in words by rank, each time merging the cheapest pair if the window is full.

    ``neighbours`` holds, as two CSR triples, the words of no later rank that follow and
    precede each word.
    """
    for word in range(start, end):
        _add_word(window, 1 + _lowest(window.sizes[1:]), word, sizes[word], neighbours)
        if word >= len(window.sizes) - 1:
            a, b = _cheapest_pair(window)
            _merge(window, a, b)


def flat_clusters(window: Window) -> np.ndarray:
    """Each word's slot."""
    roots = window.parent
    while not np.array_equal(roots, jumped := roots[roots]):
        roots = jumped
    return window.slot_of[roots]


def merge_to_tree(window: Window) -> dict[int, str]:
    """Merge the remaining clusters down to one, and give each slot its path from the root."""
    for free in np.flatnonzero(window.sizes == 0):
        _publish_row(window, free)
    merges = []
    for _ in range(np.count_nonzero(window.sizes) - 1):
        a, b = _cheapest_pair(window)
        _merge(window, a, b)
        _publish_row(window, b)
        merges.append((a, b))
    paths = {int(np.argmax(window.sizes)): "" if merges else "0"}
    for a, b in reversed(merges):
        paths[a], paths[b] = paths[a] + "0", paths[a] + "1"
    return paths
