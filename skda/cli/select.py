"""``skda select``."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.classifier.select import select_texts
from skda.cli.console import note, working_on
from skda.cli.models import load_model
from skda.cli.reading import Reader
from skda.cli.tagger.select import select_sentences
from skda.io import (
    ANNOTATION_FORMS,
    OUTPUT_FORMS,
    InputError,
    check_outputs,
    display_name,
    form_of_name,
    warn,
)


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("pool", type=options.FILE)
@click.option("-n", "n", type=click.IntRange(1), default=100, help="How many rows to choose.")
@options.output("OUT", required=False)
@click.option(
    "--labeled",
    type=options.FILE,
    multiple=True,
    metavar="FILE",
    help="An earlier batch: its rows are skipped, and their like worth less. May be repeated.",
)
@click.option(
    "--skip",
    type=options.FILE,
    multiple=True,
    metavar="FILE",
    help="Other rows not to choose, such as the test set. May be repeated.",
)
@click.option("--random", is_flag=True, help="Draw a random sample, as a test set must be.")
@click.option(
    "--format",
    "output_form",
    type=click.Choice([*OUTPUT_FORMS, *ANNOTATION_FORMS]),
    help="[default: as OUT's name says, or else like POOL]",
)
@options.label_column
@options.tag_column
@options.tokenized
@options.tables
@options.seed
@options.common
def select(
    model: str,
    pool: str,
    n: int,
    output: str,
    labeled: Sequence[str],
    skip: Sequence[str],
    random: bool,
    output_form: str | None,
    seed: int,
    **reading: Any,
) -> None:
    """Write the rows of POOL that are most worth labelling, with MODEL's guesses.

    Label them from the top, and give the file to skda train as --target. Rows that have a label
    in POOL are skipped.
    """
    check_outputs([None if output_form == "brat" else output], [model, pool, *labeled, *skip])
    reader = Reader(**reading)
    predictor, tokenizer = load_model(model)
    if output != "-" and os.path.isfile(output) and os.path.getsize(output):
        problem = "it exists, and may hold somebody's labels. Choose another name, or delete it."
        raise InputError(output, problem)
    choose = partial(_choose, pool, n, random=random, random_state=seed)
    write = select_texts if tokenizer is None else partial(select_sentences, tokenizer=tokenizer)
    with working_on(model):
        count, advice = write(
            predictor,
            reader,
            pool,
            (labeled, skip),
            choose,
            output,
            output_form or form_of_name(output),
        )
    then = "to skda evaluate, and never to train" if random else "to skda train as --target"
    place = "" if output == "-" else f" to {display_name(output)}"
    note(f"Wrote {count:,} rows{place}. {advice} Then give the file {then}.")


def _choose(
    path: str, n: int, model: Any, rows: list, has_label: list[bool], others: list, **how: Any
) -> list[int]:
    """The places of the chosen rows, among those that are neither labelled nor in ``others``.

    Those are the rows of ``--labeled`` and of ``--skip``.
    """
    own = [row for row, is_done in zip(rows, has_label, strict=True) if is_done]
    if own and len(own) == sum(map(bool, rows)):
        warn(path, "every row has a label already, so all are chosen from.")
        own = []
    elif own:
        note(f"{display_name(path)}: skipping {len(own):,} rows that have labels")
    chosen = skda.select_for_labeling(
        model, rows, n, labeled=own + others[0], skip=others[1], **how
    ).tolist()
    if not chosen:
        raise InputError(path, "every row is empty, labelled or skipped. Give more raw text.")
    if len(chosen) < n:
        warn(path, f"it has only {len(chosen):,} rows to choose.")
    return chosen
