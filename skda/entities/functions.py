"""Any function that finds spans, as a tagger."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from skda.corpus import join_tokens, object_array, write_spans
from skda.entities.segmented import checked_spans, flat_spans, token_spans
from skda.metrics import span_f1


class FunctionTagger(BaseEstimator):
    """A function from a text to its spans, as a fitted tagger of token lists.

    So any recogniser can be a projection's source.

    Parameters
    ----------
    function : callable
        Takes a sentence as a string. It gives ``(start, end, type)`` in characters for each
        span, or dicts as a transformers pipeline does, or a spaCy ``Doc``.

    Examples
    --------
    >>> FunctionTagger(lambda text: [(0, 7, "PER")]).predict([["Ada", "Lee", "left"]])[0]
    ['B-PER', 'I-PER', 'O']
    """

    def __init__(self, function: Callable[[str], Iterable]) -> None:
        self.function = function

    def fit(self, X: Any = None, y: Any = None) -> "FunctionTagger":
        """There is nothing to learn."""
        return self

    def predict(self, X: Any) -> np.ndarray:
        """IOB2 tags for each token list. Of spans that overlap, the longest stays."""
        texts, tokens = join_tokens(X)
        rows = [checked_spans(self.function(text), text, row) for row, text in enumerate(texts)]
        spans = flat_spans(token_spans(tokens, rows)[0])
        return object_array(list(write_spans(spans, tokens.corpus.offsets, "IOB2")))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Span F1."""
        return span_f1(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
