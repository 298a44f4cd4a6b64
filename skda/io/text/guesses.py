"""Telling a model's guesses from labels, in a file that ``skda select`` wrote to be corrected.

Each row carries a checksum of its guess. Annotation tools keep such a mark but cannot edit it, so
how far somebody has got is read from what they changed.
"""

from collections.abc import Iterable, Sequence
from zlib import crc32

from skda.io.text.errors import FilePath, InputError, warn

GUESS_KEY = "skda_guess"


def guess_mark(labels: Iterable) -> str:
    """The checksum of a row's tags or spans. It starts with a letter, to stay text anywhere."""
    items = [item[:3] if isinstance(item, tuple) else item for item in labels]
    if items and isinstance(items[0], tuple):
        items = sorted({(start, end, "_".join(kind.split())) for start, end, kind in items})
    text = " ".join(" ".join(map(str, i)) if isinstance(i, tuple) else str(i) for i in items)
    return f"g{crc32(text.encode(errors='replace')):08x}"


def count_checked(path: FilePath, marks: Sequence, labels: Sequence) -> int:
    """How many rows count as checked: all up to the last that was changed or has lost its mark."""
    is_guess = [
        bool(mark) and row is not None and mark == guess_mark(row)
        for mark, row in zip(marks, labels, strict=True)
    ]
    if not any(is_guess):
        return len(labels)
    known = (at for at, row in enumerate(labels, 1) if row is not None and not is_guess[at - 1])
    n_checked = max(known, default=0)
    n_accepted, n_left = sum(is_guess[:n_checked]), sum(is_guess[n_checked:])
    remedy = f"delete the {GUESS_KEY} of the last row that you checked."
    if not n_checked:
        problem = "it holds only the model's guesses, as skda select wrote them. Correct them"
        raise InputError(path, f"{problem}, or if they are right, {remedy}")
    told = f"took the first {n_checked:,} rows as checked, {n_accepted:,} with the model's guess"
    if n_left:
        told += f". The {n_left:,} after the last correction are raw text; to keep them, {remedy}"
    warn(path, told if n_left else f"{told}.")
    return n_checked
