"""Progress bars for long fits: silent unless the caller asks, and always on standard error."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from tqdm import tqdm

_shown = ContextVar("skda_progress", default=False)


@contextmanager
def show_progress(shown: bool = True) -> Iterator[None]:
    """Show progress bars for the skda calls made inside the block."""
    token = _shown.set(shown)
    try:
        yield
    finally:
        _shown.reset(token)


def progress(label: str, steps: Iterable | None = None, **options: Any) -> tqdm:
    """A bar over ``steps``, or one to ``update`` by hand."""
    return tqdm(steps, desc=label, disable=not _shown.get(), leave=False, **options)
