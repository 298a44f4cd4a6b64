"""``skda predict`` with a classifier."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Any

import skda
from skda.cli.batches import text_batches
from skda.io import Documents, Row, as_text, clean_text, write_extended, write_text

_TERMS_SHOWN = 5


def is_multi_label(model: Any) -> bool:
    """Whether a classifier gives each row any number of labels."""
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    return getattr(last, "is_multi_label_", False)


def predicted_labels(model: Any, texts: list[str]) -> list:
    """Each text's class, or a list of its labels."""
    predicted = model.predict(texts).tolist()
    if not is_multi_label(model):
        return predicted
    names = model.classes_.tolist()
    return [list(compress(names, row)) for row in predicted]


def classify(
    model: Any,
    documents: Documents,
    output: str,
    form: str | None,
    *,
    probabilities: bool,
    explain: bool,
) -> None:
    names = ["prediction", *(f"p_{label}" for label in model.classes_ if probabilities)]
    names += ["explanation"] * explain

    def columns(texts: list[str]) -> list[list]:
        found = [predicted_labels(model, texts)]
        if probabilities:
            found += model.predict_proba(texts).astype(float).round(6).T.tolist()
        if explain:
            found.append([_explanation(model, *row) for row in zip(texts, found[0], strict=True)])
        return found

    def results() -> Iterator[tuple[Row, Sequence]]:
        for rows, texts in text_batches(documents):
            texts = list(map(clean_text, texts))
            filled = list(filter(None, texts))
            found = zip(*(columns(filled) if filled else []), strict=True)
            for row, text in zip(rows, texts, strict=True):
                yield row, next(found) if text else [None] * len(names)

    table = documents.table
    if table.form != "lines" or form is not None:
        write_extended(output, form, table, names, results())
        return
    with write_text(output) as out:
        if len(names) > 1:
            out.write("\t".join(names) + "\n")
        for _, (label, *cells) in results():
            label = ",".join(map(str, label)) if isinstance(label, list) else label
            out.write("\t".join(map(as_text, (label, *cells))) + "\n")


def _explanation(model: Any, text: str, label: Any) -> str:
    """The weightiest terms and the sum of the rest, as ``great +1.20; (other terms) -0.15``."""
    if isinstance(label, list):
        return " | ".join(f"{each}: {_explanation(model, text, each)}" for each in label)
    terms: list[tuple[str, float]] = [*skda.explain(model, text, label)]
    if rest := terms[_TERMS_SHOWN:]:
        terms[_TERMS_SHOWN:] = [("(other terms)", sum(weight for _, weight in rest))]
    return "; ".join(f"{term} {weight:+.2f}" for term, weight in terms)
