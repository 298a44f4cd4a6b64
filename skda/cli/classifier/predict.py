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
    predicted = model.predict(texts)
    return _label_lists(model, predicted) if is_multi_label(model) else predicted.tolist()


def _label_lists(model: Any, marks: Any) -> list[list]:
    names = model.classes_.tolist()
    return [list(compress(names, row)) for row in marks.tolist()]


def likeliest_labels(model: Any, chances: Any, least: float = 0) -> list:
    """The same from probabilities, without any label whose probability is under ``least``."""
    if is_multi_label(model):
        return _label_lists(model, (chances > 0.5) & (chances >= least))
    labels = model.classes_.astype(object)[chances.argmax(axis=1)]
    labels[chances.max(axis=1) < least] = None
    return labels.tolist()


def confident_labels(model: Any, texts: list[str]) -> tuple[list, list]:
    """Each text's labels, and the probability of its class or of its most doubtful yes or no."""
    if not hasattr(model, "predict_proba"):
        return predicted_labels(model, texts), [None] * len(texts)
    chances = model.predict_proba(texts).astype(float)
    sure = (0.5 + abs(chances - 0.5)).min(axis=1) if is_multi_label(model) else chances.max(axis=1)
    return likeliest_labels(model, chances), sure.round(4).tolist()


def classify(
    model: Any,
    documents: Documents,
    output: str,
    form: str | None,
    *,
    probabilities: bool,
    explain: bool,
    min_confidence: float | None,
) -> None:
    names = ["prediction", *(f"p_{label}" for label in model.classes_ if probabilities)]
    names += ["explanation"] * explain

    def columns(texts: list[str]) -> list[list]:
        if probabilities or min_confidence:
            chances = model.predict_proba(texts).astype(float)
            found = [likeliest_labels(model, chances, min_confidence or 0)]
            found += chances.round(6).T.tolist() if probabilities else []
        else:
            found = [predicted_labels(model, texts)]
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
    if label is None:  # withheld, so the terms would speak for a class that the row does not name
        return _explanation(model, text, predicted_labels(model, [text]))
    terms: list[tuple[str, float]] = [*skda.explain(model, text, label)]
    if rest := terms[_TERMS_SHOWN:]:
        terms[_TERMS_SHOWN:] = [("(other terms)", sum(weight for _, weight in rest))]
    return "; ".join(f"{term} {weight:+.2f}" for term, weight in terms)
