"""The spelling of terms, which are otherwise known by their keys."""

import numpy as np

from skda._kernels import kernel
from skda.classify.vectorize.ngrams import CHARACTERS, PREFIX, Batch

_SPACE, _NEWLINE, _CARET, _HYPHEN, _QUOTE = b" \n^-'"


@kernel
def first_sightings(columns: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Where each unseen column first occurs. They are then marked as seen."""
    places, n = np.empty(len(columns), dtype=np.int64), 0
    for at in range(len(columns)):
        places[n] = at
        n += unseen[columns[at]]
        unseen[columns[at]] = False
    return places[:n]


def spell(batch: Batch, places: np.ndarray, prefix: int) -> list[str]:
    """The terms at some places among a batch's keys: ``a b``, ``^a b``, ``abcde-`` or ``'abc'``."""
    terms = batch.first_tokens[places], batch.forms[places]
    codes = _spell(batch.codes, batch.shapes, batch.token_spans, *terms, prefix)
    return str(codes.data, "utf-32-le").split("\n")[:-1]


def whole_words(batch: Batch, places: np.ndarray) -> list[str]:
    """The same terms, with each part of a word given as the word, and no mark of an opening."""
    firsts, forms = batch.first_tokens[places], batch.forms[places]
    if not len(batch.token_spans):  # so the terms are punctuation, in character n-grams
        return spell(batch, places, 0)
    is_part = forms > CHARACTERS
    middles = firsts + (forms - CHARACTERS - 1) // 2
    middles[is_part] += batch.shapes[middles[is_part]] == _SPACE
    tokens = np.searchsorted(batch.token_spans[:, 0], middles, side="right") - 1
    firsts = np.where(is_part, np.maximum(tokens, 0), firsts).astype(firsts.dtype)
    forms = np.where(is_part, 1, np.maximum(np.abs(forms), 1)).astype(forms.dtype)
    return spell(batch._replace(first_tokens=firsts, forms=forms), np.arange(len(forms)), 0)


@kernel
def _spell(
    codes: np.ndarray,
    shapes: np.ndarray,
    spans: np.ndarray,
    first_tokens: np.ndarray,
    forms: np.ndarray,
    prefix: int,
) -> np.ndarray:
    room = n = 0
    for term in range(len(forms)):
        first, n_tokens = first_tokens[term], max(abs(forms[term]), 1)
        if n_tokens > CHARACTERS:
            room += n_tokens - CHARACTERS + 3
        else:
            room += spans[first + n_tokens - 1, 1] - spans[first, 0] + n_tokens + 1
    out = np.empty(room, dtype=np.uint32)
    for term in range(len(forms)):
        first, form = first_tokens[term], forms[term]
        if form > CHARACTERS:
            length = form - CHARACTERS
            for at in range(length):
                out[n + 1 + at] = shapes[first + at]
            out[n] = out[n + length + 1] = _QUOTE
            n += length + 3
        else:
            out[n] = _CARET
            n += form < 0
            for token in range(first, first + max(abs(form), 1)):
                start = spans[token, 0]
                for place in range(start, start + prefix if form == PREFIX else spans[token, 1]):
                    out[n] = codes[place]
                    n += 1
                out[n] = _HYPHEN if form == PREFIX else _SPACE
                n += 1
            n += form == PREFIX
        out[n - 1] = _NEWLINE
    return out[:n]
