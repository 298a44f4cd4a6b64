"""Tagged sentences written as CoNLL columns."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from skda.io.conll import UNKNOWN_TAG, Block, ConllFile
from skda.io.errors import FilePath
from skda.io.labels import SPAN_TAG
from skda.io.output import write_text

_MISC = 9
_UNIVERSAL_TAGS = frozenset(
    {"ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM", "PART", "PRON", "PROPN"}
    | {"PUNCT", "SCONJ", "SYM", "VERB", "X"}
)


def write_conll(path: FilePath, sentences: Iterable[Sequence[str]], tags: Iterable) -> None:
    """Write ``token TAB tag`` lines with an empty line after each sentence, atomically.

    An unknown tag is ``_``. An empty sentence is its empty line alone.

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
        for tokens, row in zip(sentences, tags, strict=True):
            file.write(format_sentence(tokens, row))


def _spelled(tag: object) -> str:
    return UNKNOWN_TAG if tag is None else str(tag)


def format_sentence(tokens: Sequence[str], tags: Sequence) -> str:
    """One sentence's lines, and the empty one after them."""
    pairs = zip(tokens, tags, strict=True)
    return "".join([f"{token}\t{_spelled(tag)}\n" for token, tag in pairs]) + "\n"


def tag_place(file: ConllFile, tags: Collection[str], chosen: bool) -> int | None:
    """The column of CoNLL-U in which some tags belong; other files get a new one, ``None``."""
    if not file.is_conllu:
        return None
    if chosen:
        return file.tag_at
    if all(map(SPAN_TAG.fullmatch, tags)):
        return _MISC
    return file.names.index("upos" if _UNIVERSAL_TAGS.issuperset(tags) else "xpos")


def retag_block(
    file: ConllFile, block: Block, entries: list, tags: Iterator, place: int | None
) -> str:
    """A block's lines with the next ``tags`` in some column, or else in a new last one."""
    lines = []
    for number, (line, entry) in enumerate(zip(block.lines, entries, strict=True), block.start):
        if entry is not None or (number == file.header_line and place is None):
            cells = file.cells(line)
            tag = "prediction" if entry is None else _spelled(next(tags))
            if place is None:
                cells.append(tag)
            elif file.is_conllu and place == _MISC:
                kept = [part for part in cells[place].split("|") if not part.startswith("NE=")]
                cells[place] = "|".join([*kept, f"NE={tag}"]).removeprefix("_|")
            else:
                cells[place] = tag
            line = (" " if file.width > 1 and "\t" not in line else "\t").join(cells)
        lines.append(line + "\n")
    return "".join(lines) + "\n"
