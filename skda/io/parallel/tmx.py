"""Translation memories in TMX 1.1 to 1.4."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from xml.parsers import expat

from skda.io.parallel.units import ParallelText, Sides, gather
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, quoted, warn
from skda.io.text.lines import iter_blocks
from skda.io.text.source import Source

# These hold the original document's markup, where <hi> holds text.
_NATIVE_CODE = frozenset({"bpt", "ept", "it", "ph", "ut"})
_OMEGAT_TAG = re.compile(r"</?[a-z]{1,3}\d+/?>")
# XML forbids control characters, but exports from Word's text have them.
_CONTROL = re.compile(
    r"[\0-\10\13\14\16-\37]|&#(?:x0*(?:1[\da-fA-F]|[0-8bcefBCEF])|0*(?:[0-8]|1[124-9]|2\d|3[01]));"
)
_DECLARATION = re.compile(rb"""<\?xml[^>]{0,80}encoding=["'](?!(?i:utf))([\w-]+)""")


def is_tmx(source: Source) -> bool:
    """Whether a file is named as TMX, or starts as XML does."""
    return source.suffix == ".tmx" or source.head.lstrip().startswith(("<?xml", "<tmx"))


def declared_encoding(path: FilePath) -> str | None:
    """The encoding that an XML file names, unless it is one of Unicode's, which show themselves."""
    found = os.path.isfile(path) and _DECLARATION.match(next(iter_blocks(path), b""))
    return found[1].decode() if found else None


def read_tmx(source: Source, sides: Sides) -> ParallelText:
    """The units that have both languages. The source is the header's, unless ``sides`` says."""
    memory = _Memory(source.path)
    memory.parse(source.pieces())
    languages = Counter(tag for _, variants in memory.units for tag in variants)
    first, second = _choose(languages, memory.source_language, sides, source.path)
    units = [
        (_variant(variants, first), _variant(variants, second), line)
        for line, variants in memory.units
    ]
    text = gather((unit for unit in units if unit[0].strip() and unit[1].strip()), source.path)
    if n_left := len(units) - len(text.lines):
        warn(source.path, f"left out {n_left:,} unit(s) that lack {first[0]} or {second[0]} text.")
    return text


class _Memory:
    """``units`` has each unit's line, and its text in each language."""

    def __init__(self, path: FilePath) -> None:
        self.path = path
        self.units: list[tuple[int, dict[str, str]]] = []
        self.source_language = self._language = ""
        self._is_tmx = self._by_omegat = False
        self._segment: list[str] | None = None
        self._code_depth = 0
        self._parser = expat.ParserCreate()

    def parse(self, pieces: Iterable[str]) -> None:
        parser = self._parser
        parser.StartElementHandler, parser.EndElementHandler = self._open, self._close
        parser.CharacterDataHandler, parser.buffer_text = self._text, True
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        try:
            for piece in _without_controls(pieces):
                parser.Parse(piece)
            parser.Parse("", True)
        except expat.ExpatError as error:
            problem = f"this is not valid XML ({expat.ErrorString(error.code)}). Export it again."
            raise InputError(self.path, problem, error.lineno) from None

    def _error(self, problem: str) -> InputError:
        return InputError(self.path, problem, self._parser.CurrentLineNumber)

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._error(f"TMX allows no entity such as {quoted(name)}. Write the text itself.")

    def _open(self, name: str, attributes: dict[str, str]) -> None:
        if not self._is_tmx and name != "tmx":
            raise self._error(f"this XML starts with {quoted(name)}. Export it as TMX.")
        self._is_tmx = True
        if self._segment is not None:
            self._text(" " * (name == "ph"))  # it may be a line break or a picture
            self._code_depth += name in _NATIVE_CODE
        elif name == "seg":
            if not (self.units and self._language):
                raise self._error("the segment has no language. Give its <tuv> an xml:lang.")
            self._segment = []
        elif name == "tuv":
            self._language = _tag(attributes.get("xml:lang") or attributes.get("lang", ""))
        elif name == "tu":
            self.units.append((self._parser.CurrentLineNumber, {}))
        elif name == "header":
            self.source_language = _tag(attributes.get("srclang", ""))
            self._by_omegat = attributes.get("creationtool", "").startswith("OmegaT")

    def _text(self, text: str) -> None:
        if self._segment is not None and not self._code_depth:
            self._segment.append(text)

    def _close(self, name: str) -> None:
        if self._segment is None:
            return
        self._code_depth -= name in _NATIVE_CODE
        if name == "seg":
            text, self._segment = "".join(self._segment), None
            if len(text) > limits.LINE_CHARACTERS:
                raise self._error(f"a segment is past {limits.LINE_CHARACTERS:,} characters.")
            text = _OMEGAT_TAG.sub("", text) if self._by_omegat else text
            self.units[-1][1].setdefault(self._language, text)


def _without_controls(pieces: Iterable[str]) -> Iterator[str]:
    held = ""  # what may be the start of a character reference
    for piece in pieces:
        text = held + piece
        cut = text.find("&", -10)
        text, held = (text, "") if cut < 0 else (text[:cut], text[cut:])
        yield _CONTROL.sub(" ", text)
    yield held


def _tag(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def _variant(variants: dict[str, str], tags: list[str]) -> str:
    return next(filter(None, map(variants.get, tags)), "")


def _choose(
    languages: Counter, declared: str, sides: Sides, path: FilePath
) -> tuple[list[str], list[str]]:
    """The file's language tags for each side, best first: "de" stands for de-AT and de-DE too."""

    def matching(wanted: str) -> list[str]:
        return sorted(tag for tag in languages if f"{tag}-".startswith(f"{wanted}-"))

    if not languages:
        raise InputError(path, "it has no translation units. Check that it is the right file.")
    if sides is not None:
        first, second = (matching(_tag(side)) for side in sides)
    else:
        own = declared if matching(declared.partition("-")[0]) else next(iter(languages))
        first = matching(own.partition("-")[0])
        if len(first) == len(languages):  # two regions of one language
            first = matching(own)[:1]
        second = sorted(languages.keys() - first)
        # Regions are not merged unasked: zh-CN and zh-TW differ in script.
        second = second if second and matching(second[0]) == second else []
    if not first or not second:
        found = ", ".join(f"{tag[:20]} ({n:,})" for tag, n in languages.most_common(30))
        raise InputError(path, f"its languages are {found}. Choose two with --sides SOURCE TARGET.")
    return first, second
