"""Columns that lie inside a record's objects, as in annotation tools' exports of classes."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from skda.io.tables.rows import Row

Getter = Callable[[Row], Any]
_DEPTH = 3
_MOST = 500


def nested_columns(names: Sequence[str], rows: Sequence[Row]) -> dict[str, Getter]:
    """What reads each nested value of some rows, by a name such as ``data.text``."""
    found: dict[str, Getter] = {}

    def visit(value: Any, at: int, keys: tuple[str, ...]) -> None:
        if keys and len(found) < _MOST:
            found.setdefault(".".join([names[at], *keys]), partial(_inside, at, keys))
        if isinstance(value, dict) and len(keys) < _DEPTH:
            for key, item in value.items():
                visit(item, at, (*keys, key))

    for row in rows:
        for at, cell in enumerate(row.cells):
            visit(cell, at, ())
    return found


def _inside(at: int, keys: tuple[str, ...], row: Row) -> Any:
    value = row.cell(at)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def exported_labels(names: Sequence[str], rows: Sequence[Row]) -> dict[str, Getter]:
    """What reads a row's classes from Label Studio's or Prodigy's export, by their name there."""
    if "annotations" in names and "data" in names:
        at = names.index("annotations")
        questions = {name: None for row in rows for each in _answers(at, row) for name in each}
        return {name: partial(_choice, at, name) for name in questions}
    if "answer" not in names or not {"accept", "label"} & set(names):
        return {}
    answer, at = names.index("answer"), names.index("accept" if "accept" in names else "label")
    if any(row.cell(answer) not in ("accept", "reject", "ignore") for row in rows):
        return {}
    # Where the one question is whether a label fits, a rejection is the other class.
    is_binary = names[at] == "label" and len({str(row.cell(at)) for row in rows}) == 1

    def accepted(row: Row) -> Any:
        if is_binary and row.cell(answer) == "reject":
            return f"not {row.cell(at)}"
        return row.cell(at) if row.cell(answer) == "accept" else None

    return {f"{names[at]}, as answered": accepted}


def _objects(value: Any) -> list[dict]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _answers(at: int, row: Row) -> list[dict[str, Any]]:
    """Each annotator's choices for each question, or only those marked as the ground truth."""
    done = [each for each in _objects(row.cell(at)) if not each.get("was_cancelled")]
    return [
        {
            str(result.get("from_name")): value[kind]
            for result in _objects(each.get("result"))
            for value in _objects([result.get("value")])
            for kind in ("choices", "rating")
            if value.get(kind) is not None and "start" not in value
        }
        for each in [each for each in done if each.get("ground_truth")] or done
    ]


def _choice(at: int, question: str, row: Row) -> Any:
    """The commonest answer, and of equally common ones the last."""
    answers = [each.get(question) for each in _answers(at, row)]
    given = [answer for answer in answers[::-1][:100] if answer is not None]
    return max(given, key=given.count) if given else [] if answers else None
