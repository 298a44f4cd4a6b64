"""Keeping BLAS to one thread where more only get in the way.

numpy and SciPy each bring a BLAS whose idle threads spin, so a solver that alternates between
them, or that runs on skda's own threads, takes up to three times as long. One thread also fixes
the order of sums, so that a fit is the same here and in a worker.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_lock = Lock()
_limit = ExitStack()
_holders = 0


@cache
def _libraries() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401 (loads SciPy's BLAS)

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so the last thread to leave lifts it."""
    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries().limit(limits=1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()
