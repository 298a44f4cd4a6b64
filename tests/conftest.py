import subprocess
import sys

import numpy as np
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True, scope="session")
def single_threaded_blas():
    """On matrices this small, BLAS's threads only wait for each other."""
    import scipy.linalg  # noqa: F401 (loads scipy's own BLAS, so that it is limited too)

    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session")
def tagged_text():
    """Seeded sentences from a toy grammar, with entity tags in IOB2."""

    def make(n_sentences, seed=0, names="Ada Ben Cleo Dev", places="Oslo Lima Cairo Kyiv"):
        rng = np.random.default_rng(seed)
        sentences, tags = [], []
        for _ in range(n_sentences):
            name = rng.choice(names.split(), size=rng.integers(1, 3)).tolist()
            verb = rng.choice(["went", "flew", "moved"]).item()
            end = ["today"] * rng.integers(2)
            sentences.append([*name, verb, "to", rng.choice(places.split()).item(), *end])
            tags.append(
                ["B-PER", *["I-PER"] * (len(name) - 1), "O", "O", "B-LOC", *["O"] * len(end)]
            )
        return sentences, tags

    return make


@pytest.fixture(scope="session")
def run_without():
    """Runs a script, with skda and sys imported, in a process that lacks some modules."""
    # None in sys.modules would not do: scipy takes any entry for the module itself.
    start = """
import sys
class Refusal:
    def find_spec(name, *_):
        if name in {!r}.split():
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Refusal)
import skda
"""

    def run(modules, script, *arguments):
        command = [sys.executable, "-c", start.format(modules) + script, *arguments]
        return subprocess.check_output(command, text=True)

    return run
