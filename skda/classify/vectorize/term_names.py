"""Terms as lines of one text: spelling and sorting them without a Python string for each."""

import numpy as np

from skda._kernels import kernel, lean_kernel
from skda.classify.vectorize.ngrams import PREFIX, Batch
from skda.corpus import offsets_from

_SPACE, _NEWLINE, _CARET, _HYPHEN = b" \n^-"
_FEW_LINES = 500


@kernel
def first_sightings(columns: np.ndarray, unseen: np.ndarray) -> np.ndarray:
    """Where each unseen column first occurs. They are then marked as seen."""
    places, n = np.empty(len(columns), dtype=np.int64), 0
    for at in range(len(columns)):
        places[n] = at
        n += unseen[columns[at]]
        unseen[columns[at]] = False
    return places[:n]


def spell(batch: Batch, places: np.ndarray, prefix: int) -> bytes:
    """The terms at some places among a batch's keys, as ``a b``, ``^a b`` or ``abcde-``."""
    terms = batch.first_tokens[places], batch.forms[places]
    codes = _spell(batch.codes, batch.token_spans, *terms, prefix)
    return str(codes.data, "utf-32-le").encode()


@kernel
def _spell(
    codes: np.ndarray, spans: np.ndarray, first_tokens: np.ndarray, forms: np.ndarray, prefix: int
) -> np.ndarray:
    room = n = 0
    for term in range(len(forms)):
        first, n_tokens = first_tokens[term], max(abs(forms[term]), 1)
        room += spans[first + n_tokens - 1, 1] - spans[first, 0] + n_tokens + 1
    out = np.empty(room, dtype=np.uint32)
    for term in range(len(forms)):
        first, form = first_tokens[term], forms[term]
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


def sort_lines(text: bytes) -> tuple[np.ndarray, str]:
    """The alphabetical order of some UTF-8 lines, and the lines in that order."""
    characters = np.frombuffer(text + bytes(8), dtype=np.uint8)
    offsets = np.append(0, np.flatnonzero(characters == _NEWLINE) + 1)
    order, tied = _order_by_beginnings(characters, offsets[:-1])
    order[tied] = sorted(order[tied].tolist(), key=lambda i: text[offsets[i] : offsets[i + 1]])
    ordered = np.empty(len(text), dtype=np.uint8)
    _copy_lines(characters, offsets[order], offsets_from(np.diff(offsets)[order]), ordered)
    return order, str(ordered.data[:-1], "utf-8")


def _order_by_beginnings(characters: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, ...]:
    """Sort a few bytes at a time, as numbers. Also give the places that are left undecided."""
    windows = np.ndarray(len(characters) - 7, ">u8", characters.data, strides=1)
    order, tied = np.arange(len(starts)), np.arange(len(starts))
    groups, depth = np.zeros(len(starts), dtype=np.uint64), 0
    while len(tied) > _FEW_LINES:
        n_bytes = (64 - int(groups[-1]).bit_length()) // 8
        keys = groups << 8 * n_bytes | windows[starts[order[tied]] + depth] >> 64 - 8 * n_bytes
        by_key = keys.argsort()
        order[tied], keys = order[tied[by_key]], keys[by_key]
        differs = np.concatenate([[True], keys[1:] != keys[:-1], [True]])
        undecided = np.flatnonzero(~(differs[:-1] & differs[1:]))
        tied, groups = tied[undecided], np.cumsum(differs[undecided], dtype=np.uint64)
        depth += n_bytes
    return order, tied


@lean_kernel
def _copy_lines(text: np.ndarray, starts: np.ndarray, offsets: np.ndarray, out: np.ndarray) -> None:
    for line in range(len(starts)):
        for at in range(offsets[line + 1] - offsets[line]):
            out[np.uint64(offsets[line] + at)] = text[np.uint64(starts[line] + at)]
