"""Bigram counts from a stream of sentences."""

from collections.abc import Iterable, Iterator
from itertools import batched

import numpy as np
from scipy import sparse

from skda.corpus import Corpus
from skda.words.spelling import normalized

_SENTENCES_AT_ONCE = 50_000


def count_bigrams(
    sentences: Iterable, normalize: str | None
) -> tuple[list[str], np.ndarray, sparse.csr_array]:
    """The words, their counts and how often each precedes each, holding few sentences at a time.

    As in wcluster, each sentence runs on into the next.
    """
    index: dict[str, int] = {}
    last = np.empty(0, dtype=np.int32)
    # Tables of like size are added, as in a binary counter, so that the work stays n log n.
    tables: list[sparse.csr_array] = [sparse.csr_array((0, 0), dtype=np.int64)]
    for batch in _batches(sentences):
        rows = [index.setdefault(word, len(index)) for word in normalized(batch.words, normalize)]
        stream = np.append(last, batch.translate(np.array(rows)))
        last, ones = stream[-1:], np.ones(len(stream[1:]), dtype=np.int64)
        tables.append(sparse.csr_array((ones, (stream[:-1], stream[1:])), shape=(len(index),) * 2))
        while len(tables) > 1 and tables[-2].nnz < 2 * tables[-1].nnz:
            _add_last_two(tables)
    while len(tables) > 1:
        _add_last_two(tables)
    counts = tables[0].sum(axis=1)
    counts[last] += 1
    return list(index), counts, tables[0]


def _add_last_two(tables: list[sparse.csr_array]) -> None:
    newer = tables.pop()
    tables[-1].resize(newer.shape)
    tables[-1] += newer


def _batches(sentences: Iterable) -> Iterator[Corpus]:
    if isinstance(sentences, Corpus | str):
        yield Corpus.from_sentences(sentences).compact().without_columns()
        return
    for batch in batched(sentences, _SENTENCES_AT_ONCE, strict=False):
        yield Corpus.from_sentences(batch).without_columns()
