"""The JSON of Label Studio, doccano, Prodigy and spaCy."""

from collections.abc import Iterator, Sequence
from typing import Any

from skda.io.exports.records import Mark, Record, Tally
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.guesses import GUESS_KEY

# Annotators' keys come before "entities", which skda predict adds to a record.
_SPAN_KEYS = ("spans", "label", "labels", "annotations", "ents", "entities")
_TEXT_KEYS = ("text", "data", "content", "sentence")
_TYPE_KEYS = ("label", "labels", "type", "entity_group", "hypertextlabels")
_ANNOTATOR_KEYS = ("annotator", "_annotator_id", "_session_id", "username", "user")
Rows = Sequence[tuple[int, dict]]


def _is_offset(value: Any) -> bool:
    is_digits = isinstance(value, str) and value.isdecimal() and len(value) < 13
    return is_digits or isinstance(value, int | float)


def _is_span(item: Any) -> bool:
    if isinstance(item, list):
        return len(item) >= 3 and all(map(_is_offset, item[:2])) and isinstance(item[2], str)
    has_place = isinstance(item, dict) and ("start" in item or "start_offset" in item)
    return has_place and any(key in item for key in _TYPE_KEYS)


def _items(value: Any) -> list:
    """A key's list; spaCy keeps named groups of spans."""
    if isinstance(value, dict):
        return [item for group in value.values() if isinstance(group, list) for item in group]
    return value if isinstance(value, list) else []


def span_keys(rows: Rows) -> list[str]:
    """The keys under which a file's records list their spans."""
    found: dict[str, Any] = {}
    for _, row in rows:
        for key, value in row.items():
            if key != "tokens" and (items := _items(value)) and _is_span(items[0]):
                found.setdefault(key, items[0])
    # Label Studio's minimal JSON has a key for each set of labels, named by the user.
    if named := [key for key, item in found.items() if isinstance(item, dict) and "labels" in item]:
        return named
    return [*(key for key in _SPAN_KEYS if key in found), *found][:1]


def is_label_studio_task(row: dict) -> bool:
    """Whether a record is of Label Studio's full JSON."""
    has_results = not {"annotations", "completions", "predictions"}.isdisjoint(row)
    return has_results and isinstance(row.get("data"), dict)


class JsonExport:
    """Turns the records of one file into ``Record``s."""

    def __init__(self, path: FilePath, rows: Rows, text_keys: Sequence[str], tally: Tally) -> None:
        self._path, self._rows, self._text_keys, self._tally = path, rows, text_keys, tally
        self._line = 0

    def _error(self, problem: str) -> InputError:
        return InputError(self._path, problem, self._line)

    def _each_row(self) -> Iterator[dict]:
        for line, row in self._rows:
            self._line = line
            yield row

    def label_studio(self) -> Iterator[Record]:
        """A record for each annotation; predictions count only in a file with none."""
        is_reviewed = any(row.get("annotations") or row.get("completions") for _, row in self._rows)
        for row in self._each_row():
            if not is_label_studio_task(row):
                raise self._error('the task lacks "data" or "annotations". Export it again.')
            given = row.get("annotations") or row.get("completions")
            given = given if is_reviewed else row.get("predictions")
            given = [item for item in _items(given) if isinstance(item, dict)]
            kept = [
                item for item in given if not (item.get("was_cancelled") or item.get("skipped"))
            ]
            self._tally["left out {} cancelled annotations"] += len(given) - len(kept)
            self._tally["took predictions for the annotations of {} tasks"] += (
                bool(kept) and not is_reviewed
            )
            results = [self._label_studio_marks(item) for item in kept]
            text = self._text(row["data"], [mark for marks in results for mark in marks])
            task, name = object(), str(row.get("id", ""))
            if not given:
                yield Record(self._path, self._line, text, None, name=name)
            for item, marks in zip(kept, results, strict=True):
                is_truth = bool(item.get("ground_truth"))
                record = Record(
                    self._path, self._line, text, marks, task, object(), is_truth, name=name
                )
                record.guess_mark = None if is_reviewed else row["data"].get(GUESS_KEY)
                yield record

    def _label_studio_marks(self, annotation: dict) -> list[Mark]:
        results = [item for item in _items(annotation.get("result")) if isinstance(item, dict)]
        values = [item.get("value") for item in results if _is_span(item.get("value"))]
        self._tally["passed over {} relations, choices and notes"] += len(results) - len(values)
        return self._marks(values)

    def flat(self, keys: list[str]) -> Iterator[Record]:
        """Records that hold a text and its spans side by side."""
        for row in self._each_row():
            if row.get("answer") in ("reject", "ignore") or row.get("was_cancelled"):
                self._tally["left out {} rejected or ignored records"] += 1
                continue
            items = [item for key in keys for item in _items(row.get(key))]
            kept = [i for i in items if not (isinstance(i, dict) and i.get("answer") == "reject")]
            self._tally["left out {} rejected spans"] += len(items) - len(kept)
            self._tally["passed over {} relations"] += len(_items(row.get("relations")))
            marks = self._marks(kept)
            record = Record(self._path, self._line, self._text(row, marks), marks)
            is_seen = row.get("answer") or row.get("annotation_id")
            if not (is_seen or any(isinstance(row.get(key), list | dict) for key in keys)):
                record.marks = None
            elif row.get("_view_id") == "ner":
                # A yes to one suggestion says nothing of the rest of the text.
                self._tally["took {} yes-or-no answers as raw text (see ner.silver-to-gold)"] += 1
                record.marks = None
            # Some versions of doccano and Prodigy keep a row's other fields under "meta".
            fields = row | (meta if isinstance(meta := row.get("meta"), dict) else {})
            record.guess_mark = None if is_seen else fields.get(GUESS_KEY)
            self._identify(record, row, items)
            yield record

    def _identify(self, record: Record, row: dict, items: list) -> None:
        record.name = str(row.get("id", ""))
        if (task := row.get("_input_hash", row.get("id"))) is not None:
            record.task = str(task), record.text
        # Prodigy's records of one text add up, as when each type had its own pass.
        unnamed = None if "_input_hash" in row else object()
        record.annotator = next((str(row[key]) for key in _ANNOTATOR_KEYS if key in row), unnamed)
        is_doccanos = any(isinstance(item, list) or "start_offset" in item for item in items)
        record.prefers_utf16 = is_doccanos and ("label" in row or "relations" in row)

    def _marks(self, items: list) -> list[Mark]:
        marks = []
        for item in items:
            if not _is_span(item):
                raise self._error(f"{quoted(item)} is no span. Give its start, end and label.")
            if isinstance(item, list):
                item = dict(zip(("start", "end", "label"), item, strict=False))
            places = [item.get(key, item.get(f"{key}_offset")) for key in ("start", "end")]
            places = [int(at) if isinstance(at, str) and _is_offset(at) else at for at in places]
            if not all(type(at) in (int, float) and at % 1 == 0 for at in places):
                raise self._error(
                    f"the span {quoted(item)} has no offsets in characters. Spans of HTML, "
                    "dialogues and audio cannot be read; export those of plain text."
                )
            kinds = next(item[key] for key in _TYPE_KEYS if key in item)
            kinds = kinds if isinstance(kinds, list) else [kinds]
            kinds = [str(kind).strip() for kind in kinds if kind not in (None, "")]
            self._tally["left out {} spans with no label"] += not kinds
            surface = item.get("text") if isinstance(item.get("text"), str) else None
            marks += [Mark(int(places[0]), int(places[1]), kind, surface) for kind in kinds]
        return marks

    def _text(self, fields: dict, marks: list[Mark]) -> str:
        texts = {key: value for key, value in fields.items() if isinstance(value, str)}
        wanted = [key.casefold() for key in self._text_keys or _TEXT_KEYS]
        named = [texts[key] for name in wanted for key in texts if key.casefold() == name]
        others = [] if self._text_keys else [texts[key] for key in texts if not _is_metadata(key)]
        if quotes := [mark.surface for mark in marks if mark.surface]:
            for text in named + others:
                if quotes[0] in text:
                    return text
        if not named + others:
            keys = ", ".join(map(quoted, list(texts)[:10]))
            remedy = f"Give --text-column one of {keys}." if keys else "Mend it, or remove it."
            raise self._error(f"the record has no text. {remedy}")
        return named[0] if named else max(others, key=len)


def _is_metadata(key: str) -> bool:
    return key.endswith(("_at", "_id")) or key in ("id", "answer", GUESS_KEY, *_ANNOTATOR_KEYS)


def joined_pairs(rows: Rows) -> Rows:
    """The records, with each of spaCy's ``[text, {"entities": ...}]`` made one."""
    joined: list[tuple[int, dict]] = []
    for line, row in rows:
        if joined and list(joined[-1][1]) == ["text"] and "entities" in row and "text" not in row:
            joined[-1][1].update(row)
        else:
            joined.append((line, row))
    return joined
