"""The classes and functions that a model file may name. Loading imports nothing else."""

from importlib import import_module
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator

_PACKAGES = ("corpus", "domains", "words", "classify", "tag", "project", "neural")
# These hold nothing but other estimators, so they outlive scikit-learn's versions.
_CONTAINERS = {"Pipeline": "sklearn.pipeline", "FrozenEstimator": "sklearn.frozen"}
_SKLEARN_PACKAGES = set(sklearn.__all__) - {"datasets", "experimental", "externals"}
_SKLEARN_HELPERS = {"_CalibratedClassifier", "KFold", "StratifiedKFold"}
_SKLEARN_COMPILED = {"Tree"}
_SKLEARN_FUNCTIONS = {"chi2", "f_classif", "mutual_info_classif"}
_PLAIN_TYPES = {
    **{kind.__name__: kind for kind in (bool, int, float, str)},
    **{
        f"numpy.{name}": getattr(np, name)
        for name in ("bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64")
    },
}


class NotAllowedError(ValueError):
    """A name that is not on the allow-list."""


def class_name(cls: type) -> str:
    """The name that a file gives a class: for skda's own, the public one."""
    root, _, rest = cls.__module__.partition(".")
    module = cls.__module__
    if root == "skda":
        module = f"skda.{rest.partition('.')[0]}"
    elif root == "sklearn":
        module = _CONTAINERS.get(cls.__name__, module)
    name = f"{module}.{cls.__qualname__}"
    if find_class(name) is not cls:
        raise NotAllowedError(name)
    return name


def find_class(name: str) -> type:
    """The allowed class of some name."""
    module, _, short = name.rpartition(".")
    parts = module.split(".")
    found = None
    if parts[0] == "skda" and module.removeprefix("skda.") in _PACKAGES:
        package = import_module(module)
        found = getattr(package, short) if short in package.__all__ else None
    elif parts[0] == "sklearn" and _SKLEARN_PACKAGES & set(parts[1:2]) and "tests" not in parts:
        found = getattr(import_module(module), short, None)
        is_estimator = isinstance(found, type) and issubclass(found, BaseEstimator)
        if not (is_estimator or short in _SKLEARN_HELPERS | _SKLEARN_COMPILED):
            found = None
    if not isinstance(found, type):
        raise NotAllowedError(name)
    return found


def is_foreign(name: str) -> bool:
    """Whether a class's state belongs to one version of scikit-learn."""
    return name.startswith("sklearn.") and name.rpartition(".")[2] not in _CONTAINERS


def is_compiled(cls: type) -> bool:
    """Whether a class is built by its constructor, having no ``__dict__`` to restore."""
    return cls.__module__.startswith("sklearn.") and cls.__name__ in _SKLEARN_COMPILED


def constant_name(value: Any) -> str | None:
    """The name of an allowed type or function that is a parameter's value, if it is one."""
    name = getattr(value, "__name__", "")
    for candidate in (name, f"numpy.{name}"):
        try:
            if find_constant(candidate) is value:
                return candidate
        except NotAllowedError:
            continue
    return None


def find_constant(name: str) -> Any:
    """The allowed type or function of some name."""
    if name in _PLAIN_TYPES:
        return _PLAIN_TYPES[name]
    if name in _SKLEARN_FUNCTIONS:
        return getattr(import_module("sklearn.feature_selection"), name)
    if isinstance(function := vars(np).get(name), np.ufunc):
        return function
    raise NotAllowedError(name)
