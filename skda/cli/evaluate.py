"""``skda evaluate``."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import click

from skda.cli import options
from skda.cli.console import working_on
from skda.cli.models import load_model, tags_of
from skda.cli.reading import Reader
from skda.io.errors import InputError, quoted, warn
from skda.io.labels import SPAN_TAG, label_key
from skda.io.output import write_text

_WIDEST_CONFUSION = 20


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
    from skda.report import evaluation

    reader = Reader(**reading)
    paths = [model, *filter(None, [against])]
    models, tokenizers = zip(*map(load_model, paths), strict=True)
    if len({tokenizer is None for tokenizer in tokenizers}) > 1:
        raise InputError(
            paths[1], "compare a classifier with a classifier, a tagger with a tagger."
        )
    is_tagging = tokenizers[0] is not None
    X, y = reader.tagged(reader.conll(file)) if is_tagging else reader.labeled(reader.open(file))
    known = tags_of(models[0])
    sides: list[Any] = [y]
    for path, predictor in zip(paths, models, strict=True):
        with working_on(path):
            sides.append(predictor.predict(X).tolist())
    spell = _speller(known)
    sides = [[list(map(spell, row)) if is_tagging else spell(row) for row in y] for y in sides]
    found = set(chain.from_iterable(sides[0]) if is_tagging else sides[0]) - {None}
    _check_labels(file, sorted(found), known, is_tagging)
    result = evaluation.evaluate(*sides, random_state=seed)
    with write_text("-") as out:
        out.write(json.dumps(result) + "\n" if as_json else "\n".join(_describe(result)))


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


def _percent(share: float, sign: str = "") -> str:
    return f"{100 * share:{sign}.2f}"


def _describe(result: dict) -> Iterator[str]:
    names = {"accuracy": "accuracy", "f1": f"{result['f1_kind']} F1"}
    yield from _aligned(
        [f"{result['rows']:,} rows", "%", "95% interval"],
        (
            [name, _percent(result[key]), " to ".join(map(_percent, result["intervals"][key]))]
            for key, name in names.items()
        ),
    )
    if comparison := result.get("comparison"):
        yield from _aligned(
            ["against", "%", "difference", "95% interval", "p"],
            (
                [
                    names[key],
                    _percent(test["other"]),
                    _percent(test["difference"], "+"),
                    " to ".join(_percent(end, "+") for end in test["interval"]),
                    f"{test['p_value']:.4f}",
                ]
                for key, test in comparison.items()
            ),
        )
    yield from _aligned(
        ["label", "precision", "recall", "F1", "support"],
        (
            [label, *(_percent(row[key]) for key in ("precision", "recall", "f1")), row["support"]]
            for label, row in result["per_class"].items()
        ),
    )
    labels, counts = result["confusion"].values()
    rows = list(zip(labels, counts, strict=True))
    if len(labels) <= _WIDEST_CONFUSION:
        yield from _aligned(["true \\ predicted", *labels], ([label, *row] for label, row in rows))
        return
    cells = ([a, b, n] for a, row in rows for b, n in zip(labels, row, strict=True) if a != b and n)
    worst = sorted(cells, key=lambda cell: -cell[2])[:_WIDEST_CONFUSION]
    yield from _aligned(["most confused: true", "predicted", "count"], worst)


def _aligned(header: Sequence, rows: Iterable[Sequence]) -> Iterator[str]:
    def width(text: str) -> int:
        return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)

    table = [list(map(str, row)) for row in [header, *rows]]
    widths = [max(map(width, column)) for column in zip(*table, strict=True)]
    for first, *rest in table:
        cells = (
            " " * (n + 2 - width(cell)) + cell for cell, n in zip(rest, widths[1:], strict=True)
        )
        yield first + " " * (widths[0] - width(first)) + "".join(cells)
    yield ""
