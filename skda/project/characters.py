"""Tags by character, so that differently segmented text can be scored."""

from typing import Any

import numpy as np

from skda.corpus import (
    UNKNOWN,
    Corpus,
    detect_scheme,
    encode_tags,
    find_spans,
    object_array,
    offsets_from,
    write_spans,
)


def tags_by_character(X: Any, y: Any) -> np.ndarray:
    """A tag for each character of each sentence's tokens; spans come back in IOB2.

    Two segmentations of one text give lists of equal length, which any metric can compare.

    Examples
    --------
    >>> tags_by_character([["北京", "大学", "好"]], [["B-ORG", "I-ORG", "O"]])[0]
    ['B-ORG', 'I-ORG', 'I-ORG', 'I-ORG', 'O']
    """
    corpus = Corpus.from_sentences(X).without_columns()
    tags = encode_tags(y, corpus.lengths)
    lengths = corpus.translate(np.array([len(word) for word in corpus.words]))
    before = offsets_from(lengths)
    repeated = Corpus(tags.words, np.repeat(tags.ids, lengths), before[corpus.offsets])
    if detect_scheme(tags) is None:
        return object_array(list(repeated))
    spans = find_spans(tags)
    spans = spans._replace(starts=before[spans.starts], ends=before[spans.ends])
    return object_array(list(write_spans(spans, repeated.offsets, "IOB2", repeated.ids == UNKNOWN)))
