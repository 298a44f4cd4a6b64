"""Importing scikit-learn in half the time, since that is most of a short command.

It loads pandas and much of SciPy in case they are needed, which for a command they seldom are.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

# Each with what scikit-learn imports from it by name, only to call it later if ever.
_SELDOM_USED = {
    "scipy.integrate": ("trapezoid",),
    "scipy.interpolate": ("BSpline",),
    "scipy.optimize": ("linprog",),
    "scipy.spatial": (),
    "scipy.stats": ("gmean", "rankdata"),
}


def import_scikit_learn() -> None:
    """Import it without them. Both still load for whatever goes on to use them."""
    if {"scipy", "pandas"} & sys.modules.keys():
        return
    for name, functions in _SELDOM_USED.items():
        _defer(name, functions)
    modules: dict[str, Any] = sys.modules
    modules["pandas"] = None  # as if it were not installed
    try:
        import_module("sklearn.base")
    finally:
        del modules["pandas"]


def _defer(name: str, functions: tuple[str, ...]) -> None:
    """Run a module when it is first used; the named functions can be imported before that.

    The standard library's LazyLoader would run it at the next import statement.
    """
    spec: Any = find_spec(name)
    module = sys.modules[name] = module_from_spec(spec)

    def load(attribute: str) -> Any:
        if vars(module).pop("__getattr__", None):
            spec.loader.exec_module(module)
        return getattr(module, attribute)

    def stand_in(function: str) -> Callable:
        return lambda *arguments, **options: load(function)(*arguments, **options)

    vars(module).update({function: stand_in(function) for function in functions}, __getattr__=load)
