"""fastText's hashing of a word's character n-grams (Bojanowski et al. 2017)."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from skda._kernels import kernel

_FNV_OFFSET, _FNV_PRIME = 2166136261, 16777619


def ngram_buckets(
    words: Iterable[str], n_buckets: int, shortest: int = 3, longest: int = 5
) -> sparse.csr_array:
    """A row for each word, with a one in the bucket of each n-gram of ``<word>``."""
    marked = [f"<{word}>" for word in words]
    lengths = np.fromiter(map(len, marked), dtype=np.int64, count=len(marked))
    text = np.frombuffer("".join(marked).encode(errors="surrogatepass"), dtype=np.int8)
    # UTF-8's continuation bytes are those under -64.
    letters = np.append(np.flatnonzero(text >= -64), len(text))
    hashes, offsets = _hashes(text, letters, lengths, shortest, min(longest, len(text)))
    ones = np.ones(len(hashes), dtype=np.float32)
    return sparse.csr_array((ones, hashes % n_buckets, offsets), shape=(len(marked), n_buckets))


def mean_of_rows(members: sparse.csr_array, table: np.ndarray) -> np.ndarray:
    """For each row of ``members``, the mean of the table's rows that it names; else zeros."""
    means = members @ table
    means /= np.maximum(np.diff(members.indptr), 1).astype(table.dtype)[:, None]
    return means


def with_own_rows(buckets: sparse.csr_array) -> sparse.csr_array:
    """Each word's rows in a table that holds the words' vectors and then the buckets'."""
    own = sparse.eye_array(buckets.shape[0], dtype=np.float32, format="csr")
    return sparse.hstack([own, buckets], format="csr")


@kernel
def _hashes(
    text: np.ndarray, letters: np.ndarray, lengths: np.ndarray, shortest: int, longest: int
) -> tuple[np.ndarray, np.ndarray]:
    """FNV-1a over signed bytes, as fastText has it. A mark alone is no n-gram."""
    hashes = np.empty(len(letters) * max(longest - shortest + 1, 0), dtype=np.int64)
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    n_hashes = first = 0
    for word in range(len(lengths)):
        end = first + lengths[word]
        for start in range(first, end):
            state = _FNV_OFFSET
            for last in range(start, min(start + longest, end)):
                for place in range(letters[last], letters[last + 1]):
                    state = ((state ^ text[place]) * _FNV_PRIME) & 0xFFFFFFFF
                if last - start + 1 >= shortest and last != first and start != end - 1:
                    hashes[n_hashes] = state
                    n_hashes += 1
        offsets[word + 1], first = n_hashes, end
    return hashes[:n_hashes], offsets
