"""The alignment HMM of one direction: each token picks a token of the other sentence, or none.

A path scores the product of its steps. From position ``p``, a token moves to position ``i`` with
weight ``(near[i - p + REACH] + far / n) * emission[token, i]``, or stays at ``p`` unlinked with
weight ``unlinked[token]``. Paths start before the first position. Only jumps within ``REACH``
have a weight of their own, so a step costs ``n`` rather than ``n ** 2``.

Each token has its own row of ``jumps``: ``near``, then ``far``. Rows of ``emission`` are padded
with zeros to whole vectors.
"""

import numpy as np

from skda._kernels import kernel, vector_kernel

REACH = 7
N_NEAR = FAR = 2 * REACH + 1
UNLINKED = FAR + 1
_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel
def padded(n: int) -> int:
    return (n + 7) // 8 * 8


@vector_kernel
def link_posteriors(
    emission: np.ndarray, unlinked: np.ndarray, n: int, jumps: np.ndarray
) -> np.ndarray:
    """The probability of each link, by scaled forward-backward; shaped like ``emission``."""
    n_tokens, width = len(unlinked), emission.shape[1]
    posterior = np.empty((n_tokens, width), dtype=np.float32)
    scales = np.empty(n_tokens, dtype=np.float32)
    at = np.zeros(width + 2 * REACH, dtype=np.float32)
    at[REACH - 1] = 1
    for token in range(n_tokens):
        linked, far = _ZERO, jumps[token, FAR] / np.float32(n)
        for i in range(width):
            arriving = far
            for d in range(N_NEAR):
                arriving += jumps[token, N_NEAR - 1 - d] * at[i + d]
            posterior[token, i] = arriving * emission[token, i]
            linked += posterior[token, i]
        scale = scales[token] = _ONE / (linked + unlinked[token])
        stay = unlinked[token] * scale
        at[REACH - 1] *= stay
        for i in range(width):
            at[i + REACH] = at[i + REACH] * stay + posterior[token, i] * scale

    rest = np.ones(width, dtype=np.float32)
    at[:] = 0
    for token in range(n_tokens - 1, -1, -1):
        scale, anywhere, far = scales[token], _ZERO, jumps[token, FAR] / np.float32(n)
        for i in range(width):
            posterior[token, i] *= rest[i] * scale
            at[i + REACH] = emission[token, i] * rest[i] * scale
            anywhere += at[i + REACH]
        stay = unlinked[token] * scale
        for i in range(width):
            leaving = far * anywhere + stay * rest[i]
            for d in range(N_NEAR):
                leaving += jumps[token, d] * at[i + d]
            rest[i] = leaving
    return posterior


@kernel
def count_moves(choices: np.ndarray, classes: np.ndarray, start: int, counts: np.ndarray) -> None:
    """Count each class's moves along a sentence's choices of position, which begin at ``start``."""
    previous = start - 1
    for token in range(len(choices)):
        move = UNLINKED
        if choices[token] >= 0:
            jump = choices[token] - previous
            move = jump + REACH if abs(jump) <= REACH else FAR
            previous = choices[token]
        counts[classes[token], move] += 1
