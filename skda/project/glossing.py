"""Word-for-word translation, by a dictionary read off the links."""

import numpy as np
from scipy import sparse

from skda.corpus import (
    UNKNOWN,
    Corpus,
    Spans,
    find_spans,
    offsets_from,
    sentence_starts,
    span_positions,
)

_LEAST_SHARE = 0.1
_JOINER_SHARE, _MOST_JOINERS = 0.004, 2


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


def joiners(text: Corpus, tags: Corpus) -> set[str]:
    """The lower-case words that often stand inside names, such as "de" and "van"."""
    spans = find_spans(tags)
    counts = np.bincount(text.ids[span_positions(spans)], minlength=len(text.words))
    usual = np.flatnonzero(counts > max(_JOINER_SHARE * len(spans.starts), 1)).tolist()
    return {text.words[word] for word in usual if text.words[word].islower()}


def without_fragments(text: Corpus, tags: Corpus, joining: set[str]) -> Corpus:
    """Make spans unknown that touch, or have only joining words between them.

    Word for word, "Inter de Milán" is no longer in the source's order, and is tagged as two names.
    Unknown tags count as spans here.
    """
    spans = find_spans(tags)
    named = tags.ids == UNKNOWN
    named[span_positions(spans)] = True
    joins = np.array([word in joining for word in text.words], dtype=bool)[text.ids]
    edges = np.append(~np.roll(named, 1) | sentence_starts(text.offsets), True)
    edges[spans.starts] = edges[spans.ends] = True
    opens = named & edges[:-1]
    starts = np.flatnonzero(opens)
    ends = np.flatnonzero(named & np.roll(opens | ~named, -1)) + 1
    left, right = ends[:-1], starts[1:]
    n_joins, n_rows = offsets_from(joins), offsets_from(sentence_starts(text.offsets))
    joined = (n_joins[right] - n_joins[left] == right - left) & (right - left <= _MOST_JOINERS)
    joined &= n_rows[right + 1] == n_rows[left]
    ids = tags.ids.copy()
    ids[span_positions(Spans(starts[:-1][joined], ends[1:][joined], left[joined], []))] = UNKNOWN
    return Corpus(tags.words, ids, tags.offsets)
