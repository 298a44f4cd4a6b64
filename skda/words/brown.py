"""Hierarchical Brown clustering."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral
from operator import itemgetter
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._checks import check_fitted
from skda.corpus import Corpus, object_array
from skda.io import FilePath, InputError, iter_lines, limits, write_text
from skda.words.bigrams import count_bigrams
from skda.words.greedy import cluster_paths
from skda.words.ranking import frequent_words
from skda.words.spelling import normalized

_BREAK = re.compile("[\\t\\r\\n]")
_PATHS_LINE = re.compile(r" *([01]+) *\t([^\t]+)(?:\t *(\d{1,18}))?\s*")


class BrownClusters(TransformerMixin, BaseEstimator):
    """Brown et al.'s word clusters, with each word's bit-string path in their tree.

    Words enter a window of ``n_clusters`` by falling frequency; after each, the two clusters
    whose merge loses the least mutual information between neighbours are merged. Merging what
    remains gives the tree. Nothing is random.

    Parameters
    ----------
    n_clusters : int, default=1000
        At most 10,000. With fewer words, each is its own cluster.
    min_count : int or "auto", default=1
        Rarer words get no cluster. ``"auto"`` is 2, or 1 for a text under 10,000 tokens.
    normalize : {None, "case", "spelling"}, default=None
        What to ignore, in ``fit`` and in every look-up. ``"spelling"`` ignores letter case, and
        also reads all numbers, all URLs, all @names and all long runs of a letter alike.
    n_jobs : int, default=None
        Threads for comparing all pairs of clusters; every core by default. Words enter on one.

    Attributes
    ----------
    paths_ : dict of str to str
        Each word's path, most frequent word first. No path is a prefix of another.
    counts_ : ndarray of shape (n_words,)
        The words' frequencies, in the same order.
    folds_case_ : bool
        Whether ignoring case is Unicode's case folding, which Turkish needs, or lower-casing.

    References
    ----------
    Brown, Della Pietra, deSouza, Lai and Mercer (1992). "Class-Based n-gram Models of Natural
    Language". Computational Linguistics 18(4).

    Examples
    --------
    >>> text = [["the", "cat", "ran"], ["the", "dog", "ran"], ["a", "cat", "sat"]]
    >>> paths = BrownClusters(n_clusters=3).fit(text).paths_
    >>> paths["cat"] == paths["dog"] != paths["ran"]
    True
    """

    def __init__(
        self,
        n_clusters: int = 1000,
        min_count: int | str = 1,
        normalize: str | None = None,
        *,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.min_count = min_count
        self.normalize = normalize
        self.n_jobs = n_jobs

    def fit(self, X: Iterable, y: Any = None) -> Self:
        """Cluster the words of token lists, which are read once and may come from a generator."""
        check_scalar(self.n_clusters, "n_clusters", Integral, min_val=1, max_val=limits.CLUSTERS)
        words, counts, bigrams = count_bigrams(X, self.normalize)
        ranked = frequent_words(counts, self.min_count)
        paths = cluster_paths(
            bigrams[ranked][:, ranked], counts[ranked], self.n_clusters, self.n_jobs
        )
        self.paths_ = dict(zip(object_array(words)[ranked], paths, strict=True))
        self.counts_, self.folds_case_ = counts[ranked], True
        return self

    def paths_of(self, words: Iterable[str]) -> list[str]:
        """Each word's path; an unknown word has the empty one, which is the root's."""
        check_fitted(self, "paths_")
        find = self.paths_.get
        return [find(word, "") for word in normalized(words, self.normalize, self.folds_case_)]

    def transform(self, X: Sequence) -> np.ndarray:
        """A list of paths for each token list, with ``""`` for an unknown word."""
        corpus = Corpus.from_sentences(X).without_columns()
        return corpus.split(object_array(self.paths_of(corpus.words))[corpus.ids])

    def write_paths(self, path: FilePath) -> None:
        """Write wcluster's paths file: bits, word and count, separated by tabs."""
        check_is_fitted(self)
        rows = zip(self.paths_.values(), self.paths_, self.counts_.tolist(), strict=True)
        with write_text(path) as file:
            for bits, word, count in sorted(rows, key=itemgetter(0)):
                if _BREAK.search(word):
                    raise ValueError(f"A paths file cannot hold the word {word!r}.")
                file.write(f"{bits}\t{word}\t{count}\n")

    @classmethod
    def read_paths(cls, path: FilePath, normalize: str | None = None) -> BrownClusters:
        """Load wcluster's paths file. To use the result as a parameter, freeze it.

        Pass ``normalize="case"`` for clusters that were made from lower-cased text.
        """
        rows = []
        for number, line in enumerate(iter_lines(path), start=1):
            if found := _PATHS_LINE.fullmatch(line):
                rows.append((found[2].strip(" ") or found[2], found[1], int(found[3] or 0)))
            elif line.strip():
                raise InputError(path, "expected bits, a tab, a word, a tab and a count.", number)
        if not rows:
            raise InputError(path, "it holds no words.")
        rows.sort(key=itemgetter(2), reverse=True)
        paths = {word: bits for word, bits, _ in rows}
        if len(paths) < len(rows):
            repeated = Counter(word for word, _, _ in rows).most_common(1)[0][0]
            raise InputError(path, f"the word {repeated!r} has more than one line. Keep one.")
        clusters = cls(n_clusters=len(set(paths.values())), normalize=normalize)
        clusters.paths_, clusters.counts_ = paths, np.array([count for _, _, count in rows])
        clusters.folds_case_ = normalized(paths, "case") == list(paths)
        return clusters


def clusters_to_suit(text: Corpus) -> BrownClusters:
    """Unfitted clusters, as many as the text can fill: 1,000 from four million tokens on."""
    return BrownClusters(int(np.clip(np.sqrt(len(text.ids)) / 2, 8, 1000)))
