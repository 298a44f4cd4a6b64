"""Bigram counts from a stream of sentences."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
from scipy import sparse

from skda.corpus.coded import Corpus
from skda.words.spelling import normalized

_SENTENCES_AT_ONCE = 50_000


def count_bigrams(sentences: Iterable, normalize: str | None) -> tuple[list[str], sparse.csr_array]:
    """The words, and how often each precedes each, holding few sentences at a time.

    Row and column 0 are the sentence boundary, so word ``i`` has row ``i + 1``.
    """
    index: dict[str, int] = {}
    # Tables of like size are added, as in a binary counter, so that the work stays n log n.
    tables: list[sparse.csr_array] = [sparse.csr_array((1, 1), dtype=np.int64)]
    for batch in _batches(sentences):
        words = normalized(batch.words, normalize)
        rows = np.array([index.setdefault(word, len(index) + 1) for word in words])
        stream = np.insert(batch.translate(rows), np.unique(batch.offsets), 0)
        ones, width = np.ones(len(stream) - 1, dtype=np.int64), len(index) + 1
        tables.append(sparse.csr_array((ones, (stream[:-1], stream[1:])), shape=(width, width)))
        while len(tables) > 1 and tables[-2].nnz < 2 * tables[-1].nnz:
            _add_last_two(tables)
    while len(tables) > 1:
        _add_last_two(tables)
    return list(index), tables[0]


def _add_last_two(tables: list[sparse.csr_array]) -> None:
    newer = tables.pop()
    tables[-1].resize(newer.shape)
    tables[-1] += newer


def _batches(sentences: Iterable) -> Iterator[Corpus]:
    if isinstance(sentences, Corpus | str):
        yield Corpus.from_sentences(sentences).compact().without_columns()
        return
    rows = iter(sentences)
    while batch := list(islice(rows, _SENTENCES_AT_ONCE)):
        yield Corpus.from_sentences(batch).without_columns()
