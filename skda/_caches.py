"""Attributes that an estimator derives from its fitted ones on first use."""

from functools import cached_property
from typing import Any


class CachesMixin:
    """Keeps cached properties out of pickles and model files. List it before ``BaseEstimator``."""

    def _is_cached(self, name: str) -> bool:
        return isinstance(getattr(type(self), name, None), cached_property)

    def _clear_caches(self) -> None:
        for name in list(filter(self._is_cached, vars(self))):
            delattr(self, name)

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return {name: value for name, value in state.items() if not self._is_cached(name)}
