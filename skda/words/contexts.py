"""Word vectors without training: a truncated SVD of each word's neighbours, by position.

They take seconds where word2vec takes a minute, and hold up on little text.
"""

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from skda.corpus import Corpus

_N_CONTEXT_WORDS = 2000
_MOST_WORDS_FITTED = 30_000


def context_vectors(
    corpus: Corpus, words: np.ndarray, size: int, window: int, seed: int
) -> np.ndarray:
    """A unit vector for each of some word ids, which come most frequent first."""
    profiles = _neighbour_counts(corpus, words, window).sqrt()
    totals = profiles.sum(axis=0)
    # As PMI would, discount the contexts that every word has.
    profiles = normalize(profiles * (totals + 0.1 * totals.mean()) ** -0.35).astype(np.float32)
    _, strengths, axes = randomized_svd(
        profiles[:_MOST_WORDS_FITTED], min(size, len(words)), n_iter=2, random_state=seed
    )
    strengths = np.maximum(strengths, 1e-3 * strengths[0])
    vectors = np.zeros((len(words), size), dtype=np.float32)
    vectors[:, : len(axes)] = normalize(profiles @ (axes.T / np.sqrt(strengths)))
    return normalize(vectors - vectors.mean(axis=0))


def _neighbour_counts(corpus: Corpus, words: np.ndarray, window: int) -> sparse.csr_array:
    """Columns for each position: the frequent words, any other word, the sentence boundary."""
    boundary = len(corpus.words)
    column_of = np.full(boundary + 1, _N_CONTEXT_WORDS, dtype=np.int32)
    column_of[words[:_N_CONTEXT_WORDS]] = np.arange(min(len(words), _N_CONTEXT_WORDS))
    column_of[boundary] = _N_CONTEXT_WORDS + 1
    stream = np.insert(corpus.ids, np.unique(corpus.offsets), boundary)
    columns, ones = column_of[stream], np.ones(len(stream), dtype=np.float32)
    shape = (boundary + 1, _N_CONTEXT_WORDS + 2)
    blocks = [
        sparse.csr_array((ones, (stream, np.roll(columns, shift))), shape=shape)[words]
        for shift in range(-window, window + 1)
        if shift
    ]
    return sparse.hstack(blocks, format="csr")
