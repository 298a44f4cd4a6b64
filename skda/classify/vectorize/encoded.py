"""Texts as both their terms and an encoder's vectors."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from skda.pretrained import FrozenEncoder

_ROWS_AT_ONCE = 1000


@dataclass(frozen=True, eq=False)
class EncodedTexts:
    """Term counts, and the texts for an encoder to read once their vectors are wanted.

    It slices by rows, as a matrix of its terms does.
    """

    terms: sparse.csr_matrix
    texts: np.ndarray
    encoder: FrozenEncoder

    @property
    def shape(self) -> tuple[int, int]:
        return self.terms.shape

    @cached_property
    def vectors(self) -> np.ndarray:
        return self.encoder.transform(self.texts)

    def count_within(self, rows: np.ndarray, n_pieces: int) -> int:
        """How many of some rows, taken in turn, the encoder reads in about so many pieces."""
        if not self.encoder.layers_:  # which costs next to nothing
            return len(rows)
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            totals = np.cumsum(self.encoder.sizes(self.texts[rows[start : start + _ROWS_AT_ONCE]]))
            if totals[-1] >= n_pieces:
                return start + int(np.searchsorted(totals, n_pieces)) + 1
            n_pieces -= int(totals[-1])
        return len(rows)

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: Any) -> EncodedTexts:
        rows = np.atleast_1d(np.arange(len(self))[rows])
        return EncodedTexts(self.terms[rows], self.texts[rows], self.encoder)

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        raise ValueError(
            "These features have an encoder's vectors, which only NaiveBayesSVM and "
            "NaiveBayesRidge read. For another classifier, make FrozenEncoder the first step."
        )


def terms_of(X: Any) -> Any:
    """The term counts of a vectoriser's output, which may have vectors too."""
    return X.terms if isinstance(X, EncodedTexts) else X
