"""How hot loops are compiled and cached.

This is the only module that uses numba's private API. setup.cfg bounds numba's version for it,
and tests/test_kernels.py says when that API has changed.
"""

import logging
import pickle
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numba
from numba import extending
from numba.core import caching, cgutils, event, serialize

_CONFIG: Any = caching.config
declare_function = cgutils.get_or_insert_function


def intrinsic(typer: Callable) -> Any:
    """numba's decorator. What it makes exists only as machine code."""

    def refuse(*_: Any) -> None:
        raise ValueError("skda's CRF and word2vec must be compiled. Unset NUMBA_DISABLE_JIT.")

    return refuse if _CONFIG.DISABLE_JIT else extending.intrinsic(typer)


def array_data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    """Inside an intrinsic: the pointer to an array's first element."""
    return context.make_array(kind)(context, builder, array).data


class _CompilationNotice(event.Listener):
    """Says once why the process has gone quiet. Loading a cached kernel is no such event."""

    given = False

    def on_start(self, compilation: Any) -> None:
        dispatcher = compilation.data["dispatcher"]
        if self.given or not dispatcher.py_func.__module__.startswith("skda."):
            return
        self.given = True
        later = "Later runs reuse it."
        if dispatcher.stats.cache_path is None:
            later = "To do so only once, set NUMBA_CACHE_DIR to a folder that you can write to."
        logging.getLogger("skda").warning(
            "skda is compiling code for this machine, which takes up to 20 seconds. %s", later
        )

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())


class _AnyFolder:
    """Makes one of numba's locators accept a folder that cannot be written."""

    @classmethod
    def from_function(cls: Any, function: Callable, file: str) -> Any:
        return cls(function, file)

    def get_source_stamp(self) -> int:
        return 0  # each file's name has a digest of the source


class _Checksummed(caching.CompileResultCacheImpl):
    """Damaged machine code would crash the process, not raise an error."""

    def reduce(self, compiled: Any) -> tuple[int, bytes]:
        data = serialize.dumps(super().reduce(compiled))
        return zlib.crc32(data), data

    def rebuild(self, context: Any, payload: tuple[int, bytes]) -> Any:
        checksum, data = payload
        intact = zlib.crc32(data) == checksum
        return super().rebuild(context, pickle.loads(data)) if intact else None


def _cache_in(locator: type) -> type:
    locators = [type(locator.__name__, (_AnyFolder, locator), {})]
    implementation = type("Implementation", (_Checksummed,), {"_locator_classes": locators})
    return type("Cache", (caching.FunctionCache,), {"_impl_class": implementation})


_CACHES = [
    *([_cache_in(caching.UserProvidedCacheLocator)] if _CONFIG.CACHE_DIR else []),
    _cache_in(caching.InTreeCacheLocator),
    _cache_in(caching.UserWideCacheLocator),
]


class _KernelCache(caching.NullCache):
    """numba's cache, but read-only folders are read too, and a failure is only a miss."""

    def __init__(self, function: Callable) -> None:
        self._function = function

    @cached_property
    def _caches(self) -> tuple[list, Any]:
        """Those to read, in numba's order up to the first that can be written; and that one."""
        found = []
        for kind in _CACHES:
            with suppress(OSError):
                found.append(kind(self._function))
                found[-1]._impl.locator.ensure_cache_path()
                return found, found[-1]
        return found, None

    @property
    def cache_path(self) -> str | None:
        return self._caches[1] and self._caches[1].cache_path

    def load_overload(self, types: Any, context: Any) -> Any:
        for folder in self._caches[0]:
            try:
                compiled = folder.load_overload(types, context)
            except Exception:  # unpickling a damaged file can raise anything
                with suppress(OSError):
                    folder.flush()
                continue
            # Two processes that compile at once can give one file to two signatures.
            if compiled is not None and compiled.signature.args == tuple(types):
                return compiled
        return None

    def save_overload(self, types: Any, compiled: Any) -> None:
        if self._caches[1]:
            with suppress(Exception):
                self._caches[1].save_overload(types, compiled)


def _enters_kernels(value: Any) -> bool:
    """Whether a value is one of skda's kernels, intrinsics or named tuples."""
    is_tuple = isinstance(value, type) and issubclass(value, tuple)
    is_compiled = type(value).__module__.startswith("numba.")
    return (is_tuple or is_compiled) and value.__module__.startswith("skda.")


@cache
def _source_digest(module: str) -> str:
    """A checksum of a module's source, and of every other that its kernels draw on."""
    names = [module, __name__]
    for name in names:
        used = filter(_enters_kernels, vars(sys.modules[name]).values())
        names += sorted({value.__module__ for value in used} - set(names))
    sources = (Path(str(sys.modules[name].__file__)).read_bytes() for name in names)
    return f"{zlib.crc32(b''.join(sources)):08x}"


def _compiler(**options: Any) -> Callable[[Callable], Any]:
    def compile_on_first_use(function: Callable) -> Any:
        # numba names its cache files by this. Its own test of their age misses changes to other
        # files, and fails on an earlier version's files if these name a class that has gone.
        function.__qualname__ += f"_{_source_digest(function.__module__)}"
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        if "no_cpython_wrapper" not in options:
            dispatcher._cache = _KernelCache(function)
        return dispatcher

    return compile_on_first_use


kernel = _compiler()
# For a kernel that makes no array, and calls only its like: it then counts no references,
# which otherwise costs two atomic operations for each array in each call.
lean_kernel = _compiler(_nrt=False)
# For those that Python never calls, which would crash it. Without an entry point of their own
# they compile sooner, and they are cached inside their callers.
inner_kernel = _compiler(no_cpython_wrapper=True, no_cfunc_wrapper=True)
inner_lean_kernel = _compiler(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False)
# For a few lines inside a hot loop, where even a call would show.
inline_kernel = _compiler(inline="always")
# May reorder sums, which lets them vectorise; infinities and NaN keep their meaning.
vector_kernel = _compiler(fastmath={"reassoc", "contract", "nsz", "arcp"})
