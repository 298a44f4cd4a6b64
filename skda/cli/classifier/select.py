"""``skda select`` with a classifier. The guess stands beside the label's cell, never in it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from skda.cli.classifier.predict import confident_labels, is_multi_label
from skda.cli.console import MistakeError
from skda.cli.models import tags_of
from skda.cli.reading import Reader
from skda.io import (
    ANNOTATION_FORMS,
    NOT_LABELED,
    Pool,
    Row,
    clean_text,
    write_choices,
    write_extended,
)


def select_texts(
    model: Any,
    reader: Reader,
    pool: str,
    others: Sequence[Sequence[str]],
    choose: Callable,
    output: str,
    form: str | None,
) -> tuple[int, str]:
    """Write the chosen rows. Returns their number, and what to do with them."""
    if form == "brat":
        raise MistakeError("brat marks spans, and the model is a classifier. Choose a table.")
    has_sets = is_multi_label(model)
    layout = replace(reader.layout, multi_label=has_sets)
    documents = Pool(reader.open(pool), layout, tags_of(model))
    rows = documents.rows
    texts = [clean_text(documents.text(row)) for row in rows]
    chosen = choose(
        model, texts, list(map(documents.has_label, rows)), list(map(reader.all_texts, others))
    )
    guesses, confidences = confident_labels(model, [texts[at] for at in chosen])
    rows = [rows[at] for at in chosen]
    if documents.holds_tasks and form in (None, "json", "jsonl"):
        form = "label-studio"
    if form in ANNOTATION_FORMS:
        fields = (documents.fields(row) | {"text": documents.text(row)} for row in rows)
        lists = guesses if has_sets else [[guess] for guess in guesses]
        write_choices(output, zip(fields, lists, confidences, strict=True), form)
        return len(rows), "Label them in the tool, and export them as JSON."

    table = documents.named_table()
    is_typed = form in ("json", "jsonl", "parquet") or (form is None and table.form == "json")
    blank = NOT_LABELED if has_sets and not is_typed else None
    names, cells = ["prediction", "confidence"], [guesses, confidences]
    if (column := documents.label_name) is None:
        column, names, cells = "label", [*names, "label"], [*cells, [blank] * len(rows)]
    elif has_sets:
        rows = [_with_blank(row, table.names, column, blank) for row in rows]
    pairs = zip(rows, zip(*cells, strict=True), strict=True)
    write_extended(output, form, table, names, pairs)
    empty = f"a row that keeps its {NOT_LABELED}" if blank else "an empty one"
    return len(rows), f"Fill in {column!r}, also where the guess is right; {empty} stays raw text."


def _with_blank(row: Row, names: list[str], column: str, blank: str | None) -> Row:
    """The row, with an empty cell of labels marked so that it does not read as "none of them"."""
    cells, at = [*row.cells, *[None] * (len(names) - len(row.cells))], names.index(column)
    if cells[at] not in (None, ..., "", []):
        return row
    cells[at] = blank
    return Row(row.line, cells, row.record and row.record | {column: blank})
