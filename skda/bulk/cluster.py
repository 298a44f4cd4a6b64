"""A joblib backend for Dask that survives the loss of a worker."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from weakref import WeakSet

from joblib import ParallelBackendBase, parallel_config

from skda._extras import import_extra


@contextmanager
def on_dask(client: Any = None) -> Iterator[None]:
    """Run the block's joblib work, such as a grid search, on a Dask cluster.

    joblib's own ``"dask"`` backend keeps the only copy of a large argument on a worker, and
    fails or hangs if that worker dies. Here each task carries its data, so the scheduler can
    give it to another.

    Parameters
    ----------
    client : distributed.Client, optional
        By default, the one that was made last.

    Examples
    --------
    >>> with Client("tcp://scheduler:8786"), on_dask():  # doctest: +SKIP
    ...     search.fit(X, y)
    """
    distributed = import_extra("distributed", "dask", "on_dask")
    import dask

    backend = _Backend(client or distributed.get_client())
    no_warning = {"distributed.admin.large-graph-warning-threshold": "1TB"}
    with dask.config.set(no_warning), parallel_config(backend):
        yield


class _Backend(ParallelBackendBase):
    default_n_jobs = -1
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__()
        self.client = client
        self.futures: WeakSet = WeakSet()

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        # Told of fewer than two workers, joblib would run everything in this process.
        return 1 if n_jobs == 1 else max(sum(self.client.nthreads().values()), 2)

    def submit(self, func: Callable, callback: Callable | None = None) -> Any:
        future = self.client.submit(func, pure=False)
        self.futures.add(future)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        return future.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self.client.cancel(list(self.futures))
