"""``skda report``."""

from itertools import chain
from typing import Any

import click

import skda
from skda.cli import options
from skda.cli.classifier.predict import is_multi_label
from skda.cli.console import note, working_on
from skda.cli.models import load_model
from skda.cli.reading import Reader
from skda.cli.tagger.documents import study_inputs
from skda.cli.tagger.labels import Labels
from skda.io import ConllFile, InputError, check_outputs, display_name, shows_spans


@click.command()
@click.argument("labeled", type=options.FILE)
@click.argument("unlabeled", type=options.FILE)
@click.option(
    "--model",
    type=options.FILE,
    metavar="MODEL",
    help="A model that was trained on these files; the default one is trained if not given.",
)
@options.output("REPORT.html")
@options.label_column
@options.tag_column
@options.tokenized
@options.tables
@options.seed
@options.common
def report(
    labeled: str, unlabeled: str, model: str | None, output: str, seed: int, **reading: Any
) -> None:
    """Write a page on how UNLABELED differs from LABELED, and how well a model will do on it.

    LABELED holds labelled documents, tagged sentences or annotated spans.
    """
    check_outputs([output], [labeled, unlabeled, model])
    from skda.report import shift_report

    reader = Reader(**reading)
    predictor, tokenizer = (None, None) if model is None else load_model(model)
    if model and is_multi_label(predictor):
        raise InputError(model, "a report needs one class a row, but this model is multi-label.")
    source = reader.open(labeled)
    if (tokenizer or model is None) and shows_spans(source):
        labels = Labels(source, reader, reader.tag_column)
        (X, y), target, predictor = study_inputs(
            labels, reader.documents([unlabeled]), predictor, tokenizer
        )
    elif tokenizer or (model is None and (reader.tag_column or reader.is_tagged(source))):
        X, y = reader.tagged(ConllFile(source, reader.tag_column))
        tokenizer = tokenizer or skda.Tokenizer().fit(X)
        target = reader.sentences([unlabeled], tokenizer, set(chain.from_iterable(y)))
    else:
        X, y = reader.labeled(source)
        target = reader.all_texts([unlabeled])
    with working_on(labeled):
        page = shift_report((X, y), target, predictor, random_state=seed)
    page.save(output)
    note(f"Wrote {'the report' if output == '-' else display_name(output)}")
