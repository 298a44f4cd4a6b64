"""A source tagger's tags, without those that it is unsure of."""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from skda.corpus import (
    UNKNOWN,
    Corpus,
    are_span_tags,
    encode,
    encode_tags,
    find_spans,
    index_of,
    look_up,
    object_array,
    rewrite_tags,
    span_positions,
    split_tag,
)
from skda.domains import call_inner
from skda.tag import AdaptiveTagger, CRFTagger, over_spans

_SURE = 0.97
_MOST_DOUBTED = 0.4  # of a type's spans, so that a timid tagger still teaches every type
_TOKENS_AT_ONCE = 500_000


def tag_with(tagger: Any, text: Corpus) -> Corpus:
    """Any tagger's tags, coded."""
    return encode_tags(tagger.predict(object_array(list(text))), text.lengths)


def without_doubts(tagger: Any, text: Corpus, tags: Corpus) -> Corpus:
    """A tagger's IOB2 tags for a text, unknown where it is a CRF and its marginals are low.

    A span goes whole. Most of a source tagger's mistakes are among its least sure spans.
    """
    model = _crf_of(tagger)
    if model is None or not are_span_tags(tags.words):
        return tags
    parts = np.array_split(np.arange(len(text)), len(text.ids) // _TOKENS_AT_ONCE + 1)
    chances = np.concatenate(
        [_chances_of_types(model, text[rows].compact(), tags[rows]) for rows in parts]
    )
    spans = find_spans(tags := rewrite_tags(tags, "IOB2"))
    inside = span_positions(spans)
    if not len(inside):
        return tags
    least = over_spans(np.minimum, spans, chances[inside])
    sure = np.full(len(spans.types), _SURE)
    for kind in np.unique(spans.kinds):
        sure[kind] = min(_SURE, np.quantile(least[spans.kinds == kind], _MOST_DOUBTED))
    doubted = chances < min(_SURE, np.quantile(chances, _MOST_DOUBTED))
    doubted[inside] = np.repeat(least < sure[spans.kinds], spans.ends - spans.starts)
    return Corpus(tags.words, np.where(doubted, UNKNOWN, tags.ids), tags.offsets)


def _crf_of(tagger: Any) -> Any:
    """The tagger, or the one that it wraps, if that is a CRF: a second pass costs it little."""
    if isinstance(tagger, FrozenEstimator):
        return _crf_of(tagger.estimator)
    if isinstance(
        tagger[-1] if isinstance(tagger, Pipeline) else tagger, CRFTagger | AdaptiveTagger
    ):
        return tagger
    inner = getattr(tagger, "best_estimator_", getattr(tagger, "estimator_", None))
    return None if inner is None else _crf_of(inner)


def _chances_of_types(model: Any, text: Corpus, tags: Corpus) -> np.ndarray:
    """Each token's probability of its tag's type, whatever the prefix."""
    types, type_of = encode(map(_type, model.classes_))
    marginals = call_inner(model, "marginal_matrix", text)
    by_type = marginals @ np.eye(len(types), dtype=marginals.dtype)[type_of]
    own = tags.translate(look_up(list(map(_type, tags.words)), index_of(types)))
    return by_type[np.arange(len(own)), own]


def _type(tag: str) -> str | None:
    return None if tag == "O" else split_tag(tag)[1]
