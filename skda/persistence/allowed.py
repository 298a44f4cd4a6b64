"""The classes and functions that a model file may name. Loading imports nothing else."""

from importlib import import_module
from typing import Any

import numpy as np
import sklearn
from sklearn.base import BaseEstimator

from skda.persistence.names import CLASS_PATHS

# These hold nothing but other estimators, so they outlive scikit-learn's versions.
_CONTAINERS = {"Pipeline": "sklearn.pipeline", "FrozenEstimator": "sklearn.frozen"}
_SKLEARN_PACKAGES = set(sklearn.__all__) - {"datasets", "experimental", "externals"}
_SKLEARN_HELPERS = {"_CalibratedClassifier", "_CurveScorer", "_Scorer", "KFold", "StratifiedKFold"}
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
    """The name that a file gives a class."""
    name = f"{_CONTAINERS.get(cls.__name__, cls.__module__)}.{cls.__qualname__}"
    if name.startswith("skda."):
        # Only paths in the class's own package are tried, since another may need an extra.
        own = (name.split(".")[1], cls.__name__)
        paths = {stored: path.split(".") for stored, path in CLASS_PATHS.items()}
        name = next((stored for stored, path in paths.items() if (path[1], path[-1]) == own), name)
    if find_class(name) is not cls:
        raise NotAllowedError(name)
    return name


def find_class(name: str) -> type:
    """The allowed class of some name."""
    module, _, short = CLASS_PATHS.get(name, name).rpartition(".")
    parts = module.split(".")
    found = None
    if name in CLASS_PATHS:
        found = getattr(import_module(module), short)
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
    if name.endswith("_score") and name in (metrics := import_module("sklearn.metrics")).__all__:
        return getattr(metrics, name)
    if isinstance(function := vars(np).get(name), np.ufunc):
        return function
    raise NotAllowedError(name)
