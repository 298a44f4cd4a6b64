"""Compilation is announced and cached, commands import little, and BLAS is left as it was."""

import os
import subprocess
import sys

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from skda._blas import one_blas_thread

INNER = """
from skda._kernels import kernel
number = kernel(lambda: {})
"""
OUTER = """
from skda._kernels import kernel
from skda.inner import number
print(kernel(lambda: 2 * number())())
"""


def test_compilation_is_announced_and_done_again_only_when_a_callee_changes(tmp_path):
    (tmp_path / "outer.py").write_text(OUTER)
    code = f"import skda; skda.__path__.append({str(tmp_path)!r}); import skda.outer"

    def run():
        environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
        done = subprocess.run([sys.executable, "-c", code], capture_output=True, env=environment)
        return int(done.stdout), done.stderr.count(b"skda is compiling")

    (tmp_path / "inner.py").write_text(INNER.format(1))
    assert [run(), run()] == [(2, 1), (2, 0)]
    (tmp_path / "inner.py").write_text(INNER.format(50))
    assert run() == (100, 1)


def test_what_commands_leave_unimported_still_works():
    code = """
import sys
from skda.cli.startup import import_scikit_learn
import_scikit_learn()
import skda.classify, skda.tag
unused = {"pandas", "rich", "numpy.f2py.f2py2e", "scipy.stats._stats_py", "sklearn.metrics"}
assert not unused & set(sys.modules)
from sklearn.metrics import roc_auc_score
from scipy import stats
from numpy.testing import assert_equal
import pandas
assert_equal(roc_auc_score([0, 1, 0, 1], pandas.Series([1, 2, 3, 4])), 0.75)
assert stats.norm.cdf(0) == 0.5 and stats.rankdata([5, 3]).tolist() == [2, 1]
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_blas_gets_its_threads_back_when_the_last_of_overlapping_fits_ends():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        if threads() != {2}:
            pytest.skip("this BLAS has no threads")
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == {2}
