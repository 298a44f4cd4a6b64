"""Which weights a CRF has, and their fit by L-BFGS."""

from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from skda._blas import one_blas_thread
from skda._threads import thread_map
from skda.corpus import Corpus, sentence_starts
from skda.tag.crf.decoder import Potentials
from skda.tag.crf.dense import DenseFeatures, DenseLikelihood
from skda.tag.crf.lbfgs import Minimum, minimize
from skda.tag.crf.likelihood import NegativeLogLikelihood, guess_curvature
from skda.tag.features.attribute_matrix import AttributeMatrix

_MOST_WEIGHTS = 200_000_000  # the optimiser holds about 20 numbers for each
_TINY = np.finfo(np.float32).tiny  # keeps a count of zero in a sparse matrix


class Weights(NamedTuple):
    """A CRF's parameters."""

    states: sparse.csr_array  # attributes × tags
    transitions: np.ndarray
    dense: np.ndarray | None = None  # as ``state_scores`` takes them


class Problem(NamedTuple):
    """A CRF's training set, and the rules for which weights exist.

    An attribute has a weight for each tag that it was seen with or, if it occurs at least
    ``every_tag_from`` times, for every tag. With a prior, the weights are what is added to it.
    """

    matrix: AttributeMatrix
    tags: Corpus
    weights: np.ndarray
    every_tag_from: float = np.inf
    all_transitions: bool = True
    prior: Potentials | None = None
    dense: DenseFeatures | None = None

    def pattern(self) -> tuple[sparse.csr_array, np.ndarray]:
        """The state weights that exist, and how stiff each is, and then each other weight."""
        states, pairs = _counts(self.matrix, self.tags, self.weights)
        states = _with_every_tag(states, self.every_tag_from)
        of_pairs = _curvature(sparse.csr_array(pairs + _TINY))
        if not self.all_transitions:
            of_pairs[pairs.ravel() == 0] = np.inf
        parts = [_curvature(states), of_pairs]
        if self.dense is not None:
            token_weights = np.repeat(self.weights, self.tags.lengths)
            totals = np.bincount(self.tags.ids + 1, token_weights, len(self.tags.words) + 1)[1:]
            parts.append(self.dense.curvature(totals).ravel())
        curvature = np.concatenate(parts, dtype=np.float32)
        states.data = np.ones(states.nnz, dtype=bool)
        return states, curvature

    def solve(
        self, start: Weights | None, margin: float, n_jobs: int | None, **options: float
    ) -> tuple[Weights, Minimum, np.ndarray]:
        """The best weights, and each sentence's loss there; ``options`` go to the optimiser."""
        pattern, curvature = self.pattern()
        log_scales = -np.log(curvature + np.float32(1 + 2 * options["l2"]))
        del curvature
        point = np.zeros(len(log_scales), dtype=np.float32)
        n_sparse = pattern.nnz + pattern.shape[1] ** 2
        if start is not None and pattern.nnz:
            point[: pattern.nnz] = start.states[pattern.tocoo().coords]
            point[pattern.nnz : n_sparse] = start.transitions.ravel()
            if self.dense is not None and start.dense is not None:
                point[n_sparse:] = self.dense.parameters(start.dense).ravel()
            point[np.isinf(log_scales)] = 0
        with thread_map(n_jobs) as run, nullcontext() if self.dense is None else one_blas_thread():
            loss: Any = NegativeLogLikelihood(
                self.matrix, self.tags.ids, self.weights, pattern, run, margin, self.prior
            )
            losses = loss.losses
            if self.dense is not None:
                loss = DenseLikelihood(loss, self.dense, run)
            minimum = minimize(loss, point, log_scales, **options)  # type: ignore[arg-type]
        if not np.isfinite(minimum.value):
            raise ValueError("The CRF's loss overflowed. Scale down large features or weights.")
        states, transitions, rest = np.split(minimum.point, [pattern.nnz, n_sparse])
        kept = sparse.csr_array((states, pattern.indices, pattern.indptr), shape=pattern.shape)
        kept.eliminate_zeros()
        dense = None if self.dense is None else self.dense.weights(rest)
        return (
            Weights(kept, transitions.reshape(pattern.shape[1], -1).copy(), dense),
            minimum,
            losses,
        )


def _counts(
    matrix: AttributeMatrix, tags: Corpus, weights: np.ndarray
) -> tuple[sparse.csr_array, np.ndarray]:
    """The weighted count of each attribute with each tag, and of each tag after each."""
    n_tags, known = len(tags.words), np.flatnonzero(tags.ids >= 0).astype(np.int32)
    token_weights = np.repeat(weights.astype(np.float32), tags.lengths)[known]
    by_tag = sparse.csr_array(
        (token_weights, (tags.ids[known], known)), shape=(n_tags, len(tags.ids))
    )
    before = tags.ids[known - 1]
    follows = (before >= 0) & ~sentence_starts(tags.offsets)[known]
    pairs = before[follows] * n_tags + tags.ids[known[follows]]
    pair_counts = np.bincount(pairs, token_weights[follows], n_tags**2).reshape(n_tags, -1)
    return sparse.csr_array(matrix.summed_squares(by_tag).T), pair_counts


def _with_every_tag(counts: sparse.csr_array, least: float) -> sparse.csr_array:
    """The counts, with an entry in every column of the rows that sum to ``least`` or more."""
    full = np.flatnonzero((counts.sum(axis=1) >= least) & (np.diff(counts.indptr) > 0))
    n_tags = counts.shape[1]
    if counts.nnz + len(full) * n_tags > _MOST_WEIGHTS:
        raise ValueError(
            f"The CRF would have over {_MOST_WEIGHTS:,} weights. "
            "Set all_possible_states=False, or use fewer features."
        )
    if not len(full):
        return counts
    rows, columns = full.astype(np.int32), np.arange(n_tags, dtype=np.int32)
    cells = np.repeat(rows, n_tags), np.tile(columns, len(full))
    return counts + sparse.csr_array((np.full(len(cells[0]), _TINY), cells), shape=counts.shape)


def _curvature(counts: sparse.csr_array) -> np.ndarray:
    """For each stored weight, from each row's counts by tag."""
    totals = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    return guess_curvature(counts.data, totals)
