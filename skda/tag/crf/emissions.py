"""From attributes and their weights to each token's tag scores, and back for the gradient."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from skda._kernels import inline_kernel, inner_lean_kernel, lean_kernel
from skda._simd import SIMD_WIDTH, load, padded, prefetch, spread, store
from skda.tag.features.attribute_matrix import AttributeMatrix, Entries

_AHEAD = 6  # tokens
_ROWS_AHEAD = np.uint64(24)
CONTEXTS_AT_ONCE = 64  # their rows stay in the nearest cache


class Layout(NamedTuple):
    """Where each attribute's weights lie in one flat array.

    An attribute with weights for many tags has a whole padded row, which is added in a few
    instructions; the rows come first. The rest, which are most, have a cell for each own tag.
    """

    width: int
    starts: np.ndarray  # uint32
    sizes: np.ndarray  # uint16; the width for a row
    tags: np.ndarray  # uint16, for each place


def lay_out(pattern: sparse.csr_array) -> tuple[Layout, np.ndarray]:
    """A layout for an attributes × tags matrix, and the place of each of its entries."""
    width, lengths = padded(pattern.shape[1]), np.diff(pattern.indptr)
    is_row = lengths > 1 + width // SIMD_WIDTH
    cells, in_rows = np.where(is_row, 0, lengths), np.cumsum(is_row) * width
    first_cell = int(is_row.sum()) * width
    starts = np.where(is_row, in_rows - width, first_cell + np.cumsum(cells) - cells)
    places = np.repeat(starts - np.where(is_row, 0, pattern.indptr[:-1]), lengths)
    places += np.where(np.repeat(is_row, lengths), pattern.indices, np.arange(pattern.nnz))
    tags = np.zeros(first_cell + cells.sum(), dtype=np.uint16)
    tags[places] = pattern.indices
    sizes = np.where(is_row, width, lengths).astype(np.uint16)
    return Layout(width, starts.astype(np.uint32), sizes, tags), places.astype(np.uint32)


class Terms(NamedTuple):
    """The weights that each token or context adds up, looked up once for all passes.

    Rows and cells are listed apart, so a pass takes no branch that depends on an attribute.
    No values stand for all ones.
    """

    bounds: np.ndarray  # int64, (n + 1, 2): where each one's rows and its cells begin
    rows: np.ndarray  # uint32 places
    row_values: np.ndarray
    cells: np.ndarray  # uint32, (n_cells, 2): a place, and owner × width + tag modulo 2³²
    cell_values: np.ndarray

    @classmethod
    def of(cls, entries: Entries, layout: Layout) -> Terms:
        bounds = np.zeros((len(entries.bounds), 2), dtype=np.int64)
        _count_terms(entries, layout, bounds)
        n_rows, n_cells = int(bounds[-1, 0]) + int(_ROWS_AHEAD), bounds[-1, 1]
        valued = len(entries.values) > 0
        terms = cls(
            bounds,
            np.empty(n_rows, dtype=np.uint32),
            np.empty(n_rows * valued, dtype=np.float32),
            np.empty((n_cells, 2), dtype=np.uint32),
            np.empty(n_cells * valued, dtype=np.float32),
        )
        _list_terms(entries, layout, terms)
        return terms


class Design(NamedTuple):
    """An attribute matrix, in terms of a layout."""

    width: int
    offsets: np.ndarray
    contexts: np.ndarray
    of_contexts: Terms
    of_tokens: Terms

    @classmethod
    def of(cls, matrix: AttributeMatrix, layout: Layout, run: Callable = map) -> Self:
        terms = run(lambda e: Terms.of(e, layout), (matrix.context_entries, matrix.token_entries))
        return cls(layout.width, matrix.offsets, matrix.contexts, *terms)


@lean_kernel
def _count_terms(entries: Entries, layout: Layout, bounds: np.ndarray) -> None:
    n_rows = n_cells = 0
    for i in range(len(bounds) - 1):
        for entry in range(np.uint64(entries.bounds[i]), np.uint64(entries.bounds[i + 1])):
            size = layout.sizes[np.uint32(entries.attributes[entry])]
            n_rows += size == layout.width
            n_cells += size * (size != layout.width)
        bounds[i + 1, 0], bounds[i + 1, 1] = n_rows, n_cells


@lean_kernel
def _list_terms(entries: Entries, layout: Layout, terms: Terms) -> None:
    bounds, attributes, values = entries
    n_rows = n_cells = np.uint64(0)
    for i in range(len(bounds) - 1):
        for entry in range(np.uint64(bounds[i]), np.uint64(bounds[i + 1])):
            attribute = np.uint32(attributes[entry])
            start, size = layout.starts[attribute], layout.sizes[attribute]
            terms.rows[n_rows] = start
            if len(values):
                terms.row_values[n_rows] = values[entry]
            n_rows += np.uint64(size == layout.width)
            for place in range(start, start + np.uint32(size * (size != layout.width))):
                terms.cells[n_cells, 0] = place
                terms.cells[n_cells, 1] = i * layout.width + layout.tags[place]
                if len(values):
                    terms.cell_values[n_cells] = values[entry]
                n_cells += np.uint64(1)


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
    terms: Terms, first: int, end: int, width: int, weights: np.ndarray, out: np.ndarray
) -> None:
    """out[i − first] += Σ value × the attribute's weights, over the terms of i."""
    bounds, rows, row_values, cells, cell_values = terms
    for i in range(first, end):
        for lane in range(0, width, SIMD_WIDTH):
            total = load(out, (i - first) * width + lane)
            for term in range(np.uint64(bounds[i, 0]), np.uint64(bounds[i + 1, 0])):
                value = row_values[term] if len(row_values) else np.float32(1)
                prefetch(weights, rows[term + _ROWS_AHEAD] + lane)
                total = total + spread(value) * load(weights, rows[term] + lane)
            store(out, (i - first) * width + lane, total)
    for term in range(np.uint64(bounds[first, 1]), np.uint64(bounds[end, 1])):
        value = cell_values[term] if len(cell_values) else np.float32(1)
        out[np.uint32(cells[term, 1] - first * width)] += value * weights[cells[term, 0]]


@inner_lean_kernel
def add_gradient(
    terms: Terms, first: int, end: int, width: int, errors: np.ndarray, out: np.ndarray
) -> None:
    """The transpose of ``_add_weights``: each one's errors go to its attributes' weights."""
    bounds, rows, row_values, cells, cell_values = terms
    for i in range(first, end):
        for lane in range(0, width, SIMD_WIDTH):
            error = load(errors, (i - first) * width + lane)
            for term in range(np.uint64(bounds[i, 0]), np.uint64(bounds[i + 1, 0])):
                value = row_values[term] if len(row_values) else np.float32(1)
                prefetch(out, rows[term + _ROWS_AHEAD] + lane)
                store(out, rows[term] + lane, load(out, rows[term] + lane) + spread(value) * error)
    for term in range(np.uint64(bounds[first, 1]), np.uint64(bounds[end, 1])):
        value = cell_values[term] if len(cell_values) else np.float32(1)
        out[cells[term, 0]] += value * errors[np.uint32(cells[term, 1] - first * width)]


@lean_kernel
def score_contexts(
    design: Design, first: int, end: int, weights: np.ndarray, out: np.ndarray
) -> None:
    """The scores that each word gives a token at each offset: once, for all its occurrences."""
    for start in range(first, end, CONTEXTS_AT_ONCE):
        stop = min(start + CONTEXTS_AT_ONCE, end)
        rows = out[start * design.width : stop * design.width]
        for at in range(0, len(rows), SIMD_WIDTH):
            store(rows, at, spread(0.0))
        _add_weights(design.of_contexts, start, stop, design.width, weights, rows)


@inline_kernel
def _fetch_contexts(contexts: np.ndarray, token: int, width: int, rows: np.ndarray) -> None:
    for slot in range(contexts.shape[1] if token < len(contexts) else 0):
        for lane in range(0, width, SIMD_WIDTH):
            prefetch(rows, contexts[token, slot] * width + lane)


@lean_kernel
def score_tokens(
    design: Design,
    first: int,
    end: int,
    weights: np.ndarray,
    context_scores: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the tag scores of a run of tokens."""
    contexts, width = design.contexts, design.width
    for token in range(first, end):
        _fetch_contexts(contexts, token + _AHEAD, width, context_scores)
        for lane in range(0, width, SIMD_WIDTH):
            total = load(out, (token - first) * width + lane)
            for slot in range(contexts.shape[1]):
                total = total + load(context_scores, contexts[token, slot] * width + lane)
            store(out, (token - first) * width + lane, total)
    _add_weights(design.of_tokens, first, end, width, weights, out)


@inner_lean_kernel
def add_context_errors(
    contexts: np.ndarray, first: int, end: int, width: int, errors: np.ndarray, out: np.ndarray
) -> None:
    """The transpose of the sum over contexts in ``score_tokens``."""
    for token in range(first, end):
        _fetch_contexts(contexts, token + _AHEAD, width, out)
        for slot in range(contexts.shape[1]):
            add_row(errors, (token - first) * width, out, contexts[token, slot] * width, width, 1.0)
