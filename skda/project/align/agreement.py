"""Both directions' HMMs over one lexicon, and the links on which they agree."""

from typing import NamedTuple

import numpy as np

from skda._kernels import kernel, vector_kernel
from skda.project.align.hmm import UNLINKED, count_moves, link_posteriors, padded
from skda.project.align.lexicon import Lexicon, find_slot

_PRIOR_STRENGTH = np.float32(8)
_LIKE_SPELLING_COUNT = np.float32(3)
_LEAST_COUNT = np.float32(0.02)


class Side(NamedTuple):
    """One language's text, and the parameters of the HMM in which its tokens choose.

    ``words``, ``spellings``, ``frequencies`` and ``classes`` (rows of ``moves``) have an entry
    for each token, and ``choices`` receives each token's position on the other side.
    """

    offsets: np.ndarray
    words: np.ndarray
    spellings: np.ndarray
    frequencies: np.ndarray
    classes: np.ndarray
    moves: np.ndarray
    choices: np.ndarray


@vector_kernel
def _pair_counts(lexicon: Lexicon, source: Side, target: Side, pair: int) -> np.ndarray:
    """The lexicon's count for every target and source token, and more for a like spelling."""
    first, last = source.offsets[pair], source.offsets[pair + 1]
    words, spellings = source.words[first:last], source.spellings[first:last]
    start = target.offsets[pair]
    keys, known = lexicon.keys, lexicon.counts
    counts = np.empty((target.offsets[pair + 1] - start, len(words)), dtype=np.float32)
    for j in range(len(counts)):
        word, spelling = target.words[start + j], target.spellings[start + j]
        for i in range(len(words)):
            counts[j, i] = known[find_slot(keys, np.int64(words[i]) << 32 | word)]
        for i in range(len(words)):
            counts[j, i] += _LIKE_SPELLING_COUNT * np.float32(spellings[i] == spelling)
    return counts


@vector_kernel
def _posteriors(
    counts: np.ndarray, side: Side, other: Side, other_totals: np.ndarray, pair: int
) -> np.ndarray:
    """Link posteriors when the tokens of ``side``, the rows of ``counts``, choose.

    p(f | e) = (count(e, f) + strength * p(f)) / (count(e) + strength)
    """
    n_tokens, n = counts.shape
    norms = np.empty(n, dtype=np.float32)
    for i in range(n):
        norms[i] = 1 / (other_totals[other.words[other.offsets[pair] + i]] + _PRIOR_STRENGTH)
    emission = np.zeros((n_tokens, padded(n)), dtype=np.float32)
    unlinked = np.empty(n_tokens, dtype=np.float32)
    moves = np.empty((n_tokens, UNLINKED + 1), dtype=np.float32)
    for token in range(n_tokens):
        for move in range(UNLINKED + 1):
            moves[token, move] = side.moves[side.classes[side.offsets[pair] + token], move]
        frequency = side.frequencies[side.offsets[pair] + token]
        for i in range(n):
            emission[token, i] = (counts[token, i] + _PRIOR_STRENGTH * frequency) * norms[i]
        unlinked[token] = moves[token, UNLINKED] * frequency
    return link_posteriors(emission, unlinked, n, moves)


@kernel
def _choose(
    own: np.ndarray, opposite: np.ndarray, start: int, threshold: float, choices: np.ndarray
) -> None:
    """Give each token the position with the best mean posterior, if above the threshold."""
    for token in range(len(own)):
        best, choice = np.float32(2 * threshold), -1
        for i in range(len(opposite)):
            score = own[token, i] + opposite[i, token]
            if score > best:
                best, choice = score, start + i
        choices[token] = choice


@kernel
def align_pairs(
    lexicon: Lexicon, source: Side, target: Side, pairs: np.ndarray, threshold: float, soft: bool
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Fill in both sides' choices; return lexicon keys, their expected counts and move counts.

    A link counts as the product of its two posteriors or, if ``soft``, as the root of that,
    which lets a lexicon grow from nothing.
    """
    n_tokens = 0
    for pair in pairs:
        n_tokens += target.offsets[pair + 1] - target.offsets[pair]
        n_tokens += source.offsets[pair + 1] - source.offsets[pair]
    # A pair's counts sum to no more than half its tokens.
    keys = np.empty(int(n_tokens / (2 * _LEAST_COUNT)) + 1, dtype=np.int64)
    expected = np.empty(len(keys), dtype=np.float32)
    moves = np.zeros((2, *source.moves.shape))
    least, n = _LEAST_COUNT * _LEAST_COUNT if soft else _LEAST_COUNT, 0
    for pair in pairs:
        s, t = source.offsets[pair], target.offsets[pair]
        counts = _pair_counts(lexicon, source, target, pair)
        forward = _posteriors(counts, target, source, lexicon.source_totals, pair)
        reverse = _posteriors(counts.T.copy(), source, target, lexicon.target_totals, pair)
        for j in range(len(forward)):
            for i in range(len(reverse)):
                both = forward[j, i] * reverse[i, j]
                if both > least:
                    keys[n] = np.int64(source.words[s + i]) << 32 | target.words[t + j]
                    expected[n] = np.sqrt(both) if soft else both
                    n += 1
        source_choices = source.choices[s : s + len(reverse)]
        target_choices = target.choices[t : t + len(forward)]
        _choose(reverse, forward, t, threshold, source_choices)
        _choose(forward, reverse, s, threshold, target_choices)
        count_moves(source_choices, source.classes[s:], t, moves[0])
        count_moves(target_choices, target.classes[t:], s, moves[1])
    return keys[:n].copy(), expected[:n].copy(), moves
