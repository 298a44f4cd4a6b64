"""``skda select`` with a tagger. Its guesses stand in place, each row's with their checksum."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain
from typing import Any

import skda
from skda.cli.console import MistakeError
from skda.cli.models import marks_entities, tags_of
from skda.cli.reading import Reader
from skda.cli.tagger.documents import tag_documents
from skda.cli.tagger.predict import (
    COLUMN_FORMS,
    annotated_documents,
    conllu_sentences,
    entity_record,
    tag_tokens,
)
from skda.io import (
    ANNOTATION_FORMS,
    GUESS_KEY,
    Block,
    ConllFile,
    Export,
    Pool,
    Retagger,
    Row,
    Source,
    Table,
    as_text,
    clean_text,
    format_sentence,
    guess_mark,
    shows_spans,
    shows_tokens,
    split_at_documents,
    suffix_of,
    tag_place,
    write_documents,
    write_extended,
    write_table,
    write_text,
)

_ADVICE = "Correct them from the top down: the rows after your last correction stay raw text."
_OPENING = 12  # characters


def select_sentences(
    tagger: Any,
    reader: Reader,
    pool: str,
    others: Sequence[Sequence[str]],
    choose: Callable,
    output: str,
    form: str | None,
    tokenizer: Any,
) -> tuple[int, str]:
    """Write the chosen rows. Returns their number, and what to do with them."""
    form, has_entities = form or COLUMN_FORMS.get(suffix_of(output)), marks_entities(tagger)
    if form in ANNOTATION_FORMS and not has_entities:
        raise MistakeError(f"The model's tags mark no entities. Leave out --format {form}.")
    source, skipped = reader.open(pool), list(map(reader.documents, others))
    tokenizer = skda.Tokenizer("spaces") if reader.tokenized else tokenizer
    least_score = 0 if has_entities else None
    file = (
        ConllFile(source, reader.tag_column) if reader.is_conll(source, tags_of(tagger)) else None
    )
    if file or shows_tokens(source):
        if file:
            blocks, sentences, has_label = _sentence_blocks(file, tagger, reader)
        else:
            sentences = Export(source).sentences()
            has_label = [False] * len(sentences)
        skipped = [list(tokenizer.transform(own)) for own in skipped]
        chosen = choose(tagger, sentences, has_label, skipped)
        tagged = tag_tokens(tagger, [sentences[at] for at in chosen], least_score)
        if file and (form in (None, "tsv", "conll") or (form == "conllu" and file.is_conllu)):
            place = tag_place(file, tags_of(tagger), reader.tag_column is not None)
            _write_text(output, _own_lines(file, place, [blocks[at] for at in chosen], tagged))
            return len(chosen), _ADVICE
        table, form = Table(pool, "lines", [], iter(())), form or "jsonl"
        rows, has_spans = [Row(0, [text]) for text in tagged.documents.texts], False
        documents = None
    else:
        documents = Pool(source, reader.layout)
        table, rows = documents.table, documents.rows
        texts = list(map(documents.text, rows))
        model = getattr(tagger, "recognizer", None) or skda.DomainPipeline(
            [("tokenizer", tokenizer), ("tagger", tagger)]
        )
        annotated = _annotated_texts(source, reader)
        has_label = [text in annotated for text in texts]
        skipped[1] += _made_of([*chain(*skipped)], texts)
        chosen = choose(model, texts, has_label, skipped)
        rows, has_spans = [rows[at] for at in chosen], has_entities
        tagged = tag_documents(tagger, tokenizer, [texts[at] for at in chosen], least_score)
        form = _default_form(documents, form, hasattr(tagger, "recognizer"), has_entities)

    if form in ANNOTATION_FORMS:
        write_documents(output, _marked(annotated_documents(table, [(rows, tagged)])), form)
    elif form in ("json", "jsonl", "parquet"):
        columns = _guess_columns(tagged, has_spans)
        if documents and (documents.text_at[1:] or table.form == "folder"):
            columns = {"text": tagged.documents.texts} | columns  # which the offsets count in
        pairs = zip(rows, zip(*columns.values(), strict=True), strict=True)
        write_extended(output, form, table, list(columns), pairs)
    else:
        bare = tagged._replace(entities=[()] * len(rows))  # only the rows' fields are wanted
        _write_columns(output, form, tagged, tagger, annotated_documents(table, [(rows, bare)]))
    return len(chosen), "Submit each task that you check." if form == "label-studio" else _ADVICE


def _default_form(documents: Pool, form: str | None, of_documents: bool, spans: bool) -> str:
    table = documents.table
    if spans and documents.holds_tasks and form in (None, "json", "jsonl"):
        return "label-studio"
    if form or table.form in ("json", "parquet"):
        return form or ("json" if table.is_array else "jsonl")
    return "jsonl" if of_documents else "conll"


def _annotated_texts(source: Source, reader: Reader) -> set[str]:
    """The texts that have spans, if the pool is an export. A pipe cannot be read again."""
    if source.path == "-" or not shows_spans(source):
        return set()
    texts, spans = Export(reader.open(str(source.path)), reader.layout.text_columns).read()
    return {text for text, row in zip(texts, spans, strict=True) if row}


def _made_of(sentences: list[str], texts: list[str]) -> list[str]:
    """The texts that are a run of the sentences, as a file of columns holds a document."""

    def unspaced(text: str) -> str:
        return "".join(clean_text(text).split())

    parts = list(map(unspaced, sentences))
    joined, cuts = "".join(parts), {0, *accumulate(map(len, parts))}
    starts = defaultdict(list)
    for cut in cuts:
        starts[joined[cut : cut + _OPENING]].append(cut)

    def is_run(key: str) -> bool:
        places = starts.get(key[:_OPENING], ())
        return any(at + len(key) in cuts and joined.startswith(key, at) for at in places)

    return [text for text in texts if is_run(unspaced(text))] if sentences else []


def _sentence_blocks(file: ConllFile, tagger: Any, reader: Reader) -> tuple[list, list, list]:
    """Each sentence's lines with their entries, its tokens, and whether it has the model's tags."""
    if marks_entities(tagger) and not reader.tag_column:
        file.prefer_spans()
    blocks, sentences, has_label, known = [], [], [], set(tags_of(tagger))
    for block in file.blocks:
        entries = file.entries(block)
        token_lines = (line for line, entry in zip(block.lines, entries, strict=True) if entry)
        for part in split_at_documents(block, entries):
            own = [next(token_lines) for _ in part], part
            blocks.append((block.lines, entries) if file.is_conllu else own)
            sentences.append([token for token, _ in part])
            has_label.append(any(tag in known for _, tag in part))
    return blocks, sentences, has_label


def _comment(tags: Sequence) -> str:
    return f"# {GUESS_KEY} = {guess_mark(tags)}"


def _own_lines(file: ConllFile, place: int | None, blocks: list, tagged: Any) -> Iterator[str]:
    if file.names and not file.is_conllu:
        names = ("_".join(name.split()) or "_" for name in [*file.names, "tag"])
        yield f"# global.columns = {' '.join(names)}\n"
    retagger = Retagger(file, place)
    for (lines, entries), tags in zip(blocks, tagged.tag_lists(), strict=True):
        # Numbered past any header, which these lines no longer have.
        block = Block(file.header_line + 1, lines)
        yield f"{_comment(tags)}\n{retagger.block(block, entries, iter(tags))}"


def _write_text(output: str, pieces: Iterator[str]) -> None:
    with write_text(output) as out:
        out.writelines(pieces)


def _write_columns(output: str, form: str, tagged: Any, tagger: Any, documents: Iterator) -> None:
    """A token a line or a row, since spans cannot be corrected in one cell."""
    tokens, tags = tagged.documents.tokens.corpus, tagged.tag_lists()
    notes = [list(_notes(document.fields)) for document in documents]
    if form == "conllu" or hasattr(tagger, "recognizer"):
        notes = [notes[row] for row in tagged.documents.sentence_documents()]
        tags = list(tagged.tags)
        tokens = type(tokens)(tokens.words, tokens.ids, tagged.tags.offsets)
    comments = [[_comment(own), *others] for own, others in zip(tags, notes, strict=True)]
    if form in ("csv", "xlsx"):
        rows = chain.from_iterable(
            [*([line, None] for line in top), *zip(words, own, strict=True), [None, None]]
            for top, words, own in zip(comments, tokens, tags, strict=True)
        )
        write_table(output, form, ["token", "tag"], rows)
        return
    if form == "conllu":
        sentences = conllu_sentences([([], tagged)], tagger)
    else:
        sentences = map(format_sentence, tokens, tags, strict=True)
    pairs = zip(comments, sentences, strict=True)
    _write_text(output, ("\n".join([*top, lines]) for top, lines in pairs))


def _notes(fields: dict) -> Iterator[str]:
    """A row's other cells as comments, each on one line."""
    for key, value in fields.items():
        name = re.sub(r"\W+", "_", key) or "_"
        yield f"# {name} = {' '.join(as_text(value).split())}".rstrip()


def _guess_columns(tagged: Any, has_spans: bool) -> dict[str, Sequence]:
    """Spans or else tags, but not both: only one of them would get corrected."""
    if has_spans:
        entities = [list(map(entity_record, row)) for row in tagged.entities]
        return {"entities": entities, GUESS_KEY: list(map(guess_mark, tagged.entities))}
    tokens, tags = list(tagged.documents.tokens.corpus), tagged.tag_lists()
    return {"tokens": tokens, "tags": tags, GUESS_KEY: list(map(guess_mark, tags))}


def _marked(documents: Iterator) -> Iterator:
    """The documents with their checksums, and names that sort as they are to be corrected."""
    for rank, document in enumerate(documents, 1):
        name = "-".join(dict.fromkeys([f"{rank:06}", document.name.replace("/", "-")]))
        fields = document.fields | {GUESS_KEY: guess_mark(document.entities)}
        yield document._replace(fields=fields, name=name)
