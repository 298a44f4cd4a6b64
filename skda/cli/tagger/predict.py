"""``skda predict`` with a tagger."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from typing import Any

import skda
from skda.cli.batches import in_batches, text_batches
from skda.cli.console import MistakeError
from skda.cli.models import marks_entities, tags_of
from skda.cli.reading import Reader
from skda.cli.tagger.documents import tag_documents
from skda.io import (
    ANNOTATION_FORMS,
    ConllFile,
    Document,
    Documents,
    Export,
    Retagger,
    Row,
    Source,
    Table,
    conllu_place,
    format_conllu,
    format_sentence,
    shows_tokens,
    split_at_documents,
    suffix_of,
    tag_place,
    write_documents,
    write_extended,
    write_text,
)

Batches = Iterable[tuple[list[Row], Any]]  # rows, and their texts as tagged
COLUMN_FORMS = {".conllu": "conllu", **dict.fromkeys((".conll", ".iob", ".iob2", ".bio"), "conll")}


def tag(
    tagger: Any,
    tokenizer: Any,
    source: Source,
    reader: Reader,
    output: str,
    form: str | None,
    min_confidence: float | None,
) -> None:
    """Tag a CoNLL file or raw text, and write the result."""
    form = form or COLUMN_FORMS.get(suffix_of(output))
    has_entities = marks_entities(tagger)
    if not has_entities and (min_confidence is not None or form in ANNOTATION_FORMS):
        option = f"--format {form}" if min_confidence is None else "--min-confidence"
        raise MistakeError(f"The model's tags mark no entities. Leave out {option}.")
    if min_confidence is not None and hasattr(tagger, "recognizer"):
        tagger.recognizer.set_params(threshold=min_confidence)
    # Scores take a second pass, so they are left out where nothing needs them.
    scored = min_confidence or 0 if has_entities else None
    if reader.is_conll(source, tags_of(tagger)):
        file = ConllFile(source, reader.tag_column)
        if form in (None, "tsv", "conll") or (form == "conllu" and file.is_conllu):
            _retag(tagger, file, reader, output, min_confidence)
            return
        table = Table(file.path, "lines", [], iter(()))
        batches = _sentences(tagger, (sentences for _, _, sentences in _blocks(file)), scored)
    elif shows_tokens(source):
        sentences = [Export(source).sentences()]
        table, batches = (
            Table(source.path, "lines", [], iter(())),
            _sentences(tagger, sentences, scored),
        )
        form = form or "jsonl"
    else:
        documents = Documents(source, reader.layout, labeled=False)
        table, form = (
            documents.table,
            form or ("conll" if documents.table.form == "lines" else None),
        )
        tokenizer = skda.Tokenizer("spaces") if reader.tokenized else tokenizer
        least = min_confidence if form in ("conll", "conllu") else scored
        batches = (
            (rows, tag_documents(tagger, tokenizer, texts, least))
            for rows, texts in text_batches(documents)
        )
    if form in ANNOTATION_FORMS:
        write_documents(output, annotated_documents(table, batches), form)
    elif form in ("conll", "conllu"):
        with write_text(output) as out:
            out.writelines(
                _conll(batches) if form == "conll" else conllu_sentences(batches, tagger)
            )
    else:
        names = ["tokens", "tags", *["entities"] * has_entities]
        write_extended(output, form, table, names, _cells(batches, has_entities))


def tag_tokens(tagger: Any, sentences: list[list[str]], least_score: float | None) -> Any:
    from skda.corpus import join_tokens
    from skda.entities import Segmented, with_spans, with_tags

    texts, tokens = join_tokens(sentences)
    documents = Segmented.of(texts, tokens, [()] * len(texts), len(tokens.starts) + 1)
    if hasattr(tagger, "recognizer"):
        return with_spans(documents, tagger.recognizer.predict(texts))
    return with_tags(tagger, documents, least_score)


def _blocks(file: ConllFile) -> Iterator[tuple[list, list, list]]:
    """Batches of a file's blocks, their entries and their sentences."""
    for blocks in in_batches(file.blocks, lambda block: sum(map(len, block.lines))):
        entries = list(map(file.entries, blocks))
        parts = chain.from_iterable(map(split_at_documents, blocks, entries, strict=True))
        yield blocks, entries, [[token for token, _ in part] for part in parts]


def _sentences(tagger: Any, batches: Iterable[list], least_score: float | None) -> Batches:
    for sentences in batches:
        tagged = tag_tokens(tagger, sentences, least_score)
        yield [Row(0, [text]) for text in tagged.documents.texts], tagged


def _retag(tagger: Any, file: ConllFile, reader: Reader, output: str, least: float | None) -> None:
    retagger = Retagger(file, tag_place(file, tags_of(tagger), reader.tag_column is not None))
    with write_text(output) as out:
        for blocks, entries, sentences in _blocks(file):
            flat = chain.from_iterable(tag_tokens(tagger, sentences, least).tags)
            for block, found in zip(blocks, entries, strict=True):
                out.write(retagger.block(block, found, flat))


def _conll(batches: Batches) -> Iterator[str]:
    for _, tagged in batches:
        yield from map(
            format_sentence, tagged.documents.tokens.corpus, tagged.tag_lists(), strict=True
        )


def conllu_sentences(batches: Batches, tagger: Any) -> Iterator[str]:
    numbers, column = count(1), conllu_place(tags_of(tagger))
    for _, (documents, tags, _) in batches:
        starts, ends = (tags.split(places) for places in documents.tokens[1:])
        for at, (row, own) in enumerate(zip(documents.sentence_documents(), tags, strict=True)):
            places = list(zip(starts[at], ends[at], strict=True))
            yield format_conllu(next(numbers), documents.texts[row], places, own, column)


def _cells(batches: Batches, has_entities: bool) -> Iterator[tuple[Row, Sequence]]:
    for rows, tagged in batches:
        columns = [tagged.documents.tokens.corpus, tagged.tag_lists()]
        if has_entities:
            columns.append([list(map(entity_record, row)) for row in tagged.entities])
        yield from zip(rows, zip(*columns, strict=True), strict=True)


def entity_record(entity: Any) -> dict:
    start, end, kind, text, score = entity
    return {"text": text, "type": kind, "start": start, "end": end, "score": round(score, 4)}


def annotated_documents(table: Table, batches: Batches) -> Iterator[Document]:
    """Each text with its row's other plain fields. A folder's files keep their names."""
    numbers = count(1)
    for rows, tagged in batches:
        for row, text, entities in zip(rows, tagged.documents.texts, tagged.entities, strict=True):
            name, fields = f"{next(numbers):06}", row.record or {}
            if table.form == "folder":
                name, fields = row.cells[0].removesuffix(".txt"), {"file": row.cells[0]}
            elif isinstance(fields.get("data"), dict):  # a task of Label Studio's
                fields = fields["data"]
            elif not fields:
                fields = dict(zip(table.names, row.cells, strict=False))
            plain = {k: v for k, v in fields.items() if v is not text and not isinstance(v, list)}
            plain.pop("answer", None)  # an annotator's verdict was on other spans
            yield Document(text, entities, plain, name)
