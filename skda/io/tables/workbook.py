"""Rows from the sheets of an .xlsx file."""

import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from skda.io.tables.rows import Row, as_text, peek
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.labels import label_key

# openpyxl undoes the escape of an underscore in some strings, and writes none itself, so only
# what XML cannot hold is surely escaped: my_x0041_var is a name.
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|FFF[EF]|005F(?=_x[0-9A-F]{4}_))_", re.IGNORECASE)


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


@contextmanager
def _reading(path: FilePath) -> Iterator[None]:
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:  # openpyxl has no one error for a damaged file
        problem = f"this is not a readable .xlsx file ({quoted(error, 60)}). Save it again as CSV."
        raise InputError(path, problem) from None


def sheet_rows(
    content: bytes, path: FilePath, name: str | None, has_header: Callable[[list[Row]], bool]
) -> Iterator[Row]:
    """The rows of the only sheet, or the named one, or else the only one that shows a header."""
    sheets = {title: peek(rows) for title, rows in _read_sheets(content, path).items()}
    if name is not None:
        chosen = [title for title in sheets if label_key(title) == label_key(name)]
    else:
        chosen = [title for title in sheets if has_header(sheets[title][0])]
    if len(sheets) > 1 and len(chosen) != 1:
        problem = f"choose one of its sheets with --sheet: {', '.join(map(quoted, sheets))}."
        raise InputError(path, problem)
    return sheets[(chosen or list(sheets))[0]][1]


def _read_sheets(content: bytes, path: FilePath) -> dict[str, Iterator[Row]]:
    """The rows of each visible sheet that has any, by the sheet's name."""
    import openpyxl

    with _reading(path), warnings.catch_warnings(action="ignore"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            size = sum(part.file_size for part in archive.infolist())
            if not any(name.startswith("xl/") for name in archive.namelist()):
                problem = "this is a zip archive, but no .xlsx file. Unpack it, or save it as CSV."
                raise InputError(path, problem)
        if size > limits.unpacked_limit(len(content)):
            raise InputError(
                path,
                f"it unpacks to over {limits.PACKING_RATIO} times its size, which is past the "
                "limit. Save it as CSV.",
            )
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    sheets: dict[str, Iterator[Row]] = {}
    for sheet in visible:
        rows = _iter_rows(sheet, path)
        if first := next((row for row in rows if any(map(as_text, row.cells))), None):
            sheets[sheet.title] = chain([first], rows)
    if not sheets:
        raise InputError(path, "the workbook is empty.")
    return sheets


def _iter_rows(sheet: Any, path: FilePath) -> Iterator[Row]:
    with _reading(path):
        sheet.reset_dimensions()  # the stated ones are often wrong
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            if number > limits.SHEET_ROWS:
                raise InputError(path, f"a sheet cannot have over {limits.SHEET_ROWS:,} rows.")
            yield Row(number, [_unescaped(v) if isinstance(v, str) else v for v in values])
