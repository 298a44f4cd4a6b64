"""A file that is read once, as standard input must be, but whose start can be looked at first."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import PurePath

from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError
from skda.io.text.lines import iter_blocks, iter_text, split_lines

_HEAD_CHARACTERS = 2**16
_HEAD_LINES = 1000
_ZIP_MAGIC = b"PK\x03\x04"
_OLD_OFFICE_MAGIC = b"\xd0\xcf\x11\xe0"


def suffix_of(path: FilePath) -> str:
    """A file name's suffix in lower case, not counting ``.gz``."""
    return PurePath(os.fspath(path).lower().removesuffix(".gz")).suffix


class Source:
    """A text file, a workbook or a folder.

    Attributes
    ----------
    workbook : bytes or None
        The content, if it is an .xlsx file.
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
        self.head = ""
        self._rest: Iterator[str] = iter(())
        if not self.is_folder:
            self._open()
        self.head_lines = self.head.split("\n", _HEAD_LINES)
        if len(self.head_lines) > 1 and len(self.head) >= _HEAD_CHARACTERS:
            self.head_lines.pop()
        del self.head_lines[_HEAD_LINES:]

    def _open(self) -> None:
        blocks = iter_blocks(self.path)
        first = next(blocks, b"")
        if first.startswith(_OLD_OFFICE_MAGIC):
            problem = "this is an old or password-protected Office file. Save it as .xlsx or CSV."
            raise InputError(self.path, problem)
        if first.startswith(_ZIP_MAGIC):
            self.workbook = first + b"".join(blocks)
            return
        self._rest = iter_text(chain([first], blocks), self.path, self.encoding)
        for piece in self._rest:
            self.head += piece
            enough = len(self.head) >= _HEAD_CHARACTERS and self.head.count("\n") > 2
            if enough or len(self.head) > limits.LINE_CHARACTERS:
                break

    def pieces(self) -> Iterator[str]:
        """The whole text, in pieces."""
        if self.is_folder:
            raise InputError(self.path, "this is a folder. Give a file.")
        return chain([self.head], self._rest)

    def lines(self) -> Iterator[str]:
        """The whole text, in lines."""
        return split_lines(self.pieces(), self.path)
