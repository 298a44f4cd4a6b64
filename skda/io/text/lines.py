"""Files, gzipped files and standard input as lines of text."""

import gzip
import io
import re
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any

from skda.io.text import limits
from skda.io.text.decoding import decode_blocks
from skda.io.text.errors import STANDARD_STREAM, FilePath, InputError

_BLOCK_BYTES = 2**18
_MARKS = re.compile("(?<=[\r\n])\ufeff+")
_GZIP_MAGIC = b"\x1f\x8b"


class _CountedReader:
    """A stream whose first bytes have been looked at, and that knows how much it has given."""

    def __init__(self, head: bytes, rest: Any) -> None:
        self._head, self._rest, self.count = io.BytesIO(head), rest, 0

    def read(self, size: int) -> bytes:
        data = self._head.read(size) or self._rest.read(size)
        self.count += len(data)
        return data


def iter_blocks(path: FilePath) -> Iterator[bytes]:
    """A file's bytes in blocks, unpacked if they are gzipped; ``-`` is standard input."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else open(path, "rb") as file:
            block = file.read(_BLOCK_BYTES)
            if block.startswith(_GZIP_MAGIC):
                if file.seekable():
                    # Unpacking is far quicker than parsing, so a bomb or a cut is looked for first.
                    resume = file.tell()
                    deque(_unpack(_CountedReader(block, file), path), maxlen=0)
                    file.seek(resume)
                yield from _unpack(_CountedReader(block, file), path)
                return
            while block:
                yield block
                block = file.read(_BLOCK_BYTES)
    except gzip.BadGzipFile, EOFError, zlib.error:
        raise InputError(path, "the gzip data is cut or damaged. Copy the file again.") from None
    except OSError as error:
        raise InputError(path, f"{error.strerror}. Check the path.") from None


def _unpack(packed: Any, path: FilePath) -> Iterator[bytes]:
    size = 0
    with gzip.GzipFile(fileobj=packed) as file:
        while block := file.read(_BLOCK_BYTES):
            size += len(block)
            if size > limits.unpacked_limit(packed.count):
                raise InputError(
                    path,
                    f"it unpacks to over {limits.PACKING_RATIO} times its size, which is past "
                    "the limit. If that is meant, unpack it first.",
                )
            yield block


def iter_text(blocks: Iterable[bytes], path: FilePath, encoding: str | None) -> Iterator[str]:
    """Decoded pieces with no byte-order marks, of which none ends within a CRLF."""
    newlines, last = io.IncrementalNewlineDecoder(None, translate=False), "\n"
    for text in decode_blocks(blocks, path, encoding):
        # Files that were joined with cat have a mark at the start of each part.
        if "\ufeff" in text:
            text = _MARKS.sub("", last + text)[1:]
        last = text[-1:] or last
        yield newlines.decode(text)
    yield newlines.decode("", final=True)


def with_line_feeds(text: str) -> str:
    """Text in which every line ending is a line feed."""
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def split_lines(pieces: Iterable[str], path: FilePath) -> Iterator[str]:
    """Lines, with their endings only where there are CRs. U+2028 and its like end none."""
    return chain.from_iterable(_line_lists(pieces, path))


def _line_lists(pieces: Iterable[str], path: FilePath) -> Iterator[list[str]]:
    unfinished, count = "", 0
    for piece in pieces:
        text = unfinished + piece
        if "\r" in piece:
            lines = [*io.StringIO(text, newline=""), *[""] * text.endswith(("\r", "\n"))]
        else:
            lines = text.split("\n")
        if max(map(len, lines)) > limits.LINE_CHARACTERS:
            raise InputError(
                path,
                f"the line is past the limit of {limits.LINE_CHARACTERS:,} characters. "
                "Put each document or sentence on a line of its own.",
                count + 1 + lines.index(max(lines, key=len)),
            )
        unfinished = lines.pop()
        count += len(lines)
        yield lines
    if unfinished:
        yield [unfinished]


def lines_of(blocks: Iterable[bytes], path: FilePath) -> Iterator[str]:
    """The lines of some bytes, in which U+FEFF is a mark only at the very start."""
    pieces = decode_blocks(blocks, path, None)
    lines = split_lines(chain([next(pieces, "").removeprefix("\ufeff")], pieces), path)
    return (line.rstrip("\r\n") for line in lines)


def iter_lines(path: FilePath, *, encoding: str | None = None) -> Iterator[str]:
    """A file's lines one at a time, as :func:`read_lines` gives them."""
    return split_lines(map(with_line_feeds, iter_text(iter_blocks(path), path, encoding)), path)


def read_lines(path: FilePath, *, encoding: str | None = None) -> list[str]:
    """Read every line of a text file, empty ones too, so that parallel files stay in step.

    Parameters
    ----------
    path : str or path
        It may be gzipped; ``-`` is standard input.
    encoding : str, default=None
        Detected unless given.

    Examples
    --------
    >>> len(read_lines("data/parallel.en")) == len(read_lines("data/parallel.es"))
    True
    """
    return list(iter_lines(path, encoding=encoding))
