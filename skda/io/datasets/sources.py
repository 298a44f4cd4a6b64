"""Where each corpus file is found."""

import os
from collections.abc import Collection
from pathlib import Path

from skda.io.text import read_lines


class CorpusNotFoundError(FileNotFoundError):
    """A corpus is not on this machine; the message says how to get it."""


def corpus_file(name: str) -> Path:
    """The path of a file such as ``ritter/train``."""
    root = Path(os.environ.get("SKDA_DATA", "."))
    for path in (root / name, root / f"{name}.gz"):
        if path.is_file():
            return path
    raise CorpusNotFoundError(name)


def corpus_lines(name: str) -> list[str]:
    """The lines of such a file."""
    return read_lines(corpus_file(name), encoding="utf-8")


def check_choice(what: str, value: object, choices: Collection[str]) -> None:
    """Refuse a name that is not one of the choices."""
    if value not in choices:
        raise ValueError(f"The {what} must be one of {', '.join(choices)}, not {value!r}.")
