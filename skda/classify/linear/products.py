"""Products with some rows of a sparse matrix, which are read in place.

Indices are cast to unsigned numbers, so that numba does not test each for a negative one.
"""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from skda._kernels import inline_kernel, lean_kernel, vector_kernel


class ChosenRows(NamedTuple):
    """A CSR matrix's arrays, and the rows to use."""

    bounds: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    n_columns: int
    rows: np.ndarray

    @classmethod
    def of(cls, X: Any, rows: np.ndarray | None = None) -> Self:
        rows = np.arange(X.shape[0]) if rows is None else rows
        return cls(X.indptr, X.indices, X.data, X.shape[1], rows)

    def take(self, rows: np.ndarray) -> Self:
        """Other rows of the same matrix."""
        return self._replace(rows=rows)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """``X @ vectors``, which has two dimensions."""
        out = np.zeros((len(self.rows), vectors.shape[1]), np.result_type(vectors, self.values))
        _times(*self._arrays(), np.ascontiguousarray(vectors), out)
        return out

    def transposed_times(self, vectors: np.ndarray, scale: np.ndarray | None = None) -> np.ndarray:
        """``(X * scale).T @ vectors``, which has two dimensions."""
        scale = np.ones(self.n_columns, vectors.dtype) if scale is None else scale
        out = np.zeros((self.n_columns, vectors.shape[1]), vectors.dtype)
        _transposed_times(*self._arrays(), scale, np.ascontiguousarray(vectors), out)
        return out

    def inverse_lengths(self, scale: np.ndarray) -> np.ndarray:
        """One over each row's length once its columns are scaled, or 1 for none; one column."""
        return self._measured(scale, scale)[0]

    def unit_times(self, vectors: Any, scale: np.ndarray) -> np.ndarray:
        """``times(vectors) * inverse_lengths(scale)``, in one pass for a single vector."""
        if sparse.issparse(vectors):
            shape = (len(self.bounds) - 1, self.n_columns)
            X = sparse.csr_array((self.values, self.columns, self.bounds), shape)[self.rows]
            return (X @ vectors).toarray() * self.inverse_lengths(scale)
        if vectors.shape[1] > 1:
            return self.times(vectors) * self.inverse_lengths(scale)
        return np.multiply(*self._measured(scale, vectors[:, 0]))

    def row_counts(self) -> np.ndarray:
        """How many of the rows hold each column."""
        counts = np.zeros(self.n_columns, self.values.dtype)
        _count_rows(*self._arrays(), counts)
        return counts

    def _measured(self, scale: np.ndarray, vector: np.ndarray) -> np.ndarray:
        out = np.empty((2, len(self.rows), 1), np.result_type(scale, self.values))
        _inverse_lengths_and_times(*self._arrays(), scale, np.ascontiguousarray(vector), out)
        return out

    def _arrays(self) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        return (self.bounds, self.columns, self.values), self.rows


@inline_kernel
def _row(matrix: tuple, row: int) -> tuple[np.ndarray, np.ndarray]:
    bounds, columns, values = matrix
    return columns[bounds[row] : bounds[row + 1]], values[bounds[row] : bounds[row + 1]]


@inline_kernel
def dot_row(matrix: tuple, row: int, vectors: np.ndarray, out: np.ndarray) -> None:
    """``out[:] = X[row] @ vectors``"""
    columns, values = _row(matrix, row)
    out[:] = 0
    if len(out) == 1:
        total = out[0]
        for at in range(len(columns)):
            total += values[at] * vectors[np.uint32(columns[at]), 0]
        out[0] = total
    else:
        for at in range(len(columns)):
            column, value = np.uint32(columns[at]), values[at]
            for k in range(len(out)):
                out[k] += value * vectors[column, k]


@inline_kernel
def add_row_times(
    matrix: tuple, row: int, scale: np.ndarray, factors: np.ndarray, out: np.ndarray
) -> None:
    """``out += outer(scale * X[row], factors)``"""
    columns, values = _row(matrix, row)
    if len(factors) == 1:
        factor = factors[0]
        for at in range(len(columns)):
            column = np.uint32(columns[at])
            out[column, 0] += scale[column] * values[at] * factor
    else:
        for at in range(len(columns)):
            column = np.uint32(columns[at])
            value = scale[column] * values[at]
            for k in range(len(factors)):
                out[column, k] += value * factors[k]


@vector_kernel
def _times(matrix: tuple, rows: np.ndarray, vectors: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        dot_row(matrix, rows[i], vectors, out[i])


@lean_kernel
def _transposed_times(
    matrix: tuple, rows: np.ndarray, scale: np.ndarray, vectors: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        add_row_times(matrix, rows[i], scale, vectors[i], out)


@vector_kernel
def _inverse_lengths_and_times(
    matrix: tuple, rows: np.ndarray, scale: np.ndarray, vector: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        columns, values = _row(matrix, rows[i])
        squares = total = np.float32(0)
        for at in range(len(columns)):
            column, value = np.uint32(columns[at]), values[at]
            squares += (value * scale[column]) * (value * scale[column])
            total += value * vector[column]
        out[0, i, 0], out[1, i, 0] = 1 / np.sqrt(squares) if squares > 0 else 1, total


@lean_kernel
def _count_rows(matrix: tuple, rows: np.ndarray, counts: np.ndarray) -> None:
    for row in rows:
        for column in _row(matrix, row)[0]:
            counts[np.uint32(column)] += 1
