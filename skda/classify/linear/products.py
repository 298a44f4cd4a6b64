"""Products with some rows of a sparse matrix, which are read in place.

Indices are cast to unsigned numbers, so that numba does not test each for a negative one.
"""

from typing import Any, NamedTuple

import numpy as np

from skda._kernels import inline_kernel, lean_kernel, vector_kernel


class ChosenRows(NamedTuple):
    """A CSR matrix's arrays, and the rows to use."""

    bounds: np.ndarray
    columns: np.ndarray
    values: np.ndarray
    n_columns: int
    rows: np.ndarray

    @classmethod
    def of(cls, X: Any, rows: np.ndarray | None = None) -> "ChosenRows":
        rows = np.arange(X.shape[0]) if rows is None else rows
        return cls(X.indptr, X.indices, X.data, X.shape[1], rows)

    def times(self, vectors: np.ndarray) -> np.ndarray:
        """``X @ vectors``, which has two dimensions."""
        out = np.zeros((len(self.rows), vectors.shape[1]), np.result_type(vectors, self.values))
        _times(*self._arrays(), np.ascontiguousarray(vectors), out)
        return out

    def transposed_times(self, vectors: np.ndarray) -> np.ndarray:
        """``X.T @ vectors``, which has two dimensions."""
        out = np.zeros((self.n_columns, vectors.shape[1]), vectors.dtype)
        _transposed_times(*self._arrays(), np.ascontiguousarray(vectors), out)
        return out

    def inverse_lengths(self, scale: np.ndarray) -> np.ndarray:
        """One over each row's length once its columns are scaled, or 1 for none; one column."""
        return self._measured(scale, scale)[0]

    def unit_times(self, vectors: np.ndarray, scale: np.ndarray) -> np.ndarray:
        """``times(vectors) * inverse_lengths(scale)``, in one pass for a single vector."""
        if vectors.shape[1] > 1:
            return self.times(vectors) * self.inverse_lengths(scale)
        return np.multiply(*self._measured(scale, vectors[:, 0]))

    def summed_squares(self, groups: np.ndarray, n_groups: int, weights: np.ndarray) -> np.ndarray:
        """Each column's weighted sum of squares in each group of rows; a row for each group."""
        sums = np.zeros((n_groups, self.n_columns), self.values.dtype)
        _add_squares(*self._arrays(), groups, weights.astype(sums.dtype), sums)
        return sums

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


@vector_kernel
def _times(matrix: tuple, rows: np.ndarray, vectors: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(rows)):
        columns, values = _row(matrix, rows[i])
        if vectors.shape[1] == 1:
            total = out[i, 0]
            for at in range(len(columns)):
                total += values[at] * vectors[np.uint32(columns[at]), 0]
            out[i, 0] = total
            continue
        for at in range(len(columns)):
            column, value = np.uint32(columns[at]), values[at]
            for k in range(vectors.shape[1]):
                out[i, k] += value * vectors[column, k]


@lean_kernel
def _transposed_times(
    matrix: tuple, rows: np.ndarray, vectors: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        columns, values = _row(matrix, rows[i])
        if vectors.shape[1] == 1:
            factor = vectors[i, 0]
            for at in range(len(columns)):
                out[np.uint32(columns[at]), 0] += values[at] * factor
            continue
        for at in range(len(columns)):
            column, value = np.uint32(columns[at]), values[at]
            for k in range(vectors.shape[1]):
                out[column, k] += value * vectors[i, k]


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
def _add_squares(
    matrix: tuple, rows: np.ndarray, groups: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        columns, values = _row(matrix, rows[i])
        sums, weight = out[groups[i]], weights[i]
        for at in range(len(columns)):
            sums[np.uint32(columns[at])] += weight * values[at] * values[at]
