"""Run the named benchmarks, or all of them, one after another."""

import sys
from importlib import import_module
from pkgutil import iter_modules

from experiments import benchmarks

if __name__ == "__main__":
    available = [m.name for m in iter_modules(benchmarks.__path__) if not m.name.startswith("_")]
    if unknown := set(sys.argv[1:]) - set(available):
        sys.exit(f"No benchmark {', '.join(sorted(unknown))}. Choose from {', '.join(available)}.")
    for name in sys.argv[1:] or available:
        import_module(f"experiments.benchmarks.{name}").main()
