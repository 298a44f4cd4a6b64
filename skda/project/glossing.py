"""Word-for-word translation, by a dictionary read off the links."""

import numpy as np
from scipy import sparse

from skda.corpus import Corpus

_LEAST_SHARE = 0.1


def best_partners(
    ids: np.ndarray, partners: np.ndarray, shape: tuple[int, int]
) -> tuple[np.ndarray, np.ndarray]:
    """For each id, the partner that it is most often paired with, and how often."""
    counts = sparse.coo_array((np.ones(len(ids)), (ids, partners)), shape=shape)
    counts.sum_duplicates()
    best, times = np.zeros(shape[0], dtype=np.int64), np.zeros(shape[0])
    order = np.lexsort((-counts.data, counts.row))
    top = order[np.diff(counts.row[order], prepend=-1) != 0]
    best[counts.row[top]], times[counts.row[top]] = counts.col[top], counts.data[top]
    return best, times


def dictionary(text: Corpus, other: Corpus, at: np.ndarray, other_at: np.ndarray) -> dict[str, str]:
    """Each word's usual translation, given the positions of the links' two ends."""
    shape = len(text.words), len(other.words)
    best, times = best_partners(text.ids[at], other.ids[other_at], shape)
    usual = (times >= _LEAST_SHARE * text.counts()) & (times > 0)
    # One link is too little to go on for a name, which is better copied.
    return {
        text.words[word]: other.words[best[word]]
        for word in np.flatnonzero(usual).tolist()
        if times[word] > 1 or text.words[word].islower()
    }


def gloss(text: Corpus, translations: dict[str, str]) -> Corpus:
    """Replace each word by its translation, if it has one; the order stays."""

    def translate(word: str) -> str:
        if word in translations or not word.isupper():
            return translations.get(word, word)
        return translations.get(word.title(), translations.get(word.lower(), word)).upper()

    return text.rename(map(translate, text.words))
