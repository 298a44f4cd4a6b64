"""Models as the commands save and use them."""

import os
import re
from typing import Any, NamedTuple

import skda
from skda.cli.console import note
from skda.io import InputError, display_name

_HUB_NAME = re.compile(r"\w[\w.-]*/[\w.-]+(?<!\.skda)(?<!\.gz)")


class Loaded(NamedTuple):
    """A model's file, and what ``load_model`` found there."""

    path: str
    model: Any
    tokenizer: Any


def seeded(model: Any, seed: int) -> Any:
    """The model, with every step's ``random_state`` set."""
    names = [name for name in model.get_params() if name.rpartition("__")[2] == "random_state"]
    return model.set_params(**dict.fromkeys(names, seed))


def save_model(model: Any, path: str, tokenizer: Any = None) -> None:
    """Save a model, behind the tokeniser that its raw text must go through if it is a tagger."""
    if (encoder := _encoder_in(model)) is not None:
        note(f"The encoder is {encoder.name_}, with {encoder.layers_} of its layers")
    if tokenizer is not None:
        model = skda.DomainPipeline([("tokenizer", tokenizer), ("tagger", model)])
    skda.save(model, path)
    note(f"Saved {'the model' if path == '-' else display_name(path)}")


def _encoder_in(model: Any) -> Any:
    """The fitted ``FrozenEncoder`` that a model predicts with, if any."""
    if model is None or hasattr(model, "layers_"):
        return model
    parts = [step for _, step in getattr(model, "steps", ())]
    parts += [vars(model).get(name) for name in ("encoder_", "estimator_", "tagger_", "features_")]
    return next(filter(None, map(_encoder_in, parts)), None)


def load_model(path: str) -> tuple[Any, Any]:
    """A classifier and ``None``, or a tagger and its tokeniser."""
    from sklearn.base import is_classifier

    model = skda.load(path)
    if not hasattr(model, "predict"):
        problem = f"it holds a {type(model).__name__}, which predicts nothing."
        raise InputError(path, f"{problem} Give a classifier or a tagger.")
    if is_classifier(model):
        return model, None
    if getattr(model, "takes_documents", False):
        from skda.entities import SentenceTagger

        return SentenceTagger(model), model.splitter_.tokenizer
    steps = getattr(model, "steps", [])
    if steps and isinstance(steps[0][1], skda.Tokenizer):
        return (steps[1][1] if len(steps) == 2 else model), steps[0][1]
    return model, skda.Tokenizer()


def load_tagger(name: str) -> tuple[Any, Any]:
    """A tagger and its tokeniser, from a model file, a checkpoint's folder or a name on the hub."""
    # A mistyped path should be reported as one, and not be sent to the hub.
    is_on_hub = _HUB_NAME.fullmatch(name) and not os.path.exists(name.partition("/")[0])
    if os.path.isdir(name) or is_on_hub:
        return skda.neural.PretrainedTagger(name).fit(), skda.Tokenizer()
    model, tokenizer = load_model(name)
    if tokenizer is None:
        raise InputError(name, "it is a classifier. Give a tagger, from skda train tagger.")
    return model, tokenizer


def marks_entities(tagger: Any) -> bool:
    """Whether a tagger's tags mark spans."""
    from skda.corpus import are_span_tags

    return are_span_tags(tags_of(tagger))


def tags_of(tagger: Any) -> list[str]:
    """The tags that a tagger predicts."""
    return list(map(str, getattr(tagger, "classes_", ())))
