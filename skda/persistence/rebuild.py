"""A model from the nodes that :mod:`skda.persistence.flatten` wrote."""

import inspect
from pathlib import Path
from typing import Any

import numpy as np
import sklearn
from scipy import sparse
from sklearn.base import BaseEstimator

from skda.persistence.allowed import NotAllowedError, find_class, find_constant, is_compiled
from skda.persistence.flatten import COLLECTIONS, SCALARS, is_plain_key
from skda.persistence.migrations import current_name, migrate
from skda.persistence.state import check_state

_SPARSE = ("csr_matrix", "csc_matrix", "csr_array", "csc_array")


class Rebuilder:
    """Builds each node in turn from those before it."""

    def __init__(self, nodes: list, data: memoryview, version: int) -> None:
        self._data, self._version = data, version
        self._built: list = []
        for node in nodes:
            self._built.append(self._node(node))

    def value(self, value: Any) -> Any:
        """What a scalar or a reference stands for."""
        return value if type(value) in SCALARS else self._built[value[0]]

    def _node(self, node: list) -> Any:
        match node:
            case ["list" | "tuple" as kind, items]:
                return COLLECTIONS[kind](self._items(items))
            case ["set" | "frozenset" as kind, items]:
                return COLLECTIONS[kind](self._keys(items))
            case ["dict", keys, values]:
                return dict(zip(self._keys(keys), self._items(values), strict=True))
            case ["array", dtype, shape, order, [start, end]]:
                flat = np.frombuffer(self._data[start:end], np.dtype(dtype))
                return flat.reshape(shape, order=order)
            case ["objects", shape, items]:
                return np.fromiter(self._items(items), dtype=object).reshape(shape)
            case ["scalar", array]:
                return self.value(array)[()]
            case ["sparse", kind, shape, parts] if kind in _SPARSE:
                matrix = getattr(sparse, kind)(tuple(self._items(parts)), shape=tuple(shape))
                matrix.check_format(full_check=True)
                return matrix
            case ["range", bounds]:
                return range(*self._items(bounds))
            case ["slice", bounds]:
                return slice(*self._items(bounds))
            case ["bytes", [start, end]]:
                return bytes(self._data[start:end])
            case ["path", text]:
                return Path(text)
            case ["dtype", text]:
                return np.dtype(text)
            case ["random", state]:
                generator = np.random.RandomState()
                generator.set_state(self.value(state))
                return generator
            case ["constant", name]:
                return find_constant(name)
            case ["record", name, items]:
                record: Any = find_class(current_name(name, self._version))
                return record._make(self._items(items))
            case ["compiled", name, arguments, states] if is_compiled(find_class(name)):
                instance = find_class(name)(*self._items(arguments))
                for state in self._items(states):
                    instance.__setstate__(state)
                return instance
            case ["instance", name, dict(fields)]:
                name = current_name(name, self._version)
                cls, state = find_class(name), {k: self.value(v) for k, v in fields.items()}
                migrate(name, state, self._version)
                return _restore(cls, state)
        raise NotAllowedError(str(node[0]))

    def _items(self, items: Any) -> list:
        match items:
            case {"strings": [start, end], "separator": str(separator)}:
                return str(self._data[start:end], "utf-8", "surrogatepass").split(separator)
            case {"numbers": array}:
                return self.value(array).ravel().tolist()
        return [self.value(item) for item in items]

    def _keys(self, items: Any) -> list:
        keys = self._items(items)
        if isinstance(items, list) and not all(map(is_plain_key, keys)):
            raise ValueError("a key is a nested tuple")
        return keys


def _restore(cls: Any, state: dict) -> Any:
    if issubclass(cls, BaseEstimator):
        # A parameter that a later version adds takes its default.
        parameters = inspect.signature(cls.__init__).parameters.values()
        state = {p.name: p.default for p in parameters if p.default is not p.empty} | state
        if cls.__module__.startswith("sklearn."):
            state["_sklearn_version"] = sklearn.__version__  # the caller has compared versions
    instance = cls.__new__(cls)
    if hasattr(cls, "__setstate__"):
        cls.__setstate__(instance, state)
    else:
        vars(instance).update(state)
    check_state(instance)
    return instance
