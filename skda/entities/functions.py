"""Whatever finds spans in a text, as a tagger of token lists."""

from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from skda.corpus import Tokens, join_tokens, object_array, write_spans
from skda.entities.segmented import checked_spans, flat_spans, token_spans
from skda.metrics import span_f1
from skda.tag import TaggerMixin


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

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """There is nothing to learn."""
        return self

    def predict(self, X: Any) -> np.ndarray:
        """IOB2 tags for each token list. Of spans that overlap, the longest stays."""
        texts, tokens = join_tokens(X)
        rows = [checked_spans(self.function(text), text, row) for row, text in enumerate(texts)]
        return _tag_lists(tokens, rows)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Span F1."""
        return span_f1(y, self.predict(X), sample_weight=sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags


class SentenceTagger(TaggerMixin, BaseEstimator):
    """A fitted recogniser, for whatever takes a tagger of token lists."""

    def __init__(self, recognizer: Any) -> None:
        self.recognizer = recognizer

    def fit(self, X: Any = None, y: Any = None) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    @property
    def classes_(self) -> np.ndarray:  # type: ignore[override]
        tags = (f"{prefix}-{kind}" for kind in self.recognizer.classes_ for prefix in "BI")
        return object_array(sorted(["O", *tags]))

    def predict(self, X: Any) -> np.ndarray:
        texts, tokens = join_tokens(X)
        return _tag_lists(tokens, self.recognizer.predict(texts))

    @available_if(lambda self: hasattr(self.recognizer.tagger_, "predict_marginals"))
    def predict_marginals(self, X: Any) -> np.ndarray:
        return self.recognizer.tagger_.predict_marginals(X)


def _tag_lists(tokens: Tokens, rows: Any) -> np.ndarray:
    spans = flat_spans(token_spans(tokens, rows)[0])
    return object_array(list(write_spans(spans, tokens.corpus.offsets, "IOB2")))
