"""Predicted tags as well-formed lists in the user's scheme."""

from functools import lru_cache

import numpy as np

from skda.corpus import Corpus, object_array, offsets_from, rewrite_tags

_MOST_TAGS_TABLED = 70


def tag_lists(tags: Corpus, scheme: str | None) -> np.ndarray:
    """A list for each sentence, from tags that are all known; ``None`` leaves them as they are."""
    edge = len(tags.words)
    if scheme is None or edge > _MOST_TAGS_TABLED:
        return object_array(list(rewrite_tags(tags, scheme) if scheme else tags))
    # Reading the spans would take a third of the time that one sentence's tagging does.
    before, after = np.empty((2, len(tags.ids) + 1), dtype=np.int32)
    before[1:] = after[:-1] = tags.ids
    before[tags.offsets] = after[tags.offsets] = edge
    return tags.split(_spellings(tuple(tags.words), scheme)[before[:-1], tags.ids, after[1:]])


@lru_cache(maxsize=8)
def _spellings(names: tuple[str, ...], scheme: str) -> np.ndarray:
    """Each tag's new spelling, by [tag before, tag, tag after]; the last index is no tag."""
    shape = (len(names) + 1, len(names), len(names) + 1)
    triples = np.indices(shape, dtype=np.int32).reshape(3, -1).T
    present = triples < len(names)
    offsets = offsets_from(present.sum(axis=1))
    rewritten = rewrite_tags(Corpus(list(names), triples[present], offsets), scheme)
    middles = rewritten.ids[offsets[:-1] + present[:, 0]]
    return object_array(rewritten.words)[middles].reshape(shape)
