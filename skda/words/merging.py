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

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skda._kernels import inline_kernel, inner_lean_kernel, lean_kernel

_SCALE = 2.0**20
_TABLE_SIZE = 2**20
_NEVER = 2**62
_ROWS_AT_ONCE = 32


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
    spare: np.ndarray  # room for three rows of numbers
    slots: np.ndarray  # and for a list of slots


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
        spare=np.zeros((3, width + 1), dtype=np.int64),
        slots=np.zeros(width + 1, dtype=np.uint32),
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
def _cost(window: Window, size: int, ends: float, end_log: float, b: int) -> np.int64:
    """The loss of merging b with a cluster of these totals, but for what the two share."""
    joint = _log(window.logs, np.uint64(size + window.sizes[b]))
    return np.int64((ends + window.ends[b]) * joint - (end_log + window.end_logs[b]))


@inline_kernel
def _loss(window: Window, a: int, b: int) -> np.int64:
    return (
        _cost(window, window.sizes[a], window.ends[a], window.end_logs[a], b) - window.shared[a, b]
    )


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


@inner_lean_kernel
def _nonzero(values: np.ndarray, found: np.ndarray) -> int:
    """List the places of the values that are not zero, and return their number."""
    n_found = 0
    for i in range(len(values)):
        found[n_found] = i
        n_found += values[i] != 0
    return n_found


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


@inner_lean_kernel
def _cluster_of(parent: np.ndarray, word: int) -> int:
    while parent[word] != word:
        parent[word] = parent[parent[word]]
        word = parent[word]
    return word


@inner_lean_kernel
def _add_context(window: Window, slot: int, counts: np.ndarray, neighbours: np.ndarray) -> None:
    """A new word is a context that each pair of its neighbours shares."""
    for i in range(len(neighbours)):
        x = neighbours[i]
        for y in neighbours[:i]:
            if x != slot and y != slot:
                _share(window, x, y, _g(window.table, np.uint64(counts[x]), np.uint64(counts[y])))


@inner_lean_kernel
def _enter(window: Window, slot: int, word: int, size: int, neighbours: tuple) -> None:
    """Count a word into a free slot, and work out what it shares with each cluster."""
    bigrams, table, shared = window.bigrams, window.table, window.shared[slot]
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
    for b in range(len(shared)):
        shared[b] = 0
    _add_corners(window, slot, np.int64(1))
    for side in range(2):
        own = bigrams[side, slot]
        for x in window.slots[: _nonzero(own, window.slots)]:
            _grow_context(table, shared, bigrams[1 - side, x], np.uint64(0), np.uint64(own[x]))


@inner_lean_kernel
def _join_contexts(window: Window, side: int, a: int, b: int) -> None:
    """Update what all pairs share, as the contexts a and b become one.

    With counts u and v in the two, x and y gain nothing unless one of them has a v, and else
    g(u_x + u_y, v_x + v_y) − g(u_x, v_x) − g(u_y, v_y).
    """
    table, slots, shared, n = window.table, window.slots, window.shared, 0
    first, second, gains = window.spare[0], window.spare[1], window.spare[2]
    counts = window.bigrams[side]
    for in_second in range(2):
        n_first_only = n
        for x in range(len(counts)):
            u = counts[a, x] + (counts[a, b] if x == a else 0)
            v = counts[b, x] + (counts[b, b] if x == a else 0)
            slots[n], first[n], second[n] = x, u, v
            n += (x != b) & ((v != 0) == in_second) & (u + v != 0)
    for i in range(n):
        gains[i] = _g(table, np.uint64(first[i]), np.uint64(second[i]))
    for i in range(n_first_only, n):
        x, u, v, own = slots[i], np.uint64(first[i]), np.uint64(second[i]), gains[i]
        least, size, ends, end_log = (
            window.floor[x],
            window.sizes[x],
            window.ends[x],
            window.end_logs[x],
        )
        for j in range(np.uint64(i)):
            y = slots[j]
            gain = _g(table, u + np.uint64(first[j]), v + np.uint64(second[j])) - own - gains[j]
            shared[x, y] = shared[y, x] = total = shared[x, y] + gain
            least = min(least, _cost(window, size, ends, end_log, y) - total)
        window.floor[x] = least


@inner_lean_kernel
def _fold_counts(window: Window, a: int, b: int) -> None:
    """Give b's words and counts to a."""
    bigrams = window.bigrams
    repeats = bigrams[0, a, a] + bigrams[0, a, b] + bigrams[0, b, a] + bigrams[0, b, b]
    for side in range(2):
        for d in window.slots[: _nonzero(bigrams[side, b], window.slots)]:
            total = bigrams[side, a, d] + bigrams[side, b, d]
            bigrams[side, a, d] = bigrams[1 - side, d, a] = total
            bigrams[side, b, d] = bigrams[1 - side, d, b] = 0
    for side in range(2):
        bigrams[side, a, a], bigrams[side, a, b], bigrams[side, b, a] = repeats, 0, 0
    window.sizes[a] += window.sizes[b]
    _add_ends(window, a, window.ends[b])
    window.sizes[b] = window.repeats[b] = window.ends[b] = window.end_logs[b] = 0
    window.floor[b], window.repeats[a] = _NEVER, repeats
    window.parent[window.word_in[b]] = window.word_in[a]


@lean_kernel
def merge(window: Window, a: int, b: int) -> None:
    """Fold b, best the smaller, into a."""
    bigrams, shared = window.bigrams, window.shared[a]
    for side in range(2):
        _join_contexts(window, side, a, b)
    _add_corners(window, a, np.int64(-1))
    for side in range(2):
        for d in window.slots[: _nonzero(bigrams[side, b], window.slots)]:
            old = np.uint64(bigrams[side, a, d])
            _grow_context(
                window.table, shared, bigrams[1 - side, d], old, old + bigrams[side, b, d]
            )
    _fold_counts(window, a, b)
    _add_corners(window, a, np.int64(1))
    _publish_row(window, a)


@lean_kernel
def cheapest_pair(window: Window) -> tuple[int, int, int]:
    """The pair that loses least, larger cluster first, and its loss."""
    while True:
        a = _lowest(window.floor)
        b, loss = window.partner[a], window.floor[a]
        if b != a and window.sizes[b] and _loss(window, a, b) == loss:
            return (a, b, loss) if window.sizes[a] > window.sizes[b] else (b, a, loss)
        _scan(window, a)


@lean_kernel
def add_words(
    window: Window,
    slot: int,
    start: int,
    end: int,
    sizes: np.ndarray,
    neighbours: tuple,
    limit: int,
) -> int:
    """Bring words through a free slot; return the first that stays in it, or ``end``.

    A word that loses under ``limit`` joins its best cluster at once, after which ``shared`` is
    out of date until ``refresh``. ``neighbours`` holds, as two CSR triples, the words of no later
    rank that follow and precede each word.
    """
    for word in range(start, end):
        _enter(window, slot, word, sizes[word], neighbours)
        _scan(window, slot)
        if window.floor[slot] >= limit:
            for side in range(2):
                own = window.bigrams[side, slot]
                _add_context(window, slot, own, window.slots[: _nonzero(own, window.slots)])
            for b in range(len(window.sizes)):
                window.shared[b, slot] = window.shared[slot, b]
            return word
        _fold_counts(window, window.partner[slot], slot)
    return end


@lean_kernel
def _share_with_earlier(window: Window, first: int, end: int, columns: tuple) -> None:
    """Work out afresh what some clusters share with those in earlier slots."""
    table = window.table
    for a in range(first, end):
        shared = window.shared[a]
        for side in range(2):
            starts, slots, counts = columns[side]
            for d in range(len(shared)):
                own = np.uint64(window.bigrams[side, a, d])
                for i in range(np.uint64(starts[d]), np.uint64(starts[d + 1] if own else 0)):
                    if slots[i] >= a:
                        break
                    shared[np.uint32(slots[i])] += _g(table, own, np.uint64(counts[i]))
        _add_corners(window, a, np.int64(1))


def refresh(window: Window, run: Callable) -> None:
    """Bring ``shared`` and the floors up to date with the counts, on threads."""
    columns = tuple(as_triple(sparse.csr_array(window.bigrams[side])) for side in (1, 0))
    window.shared[:] = 0
    starts = range(0, len(window.sizes), _ROWS_AT_ONCE)
    ends = [*starts[1:], len(window.sizes)]
    run(lambda rows: _share_with_earlier(window, *rows, columns), zip(starts, ends, strict=True))
    earlier = np.tril(window.shared, -1)
    np.add(earlier, earlier.T, out=window.shared)
    window.floor[:] = np.where(window.sizes, -_NEVER, _NEVER)


def as_triple(counts: sparse.csr_array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A CSR matrix's arrays, in the one set of types that the kernels are compiled for."""
    return counts.indptr.astype(np.int64), counts.indices.astype(np.int32), counts.data.astype(int)
