"""From attributes and their weights to each token's tag scores, and back for the gradient."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from skda._kernels import inline_kernel, inner_lean_kernel, lean_kernel
from skda.corpus import offsets_from
from skda.tag.crf.simd import SIMD_WIDTH, load, padded, prefetch, spread, store
from skda.tag.features.attribute_matrix import AttributeMatrix, Entries

_AHEAD = 6  # tokens


class Layout(NamedTuple):
    """Where each attribute's weights lie in one flat array.

    An attribute with weights for many tags has a whole padded row, which is added in a few
    instructions. The rest, which are most, have just their own tags' weights.
    """

    width: int
    starts: np.ndarray
    tags: np.ndarray


def lay_out(pattern: sparse.csr_array) -> tuple[Layout, np.ndarray]:
    """A layout for an attributes × tags matrix, and the place of each of its entries."""
    width, lengths = padded(pattern.shape[1]), np.diff(pattern.indptr)
    is_row = lengths > 1 + width // SIMD_WIDTH
    starts = offsets_from(np.where(is_row, width, lengths))
    places = np.repeat(starts[:-1] - np.where(is_row, 0, pattern.indptr[:-1]), lengths)
    places += np.where(np.repeat(is_row, lengths), pattern.indices, np.arange(pattern.nnz))
    tags = np.zeros(starts[-1], dtype=np.uint16)
    tags[places] = pattern.indices
    return Layout(width, starts, tags), places


def aligned_zeros(size: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no SIMD vector straddles two."""
    spare = np.zeros(size + SIMD_WIDTH, dtype=np.float32)
    return spare[-spare.ctypes.data // 4 % SIMD_WIDTH :][:size]


@inline_kernel
def add_row(source: np.ndarray, at: int, out: np.ndarray, to: int, width: int, by: float) -> None:
    for lane in range(0, width, SIMD_WIDTH):
        store(out, to + lane, load(out, to + lane) + spread(by) * load(source, at + lane))


@inner_lean_kernel
def _add_weights(
    entries: Entries, first: int, end: int, layout: Layout, weights: np.ndarray, out: np.ndarray
) -> None:
    """out[i − first] += Σ value × the attribute's weights, over the entries of row i."""
    bounds, attributes, values = entries
    width, starts, tags = layout
    for i in range(first, end):
        row = (i - first) * width
        for entry in range(np.uint64(bounds[i]), np.uint64(bounds[i + 1])):
            value = values[entry] if len(values) else np.float32(1)
            attribute = np.uint32(attributes[entry])
            start, stop = starts[attribute], starts[attribute + np.uint32(1)]
            if stop - start == width:
                add_row(weights, start, out, row, width, value)
            else:
                for at in range(np.uint64(start), np.uint64(stop)):
                    out[np.uint64(row) + tags[at]] += value * weights[at]


@inner_lean_kernel
def add_gradient(
    entries: Entries, first: int, end: int, layout: Layout, errors: np.ndarray, out: np.ndarray
) -> None:
    """The transpose of ``_add_weights``: each row's errors go to its attributes' weights."""
    bounds, attributes, values = entries
    width, starts, tags = layout
    for i in range(first, end):
        row = (i - first) * width
        for entry in range(np.uint64(bounds[i]), np.uint64(bounds[i + 1])):
            value = values[entry] if len(values) else np.float32(1)
            attribute = np.uint32(attributes[entry])
            start, stop = starts[attribute], starts[attribute + np.uint32(1)]
            if stop - start == width:
                add_row(errors, row, out, start, width, value)
            else:
                for at in range(np.uint64(start), np.uint64(stop)):
                    out[at] += value * errors[np.uint64(row) + tags[at]]


@lean_kernel
def score_contexts(
    matrix: AttributeMatrix,
    first: int,
    end: int,
    layout: Layout,
    weights: np.ndarray,
    out: np.ndarray,
) -> None:
    """The scores that each word gives a token at each offset: once, for all its occurrences."""
    rows = out[first * layout.width : end * layout.width]
    for at in range(0, len(rows), SIMD_WIDTH):
        store(rows, at, spread(0.0))
    _add_weights(matrix.context_entries, first, end, layout, weights, rows)


@inline_kernel
def _fetch_contexts(contexts: np.ndarray, token: int, width: int, rows: np.ndarray) -> None:
    for slot in range(contexts.shape[1] if token < len(contexts) else 0):
        for lane in range(0, width, SIMD_WIDTH):
            prefetch(rows, contexts[token, slot] * width + lane)


@inner_lean_kernel
def score_tokens(
    matrix: AttributeMatrix,
    first: int,
    end: int,
    layout: Layout,
    weights: np.ndarray,
    context_scores: np.ndarray,
    blank: np.ndarray,
    out: np.ndarray,
) -> None:
    """The tag scores of a run of tokens."""
    contexts, width = matrix.contexts, layout.width
    for token in range(first, end):
        _fetch_contexts(contexts, token + _AHEAD, width, context_scores)
        for lane in range(0, width, SIMD_WIDTH):
            total = load(blank, lane)
            for slot in range(contexts.shape[1]):
                total = total + load(context_scores, contexts[token, slot] * width + lane)
            store(out, (token - first) * width + lane, total)
    _add_weights(matrix.token_entries, first, end, layout, weights, out)


@inner_lean_kernel
def add_context_errors(
    contexts: np.ndarray, first: int, end: int, width: int, errors: np.ndarray, out: np.ndarray
) -> None:
    """The transpose of the sum over contexts in ``score_tokens``."""
    for token in range(first, end):
        _fetch_contexts(contexts, token + _AHEAD, width, out)
        for slot in range(contexts.shape[1]):
            add_row(errors, (token - first) * width, out, contexts[token, slot] * width, width, 1.0)
