"""Best tags and marginals from a CRF's weights."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from skda._kernels import inner_kernel, kernel
from skda._threads import even_ranges, thread_count, thread_map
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
_Model = tuple[Design, np.ndarray, np.ndarray, Chain, np.ndarray]


@inner_kernel
def _sentence_scores(model: _Model, first: int, end: int) -> np.ndarray:
    design, weights, context_scores, chain, fixed = model
    width = chain.width
    scores = np.empty((end - first) * width, dtype=np.float32)
    score_tokens(design, first, end, weights, context_scores, chain.blank, scores)
    if end > first:
        add_row(chain.first, 0, scores, 0, width, 1.0)
        add_row(chain.last, 0, scores, len(scores) - width, width, 1.0)
    fix_labels(scores, fixed[first:end], width)
    return scores


@kernel
def _best_tags(model: _Model, offsets: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(offsets) - 1):
        first, end = offsets[i], offsets[i + 1]
        viterbi(model[3], _sentence_scores(model, first, end), out[first:end])


@kernel
def _marginals(model: _Model, offsets: np.ndarray, out: np.ndarray) -> None:
    chain = model[3]
    for i in range(len(offsets) - 1):
        first, length = offsets[i], offsets[i + 1] - offsets[i]
        scores = _sentence_scores(model, first, first + length)
        alpha, scales = np.empty_like(scores), np.empty(length, dtype=np.float32)
        exponentiate(scores, length, chain.width, scores)
        forward(chain, scores, length, alpha, scales)
        backward(chain, scores, length, alpha, scales, 1.0, out[first * chain.width :])


class Decoder:
    """A CRF's weights, laid out for the kernels.

    ``fixed`` holds a tag's index for each token that must take it, and -1 elsewhere.
    """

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

    def best_tags(
        self, matrix: AttributeMatrix, fixed: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        """Each token's tag on its sentence's best path."""
        tags = np.empty(len(fixed), dtype=np.int32)
        self._run(_best_tags, matrix, fixed, n_jobs, tags)
        return tags

    def marginals(
        self, matrix: AttributeMatrix, fixed: np.ndarray, n_jobs: int | None
    ) -> np.ndarray:
        """Each token's probability of each tag."""
        rows = np.zeros((len(fixed), self.chain.width), dtype=np.float32)
        self._run(_marginals, matrix, fixed, n_jobs, rows.ravel())
        rows = rows[:, : self.chain.n_tags]
        return rows / rows.sum(axis=1, keepdims=True)

    def _run(
        self,
        decode: Callable,
        matrix: AttributeMatrix,
        fixed: np.ndarray,
        n_jobs: int | None,
        out: np.ndarray,
    ) -> None:
        if matrix.n_attributes != len(self.layout.starts):
            raise ValueError("The CRF's weights do not fit its attributes.")
        scores = np.empty(matrix.n_contexts * self.chain.width, dtype=np.float32)
        design = Design.of(matrix, self.layout)
        model = (design, self.weights, scores, self.chain, fixed)
        if len(fixed) < 2 * _TOKENS_A_THREAD:
            score_contexts(design, 0, matrix.n_contexts, self.weights, scores)
            decode(model, matrix.offsets, out)
            return
        n_threads = min(thread_count(n_jobs), len(fixed) // _TOKENS_A_THREAD)
        with thread_map(n_threads) as run:
            run(
                lambda rows: score_contexts(design, *rows, self.weights, scores),
                even_ranges(matrix.context_entries.bounds, n_threads),
            )
            run(
                lambda rows: decode(model, matrix.offsets[rows[0] : rows[1] + 1], out),
                even_ranges(matrix.offsets, n_threads),
            )
