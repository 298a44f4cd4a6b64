"""Texts and their entities, as annotation tools import them."""

from collections.abc import Iterable, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from skda.io.exports.brat import write_brat
from skda.io.exports.offsets import in_utf16
from skda.io.tables.writer import write_json
from skda.io.text.errors import FilePath

ANNOTATION_FORMS = ("label-studio", "doccano", "brat")


class Document(NamedTuple):
    """A text, its entities, its other fields, and a name for it as a file."""

    text: str
    entities: Sequence | None
    fields: dict[str, Any]
    name: str


def _label_studio(document: Document) -> dict:
    results: list[dict] = []
    for number, entity in enumerate(document.entities or ()):
        start, end, kind = entity[:3]
        value = {"start": start, "end": end, "text": document.text[start:end], "labels": [kind]}
        names = {"id": f"e{number}", "from_name": "label", "to_name": "text", "type": "labels"}
        score = {"score": round(entity.score, 4)} if hasattr(entity, "score") else {}
        results.append(names | {"value": value} | score)
    # Label Studio can sort tasks by this, so the one with the most doubtful entity comes first.
    least = min((result.get("score", 1.0) for result in results), default=1.0)
    prediction = {"model_version": "skda", "score": least, "result": results}
    return {"data": document.fields | {"text": document.text}, "predictions": [prediction]}


def _doccano(document: Document) -> dict:
    if document.entities is None:
        return document.fields | {"text": document.text}
    units = in_utf16(document.text)
    spans = [[units(start), units(end), kind] for start, end, kind, *_ in document.entities]
    return document.fields | {"text": document.text, "label": spans}


def write_documents(path: FilePath, documents: Iterable[Document], form: str) -> None:
    """Write documents as they come, atomically."""
    if form not in ANNOTATION_FORMS:
        raise ValueError(f"The format must be one of {ANNOTATION_FORMS}, not {form!r}.")
    if form == "brat":
        write_brat(path, documents)
    elif form == "doccano":
        write_json(path, map(_doccano, documents))
    else:
        write_json(path, map(_label_studio, documents), as_array=True)


def write_choices(path: FilePath, rows: Iterable[tuple[dict, list, float]], form: str) -> None:
    """Write rows' fields, guessed classes and confidences, so that no guess passes for a label."""

    def task(fields: dict, classes: list, confidence: float) -> dict:
        if form == "doccano":
            return fields | {"label": [], "prediction": classes, "confidence": confidence}
        names = {"from_name": "label", "to_name": "text", "type": "choices"}
        result = [names | {"value": {"choices": list(map(str, classes))}}]
        prediction = {"model_version": "skda", "score": confidence, "result": result}
        return {"data": fields, "annotations": [], "predictions": [prediction]}

    write_json(path, starmap(task, rows), as_array=form != "doccano")


def write_annotated(path: FilePath, texts: Iterable[str], spans: Iterable, format: str) -> None:
    """Write texts and their spans for an annotation tool to import.

    Parameters
    ----------
    path : str or path
        For brat, a new or empty folder.
    texts : iterable of str
    spans : iterable of lists of Entity or (start, end, type)
    format : {"label-studio", "doccano", "brat"}

    Examples
    --------
    >>> import tempfile
    >>> from skda.io import read_annotated
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_annotated(f"{folder}/brat", ["Hi, Ana"], [[(4, 7, "PER")]], "brat")
    ...     read_annotated(f"{folder}/brat")
    (['Hi, Ana'], [[(4, 7, 'PER')]])
    """
    pairs = enumerate(zip(texts, spans, strict=True), 1)
    documents = (Document(text, row, {}, f"{n:06}") for n, (text, row) in pairs)
    write_documents(path, documents, format)
