"""The best defaults, as ordinary compositions."""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if not name.startswith("make_"):
        raise AttributeError(name)
    return getattr(import_module(f"skda.recipes.{name.rpartition('_')[2]}"), name)
