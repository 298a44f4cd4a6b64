"""How the state in an earlier format's file becomes today's.

A migration changes one object's parameters and attributes in place. The objects inside it have
been migrated and built already. A parameter that is still missing afterwards takes its default.
"""

import re
from collections.abc import Callable
from typing import Any

State = dict[str, Any]
Migration = Callable[[State], None]
_MIGRATIONS: list[tuple[int, tuple[str, ...], Migration]] = []


def migration(*names: str, to_format: int) -> Callable[[Migration], Migration]:
    """Register a step for the classes with some stored names."""

    def register(step: Migration) -> Migration:
        _MIGRATIONS.append((to_format, names, step))
        return step

    return register


def migrate(name: str, state: State, version: int) -> None:
    """Apply each step since a format, oldest first, to the state of the class of some name."""
    for to_format, names, step in sorted(_MIGRATIONS, key=lambda entry: entry[0]):
        if version < to_format and name in names:
            step(state)


def current_name(name: str, version: int) -> str:
    """Format 1 put the package before the name of each of skda's classes."""
    return name.rpartition(".")[2] if version == 1 and name.startswith("skda.") else name


@migration("AttributeIndex", to_format=2)
def _rename_token_attributes(state: State) -> None:
    state["token_attributes"] = state.pop("named")


@migration("Tokenizer", to_format=2)
def _keep_token_rules(state: State) -> None:
    state["split"] = "format-1"


@migration("Pretrained", to_format=2)
def _no_prompt_or_pooling(state: State) -> None:
    state.update(commit=None, tokenizer_files={}, prompt="", pooling=None, n_unpooled=0)


@migration("TokenFeatures", "BrownClusters", "WordVectors", to_format=2)
def _keep_lower_casing(state: State) -> None:
    if state.keys() & {"templates_", "paths_", "words_"}:
        state["folds_case_"] = False


@migration("AdaptiveTagger", to_format=2)
def _choose_source_weight(state: State) -> None:
    state["source_weight"] = "auto"  # it weighed sentences, and only ``fit`` reads it
    if "crf_" in state:
        state |= {"cv_results_": [], "surface_": {}}


@migration("TextVectorizer", to_format=2)
def _keep_terms_as_they_were(state: State) -> None:
    if "keys_" in state:
        state.update(merges_i_=False, characters_=0, weights_=None)


@migration("SelfTrainer", to_format=2)
def _blend_no_supervised_model(state: State) -> None:
    if "offsets_" in state:
        state.update(supervised_=None, supervised_weight_=0.0)


@migration("TokenFeatures", "TextVectorizer", to_format=3)
def _no_encoder(state: State) -> None:
    if state.keys() & {"templates_", "keys_"}:
        state["encoder_"] = None


@migration("CRFTagger", to_format=3)
def _no_weights_on_states(state: State) -> None:
    if "coef_" in state:
        state["state_coef_"] = None


@migration("NaiveBayesRidge", "NaiveBayesSVM", to_format=3)
def _no_weights_on_vectors(state: State) -> None:
    if "coef_" in state:
        state["vector_coef_"] = None


@migration("EncoderTagger", "EncoderClassifier", to_format=3)
def _standardise_in_the_heads(state: State) -> None:
    if "weights_" in state:
        weights = state["weights_"] = dict(state["weights_"])
        center, scale = weights.pop("center"), weights.pop("scale")
        for name in [name for name in weights if re.fullmatch(r"heads\.(.+\.)?weight", name)]:
            weights[name] = weights[name] / scale
            bias = name.removesuffix("weight") + "bias"
            weights[bias] = weights[bias] - weights[name] @ center
        state["frozen_"] = None
