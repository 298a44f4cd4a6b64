"""``skda predict``: rows are read, labelled and written a batch at a time."""

from typing import Any

import click

from skda.cli import options
from skda.cli.classifier.predict import classify
from skda.cli.console import MistakeError, working_on
from skda.cli.models import load_model
from skda.cli.reading import Reader
from skda.cli.tagger.predict import tag
from skda.io import (
    ANNOTATION_FORMS,
    OUTPUT_FORMS,
    Documents,
    check_outputs,
    form_of_name,
)


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.FILE)
@options.output("OUT", required=False)
@click.option("--probabilities", is_flag=True, help="Add each class's probability.")
@click.option("--explain", is_flag=True, help="Add the terms that decided each class.")
@click.option(
    "--format",
    "output_form",
    type=click.Choice([*OUTPUT_FORMS, *ANNOTATION_FORMS]),
    help="jsonl gives a tagger's entities with character offsets.  [default: as OUT's name "
    "says, or else like FILE]",
)
@click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Leave out each class, label or entity whose probability is lower.",
)
@options.tag_column
@options.tokenized
@options.tables
@options.common
def predict(
    model: str,
    file: str,
    output: str,
    probabilities: bool,
    explain: bool,
    output_form: str | None,
    min_confidence: float | None,
    **reading: Any,
) -> None:
    """Label the documents, or tag the sentences, of FILE.

    A table or a CoNLL file comes back with a column added. Plain lines give a label a line, or
    for a tagger a token and its tag a line.
    """
    check_outputs([None if output_form == "brat" else output], [model, file])  # brat checks its own
    reader = Reader(**reading)
    predictor, tokenizer = load_model(model)
    source = reader.open(file)
    form = output_form or form_of_name(output)
    if probabilities and (tokenizer is not None or not hasattr(predictor, "predict_proba")):
        raise MistakeError(f"{model}: it gives no class probabilities. Leave out --probabilities.")
    if explain and tokenizer is not None:
        raise MistakeError(f"{model}: only a classifier can explain. Leave out --explain.")
    if tokenizer is None and min_confidence and not hasattr(predictor, "predict_proba"):
        raise MistakeError(f"{model}: it gives no probabilities. Leave out --min-confidence.")
    if tokenizer is None and form in ANNOTATION_FORMS:
        raise MistakeError(
            f"{model}: it is a classifier, and finds no entities. Leave out --format {form}."
        )
    with working_on(model):
        if tokenizer is None:
            documents = Documents(source, reader.layout, labeled=False)
            classify(
                predictor,
                documents,
                output,
                form,
                probabilities=probabilities,
                explain=explain,
                min_confidence=min_confidence,
            )
        else:
            tag(predictor, tokenizer, source, reader, output, form, min_confidence)
