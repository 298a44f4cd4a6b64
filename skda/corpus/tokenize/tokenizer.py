"""Raw text to tokens, split the way that a labelled corpus is."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from skda._caches import CachesMixin
from skda.corpus.coded import Corpus, object_array
from skda.corpus.rare import digest, shared_words
from skda.corpus.tokenize import format1
from skda.corpus.tokenize.located import Tokens, locate_by_chunk, locate_by_text
from skda.corpus.tokenize.rules import (
    CLITIC,
    HAN,
    KANA,
    MAY_BE_ADDRESS,
    PLAIN_TOKEN,
    UNSPACED_RUN,
    compiled,
    token_pattern,
)
from skda.corpus.tokenize.unspaced import (
    UnigramSegmenter,
    dictionary_words,
    graphemes,
    hidden,
    with_marks_attached,
)

_CLITIC_ENDING = re.compile(rf"(?<=\w){CLITIC}$")
_ABBREVIATION = re.compile(r"[^\W\d_]{1,6}\.")
_SPLITS = ("auto", "fine", "characters", "spaces")
_FIRST_UNSPACED = "\u0e00"  # Thai
_SAMPLED_LINES = 1000


class Tokenizer(CachesMixin, TransformerMixin, BaseEstimator):
    """Split raw sentences, in any script, the way that a tokenised corpus is split.

    ``fit`` learns whether the corpus splits off English clitics, whether it splits at hyphens,
    slashes and apostrophes, and which abbreviations keep their period. URLs, @names, hashtags
    and emoticons stay whole. Unfitted, it follows the Penn Treebank.

    Thai, Lao, Khmer, Burmese and Japanese are split by ICU's dictionaries, and Chinese by Jieba,
    from the ``zh`` extra. The corpus's own words go before theirs.

    Every token is a piece of the text, unchanged. None begins at a combining mark or a joiner
    that follows a letter, and none is invisible.

    Parameters
    ----------
    split : {"auto", "fine", "characters", "spaces"} or callable, default="auto"
        ``"fine"`` splits at all punctuation outside addresses and numbers. ``"characters"`` does
        too, and makes a token of each character of an unspaced script. ``"spaces"`` is for text
        that is split already. A function takes a string and gives its tokens, which must be
        pieces of it, in order; a model that holds one can be pickled, but not saved.

    Attributes
    ----------
    splits_clitics_ : bool
    joiners_ : str
        The characters that stay inside a word.
    abbreviations_ : list of str
    splits_characters_ : bool
        Whether each Chinese character is a token, as it is unless the corpus has longer words.
    is_japanese_ : bool
        Whether Chinese characters with no kana beside them are read as Japanese.
    word_counts_ : dict
        The corpus's words in unspaced scripts.

    Examples
    --------
    >>> Tokenizer().fit([["I", "ca", "n't"]]).transform(["Don't, @sam :)"])[0]
    ['Do', "n't", ',', '@sam', ':)']
    >>> Tokenizer().transform(["パリに行く。"])[0]
    ['パリ', 'に', '行く', '。']
    """

    splits_clitics_ = True
    joiners_ = "-/'’&"
    abbreviations_: Any = ("Mr.", "Mrs.", "Ms.", "Dr.", "St.", "Inc.", "Corp.", "Co.", "vs.")
    splits_characters_ = False
    is_japanese_ = False
    word_counts_: Any = None

    def __init__(self, split: str | Callable[[str], Iterable[str]] = "auto") -> None:
        self.split = split

    def fit(self, X: Iterable, y: Any = None) -> Self:
        """Learn the conventions of the token lists in ``X``. Raw strings show only the script."""
        self._check_split()
        self._clear_caches()
        rows = X if isinstance(X, Corpus) else list(X)
        lines = [] if isinstance(X, Corpus) else [row for row in rows if isinstance(row, str)]
        if lines:
            rows = [row for row in rows if not isinstance(row, str)]
        corpus = Corpus.from_sentences(rows).without_columns()
        sampled = (line[:1000] for line in lines[:: len(lines) // _SAMPLED_LINES + 1])
        self.is_japanese_ = _is_japanese("".join(chain(corpus.words, sampled)))
        if corpus.words:
            self._learn(Counter(dict(zip(corpus.words, corpus.counts().tolist(), strict=True))))
            self._rare = {*self.abbreviations_, *self.word_counts_} - set(shared_words(corpus))
        return self

    def _saved_state(self) -> dict[str, Any]:
        """For a model file: sorted, and with digests for the words of only one row."""
        state = self.__getstate__()
        if (rare := state.pop("_rare", None)) is not None:
            words = (digest(word) if word in rare else word for word in self.abbreviations_)
            state.update(abbreviations_=sorted(words), word_counts_=hidden(self.word_counts_, rare))
        return state

    def _learn(self, counts: Counter) -> None:
        def total(pattern: str | re.Pattern) -> int:
            search = re.compile(pattern).search
            return sum(n for word, n in counts.items() if search(word))

        clitics = total(f"^{CLITIC}$")
        self.splits_clitics_ = clitics >= total(_CLITIC_ENDING)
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
        is_run = compiled(UNSPACED_RUN).fullmatch
        self.word_counts_ = {w: n for w, n in counts.items() if not w.isascii() and is_run(w)}
        is_longer = compiled(f"[{HAN}{KANA}]{{2}}").search
        self.splits_characters_ = not any(map(is_longer, self.word_counts_))

    def transform(self, X: Iterable) -> np.ndarray:
        """A token list for each string; rows that are token lists already pass through."""
        if isinstance(X, str):
            raise ValueError("X must be a list of sentences, not one string.")
        split = self._splitter()
        return object_array([split(row) if isinstance(row, str) else row for row in X])

    def locate(self, texts: Sequence[str]) -> Tokens:
        """The tokens of some strings, integer-coded, with each one's place in its string."""
        split = self._splitter()
        if self.split == "spaces" or callable(self.split):
            return locate_by_text(texts, split)
        return locate_by_chunk(texts, self._split_chunk)

    def _check_split(self) -> None:
        if not callable(self.split) and self.split not in (*_SPLITS, "format-1"):
            raise ValueError(f"split must be a function or one of {_SPLITS}, not {self.split!r}.")

    def _splitter(self) -> Callable[[str], list[str]]:
        self._check_split()
        if callable(split := self.split):
            return lambda text: [token for token in split(text) if token.strip()]
        if split == "spaces":
            return re.compile("[^ \t\r\n]+").findall  # a no-break space parts none
        # Most space-separated chunks recur, so each distinct one is split once.
        split_chunk = lru_cache(maxsize=None)(self._split_chunk)
        return lambda text: list(chain.from_iterable(map(split_chunk, text.split())))

    def _split_chunk(self, chunk: str) -> list[str]:
        if self.split == "format-1":
            return format1.split_chunk(self, chunk)
        is_spaced = chunk.isascii() or max(chunk) < _FIRST_UNSPACED
        if is_spaced and chunk.isalnum():
            return [chunk]
        if self.split != "auto" and chunk.isascii() and not MAY_BE_ADDRESS.search(chunk):
            return PLAIN_TOKEN.findall(chunk)
        tokens = token_pattern(self.joiners_ if self.split == "auto" else None).findall(chunk)
        if not is_spaced:
            is_run, has_kana = (
                compiled(UNSPACED_RUN).match,
                bool(compiled(f"[{KANA}]").search(chunk)),
            )
            parts = (self._split_run(t, has_kana) if is_run(t) else [t] for t in tokens)
            tokens = list(chain.from_iterable(parts))
        return self._by_convention(tokens, chunk) if self.split == "auto" else tokens

    def _split_run(self, run: str, has_kana: bool) -> list[str]:
        has_han = bool(compiled(HAN).search(run))
        is_chinese = has_han and not (has_kana or self.is_japanese_)
        is_like_corpus = is_chinese or (self.is_japanese_ and (has_han or has_kana))
        if (
            self.split == "characters"
            or (self.split == "fine" and is_chinese)
            or (self.splits_characters_ and is_like_corpus)
        ):
            return with_marks_attached(graphemes(run))
        words = dictionary_words(run, is_chinese)
        return with_marks_attached(
            self._segmenter.split(run, words) if self.word_counts_ else words
        )

    @cached_property
    def _segmenter(self) -> UnigramSegmenter:
        return UnigramSegmenter(self.word_counts_)

    def _by_convention(self, pieces: list[str], chunk: str) -> list[str]:
        # Something invisible, and so left out, may stand between a word and a period.
        abbreviations = self.abbreviations_ if sum(map(len, pieces)) == len(chunk) else ()
        tokens: list[str] = []
        for token in pieces:
            word = tokens[-1] + "." if token == "." and tokens and abbreviations else None
            if word and (word in abbreviations or digest(word) in abbreviations):
                tokens[-1] += "."
            elif self.splits_clitics_ and (clitic := _CLITIC_ENDING.search(token)):
                tokens += [token[: clitic.start()], clitic.group()]
            else:
                tokens.append(token)
        return tokens

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


def _is_japanese(text: str) -> bool:
    """Whether there is more kana than Chinese text has in its quotations and emoticons."""
    kana, han = (len(compiled(f"[{script}]").findall(text)) for script in (KANA, HAN))
    return 10 * kana > han
