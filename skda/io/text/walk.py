"""The files under a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from skda.io.text.errors import InputError

_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


def files_under(folder: Path, above: tuple[Path, ...] = ()) -> Iterator[Path]:
    """All but the hidden ones and a desktop's own, in order of name.

    pathlib's walks and tests pass over what they may not read, which would drop documents.
    """
    if (real := folder.resolve()) in above:  # a link back up
        return
    try:
        for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
            if entry.name.startswith((".", "~$")) or entry.name.lower() in _LITTER:
                continue
            if entry.is_dir():
                yield from files_under(Path(entry), (*above, real))
            elif entry.is_file():
                yield Path(entry)
    except OSError as error:
        raise InputError(error.filename, f"{error.strerror}. Check the path.") from None
