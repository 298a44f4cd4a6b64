"""How hot loops are compiled and spread over cores."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any

import numba
import numpy as np
from joblib import cpu_count, effective_n_jobs


def _compiler(**options: Any) -> Callable[[Callable], Any]:
    def compile_on_first_use(function: Callable) -> Any:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        # With no writable folder at all, each process compiles for itself.
        with suppress(RuntimeError):
            dispatcher.enable_caching()
        return dispatcher

    return compile_on_first_use


kernel = _compiler()
# For a kernel that makes no array, and calls only its like: it then counts no references,
# which otherwise costs two atomic operations for each array in each call.
lean_kernel = _compiler(_nrt=False)
# For a few lines inside a hot loop, where even a call would show.
inline_kernel = _compiler(inline="always")
# May reorder sums, which lets them vectorise; infinities and NaN keep their meaning.
vector_kernel = _compiler(fastmath={"reassoc", "contract", "nsz", "arcp"})


def thread_count(n_jobs: int | None) -> int:
    """Threads to use: ``None`` is every core, or a joblib worker's share of them."""
    if n_jobs is None:
        return min(numba.config.NUMBA_NUM_THREADS, cpu_count())  # type: ignore[attr-defined]
    return effective_n_jobs(n_jobs)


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
