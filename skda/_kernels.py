"""How hot loops are compiled and cached."""

import logging
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import event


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
        # With no writable folder at all, each process compiles for itself.
        if "no_cpython_wrapper" not in options:
            with suppress(RuntimeError):
                dispatcher.enable_caching()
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
