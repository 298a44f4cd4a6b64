"""What a tagger knows about a word. Each property is computed once per word type."""

import re
from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from skda.corpus import Corpus, fold_case, row_totals, sentence_starts
from skda.tag.features.letters import Affixes, Letters, kinds_of_letters
from skda.tag.features.token_attributes import LARGEST_VALUE

_REPEATED = re.compile(r"(.)(?=\1)")
_OF_KNOWN_WORDS = re.compile(r"word|(prefix|suffix)([4-9]|\d\d)|(cluster|group)\d*|vector\{\}")
_ENDINGS = frozenset('.!?:"')
# For each word: a string or None where the property is categorical, else an array of numbers.
# An array of two dimensions holds many properties, which are numbered at the {} in its name.
Column = list | Affixes | np.ndarray


def one_by_one(columns: dict[str, Column]) -> dict[str, Column]:
    """The same columns, with just one property in each."""
    single: dict[str, Column] = {}
    for name, column in columns.items():
        if not isinstance(column, np.ndarray) or column.ndim == 1:
            single[name] = column
        else:
            single |= {name.format(i): numbers for i, numbers in enumerate(column.T)}
    return single


def with_unknown_twins(
    text: Corpus, columns: dict[str, Column], tokens: np.ndarray
) -> tuple[Corpus, dict[str, Column]]:
    """Give the tokens under a mask twins of their words, with only what any new word shows."""
    words, places = np.unique(text.ids[tokens], return_inverse=True)
    rows, ids = words.tolist(), text.ids.copy()
    both: dict[str, Column] = {}
    ids[tokens] = len(text.words) + places
    for name, column in columns.items():
        kept = not _OF_KNOWN_WORDS.fullmatch(name)
        if isinstance(column, np.ndarray):
            both[name] = np.concatenate([column, column[words] * kept])
        elif name == "case":
            both[name] = [*column, *("0" + columns["shape"][row][:1] for row in rows)]
        else:
            both[name] = [*column, *(column[row] if kept else None for row in rows)]
    return Corpus(text.words + [text.words[row] for row in rows], ids, text.offsets), both


def patterns(words: list[str]) -> list[str]:
    """Each word's kinds of character: ``XX-dx`` for ``IL-2a``."""
    found = kinds_of_letters("\0".join(words)).split("\0")
    return found if len(found) == len(words) else list(map(kinds_of_letters, words))


def shapes(words: list[str]) -> list[str]:
    """The same without runs: ``X-dx`` for ``IL-2a``."""
    full = patterns(words)
    shape_of = {pattern: _REPEATED.sub("", pattern) for pattern in set(full)}
    return list(map(shape_of.__getitem__, full))


def affixes(words: list[str], longest: int) -> dict[str, Column]:
    """Prefixes and suffixes of each length; a shorter word is its own."""
    columns: dict[str, Column] = {}
    letters = Letters(words, longest)
    for n in range(1, longest + 1):
        columns[f"prefix{n}"] = Affixes(letters, n, at_end=False)
        columns[f"suffix{n}"] = Affixes(letters, n, at_end=True)
    return columns


def path_prefixes(paths: list[str], lengths: Iterable[int]) -> dict[str, Column]:
    """Each word's Brown cluster, and its ancestors at some depths."""
    columns: dict[str, Column] = {"cluster": [path or None for path in paths]}
    distinct = set(paths)
    for n in lengths:
        prefix_of = {path: path[:n] or None for path in distinct}
        columns[f"cluster{n}"] = list(map(prefix_of.__getitem__, paths))
    return columns


def usual_cases(corpus: Corpus) -> dict[str, str]:
    """How much more often each word is capitalised than not, in steps from -3 to 3.

    Only places where a capital means something count: not a sentence's start, nor a headline,
    nor a sentence with no capital at all.
    """
    upper, lower, ends = (
        np.array([test(word) for word in corpus.words], dtype=bool)[corpus.ids]
        for test in (lambda w: w[:1].isupper(), lambda w: w[:1].islower(), _ENDINGS.__contains__)
    )
    n_upper, n_lower = (row_totals(corpus.offsets, case) for case in (upper, lower))
    telling = np.repeat((n_lower > n_upper) & (n_upper > 0), corpus.lengths)
    telling &= ~sentence_starts(corpus.offsets)
    telling[1:] &= ~ends[:-1]
    folded = corpus.rename(map(fold_case, corpus.words))
    n_upper, n_lower = (
        np.bincount(folded.ids[telling & case], minlength=len(folded.words))
        for case in (upper, lower)
    )
    odds = np.log((n_upper + 0.5) / (n_lower + 0.5))
    steps = np.sign(odds).astype(int) * np.digitize(np.abs(odds), (0, 1.2, 3))
    return {
        word: str(step) for word, step in zip(folded.words, steps.tolist(), strict=True) if step
    }


def extra_columns(tokens: list, n_columns: int) -> dict[str, Column]:
    """The further members of tuple tokens, counted from 1."""
    return {
        f"column{n}": [t[n] if isinstance(t, tuple) and len(t) > n else None for t in tokens]
        for n in range(1, n_columns + 1)
    }


def users_columns(words: list[str], functions: Mapping[str, Callable]) -> dict[str, Column]:
    """The results of functions of one word: strings, or else numbers and booleans."""
    columns: dict[str, Column] = {}
    for name, function in functions.items():
        values: list[Any] = list(map(function, words))
        if all(value is None or isinstance(value, Real | np.bool_) for value in values):
            numbers = np.array([value or 0 for value in values], dtype=float)
            if not (np.abs(numbers) <= LARGEST_VALUE).all():
                raise ValueError(f"The word function {name!r} gave NaN or a huge value.")
            columns[name] = numbers.astype(np.float32)
        else:
            columns[name] = [
                None if value is None or value is False else str(value) for value in values
            ]
    return columns
