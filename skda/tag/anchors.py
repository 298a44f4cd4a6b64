"""Source sentences that a CRF goes on learning from while it adapts, and words that it may not see.

An addition to a CRF's weights that reads only target text knows nothing of the evidence behind
them. A few names, or wrong pseudo-labels, then move weights that every token uses. And a CRF that
can memorise each name learns nothing from its context.
"""

import numpy as np

from skda.corpus import Corpus, index_of, look_up
from skda.tag.base import Examples
from skda.tag.features.container import SentenceFeatures

Labeled = tuple[np.ndarray, Corpus]  # some rows of a fit, and their tags

_ANCHOR_TOKENS = 50_000
_WORD_DROPOUT = 0.3
_COMMON = 1e-3  # a word with this share of the tokens is known in any text


def hardest_rows(examples: Examples, losses: np.ndarray | None) -> np.ndarray:
    """The sentences with the most loss a token: like support vectors, they hold the weights.

    ``losses`` is a CRF's for the usable ones. CRFsuite's algorithms give none, and get no anchors.
    """
    rows, lengths = np.flatnonzero(examples.usable()), examples.tags.lengths
    if losses is None:
        return rows[:0]
    rows = rows[np.argsort(-losses / lengths[rows], kind="stable")]
    return rows[: np.searchsorted(np.cumsum(lengths[rows]), _ANCHOR_TOKENS) + 1]


def with_word_dropout(
    features: SentenceFeatures, first_row: int, rng: np.random.RandomState
) -> SentenceFeatures:
    """The features, where from one row on some of the rarer words read as unknown ones."""
    text = features.corpus
    dropped = (text.counts() < _COMMON * len(text.ids))[text.ids]
    dropped &= rng.random(len(dropped)) < _WORD_DROPOUT
    dropped[: text.offsets[first_row]] = False
    return features.with_unknown(dropped)


def over_tags(parts: list[Corpus], tags: list) -> Corpus:
    """Several runs of tag sequences as one, where a tag that is not listed is unknown."""
    joined = Corpus.concatenate(parts)
    return Corpus(tags, joined.translate(look_up(joined.words, index_of(tags))), joined.offsets)
