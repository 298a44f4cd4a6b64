"""Attributes as numbers: a tokens × attributes matrix, kept in factored form."""

from typing import NamedTuple

import numpy as np
from scipy import sparse


class Entries(NamedTuple):
    """The arrays of a CSR matrix; no values stand for all ones."""

    bounds: np.ndarray  # int64
    attributes: np.ndarray  # int32
    values: np.ndarray  # float32

    def hstack(self, other: Entries) -> Entries:
        """Each row's entries, and then the other's."""
        size = len(self.attributes) + len(other.attributes)
        attributes = np.empty(size, dtype=np.int32)
        values = np.ones(size if len(self.values) or len(other.values) else 0, dtype=np.float32)
        for part, earlier in ((self, other.bounds[:-1]), (other, self.bounds[1:])):
            places = earlier.repeat(part.bounds[1:] - part.bounds[:-1])
            places += np.arange(len(places))
            attributes[places] = part.attributes
            if len(part.values):
                values[places] = part.values
        return Entries(self.bounds + other.bounds, attributes, values)

    def to_csr(self, n_columns: int) -> sparse.csr_array:
        values = self.values if len(self.values) else np.ones(len(self.attributes), np.float32)
        # scipy would widen the large array to match 64-bit bounds.
        bounds = self.bounds.astype(np.int32) if self.bounds[-1] < 2**31 else self.bounds
        return sparse.csr_array(
            (values, self.attributes, bounds), shape=(len(self.bounds) - 1, n_columns)
        )


ONES = np.empty(0, dtype=np.float32)


class AttributeMatrix(NamedTuple):
    """Each token's attributes: those of its contexts, and its own.

    A context is one word at one offset. Most attributes depend on nothing else, so they are
    listed, and their weights summed, once for each context and not for each token.
    """

    n_attributes: int
    offsets: np.ndarray  # of the sentences
    contexts: np.ndarray  # int32, (n_tokens, n_offsets)
    context_entries: Entries
    token_entries: Entries
    dense_scores: np.ndarray | None = None  # tokens × tags: what an encoder's states add

    @property
    def n_contexts(self) -> int:
        return len(self.context_entries.bounds) - 1

    def summed_squares(self, groups: sparse.csr_array) -> sparse.csr_array:
        """``groups`` (anything × tokens) times the squares of the matrix's entries."""
        n_tokens, n_offsets = self.contexts.shape
        chosen = Entries(np.arange(n_tokens + 1) * n_offsets, self.contexts.ravel(), ONES)
        of_contexts, of_tokens = (
            entries._replace(values=entries.values**2).to_csr(self.n_attributes)
            for entries in (self.context_entries, self.token_entries)
        )
        return groups @ chosen.to_csr(self.n_contexts) @ of_contexts + groups @ of_tokens

    def to_csr(self) -> sparse.csr_array:
        """The plain sparse matrix."""
        own = self.token_entries.to_csr(self.n_attributes).copy()
        own.sum_duplicates()
        if not self.contexts.size:
            return own
        # A token's contexts are adjacent rows here, so dropping the bounds between joins them.
        rows = self.context_entries.to_csr(self.n_attributes)[self.contexts.ravel()]
        bounds = rows.indptr[:: self.contexts.shape[1]].copy()
        return sparse.csr_array((rows.data, rows.indices, bounds), shape=own.shape) + own
