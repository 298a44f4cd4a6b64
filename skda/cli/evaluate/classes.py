"""``skda evaluate`` with a classifier."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

from skda.cli.classifier.predict import is_multi_label, likeliest_labels, predicted_labels
from skda.cli.console import working_on
from skda.cli.evaluate.relabeling import Relabeling
from skda.cli.models import Loaded, tags_of
from skda.cli.reading import Reader
from skda.io import Labels


def score_classes(
    models: Sequence[Loaded], reader: Reader, path: str, relabeling: Relabeling, **settings: Any
) -> tuple[dict, list[str], Iterator[list]]:
    """The scores, and the names and rows of a table of errors."""
    from skda.report import evaluate

    documents = reader.labeled_documents(reader.open(path))
    texts, truth = reader.labeled_in(documents)
    has_sets, guesses, chances = is_multi_label(models[0].model), list[list](), None
    for name, model, _ in models:
        with working_on(name):
            if not guesses and hasattr(model, "predict_proba"):
                chances = model.predict_proba(texts).astype(float)
                guesses.append(likeliest_labels(model, chances))
            else:
                guesses.append(predicted_labels(model, texts))
    found = set(chain.from_iterable(filter(None, truth)) if has_sets else truth) - {None}
    known = {label for _, model, _ in models for label in tags_of(model)}
    relabeling.prepare(found, known, "labels", " Is --label-column right?")
    if has_sets:
        sides: list = [
            [None if row is None else set(map(relabeling.name, row)) - {None} for row in side]
            for side in (truth, *guesses)
        ]
    else:
        sides = [list(map(relabeling.name, side)) for side in (truth, *guesses)]
    if chances is not None:
        settings["probabilities"] = _by_label(models[0].model, chances, relabeling)
        # As predict --min-confidence sees it, which knows of no merged classes.
        settings["confidence"] = None if has_sets else chances.max(axis=1)

    def errors() -> Iterator[list]:
        for at, (label, guess) in enumerate(zip(*sides[:2], strict=True)):
            if label is None or label == guess:
                continue
            sure = None if chances is None else chances[at].max()
            if has_sets:
                columns = settings["probabilities"]
                sure = max(
                    (0.5 + abs(columns[k][at] - 0.5) for k in label ^ guess if k in columns),
                    default=1,
                )
                label, guess = Labels(sorted(label)), Labels(sorted(guess))
            guess = guesses[0][at] if guess is None else guess  # an ignored class
            yield [documents.lines[at], texts[at], label, guess, sure and round(float(sure), 4)]

    header = ["line", "text", "label", "prediction", "confidence"]
    return evaluate(*sides, **settings), header, errors()


def _by_label(model: Any, chances: Any, relabeling: Relabeling) -> dict:
    """Each label's probabilities. Merged classes add up; of merged labels, the likeliest counts."""
    import numpy as np

    has_sets, columns = is_multi_label(model), dict[str, Any]()
    merge = np.maximum if has_sets else np.add
    for label, column in zip(tags_of(model), chances.T, strict=True):
        if (name := relabeling.name(label)) is not None:
            columns[name] = merge(columns.get(name, 0), column)
    return columns
