"""Prediction in batches."""

from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_scalar, gen_batches
from sklearn.utils.parallel import Parallel, delayed

from skda.domains import call_inner, check_same_length, count_rows, take_rows


def predict_in_parallel(
    model: Any,
    X: Any,
    *,
    method: str = "predict",
    sample_domain: Any = None,
    batch_size: int = 10_000,
    n_jobs: int | None = -1,
) -> np.ndarray:
    """What ``model.predict(X)`` gives, computed in batches on joblib's workers.

    Parameters
    ----------
    model : fitted classifier or tagger
    X : rows, as the model takes them
    method : str, default="predict"
        Or another that gives a result for each row, such as ``"predict_proba"``.
    sample_domain : array-like of shape (n_rows,), optional
    batch_size : int, default=10000
        Rows in a task. The model is sent with each.
    n_jobs : int, default=-1
        Processes; every core by default. Inside ``on_dask``, the cluster's workers.

    Examples
    --------
    >>> import skda
    >>> model = skda.make_paper_classifier().fit(["great", "dull"], ["good", "bad"])
    >>> predict_in_parallel(model, ["dull pan", "great pan"], batch_size=1, n_jobs=1).tolist()
    ['bad', 'good']
    """
    check_scalar(batch_size, "batch_size", Integral, min_val=1)
    if sample_domain is not None:
        check_same_length(X, sample_domain)
    if (n_rows := count_rows(X)) <= batch_size:
        return call_inner(model, method, X, sample_domain)

    def task(batch: slice) -> Any:
        rows = np.arange(batch.start, batch.stop)
        domains = None if sample_domain is None else take_rows(sample_domain, rows)
        # Bound to the function, the rows travel with the task under every backend.
        return delayed(partial(call_inner, model, method, take_rows(X, rows), domains))()

    return np.concatenate(Parallel(n_jobs)(map(task, gen_batches(n_rows, batch_size))))
