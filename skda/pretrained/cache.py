"""States that have been computed, so that folds, rounds and refits encode a text once."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock

_VARIABLE = "SKDA_STATES"
_TABLE = "states (key UNIQUE, value)"
_MOST_BYTES = 4 * 2**30
_PATIENCE = 600  # seconds, while another process writes


class _Store:
    """An SQLite table that forgets its oldest rows when it is full."""

    def __init__(self, path: str) -> None:
        self.lock = Lock()
        is_scrap = os.path.isfile(path) and os.path.getsize(path) == 1  # SQLite takes it for empty
        self.table = sqlite3.connect(path, timeout=_PATIENCE, check_same_thread=False)
        found = self.table.execute("SELECT sql FROM sqlite_master WHERE sql NOT NULL").fetchall()
        if found not in ([], [(f"CREATE TABLE {_TABLE}",)]) or is_scrap:
            self.table.close()
            raise sqlite3.DatabaseError("the file holds something else")
        self.table.executescript(f"PRAGMA page_size = 16384; CREATE TABLE IF NOT EXISTS {_TABLE}")

    def used_bytes(self) -> int:
        count, free, size = (
            self.table.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("page_count", "freelist_count", "page_size")
        )
        return (count - free) * size


@cache
def _store(path: str, process: int) -> _Store:
    """A forked process may not use its parent's connection."""
    return _Store(path)


@contextmanager
def _opened() -> Iterator[_Store]:
    # With no name, SQLite makes a temporary file that no other process can see.
    path = os.environ.get(_VARIABLE, "")
    try:
        store = _store(path, os.getpid())
        with store.lock, store.table:
            yield store
    except sqlite3.Error as error:
        where = f"in {path}" if path else "in a temporary file"
        raise ValueError(
            f"Cannot keep the encoder's states {where}: {error}. "
            f"Set {_VARIABLE} to a new file, in a folder that has room."
        ) from None


def recall(keys: Iterable[bytes]) -> list[bytes | None]:
    """What is kept under each key."""
    query = "SELECT max(value) FROM states WHERE key = ?"  # one row, even where there is none
    with _opened() as store:
        return [store.table.execute(query, [key]).fetchone()[0] for key in keys]


def remember(entries: Iterable[tuple[bytes, bytes]]) -> None:
    """Keep some values under their keys."""
    with _opened() as store:
        store.table.executemany("INSERT OR IGNORE INTO states VALUES (?, ?)", entries)
        if store.used_bytes() > _MOST_BYTES:
            oldest = "SELECT (3 * min(rowid) + max(rowid)) / 4 FROM states"
            store.table.execute(f"DELETE FROM states WHERE rowid <= ({oldest})")
