"""What experiments share: a cache that makes them resumable, a parallel map, timing, tables."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from importlib.machinery import ModuleSpec
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from joblib import Memory, Parallel, delayed, parallel_config

import skda

RESULTS = Path("results")
SKDA = (sys.executable, "-m", "skda")
_RSS_UNITS_IN_MB = 2**20 if sys.platform == "darwin" else 2**10
# A child's peak memory starts from its parent's, so the parent must be a small process.
_MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)

# Keyed by a function's arguments and own source: delete results/ after changing skda itself.
cached = Memory(RESULTS / "cache", verbose=0).cache


def each(function: Callable[..., Any], calls: Iterable[Sequence]) -> list:
    """``[function(*call) for call in calls]``, on whichever joblib backend is in force."""
    return Parallel(batch_size=1)(delayed(function)(*call) for call in calls)


def launch(script: ModuleSpec) -> None:
    """Run an experiment's ``main``; call it with ``__spec__``.

    ``each`` then works on the cluster at DASK_SCHEDULER_ADDRESS, or else in JOBS processes.
    """
    # Workers cannot import __main__, so the script is imported again under its own name.
    main = import_module(script.name).main
    if os.environ.get("DASK_SCHEDULER_ADDRESS"):
        from distributed import Client

        with Client(), skda.on_dask():
            main()
    else:
        with parallel_config(n_jobs=int(os.environ.get("JOBS", 1))):
            main()


def timed(function: Callable[[], Any], repeats: int = 1) -> tuple[float, Any]:
    """The shortest wall time of some calls, and the last one's result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def quickest(function: Callable[[], Any]) -> float:
    """The shortest wall time of up to five calls, stopping once they have taken a second."""
    times = [timed(function)[0]]
    while len(times) < 5 and sum(times) < 1:
        times.append(timed(function)[0])
    return min(times)


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / _RSS_UNITS_IN_MB


def run_command(*command: Any, repeats: int = 1) -> tuple[float, float]:
    """A whole process's shortest time in seconds, and its peak megabytes."""
    measured = [sys.executable, "-S", "-c", _MEASURE, *command]
    runs = (subprocess.check_output(measured).split() for _ in range(repeats))
    seconds, peak = min(tuple(map(float, run)) for run in runs)
    return seconds, peak / _RSS_UNITS_IN_MB


def in_fresh_process(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a module-level function in a new process, so that its peak memory is its own."""
    # A child of the fork server does not inherit this process's peak, as a spawned one would.
    with ProcessPoolExecutor(1, mp_context=get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def write_lines(path: Path, lines: Iterable[str]) -> Path:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path


def named(names: Iterable[str], rows: Iterable[Iterable]) -> list[list]:
    """Table rows that each begin with a name."""
    return [[name, *row] for name, row in zip(names, rows, strict=True)]


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, with floats to two decimals and ``None`` as a dash."""
    lines = [[_cell(value) for value in row] for row in [header, *rows]]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    print(f"\n{title}\n")
    for line in lines:
        cells = (cell.ljust(width) for cell, width in zip(line, widths, strict=True))
        print(f"| {' | '.join(cells)} |", flush=True)


def _cell(value: Any) -> str:
    if value is None:
        return "-"
    return f"{value:.2f}" if isinstance(value, float) else str(value)
