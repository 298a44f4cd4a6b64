"""Records from JSON Lines or a JSON array, one at a time however large the file is."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from skda.io.tables.rows import Row
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError
from skda.io.text.labels import label_key
from skda.io.text.source import Source

_BETWEEN = re.compile(r"[\s,]*")
_RECORD_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_DECODER = json.JSONDecoder(strict=False)


def looks_like_json(head: str) -> bool:
    """Whether a text starts as records in JSON do."""
    return _RECORD_START.match(head) is not None


class _Scanner:
    """Reads JSON values from text that arrives in pieces."""

    def __init__(self, pieces: Iterable[str], path: FilePath) -> None:
        self._pieces, self._path = iter(pieces), path
        self._text, self._at, self.line = "", 0, 1

    def _extend(self) -> bool:
        piece = next(self._pieces, None)
        if piece is not None:
            self._text, self._at = self._text[self._at :] + piece, 0
        return piece is not None

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def peek(self) -> str:
        """The next character after spaces and commas; none at the end."""
        while True:
            self._move(_BETWEEN.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._extend():
                return self._text[self._at : self._at + 1]

    def skip(self) -> None:
        self._at += 1

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                line = self.line + self._text.count("\n", self._at, error.pos)
                too_long = len(self._text) - self._at > limits.LINE_CHARACTERS
                if not too_long and self._extend():
                    continue
                problem = f"this is not valid JSON ({error.msg.removesuffix(' at')})"
                if too_long:
                    problem += f", or a record is past {limits.LINE_CHARACTERS:,} characters"
                raise InputError(self._path, f"{problem}. Mend the record.", line) from None
            except (RecursionError, ValueError):
                problem = "the record is nested too deeply or has too long a number. Mend it."
                raise InputError(self._path, problem, self.line) from None
            self._move(end)
            return value


def iter_json_records(pieces: Iterable[str], path: FilePath) -> Iterator[tuple[int, dict]]:
    """Each record and its line. A bare string is a record with the one key ``text``."""
    scanner, in_array, is_first = _Scanner(pieces, path), False, True
    while mark := scanner.peek():
        if mark == "[]"[in_array]:
            scanner.skip()
            in_array, is_first = not in_array, False
            continue
        line, value = scanner.line, scanner.value()
        is_whole_file, is_first = is_first and not scanner.peek(), False
        for record in _unwrap(value) if is_whole_file else [value]:
            if not isinstance(record, dict | str):
                problem = 'each record must be an object, such as {"text": "...", "label": "..."}.'
                raise InputError(path, problem, line)
            yield line, record if isinstance(record, dict) else {"text": record}
    if in_array:
        raise InputError(path, "the JSON array is not closed. Is the file cut short?", scanner.line)


def json_rows(source: Source, names: list[str]) -> Iterator[Row]:
    """Each record as a row; ``names`` grows as new keys are met."""
    places: dict[str, int] = {}
    folded: dict[str, int] = {}
    for line, record in iter_json_records(source.pieces(), source.path):
        cells: list = [...] * len(names)
        for key, value in record.items():
            if key not in places:
                places[key] = folded.setdefault(label_key(key), len(names))
            # "Text" is the column "text", unless one record has both.
            if places[key] < len(cells) and cells[places[key]] is not ...:
                places[key] = len(names)
            if places[key] == len(names):
                names.append(key)
                cells.append(...)
            cells[places[key]] = value
        if len(names) > limits.COLUMNS:
            raise InputError(source.path, f"it is past the limit of {limits.COLUMNS:,} keys.", line)
        if record:
            yield Row(line, cells)


def _unwrap(value: Any) -> list:
    """The records of ``{"data": [...]}`` or of pandas' columns; else the one record."""
    if not isinstance(value, dict) or any(isinstance(value.get(k), str) for k in ("text", "Text")):
        return [value]
    parts = list(value.values())
    lists = [part for part in parts if isinstance(part, list) and part]
    if len(lists) == 1 and all(isinstance(item, dict) for item in lists[0]):
        return lists[0]
    if parts and all(isinstance(part, dict) for part in parts):
        return [{name: part.get(key) for name, part in value.items()} for key in parts[0]]
    if len(lists) == len(parts) and len(set(map(len, lists))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*lists, strict=True)]
    return [value]
