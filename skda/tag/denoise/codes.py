"""Bit codes for words and tokens, in which a longer shared prefix means more alike."""

from collections.abc import Iterable, Sequence

import numpy as np

from skda.corpus import Corpus, encode, sentence_starts

CODE_BITS = 20
NO_CODE = 2**CODE_BITS - 1
SHAPE_BITS = 3
# The top bit of a shape says that its capital is a sign of a name.
LOWER, FORCED_CAPITAL, NUMBER, MARK, ODD_CAPITAL, FIRST_NAME, NAME, ALL_CAPITALS = range(8)
_OPENERS = frozenset('"“‘«„¿¡:-–—.!?') | {"``", "--"}
_VECTOR_TREE_DEPTH = 10


def first_in_clause(corpus: Corpus) -> np.ndarray:
    """Whether each token opens its sentence, or follows a mark after which capitals are usual."""
    opens = np.array([word in _OPENERS for word in corpus.words], dtype=bool)
    return sentence_starts(corpus.offsets) | np.roll(opens[corpus.ids], 1)


def token_shapes(corpus: Corpus) -> np.ndarray:
    """Each token's shape. A capital is told apart by its place, and by the word's usual case."""
    shapes = np.array([_shape(word) for word in corpus.words], dtype=np.uint8)[corpus.ids]
    first = first_in_clause(corpus)
    forms, form_of = encode(map(str.lower, corpus.words))
    form = form_of[corpus.ids]
    n_lower = np.bincount(form[shapes == LOWER], minlength=len(forms))
    n_upper = np.bincount(form[(shapes >= NAME) & ~first], minlength=len(forms))
    capitals = np.flatnonzero(shapes == NAME)
    by_case_and_place = np.array([[NAME, FIRST_NAME], [ODD_CAPITAL, FORCED_CAPITAL]])
    usually_lower = (n_lower > n_upper)[form[capitals]]
    shapes[capitals] = by_case_and_place[usually_lower.astype(int), first[capitals].astype(int)]
    return shapes


def _shape(word: str) -> int:
    first = word[:1]
    if first.isupper():
        return ALL_CAPITALS if len(word) > 1 and word.isupper() else NAME
    return LOWER if first.isalpha() else NUMBER if first.isdigit() else MARK


def path_codes(paths: Sequence[str]) -> np.ndarray:
    """Brown paths as codes; words without a path share one."""
    distinct, ids = encode(paths)
    codes = [int(p[:CODE_BITS].ljust(CODE_BITS, "0"), 2) if p else NO_CODE for p in distinct]
    return np.array(codes, dtype=np.uint32)[ids]


def spelling_codes(words: Iterable[str]) -> np.ndarray:
    """Codes of a word's first four letters or, in a large script, of its first and its length."""
    distinct, ids = encode(word[:4].lower() for word in words)
    codes = [
        ord(start[0]) % 2**15 << 5 | len(start)
        if start >= "\u3000"
        else sum(ord(letter) % 31 + 1 << 15 - 5 * place for place, letter in enumerate(start[:4]))
        for start in distinct
    ]
    return np.array(codes, dtype=np.uint32)[ids]


def lower_forced_capitals(corpus: Corpus, shapes: np.ndarray) -> tuple[Corpus, np.ndarray]:
    """The corpus and its shapes, with "The" at the start of a sentence read as "the"."""
    words, ids = encode([*corpus.words, *map(str.lower, corpus.words)])
    forced = shapes == FORCED_CAPITAL
    lowered = Corpus(words, ids[corpus.ids + len(corpus.words) * forced], corpus.offsets)
    return lowered.compact(), np.where(forced, LOWER, shapes)


def vector_codes(vectors: np.ndarray) -> np.ndarray:
    """Each word's path in a tree that keeps halving the words, by 2-means on the cosine."""
    norms = np.linalg.norm(vectors, axis=1)
    codes = np.where(norms > 0, 0, NO_CODE).astype(np.uint32)
    parts = [np.flatnonzero(norms > 0)]
    for depth in range(1, _VECTOR_TREE_DEPTH + 1):
        halves = []
        for part in parts:
            if len(part) > 1:
                upper = _bisect(vectors[part] / norms[part, None])
                codes[part[upper]] |= 1 << CODE_BITS - depth
                halves += [part[upper], part[~upper]]
        parts = halves
    return codes


def _bisect(points: np.ndarray) -> np.ndarray:
    points = points - points.mean(axis=0)
    upper = points @ np.linalg.eigh(points.T @ points)[1][:, -1] > 0
    for _ in range(3):
        if upper.all() or not upper.any():
            break
        high, low = points[upper].mean(axis=0), points[~upper].mean(axis=0)
        upper = points @ (high - low) > (high @ high - low @ low) / 2
    return upper
