"""``skda report``."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import click

import skda
from skda.cli import options
from skda.cli.classifier.predict import is_multi_label
from skda.cli.console import note, working_on
from skda.cli.models import load_model, marks_entities
from skda.cli.reading import Reader
from skda.cli.tagger.documents import Sentences
from skda.cli.tagger.labels import Labels
from skda.io import InputError, check_outputs, display_name, shows_spans


@click.command()
@click.argument("labeled", type=options.FILE)
@click.argument("unlabeled", type=options.FILE)
@click.option(
    "--model",
    type=options.FILE,
    metavar="MODEL",
    help="A model that was trained on these files; the default one is trained if not given.",
)
@click.option(
    "--sample",
    type=options.FILE,
    metavar="FILE",
    help="A labelled random sample of the target, for the model's real scores.",
)
@click.option("--multi-label", is_flag=True, help="A row may have several labels, or none.")
@options.output("REPORT.html|json")
@options.label_column
@options.tag_column
@options.tokenized
@options.tables
@options.seed
@options.common
def report(
    labeled: str,
    unlabeled: str,
    model: str | None,
    sample: str | None,
    multi_label: bool,
    output: str,
    seed: int,
    **reading: Any,
) -> None:
    """Say how UNLABELED differs from LABELED, and how well a model will do on it.

    LABELED holds labelled documents, tagged sentences or annotated spans. The report is a page,
    or data if its name ends in .json.
    """
    check_outputs([output], [labeled, unlabeled, model, sample])
    from skda.report import SampleError, check_report_name, shift_report

    check_report_name(output)
    predictor, tokenizer = (None, None) if model is None else load_model(model)
    if model and multi_label and not is_multi_label(predictor):
        raise InputError(model, "it is not a multi-label model. Leave out --multi-label.")
    reader = _LineKeeper(**reading, multi_label=multi_label or is_multi_label(predictor))
    given = _read(reader, labeled, unlabeled, sample, predictor, tokenizer)
    with working_on(labeled):
        try:
            found = shift_report(*given[:2], predictor, sample=given.sample, random_state=seed)
        except SampleError as error:
            raise InputError(str(sample), str(error)) from None
    if given.written:
        as_written = [each._replace(text=given.written(each.row)) for each in found.to_label]
        found = replace(found, to_label=as_written)
    found.save(output)
    note(found.summary())
    note(f"Wrote {'the report' if output == '-' else display_name(output)}")


class _LineKeeper(Reader):
    """Keeps the lines that it last split into tokens."""

    lines: list[str] | None = None

    def split(self, lines: list[str], tokenizer: Any, path: Any, first_line: int = 1) -> list:
        self.lines = lines
        return super().split(lines, tokenizer, path, first_line)


class _Inputs(NamedTuple):
    """What a report takes, and the target's sentences as the user wrote them."""

    source: tuple
    target: list
    sample: tuple | None
    written: Callable[[int], str] | None = None


def _read(
    reader: _LineKeeper, labeled: str, unlabeled: str, sample: Any, model: Any, tokenizer: Any
) -> _Inputs:
    source, multi_label = reader.open(labeled), reader.layout.multi_label
    may_tag = model is None and not multi_label
    has_spans = (tokenizer or may_tag) and shows_spans(source)
    if not (
        tokenizer or has_spans or (may_tag and (reader.tag_column or reader.is_tagged(source)))
    ):
        texts = reader.labeled(source), reader.all_texts([unlabeled])
        return _Inputs(*texts, sample and reader.labeled(reader.open(sample)))
    labels = Labels(source, reader, reader.tag_column)
    tested = Labels(reader.open(sample), reader, reader.tag_column) if sample else None
    if model is not None and marks_entities(model) and not reader.tag_column:
        for file in filter(None, (labels, tested)):
            file.prefer_spans()
    recognizer = getattr(model, "recognizer", None)
    splitter = recognizer.splitter_ if recognizer else None
    if labels.has_documents:
        given = Sentences(labels, reader.documents([unlabeled]), splitter, tokenizer)
        pair, target, splitter = given.labeled, given.raw, given.splitter
        written: Any = given.as_written
    else:
        pair = labels.sentences()
        tokenizer = tokenizer or skda.Tokenizer().fit(pair[0])
        target = reader.sentences([unlabeled], tokenizer, set(chain.from_iterable(pair[1])))
        written = reader.lines and reader.lines.__getitem__
    if tested and tested.has_documents:
        return _Inputs(pair, target, Sentences(tested, [], splitter, tokenizer).labeled, written)
    return _Inputs(pair, target, tested.sentences() if tested else None, written)
