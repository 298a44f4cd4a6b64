"""Records from JSON Lines or a JSON array, one at a time however large the file is."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import Any

from skda.io.tables.columns import TEXT_NAMES, count_words, last_word
from skda.io.tables.rows import JsonNumber, Row
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.labels import label_key
from skda.io.text.source import Source, suffix_of

_BETWEEN = re.compile(r"[\s,\ufeff]*")
_RECORD_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def looks_like_json(head: str) -> bool:
    """Whether a text starts as records in JSON do."""
    return _RECORD_START.match(head) is not None


class _Scanner:
    """Reads JSON values from text that arrives in pieces."""

    def __init__(self, pieces: Iterable[str], path: FilePath, fraction: Callable) -> None:
        self._pieces, self._path = iter(pieces), path
        self._decoder = json.JSONDecoder(strict=False, parse_float=fraction)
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
                value, end = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                line = self.line + self._text.count("\n", self._at, error.pos)
                too_long = len(self._text) - self._at > limits.LINE_CHARACTERS
                if not too_long and self._extend():
                    continue
                problem = f"this is not valid JSON ({error.msg.removesuffix(' at')})"
                if too_long:
                    problem += f", or a record is past {limits.LINE_CHARACTERS:,} characters"
                raise InputError(self._path, f"{problem}. Mend the record.", line) from None
            except RecursionError, ValueError, ArithmeticError:
                problem = "the record is nested too deeply or has too long a number. Mend it."
                raise InputError(self._path, problem, self.line) from None
            self._move(end)
            return value


def iter_json_records(
    pieces: Iterable[str], path: FilePath, given: Collection[str] = (), fraction: Callable = float
) -> Iterator[tuple[int, dict]]:
    """Each record and its line. A bare string is a record with the one key ``text``.

    ``given`` are keys that the records have, and ``fraction`` makes a number that is not whole.
    """
    scanner, in_array, is_first = _Scanner(pieces, path, fraction), False, True
    while mark := scanner.peek():
        if mark == "[]"[in_array]:
            scanner.skip()
            in_array, is_first = not in_array, False
            continue
        line, value = scanner.line, scanner.value()
        is_whole_file, is_first = is_first and not scanner.peek(), False
        for record in _unwrap(value, given, path) if is_whole_file else [value]:
            if not isinstance(record, dict | str):
                problem = 'each record must be an object, such as {"text": "...", "label": "..."}.'
                raise InputError(path, problem, line)
            yield line, record if isinstance(record, dict) else {"text": record}
    if in_array:
        raise InputError(path, "the JSON array is not closed. Is the file cut short?", scanner.line)


def json_rows(source: Source, names: list[str], given: Collection[str]) -> Iterator[Row]:
    """Each record as a row; ``names`` grows as new keys are met."""
    places: dict[str, int] = {}
    folded: dict[str, int] = {}
    for line, record in iter_json_records(source.pieces(), source.path, given, JsonNumber):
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
            yield Row(line, cells, record)


def _unwrap(value: Any, given: Collection[str], path: FilePath) -> list:
    """The records in a file's only object, unless that is a record itself."""
    if not isinstance(value, dict):
        return [value]
    parts = list(value.values())
    if parts and all(isinstance(part, dict) for part in parts):
        return _pandas_records(value)
    lists = {key: part for key, part in value.items() if isinstance(part, list) and part}
    if list(value) in (["columns", "index", "data"], ["columns", "data"]) and len(lists) == len(
        parts
    ):
        rows = [row for row in value["data"] if isinstance(row, list)]
        if list(map(len, rows)) == [len(value["columns"])] * len(value["data"]):
            return [dict(zip(map(str, value["columns"]), row, strict=True)) for row in rows]
    tables = [key for key, part in lists.items() if all(isinstance(item, dict) for item in part)]
    if len(lists) == len(parts) > len(tables) and len(set(map(len, parts))) == 1:
        return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if len(tables) != 1 or _has_own_text(value, tables[0], given, path):
        return [value]
    return lists[tables[0]]


def _pandas_records(value: dict[str, dict]) -> list[dict]:
    """The rows of a table that pandas wrote by columns or by index; else the one record."""
    first, *others = value.values()
    if any(part.keys() != first.keys() for part in others):
        return [value]
    if all(map(str.isdecimal, value)):
        return list(value.values())
    if any(map(_is_text_name, first)) or not (others or all(map(str.isdecimal, first))):
        return list(value.values()) if others else [value]
    return [{name: part[key] for name, part in value.items()} for key in first]


def _is_text_name(key: str) -> bool:
    return any(last_word(key) in names for names in TEXT_NAMES)


def _has_own_text(value: dict, listed: str, given: Collection[str], path: FilePath) -> bool:
    """Whether an object with a list of objects in it is a document, as one with replies is."""
    texts = {key: part for key, part in value.items() if isinstance(part, str)}
    if isinstance(value.get("data"), dict):  # one task of Label Studio's
        return True
    for wanted in map(label_key, given):
        for keys, is_own in ((texts, True), (value[listed][0], False)):
            if wanted in map(label_key, keys):
                return is_own
    if listed == "data":
        return any(last_word(key) in TEXT_NAMES[0] for key in texts)
    if any(_is_text_name(key) and key != "description" for key in texts):
        return True
    prose = [key for key, text in texts.items() if count_words(text) > 1]
    if prose and suffix_of(path) not in (".jsonl", ".ndjson"):
        raise InputError(
            path,
            f"it may be one document, {quoted(prose[0])}, or those in {quoted(listed)}. Name the "
            "key that holds the text with --text-column.",
        )
    return bool(prose)
