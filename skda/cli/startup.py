"""Importing scikit-learn in half the time, since that is most of a short command.

It loads pandas, rich and much of NumPy and SciPy, which a command seldom needs.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

# Each with what scikit-learn imports from it by name, only to call it later if ever.
_SELDOM_USED = {
    "numpy.f2py": (),
    "numpy.testing": (),
    "scipy.integrate": ("trapezoid",),
    "scipy.interpolate": ("BSpline",),
    "scipy.optimize": ("linprog",),
    "scipy.spatial": (),
    "scipy.stats": ("gmean", "rankdata"),
}


def import_scikit_learn() -> None:
    """Import it without them. All still load for whatever goes on to use them."""
    if "numpy" in sys.modules:
        return
    for name, functions in _SELDOM_USED.items():
        _defer(name, functions)
    # As if these were not installed.
    hidden: dict[str, Any] = dict.fromkeys({"pandas", "rich"} - sys.modules.keys())
    sys.modules.update(hidden)
    try:
        import_module("sklearn.pipeline")
    finally:
        for name in hidden:
            del sys.modules[name]


def _defer(name: str, functions: tuple[str, ...]) -> None:
    """Run a module when it is first used; the named functions can be imported before that.

    The standard library's LazyLoader would run it at the next import statement.
    """
    spec: Any = find_spec(name)
    module = sys.modules[name] = module_from_spec(spec)
    package, _, short_name = name.rpartition(".")
    setattr(sys.modules[package], short_name, module)

    def load(attribute: str) -> Any:
        if vars(module).pop("__getattr__", None):
            spec.loader.exec_module(module)
        return getattr(module, attribute)

    def stand_in(function: str) -> Callable:
        return lambda *arguments, **options: load(function)(*arguments, **options)

    vars(module).update({function: stand_in(function) for function in functions}, __getattr__=load)
