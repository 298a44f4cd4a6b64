"""Any annotation tool's export as texts and spans."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

from skda.io.annotations.conll import ConllFile
from skda.io.exports.brat import brat_records, is_brat
from skda.io.exports.hugging_face import tagged_sentences, token_key
from skda.io.exports.json_tools import JsonExport, is_label_studio_task, joined_pairs, span_keys
from skda.io.exports.offsets import checked_spans, count_in_characters
from skda.io.exports.records import Record, Span, Tally
from skda.io.tables.json_records import iter_json_records, looks_like_json
from skda.io.tables.parquet import parquet_rows
from skda.io.text.errors import FilePath, InputError
from skda.io.text.guesses import GUESS_KEY, count_checked
from skda.io.text.labels import SPAN_TAG, check_spellings, common_spellings
from skda.io.text.source import Source

Annotated = tuple[list[str], list[list[Span] | None]]
_SPAN = re.compile(
    r'"start(?:_offset)?"\s*:\s*\d|\[\s*\d+,\s*\d+,\s*"|"(?:ner_tags|tokens)"\s*:\s*\['
)
_TOKENS = re.compile(r'"tokens"\s*:\s*\[\s*"')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")


def looks_like_export(source: Source) -> bool:
    """Whether a tagger's labels come as JSON or as brat's files, and so not in columns."""
    is_json = source.suffix in _JSON_SUFFIXES or looks_like_json(source.head)
    return is_json or bool(source.parquet) or source.is_folder or is_brat(source.path)


def shows_spans(source: Source) -> bool:
    """Whether an export, by its start, holds more than a label for each text."""
    if source.parquet:
        return shows_tokens(source)
    return is_brat(source.path) or (looks_like_export(source) and bool(_SPAN.search(source.head)))


def shows_tokens(source: Source) -> bool:
    """Whether a file, by its start, is JSON with lists of tokens and no text."""
    if source.parquet:
        names = parquet_rows(source.parquet, source.path)[0].names
        return "tokens" in names and "text" not in names
    has_tokens = looks_like_json(source.head) and _TOKENS.search(source.head)
    return bool(has_tokens) and not re.search(r'"text"\s*:', source.head)


class Export:
    """An annotation tool's export.

    Attributes
    ----------
    names : list of str
        After ``read``: each text's id, file name or number.
    """

    def __init__(
        self,
        source: Source,
        text_keys: Sequence[str] = (),
        tag_key: str | None = None,
        tag_names: Sequence[str] | None = None,
    ) -> None:
        self.source, self.path = source, source.path
        self._text_keys, self._tag_key, self._tag_names = text_keys, tag_key, tag_names
        self.is_brat = is_brat(source.path)
        self._rows: Sequence[tuple[int, dict]] = []
        self._info: bytes | None = None
        if source.parquet:
            schema, table = parquet_rows(source.parquet, source.path)
            self._rows = [
                (row.line, dict(zip(schema.names, row.cells, strict=True))) for row in table
            ]
            self._info = (schema.metadata or {}).get(b"huggingface")
        elif not (self.is_brat or source.is_folder):
            # A second record keeps a lone one from being taken for a table of columns.
            rows = iter_json_records(chain(source.pieces(), ["\n{}"]), source.path)
            self._rows = joined_pairs([(line, row) for line, row in rows if row])
        self._is_label_studio = any(is_label_studio_task(row) for _, row in self._rows)
        self._span_keys = [] if self._is_label_studio else span_keys(self._rows)

    @property
    def has_tokens(self) -> bool:
        """Whether it lists tokens and their tags, and no spans."""
        has_spans = self._is_label_studio or self._span_keys
        return bool(self._rows and not has_spans and token_key(self._rows[0][1]))

    def sentences(self) -> list[list[str]]:
        """The token lists, where it ``has_tokens``."""
        return [row[key] for _, row in self._rows if (key := token_key(row))]

    @cached_property
    def tagged(self) -> tuple[list, list]:
        """Sentences and their tags, where it ``has_tokens``."""
        sentences, tags = tagged_sentences(
            self.path, self._rows, self._tag_key, self._tag_names, self._info
        )
        n_checked = count_checked(self.path, [row.get(GUESS_KEY) for _, row in self._rows], tags)
        return sentences, tags[:n_checked] + [[None] * len(row) for row in tags[n_checked:]]

    def read(self) -> Annotated:
        """Each text, and its spans or ``None``."""
        if self.has_tokens:
            self.names = [str(number) for number in range(1, len(self._rows) + 1)]
            return as_documents(self.path, *self.tagged)
        tally = Tally()
        records = list(self._records(tally))
        count_in_characters(records, tally)
        tasks = defaultdict(list)
        for record in records:
            tasks[object() if record.task is None else record.task].append(record)
        spans = [_agreed_spans(group, tally) for group in tasks.values()]
        marks = [group[-1].guess_mark for group in tasks.values()]
        n_checked = count_checked(self.path, marks, spans)
        spans[n_checked:] = [None] * (len(spans) - n_checked)
        tally.tell(self.path)
        self.names = [group[0].name or str(n) for n, group in enumerate(tasks.values(), 1)]
        counts = Counter(kind for row in spans for _, _, kind in row or ())
        spelling = common_spellings(counts)
        check_spellings(spelling, self.path, "the export")
        return [group[0].text for group in tasks.values()], [
            row and [(start, end, spelling[kind]) for start, end, kind in row] for row in spans
        ]

    def _records(self, tally: Tally) -> Iterable[Record]:
        if self.is_brat:
            return brat_records(self.path, self.source.encoding, tally)
        export = JsonExport(self.path, self._rows, self._text_keys, tally)
        if self._is_label_studio:
            return export.label_studio()
        lists = [key for _, row in self._rows[:1] for key, value in row.items() if value == []]
        if keys := self._span_keys or [k for k in lists if k in ("label", "spans", "entities")]:
            return export.flat(keys)
        raise InputError(
            self.path,
            "it has no spans. Give an export of Label Studio, doccano, Prodigy, spaCy or brat "
            "with spans of text, or CoNLL columns. For a label on each text, train a classifier.",
        )


def _agreed_spans(records: list[Record], tally: Tally) -> list[Span] | None:
    """Those of the annotator who agrees most with the others, and of equals the last."""
    seen = [record for record in records if record.marks is not None]
    work: dict[object, set[Span]] = defaultdict(set)
    for record in [record for record in seen if record.is_ground_truth] or seen:
        work[record.annotator].update(checked_spans(record, tally))
    if not work:
        return None

    def agreement(own: set) -> float:
        return sum(len(own & other) / len(own | other) if own else not other for other in versions)

    versions = list(work.values())[::-1]
    best = max(versions, key=agreement)
    tally["kept one annotator's spans in {} texts where they differ"] += any(
        version != best for version in versions
    )
    return sorted(best)


def as_documents(path: FilePath, sentences: Sequence, tags: Sequence) -> Annotated:
    """Tagged sentences as texts and spans. One with an unknown tag is unlabelled."""
    from skda.corpus import character_spans, encode_tags, join_tokens

    coded = encode_tags(tags)
    if not all(map(SPAN_TAG.fullmatch, coded.words)):
        shown = ", ".join(map(str, coded.words[:5]))
        raise InputError(path, f"its tags ({shown}) mark no spans, as O, B-PER and I-PER do.")
    texts, tokens = join_tokens(sentences)
    spans = character_spans(tokens, coded)
    partial = [None in row for row in tags]
    Tally({"took {} sentences with unknown tags as raw text": sum(partial)}).tell(path)
    return texts, [None if lacks else row for row, lacks in zip(spans, partial, strict=True)]


def read_annotated(
    path: FilePath,
    text_column: str | None = None,
    *,
    tag_column: str | None = None,
    tag_names: Sequence[str] | None = None,
    encoding: str | None = None,
) -> Annotated:
    """Read documents and their spans from an annotation tool's export.

    It takes Label Studio's full and minimal JSON, the JSON Lines of doccano, Prodigy and spaCy,
    a brat folder, Hugging Face's ``tokens`` and tags, and CoNLL. One warning counts whatever
    was left out or mended.

    Parameters
    ----------
    path : str or path
        A file may be gzipped; ``-`` is standard input.
    text_column, tag_column : str, default=None
        The keys of the text and of a list of tags, where they are not evident.
    tag_names : sequence of str, default=None
        The names of tags 0, 1, 2...; by default they are read from a label.json beside the file.
    encoding : str, default=None
        Detected unless given.

    Returns
    -------
    texts : list of str
    spans : list of lists of (start, end, type), or None
        In characters, so that ``text[start:end]`` is the span. They may overlap.
        ``None`` stands for a text that nobody has annotated.

    Examples
    --------
    >>> texts, spans = read_annotated("data/news.jsonl")
    >>> start, end, kind = spans[0][0]
    >>> kind in ("PER", "LOC", "ORG")
    True
    """
    source = Source(path, encoding)
    if not looks_like_export(source):
        return as_documents(path, *ConllFile(source, tag_column).tagged_sentences())
    return Export(source, [text_column] if text_column else [], tag_column, tag_names).read()
