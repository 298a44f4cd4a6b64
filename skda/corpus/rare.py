"""Text that occurs in only one row, which a model file must not show."""

import re
from collections.abc import Iterable
from hashlib import blake2b
from itertools import compress

import numpy as np

from skda.corpus.coded import Corpus

# Four digits in a row, or in a token without letters. A name such as 10-19-20sUser7 is left.
_LONG_NUMBER = re.compile(r"\d{4}|^(?:[\W_]*+\d){4}[\W\d_]*+$")
_DIGIT = re.compile(r"\d")


def digest(text: str) -> str:
    """What stands for a rare word in a file: enough to know it again, not to read it."""
    return "#" + blake2b(text.encode(errors="surrogatepass"), digest_size=5).hexdigest()


def without_long_numbers(words: Iterable[str]) -> list[str]:
    """Zeros for the digits of long numbers, whose digests would be easily undone."""
    return [w if w.isalpha() or not _LONG_NUMBER.search(w) else _DIGIT.sub("0", w) for w in words]


def shared_words(text: Corpus) -> list:
    """The words that occur in more than one row."""
    rows, some_row = _rows(text), np.empty(len(text.words), dtype=np.int32)
    some_row[text.ids] = rows
    elsewhere = np.bincount(text.ids[rows != some_row[text.ids]], minlength=len(text.words))
    return list(compress(text.words, elsewhere))


def shared_pairs(first: Corpus, second: Corpus, gap: int) -> np.ndarray:
    """Sorted keys, id << 32 | id, of the pairs ``gap`` tokens apart that several rows have.

    The two corpora are the same sentences, each with its own words for their tokens.
    """
    rows = _rows(first)
    inside = rows[:-gap] == rows[gap:]
    pairs = (first.ids[:-gap].astype(np.int64) << 32 | second.ids[gap:])[inside]
    order = pairs.argsort()
    pairs, rows = pairs[order], rows[gap:][inside][order]
    return np.unique(pairs[1:][(pairs[1:] == pairs[:-1]) & (rows[1:] != rows[:-1])])


def in_alphabetical_order(text: Corpus) -> Corpus:
    """The same sentences, with word ids that say nothing of which came first."""
    order = sorted(range(len(text.words)), key=text.words.__getitem__)
    return Corpus(sorted(text.words), text.translate(np.argsort(order)), text.offsets)


def _rows(text: Corpus) -> np.ndarray:
    return np.repeat(np.arange(len(text), dtype=np.int32), text.lengths)
