"""Tagged sentences in CoNLL columns and CoNLL-U."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from operator import itemgetter
from sys import intern

from skda.io.annotations.conll_columns import SAMPLE_LINES, UNKNOWN_TAG, ConllColumns
from skda.io.annotations.conll_lines import (
    Block,
    column_lines,
    iter_sentence_blocks,
    split_cells,
    without_empty_end,
)
from skda.io.tables.json_records import looks_like_json
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.guesses import GUESS_KEY, count_checked
from skda.io.text.labels import check_spellings, common_tag_spellings, stray_tag
from skda.io.text.source import Source

_TOKEN_ID = re.compile(r"\d+(?:[-.]\d+)?")
_METADATA = re.compile(r"# ?\w[\w .-]* =(?:\s.*)?")
_GUESS = re.compile(rf"#\s*{GUESS_KEY}\s*=\s*(\S*)")
_TOKEN_OF, _TAG_OF = itemgetter(0), itemgetter(1)


class ConllFile(ConllColumns):
    """A file's ``blocks`` of lines, which can be read once."""

    def __init__(self, source: Source, tag_column: int | str | None = None) -> None:
        source.refuse_markup()
        if looks_like_json(source.head):
            problem = "it is JSON. Here a token and its tag a line are needed; see read_annotated."
            raise InputError(source.path, problem)
        blocks, head, size = iter_sentence_blocks(column_lines(source), source.path), [], 0
        while size < SAMPLE_LINES and (block := next(blocks, None)):
            head.append(block)
            size += len(block.lines)
        self.blocks: Iterable[Block] = chain(head, blocks)
        super().__init__(source.path, head, tag_column)
        # Lines repeat, in plain files: each is split once, and equal tokens share one string.
        self._entry = lru_cache(maxsize=0 if self.numbered else 2**17)(self._parse_line)

    def cells(self, line: str) -> list[str]:
        """A token line's cells, one for each column."""
        cells = split_cells(line)
        if len(cells) > self.width:
            cells = without_empty_end(cells)
            if len(cells) > self.width:  # columns lined up with several tabs
                cells = [cell for cell in cells if cell]
            elif "\t" in line:
                cells += [""] * (self.width - len(cells))
        return cells

    def _parse_line(self, line: str) -> tuple[str, str | None] | None:
        """A line's token and tag, or None for a line that has no token."""
        cells = self.cells(line)
        if cells[0] == "-DOCSTART-" or (GUESS_KEY in line and _GUESS.search(line)):
            return None
        if line[0] == "#" and (
            self.numbered
            or _METADATA.fullmatch(line)
            or (line.startswith("# ") and len(cells) != self.width)
        ):
            return None
        if len(cells) != self.width or not cells[self.token_at]:
            raise ValueError(line)
        if self.numbered and not cells[0].isdigit() and _TOKEN_ID.fullmatch(cells[0]):
            return None
        tag = "" if self.tag_at is None else cells[self.tag_at].strip()
        if self.reads_entity_key:
            parts = (part.partition("=") for part in tag.split("|"))
            tag = next((value for key, _, value in parts if f"{key}=" == self.entity_key), "O")
        token = unicodedata.normalize("NFC", cells[self.token_at])
        return intern(token), None if tag in ("", UNKNOWN_TAG) else intern(tag)

    def entries(self, block: Block) -> list[tuple[str, str | None] | None]:
        """For each line of a block, its token and tag, or None where it has no token."""
        skipped = min(max(self.header_line - block.start + 1, 0), len(block.lines))
        try:
            return [*[None] * skipped, *map(self._entry, block.lines[skipped:])]
        except ValueError as error:
            line = error.args[0]
            raise InputError(
                self.path,
                f"expected {self.width} columns with a token, as on the other lines, but found "
                f"{quoted(line)}. Part columns with tabs, and write {UNKNOWN_TAG} for a tag that "
                "is not known.",
                block.start + block.lines.index(line, skipped),
            ) from None

    def read(self) -> tuple[list[list[str]], list[list[str | None]]]:
        """Every sentence, and its tags as they are written."""
        sentences, tags = [], []
        first_lines = self._first_lines = dict[str | None, int]()
        self._guess_marks: list[str | None] = []
        for block in self.blocks:
            for part in split_at_documents(block, entries := self.entries(block)):
                self._guess_marks.append(None if all(entries) else _guess_mark(block))
                sentences.append(list(map(_TOKEN_OF, part)))
                tags.append(list(map(_TAG_OF, part)))
                if not all(map(first_lines.__contains__, tags[-1])):
                    for line, entry in enumerate(entries, block.start):
                        first_lines.setdefault(entry and entry[1], line)
        return sentences, tags

    def tagged_sentences(self) -> tuple[list[list[str]], list[list[str | None]]]:
        """Every sentence, and its tags with one spelling for each; there must be some."""
        sentences, tags = self.read()
        n_checked = count_checked(self.path, self._guess_marks, tags)
        tags[n_checked:] = [[None] * len(row) for row in tags[n_checked:]]
        counts = Counter(chain.from_iterable(tags))
        counts.pop(None, None)
        if not counts:
            raise InputError(
                self.path,
                "it has no tags. Give each line a token and its tag, or choose --tag-column.",
            )
        spelling: dict = common_tag_spellings(counts)  # type: ignore[arg-type]
        if set(spelling.values()) <= set(counts) and (tag := stray_tag(counts)):  # type: ignore[arg-type]
            problem = f"the tag {quoted(tag)} is not like the others. Write O, B-TYPE or I-TYPE."
            raise InputError(self.path, problem, self._first_lines[tag])
        if check_spellings(spelling, self.path, "--tag-column"):
            tags = [list(map(spelling.get, row)) for row in tags]
        return sentences, tags


def _guess_mark(block: Block) -> str | None:
    return next((found[1] for found in map(_GUESS.search, block.lines) if found), None)


def split_at_documents(block: Block, entries: list) -> list[list[tuple[str, str | None]]]:
    """A block's sentences: one, unless a ``-DOCSTART-`` line with no empty line parts it."""
    if all(entries):
        return [entries]
    parts: list[list] = [[]]
    for line, entry in zip(block.lines, entries, strict=True):
        if entry is not None:
            parts[-1].append(entry)
        elif line.startswith("-DOCSTART-"):
            parts.append([])
    return [part for part in parts if part]


def read_conll(
    path: FilePath,
    tag_column: int | str | None = None,
    *,
    encoding: str | None = None,
    sheet: str | None = None,
) -> tuple[list[list[str]], list[list[str | None]]]:
    """Read tagged sentences from CoNLL columns or CoNLL-U.

    Parameters
    ----------
    path : str or path
        It may be gzipped; ``-`` is standard input.
    tag_column : int or str, default=None
        The column's number, **counted from 1** (or from -1 at the end), or its name in a header
        or in CoNLL-U, such as ``"xpos"``, or ``"ne"`` for the ``NE=`` in MISC. The default is the
        first of those in CoNLL-U that is filled, UPOS first; elsewhere it is the last
        column of span tags, or else the last column.
    encoding, sheet : str, default=None
        Detected unless given.

    Returns
    -------
    sentences : list of lists of str
    tags : list of lists of str or None
        ``None`` where the file has ``_`` or an empty cell.

    Examples
    --------
    >>> sentences, tags = read_conll("data/news.conll")
    >>> len(sentences[0]) == len(tags[0])
    True
    """
    return ConllFile(Source(path, encoding, sheet), tag_column).tagged_sentences()
