"""A folder of documents, with a folder for each class."""

import warnings
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path

from skda.io.tables.rows import Row
from skda.io.text.errors import InputError, warn
from skda.io.text.guesses import GUESS_KEY
from skda.io.text.source import Source, suffix_of
from skda.io.text.walk import files_under

_BRAT_SETTINGS = {
    "annotation.conf",
    "visual.conf",
    "tools.conf",
    "kb_shortcuts.conf",
    f"{GUESS_KEY}.conf",
}
_TABLES = {".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".xlsx", ".parquet", ".conll", ".conllu"}
_MOST_WARNINGS = 3


def folder_rows(source: Source, as_plain_text: bool, labeled: bool) -> Iterator[Row]:
    """A row for each file's own text, whose label is the folder at the top that holds it."""
    root = Path(source.path)
    n_warnings, tables, number = 0, [], 0
    for path in filterfalse(_is_brats, files_under(root)):
        name = path.relative_to(root)
        if suffix_of(path) in _TABLES and not as_plain_text:
            tables.append(name.as_posix())
            continue
        # Thousands of files may each have their encoding to report.
        with warnings.catch_warnings(record=True, action="always") as caught:
            file = Source(path, source.encoding)
            if not (as_plain_text or labeled):  # a file that was given a class is a document
                file.refuse_markup(but_html=True)
            text = "".join(file.pieces(as_written=True))
        n_warnings += len(caught)
        if caught and n_warnings <= _MOST_WARNINGS:
            warnings.warn(caught[0].message, stacklevel=2)
        cells = [name.as_posix(), text, name.parts[0] if name.parts[1:] else None]
        yield Row(number := number + 1, cells)
    if n_warnings > _MOST_WARNINGS:
        warn(root, f"{n_warnings - _MOST_WARNINGS:,} more of its files are not UTF-8.")
    if tables:
        found = f"{len(tables):,} table(s), such as {tables[0]}"
        remedy = "Give a table by its own name, or if each is a document, --input-format lines."
        if len(tables) >= number:
            raise InputError(root, f"it holds {found}. {remedy}")
        warn(root, f"left out {found}. {remedy}")


def _is_brats(path: Path) -> bool:
    return path.name.lower() in _BRAT_SETTINGS or suffix_of(path) in (".ann", ".a1", ".a2")
