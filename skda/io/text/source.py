"""A file that is read once, as standard input must be, but whose start can be looked at first."""

import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath

from skda.io.text import limits
from skda.io.text.errors import STANDARD_STREAM, FilePath, InputError
from skda.io.text.lines import iter_blocks, iter_text, split_lines, with_line_feeds

_HEAD_CHARACTERS = 2**16
_HEAD_LINES = 1000
_ZIP_MAGIC = b"PK\x03\x04"
_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"
_PARQUET_MAGIC = b"PAR1\x15"
_OTHER_MAGIC = {
    b"%PDF-": "a PDF file. Save its text first",
    b"{\\rtf": "an RTF file. Save it as plain text",
    b"SQLite format 3\0": "a database. Export a table as CSV",
    b"ARROW1\0": "an Arrow file. Save it as Parquet or CSV",
    b"BZh91AY": "packed with bzip2. Unpack it, or use gzip",
    b"\xfd7zXZ": "packed with xz. Unpack it, or use gzip",
    b"\x28\xb5\x2f\xfd": "packed with zstd. Unpack it, or use gzip",
    _OLD_OFFICE_MAGIC: "an old or password-protected Office file. Save it as .xlsx or CSV",
}
# Each kind of markup by its suffixes, and by how it starts under any name.
_MARKUP = {
    "HTML": ((".html", ".htm"), r"(<\?xml[^>]*>\s*)?<(!doctype html|html[\s>])"),
    "TMX, which skda project reads": ((".tmx",), r"(<[?!][^>]*>\s*)*<tmx\b"),
    "XML": ((".xml", ".xlf", ".xliff"), r"<\?xml|<!doctype|<([\w:-]+)( [^<>]*)?>\s*\n\s*<\w"),
    "brat's annotations of a .txt file": ((".ann",), r"T\d+\t\S+ \d+ \d+[\d; ]*\t"),
    "subtitles": ((".srt", ".vtt"), r"WEBVTT\n|\d+\n[\d:,]+ --> "),
}


def suffix_of(path: FilePath) -> str:
    """A file name's suffix in lower case, not counting ``.gz``."""
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


class Source:
    """A text file, a workbook, a Parquet file or a folder.

    Attributes
    ----------
    workbook : bytes or None
        The content, if it is an .xlsx file.
    parquet : path, bytes or None
        A Parquet file, or its content if that came packed or through a pipe.
    head : str
        The start of the text.
    head_lines : list of str
        The first whole lines.
    """

    def __init__(
        self, path: FilePath, encoding: str | None = None, sheet: str | None = None
    ) -> None:
        self.path, self.suffix, self.encoding = path, suffix_of(path), encoding
        self.sheet = sheet
        self.is_folder = os.path.isdir(path)
        self.workbook: bytes | None = None
        self.parquet: FilePath | bytes | None = None
        self._start = ""
        self._rest: Iterator[str] = iter(())
        if not self.is_folder:
            self._open()
        self.head = with_line_feeds(self._start)
        self.head_lines = self.head.split("\n", _HEAD_LINES)
        if len(self.head_lines) > 1 and len(self._start) >= _HEAD_CHARACTERS:
            self.head_lines.pop()
        del self.head_lines[_HEAD_LINES:]

    def _open(self) -> None:
        blocks = iter_blocks(self.path)
        first = next(blocks, b"")
        for magic, kind in _OTHER_MAGIC.items():
            if first.startswith(magic):
                raise InputError(self.path, f"this is {kind}.")
        if first.startswith(_PARQUET_MAGIC):
            is_plain = os.path.isfile(self.path) and self.path != STANDARD_STREAM
            if is_plain:
                with open(self.path, "rb") as file:
                    is_plain = file.read(4) == first[:4]
            self.parquet = self.path if is_plain else first + b"".join(blocks)
            return
        if first.startswith(_ZIP_MAGIC):
            self.workbook = first + b"".join(blocks)
            return
        self._rest = iter_text(chain([first], blocks), self.path, self.encoding)
        for piece in self._rest:
            self._start += piece
            n_lines = max(map(self._start.count, "\r\n"))
            enough = len(self._start) >= _HEAD_CHARACTERS and n_lines > 2
            if enough or len(self._start) > limits.LINE_CHARACTERS:
                break

    def refuse_markup(self, but_html: bool = False) -> None:
        """Refuse a file whose markup would pass for prose."""
        for kind, (suffixes, start) in _MARKUP.items():
            if self.suffix in suffixes or re.match(start, self.head[:2000].lstrip(), re.IGNORECASE):
                if but_html and kind == "HTML":
                    return
                remedy = "Give the text alone, or to read it as it is, --input-format lines."
                raise InputError(self.path, f"this is {kind}. {remedy}")

    def pieces(self, as_written: bool = False) -> Iterator[str]:
        """The whole text in pieces, with line feeds or else the file's own line endings."""
        if self.is_folder:
            raise InputError(self.path, "this is a folder. Give a file.")
        if self.workbook is not None or self.parquet is not None:
            kind = "a Parquet file" if self.workbook is None else "a workbook or a zip archive"
            raise InputError(self.path, f"this is {kind}, where text is needed. Save it as text.")
        pieces = chain([self._start], self._rest)
        return pieces if as_written else map(with_line_feeds, pieces)

    def lines(self, as_written: bool = False) -> Iterator[str]:
        """The whole text in lines; ``as_written`` leaves CR and CRLF at their ends."""
        return split_lines(self.pieces(as_written), self.path)
