"""Imports that need an optional extra."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType


def import_extra(module: str, extra: str, needed_by: str) -> ModuleType:
    """Import a module, or say which extra installs it."""
    if find_spec(module) is None:
        raise ImportError(
            f'{needed_by} needs {module}. Install it from the skda folder: pip install ".[{extra}]"'
        )
    return import_module(module)
