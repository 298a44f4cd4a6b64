"""Fitted encoders in the form that runs on onnxruntime."""

from collections.abc import Callable
from copy import copy
from itertools import chain
from operator import ne
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, is_classifier
from sklearn.pipeline import Pipeline

from skda.corpus import Corpus, Tokenizer, object_array, sample_rows
from skda.domains import has_label
from skda.pretrained import Exported

_PRECISIONS = ("auto", "int8", "float32")
_TOLERANCE = 0.003
_SAMPLED_TEXTS, _SAMPLED_TOKENS = 1000, 10_000


def without_torch(model: Any, X: Any = None, y: Any = None, *, precision: str = "auto") -> Any:
    """A fitted model that predicts alike, but saves, loads and runs with no torch or network.

    Its encoder becomes a ``FrozenEncoder``, in the ``encoder`` extra. It takes all text for the
    target's, and cannot be fitted again.

    Parameters
    ----------
    model : estimator
        An ``EncoderTagger``, ``EncoderClassifier`` or ``PretrainedTagger``; or a pipeline,
        recogniser or other wrapper that holds one. It is left as it is.
    X : sequence, default=None
        Target text, on which to try int8.
    y : sequence, default=None
        Its labels, which the model should not have been trained on.
    precision : {"auto", "int8", "float32"}, default="auto"
        "auto" is int8 if that changes under 0.3% of the tags or classes for a sample of ``X`` or,
        given ``y``, costs under 0.3 points of ``score``. It is float32 with no ``X``, or too little
        to tell. A model that was fitted with ``frozen=True`` keeps the precision it learnt from.

    Raises
    ------
    NotImplementedError
        If ``FrozenEncoder`` does not run the encoder's architecture or tokeniser, or the
        network is a BiLSTM.

    Examples
    --------
    >>> from skda.neural import EncoderClassifier
    >>> model = EncoderClassifier("sentence-transformers/all-MiniLM-L6-v2")
    >>> model = without_torch(model.fit(["a great story", "a dull story"], ["good", "bad"]))
    >>> model.predict(["a great film"]).tolist()
    ['good']
    """
    if precision not in _PRECISIONS:
        raise ValueError(f"precision must be one of {_PRECISIONS}, not {precision!r}.")
    tuned = []

    def export(part: Any) -> Any:
        # A wrapper's parameter is not fitted; one that is given alone is refused for that.
        is_neural = type(part).__module__.startswith("skda.neural.")
        if not is_neural or not (part is model or part.__sklearn_is_fitted__()):
            return part
        if not hasattr(part, "_exported"):
            raise NotImplementedError(f"{type(part).__name__} needs torch. See TaughtTagger.")
        if (frozen := getattr(part, "frozen_", None)) is not None:
            return frozen
        tuned.append(part._exported())
        return tuned[-1]

    def quantize(part: Any) -> Any:
        return part.in_int8() if isinstance(part, Exported) and part in tuned else part

    exact = _replaced(model, export, {})
    if not tuned or precision == "float32" or (precision == "auto" and X is None):
        return exact
    small = _replaced(exact, quantize, {})
    return small if precision == "int8" or _loses_little(exact, small, X, y) else exact


def _replaced(part: Any, change: Callable, done: dict[int, Any]) -> Any:
    """A model with some of the estimators in it changed. Only what holds those is copied."""
    if type(part) in (list, tuple):
        items = [_replaced(item, change, done) for item in part]
        return part if all(a is b for a, b in zip(items, part, strict=True)) else type(part)(items)
    if not isinstance(part, BaseEstimator):
        return part
    if id(part) not in done:
        changed = change(part)
        done[id(part)] = _with_replaced_parts(part, change, done) if changed is part else changed
    return done[id(part)]


def _with_replaced_parts(wrapper: Any, change: Callable, done: dict[int, Any]) -> Any:
    state, changes = vars(wrapper), {}
    unsaved = getattr(wrapper, "_fit_only", ())
    for name, value in state.items():
        if name not in unsaved and (new := _replaced(value, change, done)) is not value:
            changes[name] = new
    if not changes:
        return wrapper
    # The parameter that a fitted part was cloned from would need torch to load.
    originals = {name[:-1]: new for name, new in changes.items() if name.endswith("_")}
    wrapper = copy(wrapper)
    vars(wrapper).update(changes | {name: originals[name] for name in originals.keys() & state})
    return wrapper


def _loses_little(exact: Any, small: Any, X: Any, y: Any) -> bool:
    rows, rng = object_array(list(X)), np.random.default_rng(0)
    if y is not None:
        rows = rows[has_label(y)]
        n_scored = len(rows) if is_classifier(exact) else len(_split(exact, rows)[1].ids)
        return n_scored * _TOLERANCE > 1 and exact.score(X, y) - small.score(X, y) < _TOLERANCE
    rows = rng.permutation(rows)[:_SAMPLED_TEXTS]
    first, second = (_sampled_predictions(model, rows) for model in (exact, small))
    # One more than was seen, so that a small sample does not pass by luck.
    return sum(map(ne, first, second, strict=True)) + 1 < _TOLERANCE * len(first)


def _sampled_predictions(model: Any, rows: np.ndarray) -> list:
    """Each text's class, or the tags of a sample of the sentences."""
    if is_classifier(model):
        return list(model.predict(rows))
    (tagger, text), rng = _split(model, rows), np.random.default_rng(0)
    chosen = sample_rows(np.arange(len(text)), text.lengths, _SAMPLED_TOKENS, rng)
    return list(chain.from_iterable(tagger.predict(list(text[chosen]))))


def _split(model: Any, rows: np.ndarray) -> tuple[Any, Corpus]:
    """The part of a model that tags token lists, and those of some rows, which may be raw text."""
    if getattr(model, "takes_documents", False):
        return model.tagger_, model.splitter_.split(list(rows)).sentences
    tokenizer = Tokenizer()
    if isinstance(model, Pipeline) and isinstance(model[0], Tokenizer):
        tokenizer, model = model[0], model[1:]
    is_raw = len(rows) and isinstance(rows[0], str)
    return model, Corpus.from_sentences(tokenizer.transform(rows) if is_raw else rows)
