"""Models as the commands save and use them."""

from typing import Any

import skda
from skda.cli.console import note
from skda.io import InputError, display_name


def seeded(model: Any, seed: int) -> Any:
    """The model, with every step's ``random_state`` set."""
    names = [name for name in model.get_params() if name.rpartition("__")[2] == "random_state"]
    return model.set_params(**dict.fromkeys(names, seed))


def save_model(model: Any, path: str, tokenizer: Any = None) -> None:
    """Save a model, behind the tokeniser that its raw text must go through if it is a tagger."""
    if tokenizer is not None:
        model = skda.DomainPipeline([("tokenizer", tokenizer), ("tagger", model)])
    skda.save(model, path)
    note(f"Saved {'the model' if path == '-' else display_name(path)}")


def load_model(path: str) -> tuple[Any, Any]:
    """A classifier and ``None``, or a tagger and its tokeniser."""
    from sklearn.base import is_classifier

    model = skda.load(path)
    if not hasattr(model, "predict"):
        problem = f"it holds a {type(model).__name__}, which predicts nothing."
        raise InputError(path, f"{problem} Give a classifier or a tagger.")
    if is_classifier(model):
        return model, None
    steps = getattr(model, "steps", [])
    if steps and isinstance(steps[0][1], skda.Tokenizer):
        return (steps[1][1] if len(steps) == 2 else model), steps[0][1]
    return model, skda.Tokenizer()


def tags_of(tagger: Any) -> list[str]:
    """The tags that a tagger predicts."""
    return list(map(str, getattr(tagger, "classes_", ())))
