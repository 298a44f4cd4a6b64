"""Strings to sparse counts."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._caches import CachesMixin
from skda._progress import progress
from skda.classify.vectorize.encoded import EncodedTexts
from skda.classify.vectorize.ngrams import CHARACTERS, PREFIX, Batch, TermSpec, term_batches
from skda.classify.vectorize.term_names import first_sightings, spell, whole_words
from skda.classify.vectorize.term_table import (
    build_table,
    count_columns,
    count_texts,
    look_up_terms,
)
from skda.corpus import object_array, offsets_from
from skda.domains import DomainAwareMixin, checked_texts
from skda.pretrained import FrozenEncoder

# Median lengths; and at each, the weights of a phrase or opening term and of a character n-gram.
_LENGTHS, _PHRASE_WEIGHTS, _CHARACTER_WEIGHTS = (150, 350), (0.5, 1.0), (0.5, 0.0)


class TextVectorizer(
    DomainAwareMixin, CachesMixin, TransformerMixin, BaseEstimator, auto_wrap_output_keys=None
):  # type: ignore[call-arg]
    """Count the words, or n-grams, of each text.

    Text is NFKC-normalised and case-folded, and Turkish ı and İ count as i.
    A token is a run of letters and digits, or one
    character of Chinese, Japanese, Korean, Thai, Lao, Khmer or Burmese, so no segmenter is
    needed. Apostrophes separate tokens.

    Parameters
    ----------
    ngram_range : (int, int), default=(1, 1)
        The shortest and longest run of tokens to count.
    min_df : int or "auto", default=1
        Keep the terms that at least this many texts hold. ``"auto"`` is 1 for fewer than 1,000
        texts, 2 for fewer than 4,000, and otherwise 3.
    max_features : int, optional
        Keep only this many terms, those in the most texts.
    binary : bool, default=False
        Count a term once a text.
    punctuation : bool, default=False
        Make a token of each punctuation mark, symbol and emoji.
    opening : int, default=0
        Also count the n-grams within this many first tokens as terms of their own, spelt
        ``^like this``, so that a model can weigh titles and subject lines more. Scripts
        whose tokens are single characters get none.
    prefix : int, default=0
        Also count each word's first so many characters, spelt ``delig-``: a stem that needs
        no knowledge of the language.
    characters : int, default=0
        Also count the n-grams of 2 to this many characters within each word, spelt ``' del'``,
        as far as a text's 600th character. They match misspelt and inflected words. Every digit
        is 0 in them.
    by_length : bool, default=False
        Weigh each kind of term by how much it tells in texts as long as the fitted ones. As their
        median length goes from 150 characters to 350, character n-grams fall from 0.5 to nothing,
        and phrases and opening terms rise from 0.5 to 1. A word always counts for 1.
    hide_rare : bool, default=False
        Name a term that only one text holds by its hash, as ``#3fa9...``, so that the fitted
        model does not quote that text.
    encoder : str, path-like or FrozenEncoder, optional
        The output then holds its vector for each text too, for ``NaiveBayesSVM`` and
        ``NaiveBayesRidge`` to read. The counts are its ``terms``.

    Attributes
    ----------
    keys_ : ndarray of uint64, shape (n_features,)
        The hash of each column's term. Columns are in alphabetical order.
    terms_ : str
        The terms, one a line; ``get_feature_names_out`` gives them as an array.
    weights_ : ndarray of shape (n_features,), or None
        What each column is multiplied by.
    characters_ : int
        ``characters``, or 0 where the texts are too long for them.
    encoder_ : FrozenEncoder or None
    merges_i_ : bool
        Whether ı and İ count as i. They do not in a model from a file of format 1.

    Examples
    --------
    >>> words = TextVectorizer()
    >>> words.fit_transform(["Good, good knife", "好刀"]).toarray()
    array([[2., 1., 0., 0.],
           [0., 0., 1., 1.]], dtype=float32)
    >>> words.get_feature_names_out().tolist()
    ['good', 'knife', '刀', '好']
    """

    def __init__(
        self,
        ngram_range: tuple[int, int] = (1, 1),
        *,
        min_df: int | str = 1,
        max_features: int | None = None,
        binary: bool = False,
        punctuation: bool = False,
        opening: int = 0,
        prefix: int = 0,
        characters: int = 0,
        by_length: bool = False,
        hide_rare: bool = False,
        encoder: Any = None,
    ) -> None:
        self.ngram_range = ngram_range
        self.min_df = min_df
        self.max_features = max_features
        self.binary = binary
        self.punctuation = punctuation
        self.opening = opening
        self.prefix = prefix
        self.characters = characters
        self.by_length = by_length
        self.hide_rare = hide_rare
        self.encoder = encoder

    def fit(self, X: Any, y: Any = None, sample_domain: Any = None) -> Self:
        """Learn the terms of all rows, labelled or not."""
        self.fit_transform(X, y, sample_domain)
        return self

    def fit_transform(self, X: Any, y: Any = None, sample_domain: Any = None) -> Any:
        """Learn the terms and count them."""
        self._check_parameters()
        texts = checked_texts(X)
        if not texts:
            raise ValueError("X holds no text.")
        self.encoder_ = self.encoder and FrozenEncoder.of(self.encoder).fit(texts, y, sample_domain)
        length = np.median(list(map(len, set(texts))))
        is_too_long = self.by_length and length >= _LENGTHS[1]
        self.merges_i_, self.characters_ = True, 0 if is_too_long else int(self.characters)
        keys, n_texts = self._frequent_keys(texts)
        table, unseen = build_table(keys), np.ones(len(keys), dtype=bool)
        found = deque[tuple]()
        names, forms = np.empty(len(keys), dtype=object), np.empty(len(keys), dtype=np.int32)
        for batch in self._batches(texts, "Counting terms"):
            columns, row_starts, places = look_up_terms(table, batch.keys, batch.offsets)
            firsts = first_sightings(columns, unseen)
            names[columns[firsts]] = spell(batch, places[firsts], int(self.prefix))
            forms[columns[firsts]] = batch.forms[places[firsts]]
            found.append((columns.copy(), row_starts))
        if self.hide_rare:
            names[n_texts == 1] = [f"#{key:x}" for key in keys[n_texts == 1].tolist()]
        order = np.array(sorted(range(len(keys)), key=names.tolist().__getitem__))
        self.keys_, self.terms_ = keys[order], "\n".join(names[order])
        self.weights_ = _weights(forms[order], length) if self.by_length else None
        self._clear_caches()
        renumber = np.empty(len(keys), dtype=np.int32)
        renumber[order] = np.arange(len(keys))
        blocks = (found.popleft() for _ in range(len(found)))  # each is freed once it is counted
        counts = self._matrix((renumber.take(columns), starts) for columns, starts in blocks)
        return self._output(counts, texts)

    def transform(self, X: Any) -> Any:
        """Count the known terms of each text."""
        table, texts = self._table, checked_texts(X)
        if not texts:
            return self._output(sparse.csr_matrix((0, len(self.keys_)), dtype=np.float32), texts)
        batches = term_batches(texts, self._spec())
        counts = self._matrix(look_up_terms(table, each.keys, each.offsets)[:2] for each in batches)
        return self._output(counts, texts)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """Each column's term."""
        check_is_fitted(self)
        return np.array(self.terms_.split("\n"), dtype=object)

    def set_output(self, *, transform: Any = None) -> Self:
        """Does nothing: the output stays sparse, which a data frame cannot be."""
        return self

    def locate(self, text: str) -> tuple[list[int], list[str]]:
        """The column of each known term in one text, and the word or phrase that it is part of."""
        table, (batch,) = self._table, term_batches(checked_texts([text]), self._spec())
        columns, _, places = look_up_terms(table, batch.keys, batch.offsets)
        return columns.tolist(), whole_words(batch, places)

    def _output(self, counts: sparse.csr_matrix, texts: list[str]) -> Any:
        if self.encoder_ is None:
            return counts
        return EncodedTexts(counts, object_array(texts), self.encoder_)

    def _check_parameters(self) -> None:
        if np.shape(self.ngram_range) != (2,):
            raise ValueError(f"ngram_range must be a pair like (1, 2), not {self.ngram_range!r}.")
        shortest, longest = self.ngram_range
        whole = (int, np.integer)
        check_scalar(shortest, "ngram_range[0]", whole, min_val=1)
        check_scalar(longest, "ngram_range[1]", whole, min_val=shortest)
        if self.min_df != "auto":
            check_scalar(self.min_df, "min_df", whole, min_val=1)
        check_scalar(self.opening, "opening", whole, min_val=0)
        check_scalar(self.prefix, "prefix", whole, min_val=0)
        check_scalar(self.characters, "characters", whole, min_val=0, max_val=20)
        if self.max_features is not None:
            check_scalar(self.max_features, "max_features", whole, min_val=1)

    def _spec(self) -> TermSpec:
        shortest, longest, opening, prefix = map(
            int, (*self.ngram_range, self.opening, self.prefix)
        )
        marks = bool(self.punctuation)
        return TermSpec(shortest, longest, opening, prefix, marks, self.characters_, self.merges_i_)

    def _batches(self, texts: list[str], label: str) -> Iterator[Batch]:
        with progress(label, total=len(texts), unit=" texts") as bar:
            for batch in term_batches(texts, self._spec()):
                yield batch
                bar.update(len(batch.offsets) - 1)

    def _frequent_keys(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The keys to keep, and how many texts hold each."""
        keys, n_texts = count_texts(self._batches(texts, "Finding terms"))
        if not len(keys):
            raise ValueError("The texts hold no words.")
        fewest = self.min_df
        if fewest == "auto":
            fewest = min(1 + (len(texts) >= 1000) + (len(texts) >= 4000), int(n_texts.max()))
        kept = np.flatnonzero(n_texts >= fewest)
        if not len(kept):
            raise ValueError(f"No term is in {self.min_df} texts. Lower min_df or add texts.")
        if self.max_features is not None and len(kept) > self.max_features:
            kept = kept[np.argsort(-n_texts[kept], kind="stable")[: self.max_features]]
        return keys[kept], n_texts[kept]

    def _matrix(self, blocks: Iterable[tuple[np.ndarray, np.ndarray]]) -> sparse.csr_matrix:
        """From each batch's columns, and each of its texts' first one."""
        counted = [count_columns(*block, len(self.keys_), self.binary) for block in blocks]
        columns, counts, sizes = map(np.concatenate, zip(*counted, strict=True))
        del counted
        if self.weights_ is not None:
            counts = self.weights_[columns] if self.binary else self.weights_[columns] * counts
        elif self.binary:
            counts = np.ones(len(columns), dtype=np.float32)
        shape = (len(sizes), len(self.keys_))
        matrix = sparse.csr_matrix((counts, columns, offsets_from(sizes)), shape=shape)
        matrix.has_canonical_format = True
        return matrix

    @cached_property
    def _table(self) -> np.ndarray:
        check_is_fitted(self, "keys_")
        return build_table(self.keys_)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _weights(forms: np.ndarray, length: float) -> np.ndarray:
    """Each term's weight, in texts of some median length."""
    phrase, part = (np.interp(length, _LENGTHS, w) for w in (_PHRASE_WEIGHTS, _CHARACTER_WEIGHTS))
    weights = np.select([forms > CHARACTERS, np.isin(forms, (1, PREFIX))], [part, 1], phrase)
    return weights.astype(np.float32)
