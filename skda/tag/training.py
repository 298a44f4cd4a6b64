"""Which weights a CRF has, and their fit by L-BFGS."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from skda._threads import thread_map
from skda.corpus.coded import Corpus
from skda.corpus.spans import sentence_starts
from skda.tag.design import Design
from skda.tag.lbfgs import Minimum, minimize
from skda.tag.likelihood import NegativeLogLikelihood

_MOST_WEIGHTS = 200_000_000  # the optimiser holds about 20 numbers for each
_TINY = np.finfo(np.float32).tiny  # keeps a count of zero in a sparse matrix


class Weights(NamedTuple):
    """A CRF's parameters."""

    states: sparse.csr_array  # attributes × tags
    transitions: np.ndarray


class Problem:
    """A CRF's training set, and the counts that say which weights exist and how stiff they are."""

    def __init__(self, design: Design, tags: Corpus, weights: np.ndarray) -> None:
        self.design, self.tags, self.weights = design, tags, weights
        n_tags, known = len(tags.words), np.flatnonzero(tags.ids >= 0).astype(np.int32)
        token_weights = np.repeat(weights.astype(np.float32), tags.lengths)[known]
        by_tag = sparse.csr_array(
            (token_weights, (tags.ids[known], known)), shape=(n_tags, len(tags.ids))
        )
        self.state_counts = sparse.csr_array(design.times(by_tag, squared=True).T)
        before = tags.ids[known - 1]
        follows = (before >= 0) & ~sentence_starts(tags.offsets)[known]
        pairs = before[follows] * n_tags + tags.ids[known[follows]]
        self.pair_counts = np.bincount(pairs, token_weights[follows], n_tags**2).reshape(n_tags, -1)

    def pattern(self, every_tag_from: float) -> sparse.csr_array:
        """The counts of the pairs that get a weight.

        An attribute has one for each tag that it was seen with or, if it occurs at least
        ``every_tag_from`` times, for every tag.
        """
        counts = self.state_counts
        full = np.flatnonzero((counts.sum(axis=1) >= every_tag_from) & (np.diff(counts.indptr) > 0))
        n_tags = counts.shape[1]
        if counts.nnz + len(full) * n_tags > _MOST_WEIGHTS:
            raise ValueError(
                f"The CRF would have over {_MOST_WEIGHTS:,} weights. "
                "Set all_possible_states=False, or use fewer features."
            )
        if not len(full):
            return counts
        cells = np.repeat(full, n_tags), np.tile(np.arange(n_tags), len(full))
        tiny = np.full(len(cells[0]), _TINY)
        return counts + sparse.csr_array((tiny, cells), shape=counts.shape)

    def solve(
        self,
        pattern: sparse.csr_array,
        all_transitions: bool,
        start: Weights | None,
        margin: float,
        n_jobs: int | None,
        **options: float,
    ) -> tuple[Weights, Minimum]:
        """Minimise the penalised loss; ``options`` go to the optimiser."""
        pairs = self.pair_counts
        every_pair = sparse.csr_array(pairs + _TINY)
        curvature = np.concatenate([_curvature(pattern), _curvature(every_pair)], dtype=np.float32)
        curvature += 1 + 2 * options["l2"]
        if not all_transitions:
            curvature[pattern.nnz :][pairs.ravel() == 0] = np.inf
        point = np.zeros_like(curvature)
        if start is not None and pattern.nnz:
            point[: pattern.nnz] = start.states[pattern.tocoo().coords]
            point[pattern.nnz :] = start.transitions.ravel()
            point[np.isinf(curvature)] = 0
        with thread_map(n_jobs) as run:
            loss = NegativeLogLikelihood(
                self.design, self.tags.ids, self.weights, pattern, run, margin
            )
            minimum = minimize(loss, point, curvature, **options)  # type: ignore[arg-type]
        if not np.isfinite(minimum.value):
            raise ValueError("The CRF's loss overflowed. Scale down large features or weights.")
        states, transitions = np.split(minimum.point, [pattern.nnz])
        matrix = sparse.csr_array((states, pattern.indices, pattern.indptr), shape=pattern.shape)
        matrix.eliminate_zeros()
        return Weights(matrix, transitions.reshape(pairs.shape).copy()), minimum


def _curvature(counts: sparse.csr_array) -> np.ndarray:
    """A guess at the Hessian's diagonal, n p (1 − p), from each row's counts by tag."""
    totals = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    return counts.data * (1 - counts.data / (totals + 1)) + 0.03 * totals
