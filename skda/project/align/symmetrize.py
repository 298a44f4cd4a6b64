"""From each token's one choice, in both directions, to a set of links."""

import numpy as np

from skda._kernels import kernel
from skda.project.align.pairs import Links, Pairs

SYMMETRIZATIONS = (
    "one-to-one",
    "union",
    "grow-diag",
    "grow-diag-final",
    "grow-diag-final-and",
    "forward",
    "reverse",
)


def symmetrize(
    pairs: Pairs, source_choices: np.ndarray, target_choices: np.ndarray, method: str
) -> Links:
    """Sorted links, given each token's position among all the other side's tokens, or -1."""
    rows = np.repeat(np.arange(len(pairs)), pairs.source.lengths)
    i, j = _join(source_choices, target_choices, method, rows)
    return Links(
        (i - pairs.source.offsets[rows[i]]).astype(np.int32),
        (j - pairs.target.offsets[rows[i]]).astype(np.int32),
        np.searchsorted(i, pairs.source.offsets),
    )


def _join(
    source_choices: np.ndarray, target_choices: np.ndarray, method: str, rows: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    choosers = np.flatnonzero(source_choices >= 0)
    mutual = target_choices[source_choices[choosers]] == choosers
    if method in ("one-to-one", "reverse"):
        i = choosers if method == "reverse" else choosers[mutual]
        return i, source_choices[i]
    j = np.flatnonzero(target_choices >= 0)
    i = target_choices[j]
    if method != "forward":
        i = np.concatenate([i, choosers[~mutual]])
        j = np.concatenate([j, source_choices[choosers[~mutual]]])
    order = np.argsort(i * len(target_choices) + j, kind="stable")
    i, j = i[order], j[order]
    if method in ("forward", "union"):
        return i, j
    kept = (source_choices[i] == j) & (target_choices[j] == i)
    free_ends = {"grow-diag": 3, "grow-diag-final": 1, "grow-diag-final-and": 2}[method]
    _grow(i, j, rows[i], kept, len(source_choices), len(target_choices), free_ends)
    return i[kept], j[kept]


@kernel
def _touches_kept(i: np.ndarray, j: np.ndarray, rows: np.ndarray, kept: np.ndarray, n: int) -> bool:
    for step in (-1, 1):
        m = n + step
        while 0 <= m < len(i) and rows[m] == rows[n] and abs(i[m] - i[n]) <= 1:
            if kept[m] and abs(j[m] - j[n]) <= 1:
                return True
            m += step
    return False


@kernel
def _grow(
    i: np.ndarray,
    j: np.ndarray,
    rows: np.ndarray,
    kept: np.ndarray,
    n_source: int,
    n_target: int,
    free_ends: int,
) -> None:
    """Koehn's heuristic: add neighbours of kept links that cover a new word, until none is left.

    Then add any link with at least ``free_ends`` uncovered words.
    """
    source_free, target_free = np.ones(n_source, np.int8), np.ones(n_target, np.int8)
    for n in range(len(i)):
        if kept[n]:
            source_free[i[n]] = target_free[j[n]] = 0
    growing, final = True, False
    while not final:
        growing, final = False, not growing
        for n in range(len(i)):
            free = source_free[i[n]] + target_free[j[n]]
            if free and (free >= free_ends if final else _touches_kept(i, j, rows, kept, n)):
                kept[n] = growing = True
                source_free[i[n]] = target_free[j[n]] = 0
