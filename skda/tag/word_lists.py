"""Tagging by look-up in word lists (gazetteers)."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from skda._caches import CachesMixin
from skda.corpus import Corpus, Spans, Tokenizer, fold_case, object_array, write_spans
from skda.tag.base import TaggerMixin

_LONGEST_ACRONYM = 4


def _keys(strings: Iterable[str]) -> list[str]:
    """Spellings that do not depend on case, or on how a text was split."""
    return [fold_case(" ".join(row)) for row in Tokenizer("characters").transform(strings)]


class WordListTagger(TaggerMixin, CachesMixin, BaseEstimator):
    """Tag the names in some word lists (gazetteers). It needs no training.

    The longest name wins, and of two lists that hold a name, the first. Case and the way that
    text was split do not matter, except that a name such as ``US``, of up to four capitals, is
    found only in capitals. It also serves as one of ``EntityRecognizer``'s ``teachers``, and as
    ``TokenFeatures``' ``word_lists``.

    Parameters
    ----------
    names : dict of str to list of str
        Each type's names.

    Examples
    --------
    >>> tagger = WordListTagger({"LOC": ["New York", "York"]})
    >>> tagger.predict([["to", "new", "york"]])[0]
    ['O', 'B-LOC', 'I-LOC']
    """

    def __init__(self, names: Mapping[str, Iterable[str]]) -> None:
        self.names = names

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the lists; there is nothing to learn."""
        self._clear_caches()
        self._index  # noqa: B018
        return self

    def set_params(self, **params: Any) -> WordListTagger:
        self._clear_caches()
        return super().set_params(**params)

    @property
    def classes_(self) -> np.ndarray:  # type: ignore[override]
        return object_array(sorted(["O", *(f"{p}-{kind}" for kind in self.names for p in "BI")]))

    def predict(self, X: Any) -> np.ndarray:
        """IOB2 tags for each token list; a word that is not listed is ``O``."""
        return object_array(list(self.predict_coded(X)))

    def predict_coded(self, X: Any, scheme: str = "IOB2") -> Corpus:
        """As ``predict``, but integer-coded."""
        text = Corpus.from_sentences(X).without_columns()
        return write_spans(self.find(text), text.offsets, scheme)

    @cached_property
    def _index(self) -> dict[str, tuple[int, bool] | None]:
        """Each name's list and whether it needs capitals; ``None`` for just a name's start."""
        if not isinstance(self.names, Mapping) or not self.names:
            raise ValueError(
                'names must map each type to its names, as {"DRUG": ["aspirin"]} does.'
            )
        index: dict[str, tuple[int, bool] | None] = {}
        for number, (kind, names) in enumerate(self.names.items()):
            if isinstance(names, str) or not all(isinstance(name, str) for name in [kind, *names]):
                raise ValueError(f"The names of {kind!r} must be a list of strings.")
            for name, key in zip(names, _keys(names), strict=True):
                is_acronym = name.isupper() and len(name.strip()) <= _LONGEST_ACRONYM
                if index.get(key) in (None, (number, True)):
                    index[key] = number, is_acronym
                while key := key.rpartition(" ")[0]:
                    index.setdefault(key, None)
        index.pop("", None)
        return index

    def find(self, text: Corpus) -> Spans:
        """The listed names in coded sentences."""
        index, keys = self._index, _keys(text.words)
        may_start = np.fromiter(map(index.__contains__, keys), dtype=bool, count=len(keys))
        starts = np.flatnonzero(may_start[text.ids])
        limits = text.offsets[np.searchsorted(text.offsets, starts, "right")]
        ids, found, free = text.ids.tolist() if len(starts) else [], [], 0
        for start, limit in zip(starts.tolist(), limits.tolist(), strict=True):
            key, end, longest = keys[ids[start]], start + 1, None
            while start >= free and key in index:
                entry = index[key]
                if entry and (not entry[1] or text.words[ids[start]].isupper()):
                    longest = start, end, entry[0]
                if end == limit:
                    break
                key, end = f"{key} {keys[ids[end]]}", end + 1
            if longest:
                found.append(longest)
                free = longest[1]
        starts, ends, kinds = np.array(found, dtype=np.int64).reshape(-1, 3).T
        return Spans(starts, ends, kinds, list(self.names))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
