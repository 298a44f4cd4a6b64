"""Raw text to 51-bit keys, one for each occurrence of a term.

Saved models hold these keys, so neither the splitting nor the hashing may change.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from skda._kernels import inner_lean_kernel, kernel
from skda.corpus import offsets_from

SPACE, LETTER, MARK, SYLLABLE, PUNCTUATION = range(5)

# A key's low bits are zero, so that a row number or a count can be sorted along with it.
SPARE_BITS = 12
BATCH_ROWS = 2**SPARE_BITS - 1
_BATCH_CHARACTERS = 2**18
SPARE = np.uint64(BATCH_ROWS)
_TOP_BIT = np.uint64(2**63)

# A term is told by its first token and its form: its length in tokens, negated if it opens
# the text, or 0 for a word's prefix. A character n-gram is told by its first character, and its
# form is CHARACTERS plus its length.
PREFIX, CHARACTERS = 0, 2**20
_SHORTEST_CHARACTER_NGRAM = 2
# A long text has words enough, and its character n-grams would take most of the time.
_CHARACTERS_READ = 600
_BLANK, _ZERO, _NINE = b" 09"

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, where spaces do not set off short words.
_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\U00020000]"
)
_IGNORED = re.compile("['’\ufe00-\ufe0f]")
_ODD = np.uint64(0x9E3779B97F4A7C15)


class TermSpec(NamedTuple):
    """Which terms to make; see ``TextVectorizer``."""

    shortest: int
    longest: int
    opening: int
    prefix: int
    punctuation: bool
    characters: int
    merges_i: bool


class Batch(NamedTuple):
    """Some texts' terms. Text ``i`` has ``keys[offsets[i]:offsets[i + 1]]``."""

    keys: np.ndarray
    offsets: np.ndarray
    first_tokens: np.ndarray
    forms: np.ndarray
    token_spans: np.ndarray
    codes: np.ndarray
    shapes: np.ndarray  # The codes as character n-grams see them.


def term_batches(texts: Sequence[str], spec: TermSpec) -> Iterator[Batch]:
    """The texts' terms, in batches small enough to stay in the processor's cache."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BATCH_CHARACTERS or end - start == BATCH_ROWS or end == len(texts):
            yield _batch(texts[start:end], spec)
            start, size = end, 0


def _nfkc(text: str) -> str:
    """In two steps, Chinese with full-width marks is spared Python's slow search for accents."""
    if unicodedata.is_normalized("NFKC", text):
        return text
    return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", text))


def _batch(texts: Sequence[str], spec: TermSpec) -> Batch:
    folded = [_nfkc(text).casefold() for text in texts]
    if spec.merges_i:  # in Turkish, I is the capital of ı, and İ of i
        folded = [text.replace("ı", "i").replace("i\u0307", "i") for text in folded]
    joined = " ".join(["", *folded, ""]).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(joined, dtype=np.uint32)
    text_offsets = offsets_from([len(text) + 1 for text in folded])
    kinds = _character_kinds()
    spans, offsets = _split(codes, text_offsets, kinds, spec.punctuation)
    shapes = _shapes(codes, kinds) if spec.characters else np.empty(0, dtype=np.uint32)
    terms = _hash_terms(codes, shapes, kinds, spans, offsets, text_offsets, spec)
    return Batch._make((*terms, spans, codes, shapes))


@cache
def _character_kinds() -> np.ndarray:
    """A kind for each code point; the last stands for the rare Han characters beyond it."""
    characters = np.arange(0x20001, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
    by_category = np.full(128, SPACE, dtype=np.uint8)
    by_category[list(b"LNMPS")] = [LETTER, LETTER, MARK, PUNCTUATION, PUNCTUATION]
    categories = "".join(map(unicodedata.category, characters))[::2]
    kinds = by_category[np.frombuffer(categories.encode(), dtype=np.uint8)]
    unspaced = np.array([ord(character) for character in _UNSPACED.findall(characters)])
    kinds[unspaced[kinds[unspaced] == LETTER]] = SYLLABLE
    kinds[[ord(character) for character in _IGNORED.findall(characters)]] = SPACE
    return kinds


@kernel
def _kind(kinds: np.ndarray, code: int) -> int:
    return kinds[min(code, len(kinds) - 1)]


@kernel
def _split(
    codes: np.ndarray, text_offsets: np.ndarray, kinds: np.ndarray, punctuation: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Each token's start and end, and each text's first token."""
    spans = np.empty((len(codes), 2), dtype=np.int64)
    offsets = np.empty(len(text_offsets), dtype=np.int64)
    offsets[0] = n_tokens = 0
    for text in range(len(text_offsets) - 1):
        open_kind = SPACE
        for place in range(text_offsets[text], text_offsets[text + 1]):
            kind = _kind(kinds, codes[place])
            if (kind == LETTER and open_kind == LETTER) or (kind == MARK and open_kind != SPACE):
                spans[n_tokens - 1, 1] = place + 1
            elif kind in (LETTER, SYLLABLE) or (kind == PUNCTUATION and punctuation):
                spans[n_tokens, 0] = place
                spans[n_tokens, 1] = place + 1
                n_tokens += 1
                open_kind = kind
            else:
                open_kind = SPACE
        offsets[text + 1] = n_tokens
    return spans[:n_tokens], offsets


@kernel
def _shapes(codes: np.ndarray, kinds: np.ndarray) -> np.ndarray:
    """The codes, with one blank for every kind of space and 0 for every digit."""
    shapes = np.empty(len(codes), dtype=np.uint32)
    for place, code in enumerate(codes):
        code = _ZERO if _ZERO <= code <= _NINE else code
        shapes[place] = _BLANK if _kind(kinds, code) == SPACE else code
    return shapes


@kernel
def _mix(state: np.uint64, value: np.uint64) -> np.uint64:
    state = (state ^ value) * _ODD
    return state ^ (state >> np.uint64(32))


@kernel
def _hash_word(codes: np.ndarray, start: int, end: int) -> np.uint64:
    state = _ODD
    for place in range(start, end):
        state = _mix(state, np.uint64(codes[place]))
    return state


@inner_lean_kernel
def _add_character_ngrams(
    shapes: np.ndarray,
    start: int,
    end: int,
    longest: int,
    keys: np.ndarray,
    firsts: np.ndarray,
    forms: np.ndarray,
    n: int,
) -> int:
    """Those within a word and the blanks at its ends, from place ``n``. Gives the next place."""
    for first in range(start, end - 1):
        if shapes[first] == shapes[first + 1] == _BLANK:
            continue
        state = _mix(_ODD, np.uint64(shapes[first]))
        for length in range(_SHORTEST_CHARACTER_NGRAM, min(longest, end - first) + 1):
            shape = shapes[first + length - 1]
            state = _mix(state, np.uint64(shape))
            keys[n], firsts[n], forms[n] = state, first, CHARACTERS + length
            n += 1
            if shape == _BLANK:
                break
    return n


@kernel
def _hash_terms(
    codes: np.ndarray,
    shapes: np.ndarray,
    kinds: np.ndarray,
    spans: np.ndarray,
    token_offsets: np.ndarray,
    text_offsets: np.ndarray,
    spec: TermSpec,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    shortest, longest, opening, prefix, _, characters, _ = spec
    words = np.empty(len(spans), dtype=np.uint64)
    for token in range(len(spans)):
        words[token] = _hash_word(codes, spans[token, 0], spans[token, 1])
    most = len(spans) * (2 * (longest - shortest + 1) + 1)
    most += characters * min(len(codes), len(text_offsets) * _CHARACTERS_READ)
    keys = np.empty(most, dtype=np.uint64)
    first_tokens = np.empty(most, dtype=np.uint32)
    forms = np.empty(most, dtype=np.int32)
    offsets = np.empty(len(token_offsets), dtype=np.int64)
    offsets[0] = n = 0
    for text in range(len(token_offsets) - 1):
        begin, end = token_offsets[text], token_offsets[text + 1]
        for token in range(begin, end):
            state, in_opening = _ODD, begin + opening - token
            if in_opening > 0 and _kind(kinds, codes[spans[token, 0]]) == SYLLABLE:
                in_opening = 0
            for length in range(1, min(longest, end - token) + 1):
                state = _mix(state * _ODD, words[token + length - 1])
                if length >= shortest:
                    keys[n], first_tokens[n], forms[n] = state, token, length
                    n += 1
                    if length <= in_opening:
                        keys[n], first_tokens[n], forms[n] = state, token, -length
                        n += 1
            if 0 < prefix <= spans[token, 1] - spans[token, 0]:
                state = _hash_word(codes, spans[token, 0], spans[token, 0] + prefix)
                keys[n], first_tokens[n], forms[n] = state, token, PREFIX
                n += 1
        if characters:
            start = text_offsets[text]
            end = min(text_offsets[text + 1] + 1, start + _CHARACTERS_READ)
            n = _add_character_ngrams(shapes, start, end, characters, keys, first_tokens, forms, n)
        offsets[text + 1] = n
    for term in range(n):
        keys[term] = (_mix(keys[term], np.uint64(np.int64(forms[term]))) | _TOP_BIT) & ~SPARE
    return keys[:n], offsets, first_tokens[:n], forms[:n]
