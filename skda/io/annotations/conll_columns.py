"""Whether a file has a token a line, and which of its columns hold the tokens and the tags."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import chain, islice

from skda.io.annotations.conll_lines import (
    TOKEN_HEADERS,
    Block,
    are_numbered,
    column_lines,
    sentence_id_place,
    split_cells,
    without_empty_end,
)
from skda.io.tables.json_records import looks_like_json
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.guesses import GUESS_KEY
from skda.io.text.labels import SPAN_TAG, label_key
from skda.io.text.source import Source, suffix_of

UNKNOWN_TAG = "_"
_CONLLU = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
_TAG_HEADERS = {"tag", "tags", "label", "labels", "ner", "pos"}
GLOBAL_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.+)")  # as CoNLL-U Plus begins
_ENTITY_KEY = re.compile(r"(?:^|\|)(NER?=|name=)(?:O$|O\||[BIESLUM]-)")
SAMPLE_LINES = 2000
_SUFFIXES = {".conll", ".conllu", ".iob", ".iob2", ".bio"}


def refuse_columns(path: FilePath, needed: str) -> None:
    """Refuse a file that is named as CoNLL, whose lines would each pass for a text."""
    if suffix_of(path) in _SUFFIXES:
        raise InputError(path, f"it has a token a line, as for a tagger. {needed}")


def looks_like_conll(source: Source, known_tags: Collection[str] = ()) -> bool:
    """Whether a file has a token a line rather than a sentence a line."""
    if source.suffix in _SUFFIXES or sentence_id_place(source.head_lines[0]) is not None:
        return True
    if GLOBAL_COLUMNS.match(source.head):
        return True
    top = islice(column_lines(source), 2) if source.workbook else source.head_lines[:2]
    if any(line.lstrip('"').startswith(f"# {GUESS_KEY}") for line in top):
        return True
    if looks_like_json(source.head):
        return False
    lines = "\n".join(source.head_lines).strip().split("\n")
    rows = [split_cells(line) for line in lines if line.strip() and not line.startswith("#")]
    if not rows:
        return False
    width, count = Counter(map(len, rows)).most_common(1)[0]
    if count < 0.9 * len(rows):
        return False
    has_tabs = "\t" in source.head
    if has_tabs and width > 2 and are_numbered(rows) and (width == len(_CONLLU) or "" in lines):
        return True
    # A sentence may end in "." or "A", which are also tags.
    lettered = {tag for tag in known_tags if tag and any(map(str.isalpha, tag))}
    tagged = Counter(at for row in rows for at in range(1, len(row)) if row[at] in lettered)
    if max(tagged.values(), default=0) > max(len(rows) / 2, not has_tabs):
        return True
    # Otherwise: runs of lines between empty ones, each line a few short cells that end in a tag.
    gaps = sum(not line.strip() for line in lines)
    cells = list(chain.from_iterable(rows))
    ends = [row[-1] for row in rows]
    if width > 1 and len(set(ends)) > len(ends) / 2 and sum(map(str.islower, ends)) > len(ends) / 2:
        return False
    return 0 < gaps < len(rows) / 2 and sum(map(len, cells)) < 8 * len(cells)


class ConllColumns:
    """What a file's first lines show.

    Attributes
    ----------
    width : int
        The number of columns.
    names : list of str
        The columns' names in lower case, if the file has a header or is CoNLL-U.
    token_at, tag_at : int
        Places among the columns, from 0; ``tag_at`` is ``None`` in a file of bare tokens.
    entity_key : str or None
        What stands before span tags in CoNLL-U's MISC column, such as ``NE=``, if it has some.
    """

    def __init__(self, path: FilePath, head: list[Block], tag_column: int | str | None) -> None:
        self.path = path
        rows = self._sample_rows(head)
        self.width = Counter(map(len, rows.values())).most_common(1)[0][0]
        self.names: list[str] = []
        self.header_line = 0
        if declared := GLOBAL_COLUMNS.match(head[0].lines[0]):
            self.names, body = declared[1].lower().split(), list(rows.values())
            self.width = len(self.names)
        else:
            body = self._take_header(rows)
        self.numbered = (
            self.names[:1] == ["id"] if declared else self.width > 2 and are_numbered(body)
        )
        self.is_conllu = self.numbered and self.width == len(_CONLLU)
        self.is_conllu &= not declared or self.names == _CONLLU
        if self.is_conllu:
            self.names = _CONLLU
        keys = (_ENTITY_KEY.search("".join(row[self._misc :][:1])) for row in body)
        self.entity_key = next((key[1] for key in keys if key), None)
        named = [at for at, name in enumerate(self.names) if name in TOKEN_HEADERS]
        self.token_at = named[0] if named else int(self.numbered)
        if self.width == 2 and _has_tags_first(body):
            self.token_at, tag_column = 1, tag_column or 1
        self._check_tokens(body)
        self.tag_at = self._default_tag(body) if tag_column is None else self._find(tag_column)

    @property
    def _misc(self) -> int:
        return self.names.index("misc") if "misc" in self.names else self.width

    @property
    def reads_entity_key(self) -> bool:
        """Whether the tags are the span tags inside MISC."""
        return self.entity_key is not None and self.tag_at == self._misc

    def prefer_spans(self) -> None:
        """Take the span tags inside MISC, if there are some."""
        if self.entity_key is not None:
            self.tag_at = self._misc

    def _sample_rows(self, head: list[Block]) -> dict[int, list[str]]:
        rows = {
            number: without_empty_end(split_cells(line))
            for start, lines in head
            for number, line in enumerate(lines[:SAMPLE_LINES], start)
            if not line.startswith(("#", "-DOCSTART-"))
        }
        if not rows:
            problem = "it has no sentences. Give a token a line, with an empty line between them."
            raise InputError(self.path, problem)
        return rows

    def _take_header(self, rows: dict[int, list[str]]) -> list[list[str]]:
        """Note a header, perhaps under a title, and return the rows below it."""
        for number, cells in list(rows.items())[:5]:
            names = [label_key(cell) for cell in cells]
            below = [row for at, row in rows.items() if at > number]
            if len(cells) < 2 or TOKEN_HEADERS.isdisjoint(names):
                continue
            # "word NN" is no header: a header has a known name or stands alone, and never recurs.
            stands_out = not _TAG_HEADERS.isdisjoint(names) or (
                number == 1 and number + 1 not in rows and cells[-1].islower()
            )
            if stands_out and not any(row[1:] == cells[1:] for row in below):
                self.names, self.header_line, self.width = names, number, len(cells)
                return below
        return list(rows.values())

    def _check_tokens(self, rows: list[list[str]]) -> None:
        tokens = ["".join(row[self.token_at :][:1]) for row in rows]
        if sum(token.count(" ") > 1 for token in tokens) > len(rows) / 2:
            problem = "it has a text a row, as for a classifier. A tagger needs a token a line."
        elif self.width > 3 and sum(len(row) == self.width for row in rows) < len(rows) / 2:
            problem = (
                "it seems to have a sentence a line. Give a token and its tag a line, with an "
                "empty line after each sentence."
            )
        elif self.width > 2 and len(rows) > 20 and all(map(str.isdecimal, tokens)):
            problem = (
                f"column {self.token_at + 1} holds numbers, not tokens. Name the columns in a "
                "first line, such as sentence_id, token, tag."
            )
        else:
            return
        raise InputError(self.path, problem)

    def _default_tag(self, rows: list[list[str]]) -> int | None:
        for at in range(self.width - 1, self.token_at, -1):
            if not self.is_conllu and _span_tags_in(rows, at):
                return at
        named = [self.names.index(name) for name in ("upos", "xpos") if name in self.names]
        if named and (self.is_conllu or (self.numbered and not self.header_line)):
            filled = [at for at in named if any(row[at:][:1] != [UNKNOWN_TAG] for row in rows)]
            return [*filled, *[self._misc] * bool(self.entity_key), *named][0]
        return self.width - 1 if self.width - 1 > self.token_at else None

    def _find(self, column: int | str) -> int:
        key = label_key(column)
        if key in self.names:
            at = self.names.index(key)
        elif self.entity_key and key in ("ne", "ner", self.entity_key[:-1]):
            at = self._misc
        elif re.fullmatch(r"-?[0-9]{1,9}", key):
            at = int(key) - 1 if int(key) >= 0 else self.width + int(key)
        else:
            at = -1
        if not 0 <= at < self.width or at == self.token_at:
            names = f", or one of {', '.join(self.names)}" if self.names else ""
            raise InputError(
                self.path,
                f"column {quoted(column)} holds no tags. There are {self.width} columns, counted "
                f"from 1, with the tokens in column {self.token_at + 1}. "
                f"Give --tag-column the number of another{names}.",
            )
        return at


def _span_tags_in(rows: list[list[str]], at: int) -> set[str]:
    """A column's known values, if they are all span tags."""
    values = {row[at] for row in rows if len(row) > at} - {"", UNKNOWN_TAG}
    return values if all(map(SPAN_TAG.fullmatch, values)) else set()


def _has_tags_first(rows: list[list[str]]) -> bool:
    tags = _span_tags_in(rows, 0)
    return "O" in tags and len(tags) > 1 and not _span_tags_in(rows, 1)
