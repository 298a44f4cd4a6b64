"""Searches, tables and prediction in other processes: a loopback cluster, and joblib's own."""

import logging
import os
import sys

import cloudpickle
import numpy as np
import pytest
from joblib import cpu_count, parallel_config
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.model_selection import GridSearchCV
from threadpoolctl import threadpool_info

import skda
from experiments.harness import each
from skda._threads import thread_count
from skda.io import read_labeled, read_texts

dask = pytest.importorskip("dask")
distributed = pytest.importorskip("distributed")
cloudpickle.register_pickle_by_value(sys.modules[__name__])  # workers cannot import this file


class Tripwire(TransformerMixin, BaseEstimator):
    """Kills the first process that finds the file."""

    def __init__(self, path):
        self.path = path

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        try:
            os.unlink(self.path)
        except FileNotFoundError:
            return X
        os._exit(1)


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    with dask.config.set({"distributed.worker.multiprocessing-method": "forkserver"}):
        # A worker that replaces a dead one then has nothing to import.
        modules = ["distributed", "skda.classify", "skda.tag", "sklearn.model_selection"]
        distributed.utils.get_mp_context().set_forkserver_preload(modules)
        with (
            distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
            distributed.Client(cluster) as connection,
        ):
            yield connection


@pytest.fixture
def wire(tmp_path):
    return Tripwire(tmp_path / "wire")


@pytest.fixture
def reviews():
    source, raw = read_labeled("data/books.csv"), read_texts("data/kitchen.txt")
    return skda.stack_domains(source=source, unlabeled=raw)[:2]


def scores(model, grid, X, y, **options):
    options = {"scoring": "neg_log_loss", "refit": False, "error_score": "raise"} | options
    search = GridSearchCV(model, grid, cv=skda.DomainSplit(2), **options)
    return search.fit(X, y).cv_results_["mean_test_score"].tolist()


def test_a_search_gives_the_same_scores_though_a_worker_dies(client, wire, reviews):
    model = skda.DomainPipeline([("wire", wire), *skda.make_paper_classifier().steps])
    grid = {"classifier__estimator__beta": [0.1, 1, 10]}
    expected = scores(model, grid, *reviews)
    assert len(set(expected)) == 3
    with parallel_config("dask"):
        assert scores(model, grid, *reviews) == expected
    wire.path.touch()
    with skda.on_dask():
        assert scores(model, grid, *reviews) == expected
    assert not wire.path.exists()


def test_bulk_tagging_gives_the_same_tags_though_a_worker_dies(client, wire, tagged_text):
    steps = [("wire", wire), ("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())]
    model, X = skda.DomainPipeline(steps).fit(*tagged_text(50)), tagged_text(100, seed=1)[0]
    expected = model.predict(X).tolist()
    wire.path.touch()
    with skda.on_dask(client):
        assert skda.predict_in_parallel(model, X, batch_size=30).tolist() == expected
    assert not wire.path.exists()


def test_a_table_comes_from_the_workers_in_order_though_one_dies(client, wire):
    def cell(row, column):
        return wire.transform(row * column), os.getpid(), thread_count(None), thread_count(-1)

    wire.path.touch()
    with skda.on_dask():
        cells, processes, *threads = zip(*each(cell, [(n, 2) for n in range(9)]), strict=True)
    assert cells == tuple(range(0, 18, 2))
    assert os.getpid() not in processes
    assert list(map(set, threads)) == [{1}, {cpu_count()}]
    assert not wire.path.exists()


def test_a_workers_error_is_raised_here_and_the_next_call_works(client):
    with skda.on_dask():
        with pytest.raises(ZeroDivisionError):
            each(divmod, [(1, 1), (1, 0), (2, 1)])
        assert each(divmod, [(7, 2)]) == [(3, 1)]


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_a_search_leaves_each_worker_its_share_of_threads(backend, reviews, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)

    def threads(model, X, y):
        blas = (pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")
        return max([thread_count(None), *(blas if backend == "loky" else ())])

    assert thread_count(None) == cpu_count()
    with parallel_config(backend):
        [found] = scores(skda.make_paper_classifier(), {}, *reviews, scoring=threads, n_jobs=2)
    assert found <= max(cpu_count() // 2, 1)


def test_batches_keep_their_rows_domains(reviews):
    X, y = skda.TextVectorizer().fit_transform(reviews[0]), reviews[1]
    model = skda.PivotProjector(skda.MCLClassifier(beta=0)).fit(X, y)
    options = {"sample_domain": np.resize([1, -1, -1], len(y))}
    found = skda.predict_in_parallel(
        model, X, method="predict_proba", batch_size=100, n_jobs=1, **options
    )
    assert np.allclose(found, model.predict_proba(X, **options))
    assert not np.allclose(found, model.predict_proba(X))
