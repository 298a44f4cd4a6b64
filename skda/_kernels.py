"""How hot loops are compiled and spread over cores."""

import logging
import os
import sys
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import numba
import numpy as np
from joblib import cpu_count
from joblib.parallel import get_active_backend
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


def thread_count(n_jobs: int | None) -> int:
    """Threads to use: ``None`` is every core, or a joblib worker's share of them."""
    # joblib's effective_n_jobs would count a whole cluster's cores.
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0. Give a number of threads, or None for every core.")
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(cpu_count() + 1 + n_jobs, 1)
    is_side_thread = threading.current_thread() is not threading.main_thread()
    if is_side_thread and get_active_backend()[0].nesting_level:
        return 1
    # joblib and Dask tell a worker process its share through these.
    shares = (os.environ.get(name, "") for name in ("OMP_NUM_THREADS", "NUMBA_NUM_THREADS"))
    return max(min([cpu_count(), *(int(share) for share in shares if share.isdecimal())]), 1)


@contextmanager
def thread_map(n_jobs: int | None) -> Iterator[Callable[[Callable, Iterable], list[Any]]]:
    """Give a ``map`` that runs kernels on threads and returns a list, in order."""
    n_threads = thread_count(n_jobs)
    with ThreadPoolExecutor(n_threads) as pool:
        mapper: Callable = pool.map if n_threads > 1 else map
        yield lambda function, items: list(mapper(function, items))


def even_ranges(offsets: np.ndarray, n_ranges: int) -> list[tuple[int, int]]:
    """Cut rows into at most ``n_ranges`` runs of about equal size, given their offsets."""
    inner = np.searchsorted(offsets, np.linspace(0, offsets[-1], n_ranges + 1)[1:-1])
    cuts = sorted({0, *inner.tolist(), len(offsets) - 1})
    return list(pairwise(cuts))
