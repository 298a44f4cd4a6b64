"""Tags for words that have no counterpart in the source, such as case markers and light verbs.

Their few links go to source words that have none either: Hindi के and Chinese 的 get "the".
"""

import numpy as np
from sklearn.preprocessing import normalize

from skda.corpus import UNKNOWN, Corpus, encode_tags, fold_case
from skda.project.tag_projection import Ends
from skda.words import WordVectors

_LOOSE = 0.5
_LEAST_COUNT, _MOST_WORDS = 10, 3000
_N_NEIGHBOURS = 8
_NEIGHBOURS_WEIGHT, _NEARNESS_POWER = 0.8, 3
_PRIOR_LINKS = 5


def between_like_tokens(source: Corpus, target: Corpus, ends: Ends) -> Ends:
    """The links that join two words or two punctuation marks."""
    alike = _is_word(source)[source.ids[ends.source]] == _is_word(target)[target.ids[ends.target]]
    return Ends(ends.source[alike], ends.target[alike])


def with_function_words(source: Corpus, target: Corpus, ends: Ends, tags: Corpus) -> Corpus:
    """Projected tags, with one tag throughout for each frequent word that is mostly unlinked.

    It is the best of  own(w) + λ (1 − link rate(w)) around(w).  own(w) is the tags of w's links
    per use of w, a link weighing the square of its source word's link rate. around(w) is the tags
    of the words used most alike, each weighed by cosine³ × (1 − its own link rate).
    """
    source, target = (side.rename(map(fold_case, side.words)) for side in (source, target))
    counts = target.counts()
    words = np.argsort(-counts * _is_word(target), kind="stable")[:_MOST_WORDS]
    words = words[(counts * _is_word(target))[words] >= _LEAST_COUNT]
    rates = np.bincount(target.ids[ends.target], minlength=len(counts))[words] / counts[words]
    if len(words) <= _N_NEIGHBOURS or rates.min() >= _LOOSE:
        return tags
    own = _weighed_links(source, target, ends, tags)[words] / counts[words, None]
    vectors = WordVectors("svd", window=1, min_count=_LEAST_COUNT, cluster_sizes=()).fit(target)
    points = vectors.vectors_of([target.words[word] for word in words])
    # Beside rare words, all frequent ones look alike.
    units = normalize(points - np.average(points, axis=0, weights=counts[words]))
    loose = np.flatnonzero(rates < _LOOSE)
    cosines = units[loose] @ units.T
    cosines[np.arange(len(loose)), loose] = -1
    nearest = np.argpartition(-cosines, _N_NEIGHBOURS)[:, :_N_NEIGHBOURS]
    nearness = np.take_along_axis(cosines, nearest, axis=1).clip(0) ** _NEARNESS_POWER
    nearness *= (1 - rates[nearest]).clip(0)
    around = (normalize(own, "l1")[nearest] * nearness[..., None]).sum(axis=1)
    around = normalize(around, "l1")
    scores = own[loose] + _NEIGHBOURS_WEIGHT * (1 - rates[loose, None]) * around
    tag_of = np.full(len(counts), UNKNOWN)
    tag_of[words[loose]] = np.where(scores.any(axis=1), scores.argmax(axis=1), UNKNOWN)
    new = target.translate(tag_of)
    return encode_tags(Corpus(tags.words, np.where(new == UNKNOWN, tags.ids, new), tags.offsets))


def _weighed_links(source: Corpus, target: Corpus, ends: Ends, tags: Corpus) -> np.ndarray:
    """The weight of each tag for each target word."""
    linked = source.ids[ends.source]
    n_links = np.bincount(linked, minlength=len(source.words))
    rates = np.minimum((n_links + _PRIOR_LINKS) / (source.counts() + _PRIOR_LINKS), 1)
    totals = np.zeros((len(target.words), len(tags.words) + 1))  # the last is for unknown tags
    np.add.at(totals, (target.ids[ends.target], tags.ids[ends.target]), rates[linked] ** 2)
    return totals[:, :-1]


def _is_word(text: Corpus) -> np.ndarray:
    return np.array([any(map(str.isalnum, word)) for word in text.words], dtype=bool)
