"""Scores, best tags and marginals from a CRF's weights.

``fixed`` holds a tag's index for each token that must take it, and -1 elsewhere.
"""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from skda._kernels import inner_lean_kernel, lean_kernel
from skda._simd import padded
from skda._threads import even_ranges, thread_count, thread_map
from skda.corpus import Corpus, allowed_transitions, index_of, look_up, select_rows
from skda.tag.crf.emissions import (
    Design,
    add_row,
    aligned_zeros,
    lay_out,
    score_contexts,
    score_tokens,
)
from skda.tag.crf.lattice import (
    Chain,
    backward,
    exponentiate,
    fix_labels,
    forward,
    make_chain,
    viterbi,
)
from skda.tag.features.attribute_matrix import AttributeMatrix

_TOKENS_A_THREAD = 10_000
_TOKENS_AT_ONCE = 4000  # their scores stay in the processor's cache


@inner_lean_kernel
def _constrain(chain: Chain, scores: np.ndarray, fixed: np.ndarray) -> None:
    """Rule out the padding, the tags that cannot open or close a sentence, and unfixed ones."""
    for row in range(0, len(scores), chain.width):
        add_row(chain.blank, 0, scores, row, chain.width, 1.0)
    if len(scores):
        add_row(chain.first, 0, scores, 0, chain.width, 1.0)
        add_row(chain.last, 0, scores, len(scores) - chain.width, chain.width, 1.0)
    fix_labels(scores, fixed, chain.width)


@lean_kernel
def _best_tags(
    chain: Chain, scores: np.ndarray, offsets: np.ndarray, fixed: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(offsets) - 1):
        first, end = offsets[i] - offsets[0], offsets[i + 1] - offsets[0]
        own = scores[first * chain.width : end * chain.width]
        _constrain(chain, own, fixed[first:end])
        viterbi(chain, own, out[first:end])


def _marginals(
    chain: Chain, scores: np.ndarray, offsets: np.ndarray, fixed: np.ndarray, out: np.ndarray
) -> None:
    longest = np.diff(offsets).max(initial=0)
    room = np.empty(longest * chain.width, np.float32), np.empty(longest, np.float32)
    _forward_backward(chain, scores, offsets, fixed, *room, out)


@lean_kernel
def _forward_backward(
    chain: Chain,
    scores: np.ndarray,
    offsets: np.ndarray,
    fixed: np.ndarray,
    alpha: np.ndarray,
    scales: np.ndarray,
    out: np.ndarray,
) -> None:
    for i in range(len(offsets) - 1):
        first, end = offsets[i] - offsets[0], offsets[i + 1] - offsets[0]
        own = scores[first * chain.width : end * chain.width]
        _constrain(chain, own, fixed[first:end])
        exponentiate(own, end - first, chain.width, own)
        forward(chain, own, end - first, alpha, scales)
        backward(chain, own, end - first, alpha, scales, 1.0, out[first * chain.width :])


def _normalized(rows: np.ndarray, n_tags: int) -> np.ndarray:
    return rows[:, :n_tags] / np.einsum("ij->i", rows[:, :n_tags])[:, None]


def widened(states: np.ndarray) -> np.ndarray:
    """A tokens × tags array as the kernels read it: flat, with padded rows."""
    rows = np.zeros((len(states), padded(states.shape[1])), dtype=np.float32)
    rows[:, : states.shape[1]] = states
    return rows.ravel()


class Potentials(NamedTuple):
    """A CRF's log potentials for some sentences, which can be scaled and added before decoding."""

    tags: list
    offsets: np.ndarray
    states: np.ndarray  # tokens × tags
    transitions: np.ndarray

    def over(self, tags: list) -> Potentials:
        """The same for another list of tags, with zeros for one that is new."""
        old = look_up(tags, index_of(self.tags))
        states, transitions = (
            np.pad(self.states, [(0, 0), (0, 1)]),
            np.pad(self.transitions, (0, 1)),
        )
        return Potentials(tags, self.offsets, states[:, old], transitions[np.ix_(old, old)])

    def take(self, rows: np.ndarray) -> Self:
        tokens, offsets = select_rows(self.offsets, rows)
        return self._replace(offsets=offsets, states=self.states[tokens])

    def times(self, factor: float) -> Self:
        return self._replace(states=self.states * factor, transitions=self.transitions * factor)

    def plus(self, other: Potentials) -> Self:
        other = other.over(self.tags)
        return self._replace(
            states=self.states + other.states, transitions=self.transitions + other.transitions
        )

    def best_tags(self, scheme: str | None) -> Corpus:
        out = np.empty(len(self.states), dtype=np.int32)
        self._decode(_best_tags, scheme, out)
        return Corpus(self.tags, out, self.offsets)

    def marginals(self, scheme: str | None) -> np.ndarray:
        out = np.zeros((len(self.states), padded(len(self.tags))), dtype=np.float32)
        self._decode(_marginals, scheme, out.ravel())
        return _normalized(out, len(self.tags))

    def _decode(self, decode: Callable, scheme: str | None, out: np.ndarray) -> None:
        chain = make_chain(self.transitions, allowed_transitions(self.tags, scheme))
        free = np.full(len(self.states), -1, dtype=np.int32)
        decode(chain, widened(self.states), self.offsets, free, out)


class Decoder:
    """A CRF's weights, laid out for the kernels."""

    def __init__(
        self, states: sparse.csr_array, transitions: np.ndarray, allowed: np.ndarray
    ) -> None:
        # Kernels do not check bounds, and these arrays may come from a file.
        states.check_format()
        if not states.has_canonical_format or transitions.shape != (states.shape[1],) * 2:
            raise ValueError("The CRF's state and transition weights do not fit together.")
        self.layout, places = lay_out(states)
        self.weights = aligned_zeros(len(self.layout.tags))
        self.weights[places] = states.data
        self.chain = make_chain(transitions, allowed)

    def scores(self, matrix: AttributeMatrix, n_jobs: int | None) -> np.ndarray:
        """Each token's score for each tag."""
        rows = np.empty((matrix.offsets[-1], self.chain.width), dtype=np.float32)

        def keep(scores: np.ndarray, offsets: np.ndarray, tokens: slice) -> None:
            rows[tokens] = scores.reshape(-1, self.chain.width)

        self._run(keep, matrix, n_jobs)
        return rows[:, : self.chain.n_tags]

    def best_tags(
        self, matrix: AttributeMatrix, fixed: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        """Each token's tag on its sentence's best path."""
        tags = np.empty(len(fixed), dtype=np.int32)

        def decode(scores: np.ndarray, offsets: np.ndarray, tokens: slice) -> None:
            _best_tags(self.chain, scores, offsets, fixed[tokens], tags[tokens])

        self._run(decode, matrix, n_jobs)
        return tags

    def marginals(
        self, matrix: AttributeMatrix, fixed: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        """Each token's probability of each tag."""
        marginals = np.empty((len(fixed), self.chain.n_tags), dtype=np.float32)

        def decode(scores: np.ndarray, offsets: np.ndarray, tokens: slice) -> None:
            rows = np.zeros_like(scores)
            _marginals(self.chain, scores, offsets, fixed[tokens], rows)
            marginals[tokens] = _normalized(rows.reshape(-1, self.chain.width), self.chain.n_tags)

        self._run(decode, matrix, n_jobs)
        return marginals

    def _run(self, use: Callable, matrix: AttributeMatrix, n_jobs: int | None) -> None:
        """Hand over the scores of each run of sentences, with its offsets and its tokens."""
        if matrix.n_attributes != len(self.layout.starts):
            raise ValueError("The CRF's weights do not fit its attributes.")
        n_tokens = matrix.offsets[-1]
        of_contexts = np.empty(matrix.n_contexts * self.layout.width, dtype=np.float32)

        def prepare(contexts: tuple[int, int]) -> None:
            score_contexts(design, *contexts, self.weights, of_contexts)

        def score(sentences: tuple[int, int]) -> None:
            offsets = matrix.offsets[sentences[0] : sentences[1] + 1]
            first, end = int(offsets[0]), int(offsets[-1])
            scores = np.zeros((end - first) * design.width, dtype=np.float32)
            if matrix.dense_scores is not None:
                scores = widened(matrix.dense_scores[first:end])
            score_tokens(design, first, end, self.weights, of_contexts, scores)
            use(scores, offsets, slice(first, end))

        if n_tokens < 2 * _TOKENS_AT_ONCE:
            design = Design.of(matrix, self.layout)
            prepare((0, matrix.n_contexts))
            score((0, len(matrix.offsets) - 1))
            return
        n_threads = min(thread_count(n_jobs), n_tokens // _TOKENS_A_THREAD or 1)
        with thread_map(n_threads) as run:
            design = Design.of(matrix, self.layout, run)
            run(prepare, even_ranges(matrix.context_entries.bounds, n_threads))
            run(score, even_ranges(matrix.offsets, n_tokens // _TOKENS_AT_ONCE))
