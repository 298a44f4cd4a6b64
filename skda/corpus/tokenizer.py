"""Raw text to tokens, split the way that a labelled corpus is."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from skda.corpus.chinese import segment_chinese
from skda.corpus.coded import Corpus, object_array

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_HAS_HAN = re.compile(f"[{_HAN}]")
# Python's \w omits combining marks, which would cut accented, Arabic and Indic words apart.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0e4e\u200c"
_WORD = f"(?:[^\\W{_HAN}]|[{_MARKS}])+"
_URL = r"(?:https?://|www\.)[^\s<>\"]*[\w/]"
_EMAIL = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
_EMOTICON = r"(?<!\w)(?:[<>]?[:;=]['-]?(?:[)(]+|[\]\[DPpOo/\\|*])|[(][:;]|<3+|[-^]_+[-^])(?!\w)"
_ENTITY = r"&#?\w{2,6};"
_INITIALS = r"(?:[^\W\d_]\.){2,}(?!\w)"
_NUMBER = r"\d+(?:[.,:]\d+)+"
_EMOJI_TAIL = "(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d\\S)*"
_CLITIC = re.compile(r"(?i)(?<=\w)(?:n['’]t|['’](?:s|m|d|re|ve|ll))$")
_CLITIC_TOKEN = re.compile(r"(?i)n['’]t|['’](?:s|m|d|re|ve|ll)")
_ABBREVIATION = re.compile(r"[^\W\d_]{1,6}\.")


class Tokenizer(TransformerMixin, BaseEstimator):
    """Split raw sentences the way that a tokenised corpus is split.

    ``fit`` learns whether the corpus splits off English clitics, whether it splits at hyphens,
    slashes and apostrophes, which abbreviations keep their period, and whether Chinese comes
    in words or characters. URLs, @names, hashtags and emoticons stay whole. Every token is
    a piece of the text, unchanged. Unfitted, it follows the Penn Treebank.

    Attributes
    ----------
    splits_clitics_ : bool
    joiners_ : str
        The characters that stay inside a word.
    abbreviations_ : list of str
    splits_characters_ : bool
        Whether each Chinese character is a token, as it is unless the corpus has longer
        Chinese words. Splitting into words needs the ``zh`` extra.

    Examples
    --------
    >>> Tokenizer().fit([["I", "ca", "n't"]]).transform(["Don't, @sam :)"])[0]
    ['Do', "n't", ',', '@sam', ':)']
    """

    splits_clitics_ = True
    joiners_ = "-/'’&"
    abbreviations_: Any = ("Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Inc.", "Corp.", "Co.", "vs.")
    splits_characters_ = False

    def fit(self, X: Iterable, y: Any = None) -> "Tokenizer":
        """Learn the conventions of the token lists in ``X``; raw strings are passed over."""
        rows = X if isinstance(X, Corpus) else [row for row in X if not isinstance(row, str)]
        corpus = Corpus.from_sentences(rows).without_columns()
        if not corpus.words:
            return self
        counts = Counter(dict(zip(corpus.words, corpus.counts().tolist(), strict=True)))

        def total(pattern: str | re.Pattern) -> int:
            search = re.compile(pattern).search
            return sum(n for word, n in counts.items() if search(word))

        clitics = sum(n for word, n in counts.items() if _CLITIC_TOKEN.fullmatch(word))
        self.splits_clitics_ = clitics >= total(_CLITIC)
        # A corpus that splits at a mark has almost no word with one inside.
        joiners = [
            mark
            for mark in "-/'"
            if 2 * total(rf"^[^\W\d]+{mark}\w+$") + (mark == "'") * clitics >= counts[mark]
        ]
        self.joiners_ = "".join(joiners).replace("'", "'’") + "&"
        self.abbreviations_ = sorted(
            word
            for word, n in counts.items()
            if _ABBREVIATION.fullmatch(word) and n > counts[word[:-1]]
        )
        self.splits_characters_ = total(f"[{_HAN}]{{2}}") == 0
        return self

    def transform(self, X: Iterable) -> np.ndarray:
        """A token list for each string; rows that are token lists already pass through."""
        if isinstance(X, str):
            raise ValueError("X must be a list of sentences, not one string.")
        # Most space-separated chunks recur, so each distinct one is split once.
        split_chunk = lru_cache(maxsize=None)(self._split_chunk)
        return object_array(
            [
                list(chain.from_iterable(map(split_chunk, row.split())))
                if isinstance(row, str)
                else row
                for row in X
            ]
        )

    def _split_chunk(self, chunk: str) -> list[str]:
        if chunk.isascii() and chunk.isalnum():
            return [chunk]
        if not self.splits_characters_ and _HAS_HAN.search(chunk):
            return segment_chinese(chunk)
        tokens: list[str] = []
        for token in _token_pattern(self.joiners_).findall(chunk):
            if token == "." and tokens and tokens[-1] + "." in self.abbreviations_:
                tokens[-1] += "."
            elif self.splits_clitics_ and (clitic := _CLITIC.search(token)):
                tokens += [token[: clitic.start()], clitic.group()]
            else:
                tokens.append(token)
        return tokens

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


@lru_cache
def _token_pattern(joiners: str) -> re.Pattern:
    part = f"(?:{_NUMBER}|{_WORD})"
    return re.compile(
        "|".join(
            [
                _URL,
                _EMAIL,
                _EMOTICON,
                _INITIALS,
                f"^(?i:{_CLITIC_TOKEN.pattern.removeprefix('(?i)')})$",
                _ENTITY,
                f"[@#]{_WORD}",
                f"{part}(?:(?!{_ENTITY})[{re.escape(joiners)}]{part})*",
                r"\.{2,}|[!?]+|-{2,}|``|''",
                rf"\S{_EMOJI_TAIL}",
            ]
        )
    )


def token_offsets(text: str, tokens: Iterable[str]) -> list[tuple[int, int]]:
    """The start and end of each token in the text that it was split from."""
    offsets, end = [], 0
    for token in tokens:
        start = text.index(token, end)
        end = start + len(token)
        offsets.append((start, end))
    return offsets
