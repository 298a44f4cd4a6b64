"""Clusters and vectors that show no word of only one row, nor which words came first."""

from itertools import compress
from typing import Any

import numpy as np

from skda.corpus import Corpus, in_alphabetical_order, shared_words
from skda.words.brown import BrownClusters
from skda.words.spelling import normalized
from skda.words.vectors import WordVectors


def fit_without_rare(model: Any, text: Corpus) -> Any:
    """Fit clusters or vectors, and have them forget the words of only one row."""
    text = in_alphabetical_order(text.without_columns())
    model.fit(text)
    if isinstance(model, BrownClusters):
        kept = _is_shared(list(model.paths_), text, model.normalize)
        model.paths_ = dict(compress(model.paths_.items(), kept))
        model.counts_ = model.counts_[kept]
    elif isinstance(model, WordVectors) and model.path is None:
        kept = _is_shared(model.words_, text, model.normalize)
        # A look-up needs at least one row, so the last stays, under a name that no word has.
        last, kept[-1] = (model.words_[-1] if kept[-1] else ""), True
        model.words_ = [*compress(model.words_[:-1], kept), last]
        model.vectors_, model.groups_ = model.vectors_[kept], model.groups_[:, kept]
    return model


def _is_shared(words: list[str], text: Corpus, normalize: str | None) -> np.ndarray:
    shared = set(shared_words(text.rename(normalized(text.words, normalize))))
    return np.array([word in shared for word in words])
