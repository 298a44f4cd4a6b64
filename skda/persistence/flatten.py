"""A model as a table of nodes, each of which refers only to earlier ones.

A value is a JSON scalar, or ``[i]`` for node ``i``. A node is a list: its kind, then its fields.
What the model shares, such as one set of clusters in two steps, is stored once.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from skda.persistence.allowed import (
    NotAllowedError,
    class_name,
    constant_name,
    is_compiled,
    is_foreign,
)
from skda.persistence.container import Data

SCALARS = (type(None), bool, int, float, str)
COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_FEWEST_PACKED = 16
_LONGEST_IN_JSON = 10_000  # characters; JSON is slow to write and read
# The version is kept once, for the file; the other two serve only fitting, and hold code.
_LEFT_OUT = {"_sklearn_version", "_metadata_request", "_loss_function_"}
_ADVICE = {
    "sklearn_crfsuite": "skda.CRFTagger takes the same features and algorithms, and can be saved.",
    "sklearn.model_selection": "Save the search's best_estimator_.",
}


def is_plain_key(key: Any) -> bool:
    """Whether a key is a scalar or a flat tuple, and so safe to hash whoever wrote it."""
    return not (isinstance(key, tuple) and any(isinstance(part, tuple) for part in key))


class Flattener:
    """Collects the nodes and data of the values that it is given."""

    def __init__(self) -> None:
        self.nodes: list[list] = []
        self.data = Data()
        self.foreign: set[str] = set()
        # Values are held so that their ids are not reused; None marks one still being written.
        self._seen: dict[int, tuple[Any, int | None]] = {}

    def add(self, value: Any, where: str) -> Any:
        """Store a value; ``where`` names it in errors."""
        if type(value) in SCALARS and not (type(value) is str and len(value) > _LONGEST_IN_JSON):
            return value
        if id(value) not in self._seen:
            self._seen[id(value)] = (value, None)
            self.nodes.append(self._node(value, where))
            self._seen[id(value)] = (value, len(self.nodes) - 1)
        if (index := self._seen[id(value)][1]) is None:
            raise ValueError(f"Cannot save {where}: it contains itself.")
        return [index]

    def _node(self, value: Any, where: str) -> list:
        kind = type(value)
        if kind in (dict, set, frozenset) and not all(map(is_plain_key, value)):
            raise ValueError(f"Cannot save {where}: its keys are nested tuples.")
        if kind is str:
            return ["scalar", self.add(np.array(value, dtype=object), where)]
        if kind in (list, tuple):
            return [kind.__name__, self._items(value, where)]
        if kind in (set, frozenset):
            return [kind.__name__, self._items(sorted(value, key=str), where)]
        if kind is dict:
            return ["dict", self._items(value, where), self._items(value.values(), where)]
        if kind in (np.ndarray, np.memmap):
            return self._array(value, where)
        if isinstance(value, np.generic):
            return ["scalar", self.add(np.asarray(value), where)]
        if sparse.issparse(value):
            rows = value if value.format in ("csr", "csc") else value.tocsr()
            parts = self._items([rows.data, rows.indices, rows.indptr], where)
            return ["sparse", type(rows).__name__, list(map(int, rows.shape)), parts]
        if kind in (range, slice):
            return [kind.__name__, self._items([value.start, value.stop, value.step], where)]
        if kind is bytes:
            return ["bytes", self.data.add(value)]
        if isinstance(value, Path):
            return ["path", str(value)]
        if isinstance(value, np.dtype) and value.names is None:
            return ["dtype", value.str]
        if kind is np.random.RandomState:
            return ["random", self.add(value.get_state(), where)]
        if callable(value) and (name := constant_name(value)):
            return ["constant", name]
        return self._instance(value, where)

    def _items(self, items: Collection, where: str) -> Any:
        """Many strings or numbers are packed into the data; others are listed."""
        kinds = set(map(type, items))
        if kinds == {str} and (
            len(items) >= _FEWEST_PACKED or sum(map(len, items)) > _LONGEST_IN_JSON
        ):
            for separator in map(chr, range(32)):
                text = separator.join(items)
                if text.count(separator) == len(items) - 1:
                    span = self.data.add(text.encode(errors="surrogatepass"))
                    return {"strings": span, "separator": separator}
        elif len(items) >= _FEWEST_PACKED and (
            kinds <= {int, np.int32, np.int64} or kinds <= {float, np.float64}
        ):
            numbers = np.array(list(items))
            if numbers.dtype.kind == ("f" if kinds <= {float, np.float64} else "i"):
                return {"numbers": self.add(numbers, where)}
        return [
            item if type(item) in SCALARS else self.add(item, f"{where}[{at}]")
            for at, item in enumerate(items)
        ]

    def _array(self, array: np.ndarray, where: str) -> list:
        if array.dtype.hasobject:
            return ["objects", array.shape, self._items(array.ravel().tolist(), where)]
        dtype: Any = array.dtype.str
        if fields := array.dtype.fields:
            dtype = {
                "names": list(fields),
                "formats": [_field_format(field[0]) for field in fields.values()],
                "offsets": [field[1] for field in fields.values()],
                "itemsize": array.itemsize,
            }
        order: Any = "F" if np.isfortran(array) else "C"
        span = self.data.add(array.ravel(order).view(np.uint8))
        return ["array", dtype, array.shape, order, span]

    def _instance(self, value: Any, where: str) -> list:
        cls = type(value)
        try:
            name = class_name(cls)
        except NotAllowedError:
            raise ValueError(_refusal(value, where)) from None
        if hasattr(value, "best_params_") and is_foreign(name):
            raise ValueError(_refusal(value, where))
        if is_foreign(name):
            self.foreign.add(cls.__name__)
        if isinstance(value, tuple):
            return ["record", name, self._items(value, where)]
        if is_compiled(cls):
            _, arguments, *state = value.__reduce__()
            return ["compiled", name, self._items(arguments, where), self._items(state, where)]
        # A file may hold less than a pickle, which must be able to go on as the original would.
        state = (
            value._saved_state() if hasattr(cls, "_saved_state") else value.__getstate__()
        ) or {}
        fields = {
            field: self.add(item, f"{where}.{field}")
            for field, item in state.items()
            if field not in _LEFT_OUT
        }
        return ["instance", name, fields]


def _field_format(dtype: np.dtype) -> str:
    """A field of a record may be an array, whose ``str`` gives only its size."""
    return f"{dtype.shape}{dtype.base.str}" if dtype.shape else dtype.str


def _refusal(value: Any, where: str) -> str:
    module = type(value).__module__
    what = f"a {module}.{type(value).__qualname__}"
    if hasattr(value, "__qualname__"):
        what = f"{value.__qualname__}, a function or class"
    advice = next(
        (text for prefix, text in _ADVICE.items() if module.startswith(prefix)),
        "Leave it out, or keep the model with joblib.dump, whose files are safe only if trusted.",
    )
    return (
        f"Cannot save {where}, which is {what}: a model file holds only data and the estimators "
        f"of skda and scikit-learn, so that loading runs no code. {advice}"
    )
