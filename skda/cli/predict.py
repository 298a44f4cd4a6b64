"""``skda predict``: rows are read, labelled and written a batch at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import length_hint
from typing import Any, TypeVar

import click

from skda.cli import options
from skda.cli.console import MistakeError, working_on
from skda.cli.models import load_model, tags_of
from skda.cli.reading import Reader
from skda.io import (
    OUTPUT_FORMS,
    ConllFile,
    Documents,
    Retagger,
    Row,
    Table,
    as_text,
    check_outputs,
    clean_text,
    composed,
    form_of_name,
    format_sentence,
    split_at_documents,
    tag_place,
    write_extended,
    write_text,
)

_BATCH_CHARACTERS = 2**21
_ROW_COST = 100  # so that a batch of empty rows is bounded too
_Item = TypeVar("_Item")


@click.command()
@click.argument("model", type=options.FILE)
@click.argument("file", type=options.FILE)
@options.output("OUT", required=False)
@click.option("--probabilities", is_flag=True, help="Add each class's probability.")
@click.option(
    "--format",
    "output_form",
    type=click.Choice(OUTPUT_FORMS),
    help="jsonl gives a tagger's entities with character offsets.  [default: as OUT's name "
    "says, or else like FILE]",
)
@options.tag_column
@options.tokenized
@options.tables
@options.common
def predict(
    model: str, file: str, output: str, probabilities: bool, output_form: str | None, **reading: Any
) -> None:
    """Label the documents, or tag the sentences, of FILE.

    A table or a CoNLL file comes back with a column added. Plain lines give a label a line, or
    for a tagger a token and its tag a line.
    """
    check_outputs([output], [model, file])
    reader = Reader(**reading)
    predictor, tokenizer = load_model(model)
    source = reader.open(file)
    form = output_form or form_of_name(output)
    if probabilities and (tokenizer is not None or not hasattr(predictor, "predict_proba")):
        raise MistakeError(f"{model}: it gives no class probabilities. Leave out --probabilities.")
    with working_on(model):
        if tokenizer is None:
            documents = Documents(source, reader.layout, labeled=False)
            _classify(predictor, documents, probabilities, output, form)
        elif reader.is_conll(source, tags_of(predictor)):
            _tag_columns(predictor, ConllFile(source, reader.tag_column), reader, output, form)
        else:
            documents = Documents(source, reader.layout, labeled=False)
            _tag_text(predictor, tokenizer, documents, reader, output, form)


def _batches(items: Iterable[_Item], size_of: Callable[[_Item], int]) -> Iterator[list[_Item]]:
    from skda._progress import progress

    batch, size = [], 0
    for item in progress("Predicting", items, unit=" rows"):
        batch.append(item)
        size += size_of(item) + _ROW_COST
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _text_batches(documents: Documents) -> Iterator[tuple[list[Row], list[str]]]:
    def size_of(row: Row) -> int:
        return sum(map(length_hint, row.cells)) + 20 * len(row.cells)

    for rows in _batches(documents.table.rows, size_of):
        yield rows, list(map(documents.text, rows))


def _classify(
    model: Any, documents: Documents, probabilities: bool, output: str, form: str | None
) -> None:
    names = ["prediction", *(f"p_{label}" for label in model.classes_ if probabilities)]

    def results() -> Iterator[tuple[Row, Sequence]]:
        for rows, texts in _text_batches(documents):
            texts = list(map(clean_text, texts))
            filled = list(filter(None, texts))
            columns = [model.predict(filled).tolist()] if filled else []
            if filled and probabilities:
                columns += model.predict_proba(filled).astype(float).round(6).T.tolist()
            found = zip(*columns, strict=True)
            for row, text in zip(rows, texts, strict=True):
                yield row, next(found) if text else [None] * len(names)

    table = documents.table
    if table.form != "lines" or form is not None:
        write_extended(output, form, table, names, results())
        return
    with write_text(output) as out:
        if probabilities:
            out.write("\t".join(names) + "\n")
        out.writelines("\t".join(map(as_text, cells)) + "\n" for _, cells in results())


def _predict_tags(tagger: Any, sentences: list[list[str]]) -> list[list]:
    return list(tagger.predict(list(map(composed, sentences)))) if sentences else []


def _tag_text(
    tagger: Any, tokenizer: Any, documents: Documents, reader: Reader, output: str, form: str | None
) -> None:
    def batches() -> Iterator[tuple[list[Row], list[str], list, list]]:
        for rows, texts in _text_batches(documents):
            sentences = reader.split(texts, tokenizer, documents.path, rows[0].line)
            yield rows, texts, sentences, _predict_tags(tagger, sentences)

    if documents.table.form == "lines" and form is None:
        with write_text(output) as out:
            for _, _, sentences, tags in batches():
                out.writelines(map(format_sentence, sentences, tags))
    else:
        _write_sentences(output, form, documents.table, tagger, batches())


def _tag_columns(
    tagger: Any, file: ConllFile, reader: Reader, output: str, form: str | None
) -> None:
    def batches() -> Iterator[tuple[list, list, list, list]]:
        for blocks in _batches(file.blocks, lambda block: sum(map(len, block.lines))):
            entries = list(map(file.entries, blocks))
            parts = chain.from_iterable(map(split_at_documents, blocks, entries))
            sentences = [[token for token, _ in part] for part in parts]
            yield blocks, entries, sentences, _predict_tags(tagger, sentences)

    def as_lines() -> Iterator[tuple[list[Row], list[str], list, list]]:
        for _, _, sentences, tags in batches():
            texts = list(map(" ".join, sentences))
            yield [Row(0, [text]) for text in texts], texts, sentences, tags

    if form not in (None, "tsv"):
        _write_sentences(output, form, Table(file.path, "lines", [], iter(())), tagger, as_lines())
        return
    retagger = Retagger(file, tag_place(file, tags_of(tagger), reader.tag_column is not None))
    with write_text(output) as out:
        for blocks, entries, _, tags in batches():
            flat = chain.from_iterable(tags)
            for block, found in zip(blocks, entries, strict=True):
                out.write(retagger.block(block, found, flat))


def _write_sentences(
    output: str, form: str | None, table: Table, tagger: Any, batches: Iterable[tuple]
) -> None:
    from skda.corpus import are_span_tags
    from skda.io import find_entities

    names = ["tokens", "tags", *["entities"] * are_span_tags(tags_of(tagger))]

    def results() -> Iterator[tuple[Row, Sequence]]:
        for rows, texts, sentences, tags in batches:
            entities = [find_entities(texts, sentences, tags)] if "entities" in names else []
            yield from zip(rows, zip(sentences, tags, *entities, strict=True), strict=True)

    write_extended(output, form, table, names, results())
