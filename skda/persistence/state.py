"""The check that a loaded object is whole and finite.

A class says what it holds where its readers look: under Attributes in its docstring, or by
annotations in its body. One whose type says "optional" may be absent.
"""

import inspect
import re
from functools import cache
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

_SECTION = re.compile(r"^Attributes\n-+\n(.*?)(?=^\w[\w ]*\n-+$|\Z)", re.DOTALL | re.MULTILINE)
_ENTRY = re.compile(r"^(\w+(?:, \w+)*)(?: :(.*))?$", re.MULTILINE)
_LOGARITHMS = {"intercept_", "offsets_"}  # of a class's share, which may be 0
_FOREIGN_WEIGHTS = {"coef_": False, "intercept_": False, "idf_": False}


class StateError(ValueError):
    """An object that lacks a part, or holds a number that is not finite."""


@cache
def declared_state(cls: type) -> dict[str, bool]:
    """Each attribute that a class's objects store, and whether a fitted one must have it."""
    if not cls.__module__.startswith("skda."):
        return _FOREIGN_WEIGHTS
    declared = {
        name: True
        for base in cls.__mro__
        for name in inspect.get_annotations(base)
        if name.endswith("_") or not issubclass(cls, BaseEstimator)
    }
    for section in _SECTION.findall(inspect.cleandoc(cls.__doc__ or "")):
        for names, kind in _ENTRY.findall(section):
            declared |= dict.fromkeys(names.split(", "), "optional" not in kind)
    return {name: needed for name, needed in declared.items() if not hasattr(cls, name)}


def check_state(instance: Any) -> None:
    """Refuse an object that would fail in prediction, or predict nonsense."""
    cls: type = type(instance)
    state = vars(instance)
    declared = declared_state(cls)
    if isinstance(instance, BaseEstimator) and not declared.keys() & state.keys():
        return  # an estimator that is not fitted, such as another's parameter
    for name, needed in declared.items():
        if needed and name not in state:
            raise StateError(f"its {cls.__name__} lacks {name}")
        if not _is_finite(state.get(name), name in _LOGARITHMS):
            raise StateError(f"its {cls.__name__} has NaN or infinity in {name}")


def _is_finite(value: Any, is_logarithm: bool = False) -> bool:
    if sparse.issparse(value):
        value = value.data
    if isinstance(value, float | np.floating):
        return not np.isnan(value)  # a threshold or a limit may be infinite
    if isinstance(value, np.ndarray) and value.dtype.kind == "f":
        finite = np.isfinite(value)
        return bool(finite.all() or (is_logarithm and finite.any() and all(value[~finite] < 0)))
    if isinstance(value, dict):
        value = value.values()
    elif not isinstance(value, list | tuple):
        return True
    # Vocabularies are long, and hold no arrays.
    holds_arrays = np.ndarray in set(map(type, value))
    return not holds_arrays or all(map(_is_finite, value))
