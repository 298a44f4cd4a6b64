"""BLAS is left as it was."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from skda._blas import one_blas_thread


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
