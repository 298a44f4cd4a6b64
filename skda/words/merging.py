"""Brown's greedy merging over a window of clusters.

As in Liang (2005), a clustering's quality is Σ n_ab log(n_ab / n_a n_b) over the bigrams inside
the window, where n_a counts all of a's tokens. With f(n) = n log n, merging a and b loses

    e_a log((n_a + n_b) / n_a) + e_b log((n_a + n_b) / n_b) − shared(a, b)
    shared(a, b) = Σ_d g(n_ad, n_bd) + Σ_d g(n_da, n_db) + corner(a, b)

where e_a counts a's bigram ends in the window, g(x, y) = f(x + y) − f(x) − f(y), and the corner
corrects the four cells among a and b. g is zero unless both counts are positive, so a step costs
the word's neighbours times the window, not the window squared. f is in fixed point, so updates
to ``shared`` are exact and never drift.
"""

from typing import NamedTuple

import numpy as np

from skda._kernels import inline_kernel, inner_kernel, inner_lean_kernel, kernel, lean_kernel

_SCALE = 2.0**20
_TABLE_SIZE = 2**20
_NEVER = 2**62


class Window(NamedTuple):
    """The clusters that may merge, by slot."""

    bigrams: np.ndarray  # [0, a, b] counts a before b; [1] is its transpose
    repeats: np.ndarray  # the diagonal of bigrams, contiguous
    sizes: np.ndarray  # tokens in each cluster, 0 for a free slot
    ends: np.ndarray  # e
    end_logs: np.ndarray  # e log n
    shared: np.ndarray  # symmetric
    floor: np.ndarray  # each pair's loss is at least the floor of one of its two slots
    partner: np.ndarray  # where each floor was last reached
    table: np.ndarray  # f of small counts
    logs: np.ndarray  # their logs, on the same scale
    word_in: np.ndarray  # the word that names each slot's cluster
    slot_of: np.ndarray  # for each naming word
    parent: np.ndarray  # for each word, another word of its cluster, or itself


def empty_window(n_clusters: int, n_words: int, n_bigrams: int) -> Window:
    """Room for the clusters and one incoming word."""
    width = n_clusters + 1
    counts = np.arange(min(_TABLE_SIZE, 2 * n_bigrams + 1))
    logs = _SCALE * np.log(np.maximum(counts, 1))
    count_type = np.uint32 if n_bigrams < 2**32 else np.uint64
    return Window(
        bigrams=np.zeros((2, width, width), dtype=count_type),
        repeats=np.zeros(width, dtype=count_type),
        sizes=np.zeros(width, dtype=count_type),
        ends=np.zeros(width),
        end_logs=np.zeros(width),
        shared=np.zeros((width, width), dtype=np.int64),
        floor=np.full(width, _NEVER),
        partner=np.zeros(width, dtype=np.int64),
        table=(counts * logs).astype(np.int64),
        logs=logs,
        word_in=np.zeros(width, dtype=np.int64),
        slot_of=np.zeros(n_words, dtype=np.int64),
        parent=np.arange(n_words),
    )


@inner_lean_kernel
def _f(table: np.ndarray, n: np.uint64) -> np.int64:
    if n < np.uint64(len(table)):
        return table[n]
    return np.int64(n * (_SCALE * np.log(n)))


@inner_lean_kernel
def _g(table: np.ndarray, x: np.uint64, y: np.uint64) -> np.int64:
    return _f(table, x + y) - _f(table, x) - _f(table, y)


@inner_lean_kernel
def _log(logs: np.ndarray, n: np.uint64) -> float:
    return logs[n] if n < np.uint64(len(logs)) else _SCALE * np.log(n)


@inline_kernel
def _loss(window: Window, a: int, b: int) -> np.int64:
    joint = _log(window.logs, np.uint64(window.sizes[a] + window.sizes[b]))
    ends, end_logs = window.ends[a] + window.ends[b], window.end_logs[a] + window.end_logs[b]
    return np.int64(ends * joint - end_logs) - window.shared[a, b]


@inner_lean_kernel
def _add_ends(window: Window, a: int, count: float) -> None:
    window.ends[a] += count
    window.end_logs[a] = window.ends[a] * _log(window.logs, np.uint64(window.sizes[a]))


@inner_lean_kernel
def _add_corners(window: Window, a: int, sign: int) -> None:
    table, repeats, shared = window.table, window.repeats, window.shared[a]
    after, before, aa = window.bigrams[0, a], window.bigrams[1, a], np.uint64(repeats[a])
    for b in range(len(shared)):
        ab, ba, bb = np.uint64(after[b]), np.uint64(before[b]), np.uint64(repeats[b])
        if aa | ab | ba:
            shared[b] += sign * (
                _g(table, aa + ab, ba + bb) - _g(table, aa, ba) - _g(table, ab, bb)
            )


@inner_lean_kernel
def _grow_context(
    table: np.ndarray, shared: np.ndarray, context: np.ndarray, old: np.uint64, new: np.uint64
) -> None:
    """Update what one cluster shares with each other one, as its count in a context grows."""
    own = _f(table, new) - _f(table, old)
    for b in range(len(shared)):
        shared[b] += _f(table, new + context[b]) - _f(table, old + context[b]) - own


@inline_kernel
def _share(window: Window, x: int, y: int, amount: np.int64) -> None:
    window.shared[x, y] = window.shared[y, x] = window.shared[x, y] + amount
    window.floor[x] = min(window.floor[x], _loss(window, x, y))


@inner_kernel
def _nonzero(values: np.ndarray) -> np.ndarray:
    found, n_found = np.empty(len(values) + 1, dtype=np.uint32), 0
    for i in range(len(values)):
        found[n_found] = i
        n_found += values[i] != 0
    return found[:n_found]


@inner_lean_kernel
def _lowest(values: np.ndarray) -> int:
    """As argmin, in two passes of which the longer vectorises."""
    least = values[0]
    for i in range(len(values)):
        least = min(least, values[i])
    place = 0
    while values[place] != least:
        place += 1
    return place


@inner_lean_kernel
def _scan(window: Window, a: int) -> None:
    """Find a's best partner, and make its floor exact."""
    least, partner = np.int64(_NEVER), np.int64(0)
    for b in range(np.uint64(len(window.sizes) if window.sizes[a] else 0)):
        loss = _loss(window, a, b)
        if loss < least and window.sizes[b] and b != a:
            least, partner = loss, np.int64(b)
    window.floor[a], window.partner[a] = least, partner


@inner_lean_kernel
def _publish_row(window: Window, a: int) -> None:
    for b in range(len(window.sizes)):
        window.shared[b, a] = window.shared[a, b]
    _scan(window, a)


@inner_kernel
def _cluster_of(parent: np.ndarray, word: int) -> int:
    while parent[word] != word:
        parent[word] = parent[parent[word]]
        word = parent[word]
    return word


@inner_lean_kernel
def _add_context(window: Window, slot: int, counts: np.ndarray, neighbours: np.ndarray) -> None:
    """A new word is a context that each pair of its neighbours shares."""
    for i, x in enumerate(neighbours):
        for y in neighbours[:i]:
            if x != slot and y != slot:
                _share(window, x, y, _g(window.table, np.uint64(counts[x]), np.uint64(counts[y])))


@inner_kernel
def _add_word(window: Window, slot: int, word: int, size: int, neighbours: tuple) -> None:
    bigrams, table = window.bigrams, window.table
    window.word_in[slot], window.slot_of[word], window.sizes[slot] = word, slot, size
    for side in range(2):
        starts, others, counts = neighbours[side]
        for i in range(starts[word], starts[word + 1]):
            other = window.slot_of[_cluster_of(window.parent, others[i])]
            bigrams[side, slot, other] += counts[i]
            _add_ends(window, slot, np.float64(counts[i]))
            if other != slot:
                bigrams[1 - side, other, slot] += counts[i]
                _add_ends(window, other, np.float64(counts[i]))
    window.repeats[slot] = bigrams[0, slot, slot]
    shared = window.shared[slot]
    shared[:] = 0
    _add_corners(window, slot, np.int64(1))
    for side in range(2):
        own = bigrams[side, slot]
        contexts = _nonzero(own)
        for x in contexts:
            _grow_context(table, shared, bigrams[1 - side, x], np.uint64(0), np.uint64(own[x]))
        _add_context(window, slot, own, contexts)
    _publish_row(window, slot)


@inner_lean_kernel
def _join_contexts(
    window: Window,
    first: np.ndarray,
    second: np.ndarray,
    only_first: np.ndarray,
    contexts: np.ndarray,
) -> None:
    """Update what all pairs share as two contexts, given by their counts, become one.

    ``contexts`` are the slots that ``second`` counts, and ``only_first`` the rest of ``first``'s.
    """
    table = window.table
    for i, x in enumerate(contexts):
        old, added = np.uint64(first[x]), np.uint64(second[x])
        own = _f(table, old + added) - _f(table, old)
        for y in only_first:
            gain = _f(table, old + added + first[y]) - _f(table, old + first[y]) - own
            _share(window, x, y, gain)
        for y in contexts[:i]:
            old_y, added_y = np.uint64(first[y]), np.uint64(second[y])
            gain = _g(table, old + added, old_y + added_y) - _g(table, old, old_y)
            _share(window, x, y, gain - _g(table, added, added_y))


@inner_kernel
def _folded(counts: np.ndarray, a: int, b: int) -> np.ndarray:
    folded = counts.copy()
    folded[a], folded[b] = counts[a] + counts[b], 0
    return folded


@kernel
def _merge(window: Window, a: int, b: int) -> None:
    """Fold b, best the smaller, into a."""
    bigrams, shared = window.bigrams, window.shared[a]
    for side in range(2):
        first, second = _folded(bigrams[side, a], a, b), _folded(bigrams[side, b], a, b)
        _join_contexts(window, first, second, _nonzero(first * (second == 0)), _nonzero(second))
    _add_corners(window, a, np.int64(-1))
    for side in range(2):
        for d in _nonzero(bigrams[side, b]):
            old = np.uint64(bigrams[side, a, d])
            _grow_context(
                window.table, shared, bigrams[1 - side, d], old, old + bigrams[side, b, d]
            )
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
    _add_ends(window, a, window.ends[b])
    window.sizes[b] = window.repeats[b] = window.ends[b] = window.end_logs[b] = 0
    window.floor[b] = _NEVER
    window.repeats[a] = repeats
    _add_corners(window, a, np.int64(1))
    _publish_row(window, a)
    window.parent[window.word_in[b]] = window.word_in[a]


@lean_kernel
def _cheapest_pair(window: Window) -> tuple[int, int]:
    """The pair that loses least, larger cluster first."""
    while True:
        a = _lowest(window.floor)
        b = window.partner[a]
        if b != a and window.sizes[b] and _loss(window, a, b) == window.floor[a]:
            return (a, b) if window.sizes[a] > window.sizes[b] else (b, a)
        _scan(window, a)


@kernel
def add_words(window: Window, start: int, end: int, sizes: np.ndarray, neighbours: tuple) -> None:
    """Bring in words by rank, each time merging the cheapest pair if the window is full.

    ``neighbours`` holds, as two CSR triples, the words of no later rank that follow and
    precede each word.
    """
    for word in range(start, end):
        _add_word(window, _lowest(window.sizes), word, sizes[word], neighbours)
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
    merges = []
    for _ in range(np.count_nonzero(window.sizes) - 1):
        a, b = _cheapest_pair(window)
        _merge(window, a, b)
        merges.append((a, b))
    paths = {int(np.argmax(window.sizes)): "" if merges else "0"}
    for a, b in reversed(merges):
        paths[a], paths[b] = paths[a] + "0", paths[a] + "1"
    return paths
