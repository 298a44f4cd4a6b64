"""The CRF's loss and gradient.

The loss is Σ_s weight_s (log Z_s − log Z_s(labels)). The second sum runs over the paths that
agree with the known labels: just one path where all are known. A margin is taken off each known
label's score first, and a prior's potentials, which stay fixed, are added. Parameters are the state
weights in the order of their pattern, then the transition weights row by row.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import sparse

from skda._kernels import inner_lean_kernel, lean_kernel
from skda._simd import SIMD_WIDTH, load, padded, spread, store
from skda._threads import even_ranges
from skda.tag.crf.decoder import Potentials, widened
from skda.tag.crf.emissions import (
    CONTEXTS_AT_ONCE,
    Design,
    add_context_errors,
    add_gradient,
    add_row,
    aligned_zeros,
    lay_out,
    score_contexts,
    score_tokens,
)
from skda.tag.crf.lattice import (
    Chain,
    add_pair_mass,
    backward,
    exponentiate,
    fix_labels,
    forward,
    make_chain,
)
from skda.tag.features.attribute_matrix import AttributeMatrix

_MOST_SHARDS = 32


class Scratch(NamedTuple):
    """Room for one sentence."""

    scores: np.ndarray
    potentials: np.ndarray
    alpha: np.ndarray
    errors: np.ndarray
    scales: np.ndarray
    pair_mass: np.ndarray


class _Shard(NamedTuple):
    """One thread's share of the work, and its own sums."""

    sentences: tuple[int, int]
    contexts: tuple[int, int]
    scratch: Scratch
    context_errors: np.ndarray
    gradient: np.ndarray
    pair_mass: np.ndarray  # float64
    pair_counts: np.ndarray
    losses: np.ndarray  # of every sentence, and so shared


@inner_lean_kernel
def expect(chain: Chain, scratch: Scratch, length: int, weight: float) -> float:
    """Add ``weight`` times the expected tags and transitions; return log Z."""
    scores, potentials, alpha, errors, scales, pair_mass = scratch
    log_z = exponentiate(scores, length, chain.width, potentials)
    log_z += forward(chain, potentials, length, alpha, scales)
    backward(chain, potentials, length, alpha, scales, weight, errors)
    add_pair_mass(chain, potentials, length, alpha, weight, pair_mass)
    return log_z


@inner_lean_kernel
def observe(
    chain: Chain, scratch: Scratch, labels: np.ndarray, weight: float, pair_counts: np.ndarray
) -> float:
    """Take ``weight`` times the labels' counts off the expected ones; return log Z(labels)."""
    width, scores, errors, logs = chain.width, scratch.scores, scratch.errors, chain.logs
    for label in labels:
        if label < 0:
            fix_labels(scores, labels, width)
            return expect(chain, scratch, len(labels), -weight)
    score = (len(labels) - 1) * chain.shift
    for t in range(len(labels)):
        score += scores[t * width + labels[t]]
        errors[t * width + labels[t]] -= weight
        if t:
            score += logs[labels[t - 1] * width + labels[t]]
            pair_counts[labels[t - 1] * width + labels[t]] += weight
    return score


@lean_kernel
def _shard_loss(
    design: Design,
    labels: np.ndarray,
    sentence_weights: np.ndarray,
    margin: float,
    prior: np.ndarray,
    token_errors: np.ndarray,
    weights: np.ndarray,
    context_scores: np.ndarray,
    chain: Chain,
    shard: _Shard,
) -> None:
    scratch, width = shard.scratch, chain.width
    scores, errors = scratch.scores, scratch.errors
    recent_mass, pair_mass = scratch.pair_mass, shard.pair_mass
    for sentence in range(*shard.sentences):
        first, end = design.offsets[sentence], design.offsets[sentence + 1]
        weight = sentence_weights[sentence]
        for row in range(0, (end - first) * width, width):
            for lane in range(0, width, SIMD_WIDTH):
                start = load(chain.blank, lane)
                if len(prior):
                    start = start + load(prior, first * width + row + lane)
                store(scores, row + lane, start)
                store(errors, row + lane, spread(0.0))
        score_tokens(design, first, end, weights, context_scores, scores)
        for token in range(first, end):
            if labels[token] >= 0:
                scores[(token - first) * width + labels[token]] -= margin
        loss = expect(chain, scratch, end - first, weight)
        loss -= observe(chain, scratch, labels[first:end], weight, shard.pair_counts)
        shard.losses[sentence] = weight * loss
        add_context_errors(design.contexts, first, end, width, errors, shard.context_errors)
        add_gradient(design.of_tokens, first, end, width, errors, shard.gradient)
        if len(token_errors):
            for at in range(0, (end - first) * width, SIMD_WIDTH):
                store(token_errors, first * width + at, load(errors, at))
        # Sums over a whole corpus would outgrow float32.
        if sentence % 32 == 0 or sentence == shard.sentences[1] - 1:
            for at in range(len(pair_mass)):
                pair_mass[at] += recent_mass[at]
                recent_mass[at] = 0


@lean_kernel
def _pass_on_context_errors(design: Design, all_errors: np.ndarray, shard: _Shard) -> None:
    """Move every shard's errors for this shard's contexts on to their attributes."""
    width, own = design.width, shard.context_errors
    for first in range(shard.contexts[0], shard.contexts[1], CONTEXTS_AT_ONCE):
        end = min(first + CONTEXTS_AT_ONCE, shard.contexts[1])
        at, size = first * width, (end - first) * width
        for other in range(len(own), len(all_errors), len(own)):
            add_row(all_errors, other + at, all_errors, at, size, 1.0)
        add_gradient(design.of_contexts, first, end, width, all_errors[at:], shard.gradient)
        for start in range(at, len(all_errors), len(own)):
            for lane in range(start, start + size, SIMD_WIDTH):
                store(all_errors, lane, spread(0.0))


@lean_kernel
def _scatter(values: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(places)):
        out[np.uint64(places[i])] = values[i]


@lean_kernel
def _drain(sums: np.ndarray, places: np.ndarray, out: np.ndarray) -> None:
    """Collect the shards' sums at the places, and clear them for the next call."""
    for i in range(len(places)):
        place, total = np.uint64(places[i]), np.float32(0)
        for shard in range(len(sums)):
            total += sums[shard, place]
            sums[shard, place] = 0
        out[i] = total


class NegativeLogLikelihood:
    """The loss and gradient for sentences that are not empty, as a function of the parameters."""

    def __init__(
        self,
        matrix: AttributeMatrix,
        labels: np.ndarray,
        sentence_weights: np.ndarray,
        pattern: sparse.csr_array,
        run: Callable,
        margin: float = 0.0,
        prior: Potentials | None = None,
    ) -> None:
        self.prior_states = aligned_zeros(0) if prior is None else widened(prior.states)
        self.token_errors = aligned_zeros(0)
        self.prior_transitions = 0 if prior is None else prior.transitions
        self.matrix, self.labels, self.sentence_weights = matrix, labels, sentence_weights
        self.run, self.n_tags, self.margin = run, pattern.shape[1], float(margin)
        self.layout, self.places = lay_out(pattern)
        self.design = Design.of(matrix, self.layout, run)
        self.weights = aligned_zeros(len(self.layout.tags))
        self.context_scores = aligned_zeros(matrix.n_contexts * self.layout.width)
        n_shards = self._shard_count()
        self.context_errors = aligned_zeros(n_shards * len(self.context_scores))
        size = padded(len(self.weights))
        self.gradients = aligned_zeros(n_shards * size).reshape(n_shards, size)
        self.losses = np.zeros(len(sentence_weights))
        self.shards = [self._shard(i, n_shards) for i in range(n_shards)]
        cuts = np.linspace(0, pattern.nnz, n_shards + 1).astype(int)
        self.parts = [slice(cuts[i], cuts[i + 1]) for i in range(n_shards)]

    def token_buffers(self) -> tuple[np.ndarray, np.ndarray]:
        """Tokens × tags: the prior's scores, to write to, and each call's gradient for them."""
        size = len(self.labels) * self.layout.width
        self.token_errors = aligned_zeros(size)
        if not len(self.prior_states):
            self.prior_states = aligned_zeros(size)
        scores, errors = (
            flat.reshape(-1, self.layout.width)[:, : self.n_tags]
            for flat in (self.prior_states, self.token_errors)
        )
        return scores, errors

    def _shard_count(self) -> int:
        """Set by the data alone, so that the order of sums never depends on the machine."""
        work = len(self.labels) * self.layout.width
        if work < 100_000:
            return 1
        sums = len(self.weights) + len(self.context_scores)
        return int(np.clip(work // sums // 2 * 2, 2, _MOST_SHARDS))

    def _shard(self, i: int, n_shards: int) -> _Shard:
        def share(offsets: np.ndarray) -> tuple[int, int]:
            return [*even_ranges(offsets, n_shards), *[(0, 0)] * n_shards][i]

        first, end = sentences = share(self.matrix.offsets)
        longest = np.diff(self.matrix.offsets[first : end + 1]).max(initial=0)
        rows = (aligned_zeros(longest * self.layout.width) for _ in range(4))
        n_pairs = self.n_tags * self.layout.width
        return _Shard(
            sentences,
            share(self.matrix.context_entries.bounds),
            Scratch._make([*rows, aligned_zeros(longest), aligned_zeros(n_pairs)]),
            np.split(self.context_errors, n_shards)[i],
            self.gradients[i],
            pair_mass=np.zeros(n_pairs),
            pair_counts=np.zeros(n_pairs),
            losses=self.losses,
        )

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        design, weights, places = self.design, self.weights, self.places
        scores, gradient = self.context_scores, np.empty_like(parameters)
        chain = make_chain(
            parameters[len(places) :].reshape(self.n_tags, -1) + self.prior_transitions
        )
        data = (design, self.labels, self.sentence_weights, self.margin, self.prior_states)
        model = (*data, self.token_errors, weights, scores, chain)

        self.run(lambda part: _scatter(parameters[part], places[part], weights), self.parts)
        self.run(lambda s: score_contexts(design, *s.contexts, weights, scores), self.shards)
        self.run(lambda shard: _shard_loss(*model, shard), self.shards)
        if len(scores):
            errors = self.context_errors
            self.run(lambda s: _pass_on_context_errors(design, errors, s), self.shards)
        self.run(lambda part: _drain(self.gradients, places[part], gradient[part]), self.parts)

        pairs = sum(s.pair_mass * chain.factors - s.pair_counts for s in self.shards)
        gradient[len(places) :] = np.reshape(pairs, (self.n_tags, -1))[:, : self.n_tags].ravel()
        for shard in self.shards:
            shard.pair_mass[:] = shard.pair_counts[:] = 0
        return float(self.losses.sum()), gradient


def guess_curvature(counts: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """A guess at the Hessian's diagonal, n p (1 − p), from counts with a tag and with any."""
    return counts * (1 - counts / (totals + 1)) + 0.03 * totals
