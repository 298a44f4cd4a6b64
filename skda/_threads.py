"""How work is spread over a process's threads."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
from joblib import cpu_count
from joblib.parallel import get_active_backend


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
