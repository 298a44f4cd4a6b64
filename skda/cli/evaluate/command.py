"""The options of ``skda evaluate``, and its output."""

import json
from collections.abc import Sequence
from typing import Any

import click

from skda.cli import options
from skda.cli.classifier.predict import is_multi_label
from skda.cli.console import note
from skda.cli.evaluate.classes import score_classes
from skda.cli.evaluate.relabeling import Relabeling
from skda.cli.evaluate.score_tables import score_tables
from skda.cli.evaluate.tags import score_tags
from skda.cli.models import Loaded, load_model
from skda.cli.reading import Reader
from skda.io import InputError, check_outputs, display_name, form_of_name, write_table, write_text


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.FILE)
@click.option(
    "--against",
    type=options.FILE,
    metavar="MODEL",
    help="A second model, for a paired test of the difference.",
)
@click.option(
    "--errors",
    type=options.FILE,
    metavar="FILE",
    callback=options.writable_as(options.TABLE_FORMATS),
    help="Write the wrong rows, spans or tokens there, as a table.",
)
@click.option(
    "--ignore",
    multiple=True,
    metavar="LABEL",
    help="Score neither the rows of this class nor the spans of this type; may be repeated.",
)
@click.option(
    "--map",
    "renamed",
    multiple=True,
    metavar="OLD=NEW",
    help="Rename a label, in FILE and in the predictions; may be repeated.",
)
@click.option(
    "--precision",
    "precisions",
    type=click.FloatRange(0, 1, min_open=True),
    multiple=True,
    default=(0.8, 0.9, 0.95, 0.99),
    metavar="P",
    help="Name the --min-confidence that gives this precision; may be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores from 0 to 1.")
@options.label_column
@options.tag_column
@options.tables
@options.seed
@options.common
def evaluate(
    model: str,
    file: str,
    against: str | None,
    errors: str | None,
    ignore: Sequence[str],
    renamed: Sequence[str],
    precisions: Sequence[float],
    as_json: bool,
    seed: int,
    **reading: Any,
) -> None:
    """Score MODEL on the labelled FILE, with 95% intervals."""
    check_outputs(["-", errors], [path for path in (model, file, against) if path != "-"])
    relabeling = Relabeling(file, renamed, ignore)
    models = [Loaded(path, *load_model(path)) for path in (model, *filter(None, [against]))]
    first, last = models[0], models[-1]
    if (first.tokenizer is None) != (last.tokenizer is None):
        raise InputError(
            last.path, "compare a classifier with a classifier, a tagger with a tagger."
        )
    if is_multi_label(first.model) != is_multi_label(last.model):
        raise InputError(last.path, "compare a multi-label model with another, or neither.")
    reader = Reader(**reading, multi_label=is_multi_label(first.model))
    score = score_classes if first.tokenizer is None else score_tags
    result, names, wrong = score(
        models, reader, file, relabeling, precisions=precisions, random_state=seed
    )
    if errors:
        rows = list(wrong)
        if "confidence" in names:
            rows.sort(key=lambda row: -(row[names.index("confidence")] or 0))
        write_table(errors, form_of_name(errors) or "csv", names, rows)
        note(f"Wrote {len(rows):,} errors to {display_name(errors)}")
    with write_text("-") as out:
        out.write(json.dumps(result) + "\n" if as_json else "\n".join(score_tables(result)))
