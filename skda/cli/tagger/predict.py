"""``skda predict`` with a tagger."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from skda.cli.batches import in_batches, text_batches
from skda.cli.models import tags_of
from skda.cli.reading import Reader
from skda.io import (
    ConllFile,
    Documents,
    Retagger,
    Row,
    Source,
    Table,
    format_sentence,
    split_at_documents,
    tag_place,
    write_extended,
    write_text,
)


def tag(
    tagger: Any, tokenizer: Any, source: Source, reader: Reader, output: str, form: str | None
) -> None:
    """Tag a CoNLL file or raw text, and write the result."""
    if reader.is_conll(source, tags_of(tagger)):
        _tag_columns(tagger, ConllFile(source, reader.tag_column), reader, output, form)
    else:
        documents = Documents(source, reader.layout, labeled=False)
        _tag_text(tagger, tokenizer, documents, reader, output, form)


def _predict_tags(tagger: Any, sentences: list[list[str]]) -> list[list]:
    from skda.corpus import Corpus, normalize_word

    corpus = Corpus.from_sentences(sentences)
    seen = list(corpus.rename(map(normalize_word, corpus.words)))
    return list(tagger.predict(seen)) if sentences else []


def _tag_text(
    tagger: Any, tokenizer: Any, documents: Documents, reader: Reader, output: str, form: str | None
) -> None:
    def batches() -> Iterator[tuple[list[Row], list[str], list, list]]:
        for rows, texts in text_batches(documents):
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
        for blocks in in_batches(file.blocks, lambda block: sum(map(len, block.lines))):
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
