"""A folder of documents, with a folder for each class."""

from collections.abc import Iterator
from pathlib import Path

from skda.io.rows import Row
from skda.io.source import Source
from skda.io.text import iter_lines

_LITTER = {"thumbs.db", "desktop.ini", "__macosx"}


def folder_rows(source: Source) -> Iterator[Row]:
    """A row for each file, whose label is the folder at the top that holds it."""
    root = Path(source.path)
    for number, path in enumerate(_walk(root, ()), 1):
        name = path.relative_to(root)
        text = "\n".join(iter_lines(path, encoding=source.encoding))
        yield Row(number, [name.as_posix(), text, name.parts[0] if name.parts[1:] else ""])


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
