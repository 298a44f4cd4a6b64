"""Tag lists as integers."""

from itertools import chain
from typing import Any

import numpy as np

from skda._checks import row_weights
from skda.corpus.coded import Corpus, encode, index_of, look_up, offsets_from, select_rows


def is_missing(value: Any) -> bool:
    """Whether a label is ``None``, NaN or ``pd.NA``."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    return value is None or type(value).__name__ == "NAType"


def encode_tags(y: Any, lengths: np.ndarray | None = None) -> Corpus:
    """Code tag lists, with the tags sorted and -1 for an unknown one.

    Parameters
    ----------
    y : sequence of tag lists
        ``None`` stands for an unknown tag, or for a whole unlabelled sentence.
    lengths : ndarray of shape (n_sentences,), default=None
        The sentences' lengths, which the lists must match. Without it, an unlabelled
        sentence is empty.
    """
    if y is None or isinstance(y, str):
        raise ValueError("y must hold a list of tags, or None, for each sentence.")
    if isinstance(y, Corpus):
        tags = y.compact()
    else:
        rows = _tag_lists(y, lengths)
        try:
            names, ids = encode(chain.from_iterable(rows))
        except TypeError as error:
            raise ValueError(f"A tag must be a string or None: {error}.") from None
        tags = Corpus(names, ids, offsets_from([len(row) for row in rows]))
    if lengths is not None:
        _check_lengths(lengths, tags.lengths)
    known = [tag.item() if isinstance(tag, np.generic) else tag for tag in tags.words]
    known = sorted((tag for tag in known if not is_missing(tag)), key=str)
    return Corpus(known, tags.translate(look_up(tags.words, index_of(known))), tags.offsets)


def _tag_lists(y: Any, lengths: np.ndarray | None) -> list:
    rows = list(y)
    if lengths is not None:
        _check_row_count(len(lengths), len(rows))
    for i, row in enumerate(rows):
        if type(row) is list:
            continue
        if is_missing(row):
            rows[i] = [None] * (0 if lengths is None else lengths[i])
        elif isinstance(row, str) or not hasattr(row, "__len__"):
            raise ValueError(f"y must hold a list of tags for each sentence; row {i} is {row!r}.")
    return rows


def _check_row_count(n_sentences: int, n_tag_lists: int) -> None:
    if n_sentences != n_tag_lists:
        raise ValueError(
            f"There are {n_sentences} sentences but {n_tag_lists} tag lists. "
            "Give None for a sentence without tags."
        )


def _check_lengths(tokens: np.ndarray, tags: np.ndarray) -> None:
    _check_row_count(len(tokens), len(tags))
    if len(wrong := np.flatnonzero(tokens != tags)):
        row = wrong[0]
        raise ValueError(
            f"Sentence {row} has {tokens[row]} tokens but {tags[row]} tags. "
            "Give None for a tag that is not known."
        )


def sentence_weights(sample_weight: Any, n_sentences: int) -> np.ndarray:
    """One checked weight for each sentence; ``None`` gives ones."""
    return row_weights(sample_weight, n_sentences, "sample_weight")


def with_rows(tags: Corpus, rows: np.ndarray, new: Corpus) -> Corpus:
    """The tags with some rows replaced."""
    joined = Corpus.concatenate([tags, new])
    ids = joined.ids[: len(tags.ids)]
    ids[select_rows(tags.offsets, rows)[0]] = joined.ids[len(tags.ids) :]
    return encode_tags(Corpus(joined.words, ids, tags.offsets))
