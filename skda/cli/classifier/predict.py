"""``skda predict`` with a classifier."""

from collections.abc import Iterator, Sequence
from typing import Any

from skda.cli.batches import text_batches
from skda.io import (
    Documents,
    Row,
    as_text,
    clean_text,
    write_extended,
    write_text,
)


def classify(
    model: Any, documents: Documents, probabilities: bool, output: str, form: str | None
) -> None:
    names = ["prediction", *(f"p_{label}" for label in model.classes_ if probabilities)]

    def results() -> Iterator[tuple[Row, Sequence]]:
        for rows, texts in text_batches(documents):
            texts = list(map(clean_text, texts))
            filled = list(filter(None, texts))
            columns = [model.predict(filled).tolist()] if filled else []
            if filled and probabilities:
                columns += model.predict_proba(filled).astype(float).round(6).T.tolist()
            found = zip(*columns, strict=True)
            for row, text in zip(rows, texts, strict=True):
                yield row, next(found) if text else [None] * len(names)

    table = documents.table
    if table.form != "lines" or form is not None:
        write_extended(output, form, table, names, results())
        return
    with write_text(output) as out:
        if probabilities:
            out.write("\t".join(names) + "\n")
        out.writelines("\t".join(map(as_text, cells)) + "\n" for _, cells in results())
