"""Tagged sentences written as CoNLL columns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import lru_cache

from skda.io.annotations.conll import ConllFile
from skda.io.annotations.conll_columns import GLOBAL_COLUMNS, UNKNOWN_TAG
from skda.io.annotations.conll_lines import Block
from skda.io.text.errors import FilePath
from skda.io.text.labels import SPAN_TAG
from skda.io.text.output import write_text

_UPOS, _XPOS, _MISC = 3, 4, 9
_UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


def write_conll(path: FilePath, sentences: Iterable[Sequence[str]], tags: Iterable) -> None:
    """Write ``token TAB tag`` lines with an empty line after each sentence, atomically.

    An unknown tag is ``_``, as is each tag of an unlabelled sentence.
    An empty sentence is its empty line alone.

    Examples
    --------
    >>> import tempfile
    >>> from skda.io import read_conll
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_conll(f"{folder}/tagged.conll", [["Ana", "ran"]], [["B-PER", None]])
    ...     read_conll(f"{folder}/tagged.conll")
    ([['Ana', 'ran']], [['B-PER', None]])
    """
    with write_text(path) as file:
        for number, (tokens, row) in enumerate(zip(sentences, tags, strict=True)):
            row = [None] * len(tokens) if row is None else row
            if isinstance(tokens, str) or len(tokens) != len(row):
                raise ValueError(f"Sentence {number} must be a list of tokens with a tag for each.")
            lines = format_sentence(tokens, row)
            if sum(map(lines.count, "\t\n\r")) != 2 * len(row) + 1 or "" in tokens:
                raise ValueError(
                    f"Sentence {number} has an empty token, or a token or tag with a tab or a line "
                    "break in it, which CoNLL columns cannot hold."
                )
            file.write(lines)


def _spelled(tag: object) -> str:
    return UNKNOWN_TAG if tag is None else str(tag)


def format_sentence(tokens: Sequence[str], tags: Sequence) -> str:
    """One sentence's lines, and the empty one after them."""
    pairs = zip(tokens, map(_spelled, tags) if None in tags else tags, strict=True)
    return "".join([f"{token}\t{tag}\n" for token, tag in pairs]) + "\n"


def tag_place(file: ConllFile, tags: Collection[str], chosen: bool) -> int | None:
    """The column of CoNLL-U in which some tags belong; other files get a new one, ``None``."""
    if not file.is_conllu:
        return None
    return file.tag_at if chosen else conllu_place(tags)


def conllu_place(tags: Collection[str]) -> int:
    """MISC for span tags, UPOS for the universal parts of speech, and else XPOS."""
    if all(map(SPAN_TAG.fullmatch, tags)):
        return _MISC
    return _UPOS if _UNIVERSAL_TAGS.issuperset(tags) else _XPOS


def format_conllu(number: int, text: str, places: Sequence, tags: Sequence, column: int) -> str:
    """One sentence in CoNLL-U, from its tokens' starts and ends in a text."""
    sentence = " ".join(text[places[0][0] : places[-1][1]].split())
    lines = [f"# sent_id = {number}", f"# text = {sentence}"]
    for at, ((start, end), tag) in enumerate(zip(places, tags, strict=True), 1):
        cells = [str(at), " ".join(text[start:end].split()) or UNKNOWN_TAG, *[UNKNOWN_TAG] * 8]
        is_tight = at < len(places) and not any(map(str.isspace, text[end : places[at][0]]))
        cells[column] = _spelled(tag)
        notes = [f"NE={_spelled(tag)}"] * (column == _MISC) + ["SpaceAfter=No"] * is_tight
        cells[_MISC] = "|".join(notes) or UNKNOWN_TAG
        lines.append("\t".join(cells))
    return "\n".join(lines) + "\n\n"


class Retagger:
    """Writes a file's blocks again with new tags, in some column or else in a new last one."""

    def __init__(self, file: ConllFile, place: int | None) -> None:
        self._file, self._place = file, place
        self._line = lru_cache(maxsize=0 if file.numbered else 2**16)(self._retag_line)

    def _retag_line(self, line: str, tag: object) -> str:
        cells, place = self._file.cells(line), self._place
        if place is None:
            cells.append(_spelled(tag))
        elif self._file.names[place:][:1] == ["misc"] and self._file.numbered:
            key = self._file.entity_key or "NE="
            kept = [part for part in cells[place].split("|") if not part.startswith(key)]
            cells[place] = "|".join([*kept, key + _spelled(tag)]).removeprefix("_|")
        else:
            cells[place] = _spelled(tag)
        return (" " if self._file.width > 1 and "\t" not in line else "\t").join(cells)

    def block(self, block: Block, entries: list, tags: Iterator) -> str:
        """A block's lines, whose tokens take the next ``tags``, and the empty one after them."""
        pairs = zip(block.lines, entries, strict=True)
        lines = [self._line(line, next(tags)) if entry else line for line, entry in pairs]
        if self._place is None and GLOBAL_COLUMNS.match(lines[0]):
            lines[0] = f"{lines[0].rstrip()} SKDA:PREDICTION"
        header = self._file.header_line - block.start
        if self._place is None and 0 <= header < len(lines):
            lines[header] = self._line(lines[header], "prediction")
        return "\n".join(lines) + "\n\n"
