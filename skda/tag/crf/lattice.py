"""Forward-backward and Viterbi over one sentence.

All arrays are flat float32, with a row of ``width`` (the padded tag count) for each token or tag.
A label is a tag's index, or -1 where any tag is allowed.
"""

from typing import Any, NamedTuple

import numpy as np

from skda._kernels import inline_kernel, inner_lean_kernel
from skda._simd import (
    SIMD_WIDTH,
    load,
    padded,
    power_of_two,
    rounded,
    simd_max,
    simd_sum,
    spread,
    store,
)

# Floors that keep every forward sum above zero, and every backward one finite, in float32.
_LEAST_LOG = -60.0
_FORBIDDEN = -1e6
_NO_TAG = -1e30


class Chain(NamedTuple):
    """Transition weights, in the forms that the kernels read."""

    n_tags: int
    width: int
    logs: np.ndarray  # [from, to], less their maximum
    factors: np.ndarray  # exp(logs), zero in the padding
    reversed_factors: np.ndarray  # [to, from]
    shift: float  # the maximum
    blank: np.ndarray  # a row of scores before any feature: zero, and no chance for the padding
    first: np.ndarray  # added to the scores of a sentence's first token
    last: np.ndarray


def make_chain(transitions: np.ndarray, allowed: np.ndarray | None = None) -> Chain:
    """Prepare transition weights; ``allowed`` is as ``allowed_transitions`` gives it."""
    n_tags, width = len(transitions), padded(len(transitions))
    penalties = np.zeros((n_tags + 1, n_tags + 1))
    if allowed is not None:
        penalties[~allowed] = _FORBIDDEN

    def flat(rows: np.ndarray, padding: float) -> np.ndarray:
        wide = np.full((len(rows), width), padding, dtype=np.float32)
        wide[:, :n_tags] = rows
        return wide.ravel()

    shift = float(transitions.max())
    logs = transitions - shift + penalties[:-1, :-1]
    factors = np.exp(np.maximum(logs, _LEAST_LOG))
    return Chain(
        n_tags,
        width,
        flat(logs, 0),
        flat(factors, 0),
        flat(factors.T, 0),
        shift,
        blank=flat(np.zeros((1, n_tags)), _NO_TAG),
        first=flat(penalties[-1:, :-1], 0),
        last=flat(penalties[:-1, -1:].T, 0),
    )


@inline_kernel
def _exp(x: Any) -> Any:
    """e^x for x <= 0, as 2^n times a Taylor polynomial of what remains."""
    x = x | spread(_LEAST_LOG)
    n = rounded(x * spread(1.4426950408889634))
    r = x - n * spread(0.6931471805599453)
    series = spread(1 / 120) + r * spread(1 / 720)
    series = spread(1 / 6) + r * (spread(1 / 24) + r * series)
    series = spread(1.0) + r * (spread(1.0) + r * (spread(0.5) + r * series))
    return series * power_of_two(n)


@inline_kernel
def _mix(
    weights: np.ndarray, at: int, step: int, rows: np.ndarray, start: int, width: int, n: int
) -> Any:
    """Σ_k weights[at + k step] rows[start + k width], in two sums that overlap in time."""
    even = odd = spread(0.0)
    for k in range(0, n - 1, 2):
        even = even + spread(weights[np.uint64(at + k * step)]) * load(rows, start + k * width)
        k += 1
        odd = odd + spread(weights[np.uint64(at + k * step)]) * load(rows, start + k * width)
    if n % 2:
        k = n - 1
        even = even + spread(weights[np.uint64(at + k * step)]) * load(rows, start + k * width)
    return even + odd


@inner_lean_kernel
def exponentiate(scores: np.ndarray, length: int, width: int, potentials: np.ndarray) -> float:
    """Set each row's potentials to exp(scores − their maximum); return the maxima's sum."""
    total = 0.0
    for row in range(0, length * width, width):
        top = load(scores, row)
        for at in range(row + SIMD_WIDTH, row + width, SIMD_WIDTH):
            top = top | load(scores, at)
        most = simd_max(top)
        total += most
        for at in range(row, row + width, SIMD_WIDTH):
            store(potentials, at, _exp(load(scores, at) - spread(most)))
    return total


@inner_lean_kernel
def fix_labels(scores: np.ndarray, labels: np.ndarray, width: int) -> None:
    """Leave each labelled token no tag but its own."""
    for t in range(len(labels)):
        if labels[t] >= 0:
            kept = scores[t * width + labels[t]]
            for at in range(t * width, (t + 1) * width, SIMD_WIDTH):
                store(scores, at, spread(_NO_TAG))
            scores[t * width + labels[t]] = kept


@inner_lean_kernel
def forward(
    chain: Chain, potentials: np.ndarray, length: int, alpha: np.ndarray, scales: np.ndarray
) -> float:
    """α_t = scale_t (α_{t−1} M) ∘ potentials_t, summing to one; return log Z."""
    n_tags, width, factors = chain.n_tags, chain.width, chain.factors
    log_z, product = (length - 1) * chain.shift, 1.0
    for t in range(length):
        row, total = t * width, spread(0.0)
        for lane in range(0, width, SIMD_WIDTH):
            values = load(potentials, row + lane)
            if t:
                values = values * _mix(alpha, row - width, 1, factors, lane, width, n_tags)
            store(alpha, row + lane, values)
            total = total + values
        mass = simd_sum(total)
        scales[t] = scale = np.float32(1) / mass
        for at in range(row, row + width, SIMD_WIDTH):
            store(alpha, at, load(alpha, at) * spread(scale))
        product *= mass
        if not 1e-200 < product < 1e200:
            log_z, product = log_z + np.log(product), 1.0
    return log_z + np.log(product)


@inner_lean_kernel
def backward(
    chain: Chain,
    potentials: np.ndarray,
    length: int,
    alpha: np.ndarray,
    scales: np.ndarray,
    weight: float,
    marginals: np.ndarray,
) -> None:
    """Add ``weight`` times each token's marginals, and turn potentials_t into scale_t β_t ∘ it."""
    n_tags, width, factors = chain.n_tags, chain.width, chain.reversed_factors
    for t in range(length - 1, -1, -1):
        for lane in range(0, width, SIMD_WIDTH):
            at, beta = t * width + lane, spread(1.0)
            if t < length - 1:
                beta = _mix(potentials, (t + 1) * width, 1, factors, lane, width, n_tags)
            store(marginals, at, load(marginals, at) + spread(weight) * load(alpha, at) * beta)
            store(potentials, at, load(potentials, at) * spread(scales[t]) * beta)


@inner_lean_kernel
def add_pair_mass(
    chain: Chain, ahead: np.ndarray, length: int, alpha: np.ndarray, weight: float, out: np.ndarray
) -> None:
    """Add what, times the chain's factors, is the expected count of each transition."""
    width = chain.width
    for tag in range(chain.n_tags):
        for lane in range(0, width, SIMD_WIDTH):
            mass = _mix(alpha, tag, width, ahead, width + lane, width, length - 1)
            store(out, tag * width + lane, load(out, tag * width + lane) + spread(weight) * mass)


@inner_lean_kernel
def viterbi(chain: Chain, scores: np.ndarray, path: np.ndarray) -> None:
    """Write the best tags; the scores become each prefix's best, relative to the last token's."""
    n_tags, width, logs = chain.n_tags, chain.width, chain.logs
    most = np.float32(0)
    for row in range(0, len(path) * width, width):
        top = spread(_NO_TAG)
        for lane in range(0, width, SIMD_WIDTH):
            best = spread(_NO_TAG if row else 0.0)
            for tag in range(n_tags if row else 0):
                before = scores[np.uint64(row - width + tag)]
                best = best | (spread(before) + load(logs, tag * width + lane))
            best = best - spread(most) + load(scores, row + lane)
            store(scores, row + lane, best)
            top = top | best
        most = simd_max(top)
    # Finding the one predecessor again is cheaper than storing all of them.
    for t in range(len(path) - 1, -1, -1):
        chosen, highest = 0, np.float32(-np.inf)
        for tag in range(n_tags):
            score = scores[np.uint64(t * width + tag)]
            if t < len(path) - 1:
                score += logs[np.uint64(tag * width + path[t + 1])]
            if score > highest:
                chosen, highest = tag, score
        path[t] = chosen
