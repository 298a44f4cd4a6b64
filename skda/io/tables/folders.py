"""A folder of documents, with a folder for each class."""

import warnings
from collections.abc import Iterator
from pathlib import Path

from skda.io.tables.rows import Row
from skda.io.text.errors import warn
from skda.io.text.lines import iter_lines
from skda.io.text.source import Source

_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}
_MOST_WARNINGS = 3


def folder_rows(source: Source) -> Iterator[Row]:
    """A row for each file, whose label is the folder at the top that holds it."""
    root = Path(source.path)
    n_warnings = 0
    for number, path in enumerate(_walk(root, ()), 1):
        name = path.relative_to(root)
        # Thousands of files may each have their encoding to report.
        with warnings.catch_warnings(record=True, action="always") as caught:
            text = "\n".join(iter_lines(path, encoding=source.encoding))
        n_warnings += len(caught)
        if caught and n_warnings <= _MOST_WARNINGS:
            warnings.warn(caught[0].message, stacklevel=2)
        yield Row(number, [name.as_posix(), text, name.parts[0] if name.parts[1:] else None])
    if n_warnings > _MOST_WARNINGS:
        warn(root, f"{n_warnings - _MOST_WARNINGS:,} more of its files are not UTF-8.")


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    if folder.resolve() in above:  # a link back up
        return
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name.lower() in _LITTER:
            continue
        if path.is_dir():
            yield from _walk(path, (*above, folder.resolve()))
        elif path.is_file():
            yield path
