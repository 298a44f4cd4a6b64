"""``skda evaluate``."""

import json
from collections.abc import Callable
from functools import cache
from itertools import chain
from typing import Any

import click

from skda.cli import options
from skda.cli.classifier.predict import is_multi_label, predicted_labels
from skda.cli.console import working_on
from skda.cli.models import load_model, marks_entities, tags_of
from skda.cli.reading import Reader
from skda.cli.score_tables import score_tables
from skda.cli.tagger.documents import entity_sides
from skda.cli.tagger.labels import Labels
from skda.io import SPAN_TAG, InputError, label_key, quoted, warn, write_text


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.FILE)
@click.option(
    "--against",
    type=options.FILE,
    metavar="MODEL",
    help="A second model, for a paired test of the difference.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores from 0 to 1.")
@options.label_column
@options.tag_column
@options.tables
@options.seed
@options.common
def evaluate(
    model: str, file: str, against: str | None, as_json: bool, seed: int, **reading: Any
) -> None:
    """Score MODEL on the labelled FILE, with 95% intervals."""
    from skda import report

    paths = [model, *filter(None, [against])]
    models, tokenizers = zip(*map(load_model, paths), strict=True)
    if len({tokenizer is None for tokenizer in tokenizers}) > 1:
        raise InputError(
            paths[1], "compare a classifier with a classifier, a tagger with a tagger."
        )
    is_tagging, has_sets = tokenizers[0] is not None, is_multi_label(models[0])
    if is_multi_label(models[-1]) != has_sets:
        raise InputError(paths[1], "compare a multi-label model with another, or neither.")
    reader = Reader(**reading, multi_label=has_sets)
    labels = Labels(reader.open(file), reader, reader.tag_column) if is_tagging else None
    if labels and labels.has_documents:
        sides = entity_sides(models, tokenizers, paths, labels)
        _print(report.evaluate(*sides, random_state=seed), as_json)
        return
    if labels and marks_entities(models[0]) and not reader.tag_column:
        labels.prefer_spans()
    X, y = labels.sentences() if labels else reader.labeled(reader.open(file))
    known = tags_of(models[0])
    sides = [y]
    for path, predictor in zip(paths, models, strict=True):
        with working_on(path):
            sides.append(predicted_labels(predictor, X))
    spell = _speller(known)
    if is_tagging or has_sets:
        kind = set if has_sets else list
        sides = [[row if row is None else kind(map(spell, row)) for row in y] for y in sides]
        found = set(chain.from_iterable(filter(None, sides[0]))) - {None}
    else:
        sides = [list(map(spell, y)) for y in sides]
        found = set(sides[0]) - {None}
    _check_labels(file, sorted(found), known, is_tagging)
    _print(report.evaluate(*sides, random_state=seed), as_json)


def _print(result: dict, as_json: bool) -> None:
    with write_text("-") as out:
        out.write(json.dumps(result) + "\n" if as_json else "\n".join(score_tables(result)))


def _speller(known: list[str]) -> Callable[[Any], str | None]:
    """Spells labels as the model does: its class may be 1.0 where the file says 1."""
    by_key = {label_key(label): label for label in known}

    @cache
    def spell(label: Any) -> str | None:
        if label is None:
            return None
        return str(label) if str(label) in known else by_key.get(label_key(label), str(label))

    return spell


def _check_labels(path: str, found: list[str], known: list[str], is_tagging: bool) -> None:
    def meaning(label: str) -> str:
        return label[2:] if is_tagging and SPAN_TAG.fullmatch(label) else label

    meanings = set(map(meaning, known))
    unseen = [label for label in found if meaning(label) not in meanings]
    shown = ", ".join(map(quoted, unseen[:5]))
    if known and len(unseen) == len(found):
        raise InputError(
            path,
            f"its labels ({shown}) are not the model's ({', '.join(map(quoted, known[:5]))}). "
            f"Is {'--tag-column' if is_tagging else '--label-column'} right?",
        )
    if known and unseen:
        warn(path, f"{len(unseen)} labels are new to the model, and count as errors: {shown}.")
