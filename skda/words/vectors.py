"""Word vectors, and clusters of them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._blas import one_blas_thread
from skda._caches import CachesMixin
from skda._checks import check_sizes
from skda.corpus import Corpus, index_of, look_up, object_array
from skda.io import FilePath
from skda.words.character_ngrams import mean_of_rows, ngram_buckets
from skda.words.contexts import context_vectors
from skda.words.ranking import frequent_words
from skda.words.spelling import normalized
from skda.words.vector_files import read_vectors
from skda.words.word2vec import train_vectors

_ROWS_AT_ONCE = 20_000


class WordVectors(CachesMixin, TransformerMixin, BaseEstimator):
    """Word vectors: word2vec, fastText, a quick SVD, or read from a file.

    For a CRF, the vectors are also clustered at several sizes (Yu et al. 2013): cluster ids and
    their compounds suit a linear model better than the numbers do.

    Parameters
    ----------
    algorithm : {"word2vec", "fasttext", "svd"}, default="word2vec"
        fastText also gives unknown words a vector, from their character n-grams. ``"svd"``
        factors counts of each word's neighbours; it is several times quicker.
    path : str or path-like, default=None
        A word2vec, GloVe or fastText file, text or binary, to read in place of training.
    vector_size : int, default=50
    window : int, default=2
        A narrow window groups words by their grammar, a wide one by their topic.
    min_count : int or "auto", default="auto"
        As in ``BrownClusters``.
    epochs : int, default=5
    skip_gram : bool, default=False
        Whether to train skip-gram and not the quicker CBOW.
    normalize : {None, "case", "spelling"}, default="case"
        What to ignore in the training text, as in ``BrownClusters``. A word that is unknown as
        written is looked up in this form.
    cluster_sizes : sequence of int, default=(50, 200, 800)
        How many clusters each k-means clustering has.
    n_jobs : int, default=1
        Threads for word2vec and fastText. With more than one, the seed no longer fixes the result.
    random_state : int, default=0

    Attributes
    ----------
    words_ : list of str
    vectors_ : ndarray of shape (n_words, vector_size)
    ngram_vectors_ : ndarray of shape (n_buckets, vector_size) or None
    centers_ : list of ndarray
        The centres of each clustering.
    groups_ : ndarray of shape (n_clusterings, n_words)
        Each word's cluster in each of them.
    folds_case_ : bool
        As in ``BrownClusters``.

    Examples
    --------
    >>> text = [["the", "cat", "ran"], ["the", "dog", "ran"]]
    >>> WordVectors(vector_size=8).fit(text).transform([["the", "bird"]])[0].shape
    (2, 8)
    """

    def __init__(
        self,
        algorithm: str = "word2vec",
        *,
        path: FilePath | None = None,
        vector_size: int = 50,
        window: int = 2,
        min_count: int | str = "auto",
        epochs: int = 5,
        skip_gram: bool = False,
        normalize: str | None = "case",
        cluster_sizes: Sequence[int] = (50, 200, 800),
        n_jobs: int = 1,
        random_state: Any = 0,
    ) -> None:
        self.algorithm = algorithm
        self.path = path
        self.vector_size = vector_size
        self.window = window
        self.min_count = min_count
        self.epochs = epochs
        self.skip_gram = skip_gram
        self.normalize = normalize
        self.cluster_sizes = cluster_sizes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Iterable | None = None, y: Any = None) -> Self:
        """Train on token lists or, given ``path``, read that file and ignore ``X``."""
        if self.algorithm not in (known := ("word2vec", "fasttext", "svd")):
            raise ValueError(f"algorithm must be one of {known}, not {self.algorithm!r}.")
        for name in ("vector_size", "window", "epochs"):
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_sizes(self.cluster_sizes, "cluster_sizes")
        seed = check_random_state(self.random_state).randint(2**31)
        self.ngram_vectors_: np.ndarray | None = None
        if self.path is None:
            self._train(Corpus.from_sentences([] if X is None else X).without_columns(), seed)
        else:
            self.words_, self.vectors_ = read_vectors(self.path)
        self.folds_case_ = self.path is None
        units = normalize(self.vectors_)
        self.centers_ = [_centers(units, size, seed) for size in self.cluster_sizes]
        self.groups_ = self._nearest(units)
        self._clear_caches()
        return self

    def transform(self, X: Sequence) -> np.ndarray:
        """An (n_tokens, vector_size) array for each token list."""
        corpus = Corpus.from_sentences(X).without_columns()
        rows = self.vectors_of(corpus.words).take(corpus.ids, axis=0)
        return object_array([rows[start:end] for start, end in pairwise(corpus.offsets.tolist())])

    def vectors_of(self, words: Sequence[str]) -> np.ndarray:
        """A row for each word; zeros for an unknown one, unless fastText can spell it."""
        rows = self._look_up(words)
        vectors = self.vectors_.take(rows, axis=0)
        vectors[rows < 0] = 0
        if self.ngram_vectors_ is not None:
            unknown = np.flatnonzero(rows < 0).tolist()
            spellings = normalized([words[i] for i in unknown], self.normalize, self.folds_case_)
            buckets = ngram_buckets(spellings, len(self.ngram_vectors_))
            vectors[unknown] = mean_of_rows(buckets, self.ngram_vectors_)
        return vectors

    def clusters_of(self, words: Sequence[str]) -> dict[int, list[str | None]]:
        """For each cluster size, each word's cluster, or ``None`` if it has no vector."""
        rows = self._look_up(words)
        groups = self.groups_.take(rows, axis=1)
        groups[:, rows < 0] = -1
        if self.ngram_vectors_ is not None and len(unknown := np.flatnonzero(rows < 0)):
            vectors = self.vectors_of([words[i] for i in unknown.tolist()])
            nearest = self._nearest(normalize(vectors))
            groups[:, unknown] = np.where(vectors.any(axis=1), nearest, -1)
        return {
            size: [None if group < 0 else str(group) for group in row]
            for size, row in zip(self.cluster_sizes, groups.tolist(), strict=True)
        }

    @cached_property
    def _rows(self) -> dict[str, int]:
        check_is_fitted(self, "groups_")
        return index_of(self.words_)

    def _look_up(self, words: Sequence[str]) -> np.ndarray:
        rows = look_up(words, self._rows)
        unknown = (rows < 0).nonzero()[0]
        spellings = normalized(
            [words[i] for i in unknown.tolist()], self.normalize, self.folds_case_
        )
        rows[unknown] = look_up(spellings, self._rows)
        return rows

    def _train(self, corpus: Corpus, seed: int) -> None:
        corpus = corpus.rename(normalized(corpus.words, self.normalize))
        kept = frequent_words(corpus.counts(), self.min_count)
        self.words_ = object_array(corpus.words)[kept].tolist()
        if self.algorithm == "svd":
            self.vectors_ = context_vectors(corpus, kept, self.vector_size, self.window, seed)
            return
        self.vectors_, self.ngram_vectors_ = train_vectors(
            corpus,
            kept,
            size=self.vector_size,
            window=self.window,
            epochs=self.epochs,
            skip_gram=self.skip_gram,
            ngrams=self.algorithm == "fasttext",
            n_jobs=1 if self.n_jobs is None else self.n_jobs,
            seed=seed,
        )

    def _nearest(self, units: np.ndarray) -> np.ndarray:
        groups = np.empty((len(self.centers_), len(units)), dtype=np.int32)
        for row, centers in zip(groups, self.centers_, strict=True):
            for start in range(0, len(units), _ROWS_AT_ONCE):
                part = slice(start, start + _ROWS_AT_ONCE)
                row[part] = np.argmax(units[part] @ centers.T, axis=1)
        return groups


def _centers(units: np.ndarray, size: int, seed: int) -> np.ndarray:
    """Directions of k-means centres, so that the nearest is the one of greatest cosine."""
    from sklearn.cluster import MiniBatchKMeans  # slow to import, and only fitting needs it

    if size >= len(units):
        return units
    means = MiniBatchKMeans(
        size, init="random", n_init=1, max_iter=10, compute_labels=False, random_state=seed
    )
    return normalize(means.fit(units).cluster_centers_)
