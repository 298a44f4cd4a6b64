"""Compilation is announced and cached, and numba's private API is as _kernels.py expects."""

import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from numba.core import caching
from numba.core.cpu import CPUTargetOptions

import skda
from skda import _kernels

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


@pytest.fixture
def is_cached(tmp_path, monkeypatch):
    """Makes a kernel anew, as another process would, and says whether it came from the cache."""
    monkeypatch.setattr(caching.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(_kernels, "_CACHES", [_kernels._cache_in(caching.UserProvidedCacheLocator)])
    monkeypatch.setattr(_kernels, "_source_digest", lambda module: "0")

    def run(number=21):
        double = _kernels.kernel(lambda n: 2 * n)
        assert double(number) == 2 * number
        return bool(double.stats.cache_hits)

    return run


def refuse(*_):
    raise PermissionError


def test_a_read_only_cache_is_read(is_cached, monkeypatch):
    assert not is_cached()
    monkeypatch.setattr(caching.tempfile, "TemporaryFile", lambda dir: refuse())
    assert [is_cached(), is_cached(0.5), is_cached(0.5)] == [True, False, False]


def test_a_full_disk_only_costs_the_cache(is_cached, monkeypatch):
    monkeypatch.setattr(caching.os, "replace", refuse)
    assert [is_cached(), is_cached()] == [False, False]


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_a_damaged_cache_is_mended(suffix, is_cached, tmp_path):
    is_cached()
    (file,) = tmp_path.rglob(f"*.{suffix}")
    whole, half = file.read_bytes(), file.stat().st_size // 2
    for damaged in (b"", whole[:half], whole[:half] + b"\xff" * 40 + whole[half + 40 :]):
        file.write_bytes(damaged)
        assert [is_cached(), is_cached()] == [False, True]


def test_another_signatures_code_is_not_run(is_cached, tmp_path):
    is_cached(1), is_cached(0.5)
    first, second = sorted(tmp_path.rglob("*.nbc"))
    second.write_bytes(first.read_bytes())
    assert not is_cached(0.5)


def test_numbas_private_api_is_unchanged():
    """If this fails, mend _kernels.py before you raise the bound in setup.cfg."""
    for owner, name, n_parameters in [
        (caching.InTreeCacheLocator, "from_function", 2),
        (caching.InTreeCacheLocator, "get_source_stamp", 1),
        (caching.CompileResultCacheImpl, "reduce", 2),
        (caching.CompileResultCacheImpl, "rebuild", 3),
        (caching.FunctionCache, "load_overload", 3),
        (caching.FunctionCache, "save_overload", 3),
    ]:
        assert len(inspect.signature(getattr(owner, name)).parameters) == n_parameters
    assert isinstance(numba.njit(lambda: 0)._cache, caching.NullCache)
    assert {"_nrt", "no_cpython_wrapper", "no_cfunc_wrapper"} <= set(dir(CPUTargetOptions))
    with pytest.raises(numba.NumbaError, match="NRT"):
        numba.njit(_nrt=False)(lambda: np.ones(2))()


def test_no_other_module_uses_it():
    files = Path(skda.__file__).parent.rglob("*.py")
    private = re.compile(r"numba\.(core|np|cpython)|llvmlite\.binding|_nrt\b|\.make_array\(")
    assert [f.name for f in files if private.search(f.read_text("utf-8"))] == ["_kernels.py"]


def test_everything_imports_without_compilation():
    code = "import skda, skda.report; [getattr(skda, name) for name in skda.__all__]"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)
