"""Files, gzipped files and standard input as lines of text."""

import codecs
import gzip
import io
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any

from skda.io import limits
from skda.io.errors import STANDARD_STREAM, FilePath, InputError

_BLOCK_BYTES = 2**18
_SAMPLE_BYTES = 2**11
_ASCII = bytes(range(1, 128))
_GZIP_MAGIC = b"\x1f\x8b"
# One legacy encoding for each script: near relatives cannot be told apart in a short file.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949"),
)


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
    except (gzip.BadGzipFile, EOFError, zlib.error):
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


def decode_blocks(blocks: Iterable[bytes], path: FilePath, encoding: str | None) -> Iterator[str]:
    """Decode bytes, in the encoding that chardet finds unless one is given."""
    blocks, line = iter(blocks), 1
    if encoding is None:
        # ASCII says nothing of the encoding, so the question waits for the first other block.
        for block in blocks:
            if not block.isascii() or b"\0" in block:
                break
            line += block.count(b"\n")
            yield block.decode()
        else:
            return
        block += next(blocks, b"")
        blocks = chain([block], blocks)
        encoding = _detect_encoding(block, path)
    decoder = _decoder(encoding, path)
    try:
        for block in blocks:
            text = decoder.decode(block)
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        problem = f"this is not {encoding} text. Name the file's encoding with --encoding."
        raise InputError(path, problem, line) from None


def _detect_encoding(block: bytes, path: FilePath) -> str:
    import chardet

    # With a short sample, a damaged byte further on is an error, not a vote for another encoding.
    start = max(0, len(block) - len(block.lstrip(_ASCII)) - _SAMPLE_BYTES // 8)
    sample = block[start : start + _SAMPLE_BYTES]
    found = chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)
    if found["encoding"] is None:
        raise InputError(
            path,
            "this does not look like text. Save it as text, CSV or .xlsx, or if it is text, "
            "name its encoding with --encoding.",
        )
    return found["encoding"]


def _decoder(encoding: str, path: FilePath) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)()
    except LookupError:
        problem = f"there is no encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gb18030."
        raise InputError(path, problem) from None


def iter_text(blocks: Iterable[bytes], path: FilePath, encoding: str | None) -> Iterator[str]:
    """Decoded pieces with no byte-order marks, and with every line ending a line feed."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    for text in decode_blocks(blocks, path, encoding):
        # Files that were joined with cat have a mark at the start of each part.
        yield newlines.decode(text.replace("\ufeff", ""))
    yield newlines.decode("", final=True)


def split_lines(pieces: Iterable[str], path: FilePath) -> Iterator[str]:
    """Lines without their endings. Unlike ``splitlines``, U+2028 and its like end none."""
    return chain.from_iterable(_line_lists(pieces, path))


def _line_lists(pieces: Iterable[str], path: FilePath) -> Iterator[list[str]]:
    unfinished, count = "", 0
    for piece in pieces:
        lines = (unfinished + piece).split("\n")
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


def iter_lines(path: FilePath, *, encoding: str | None = None) -> Iterator[str]:
    """A file's lines one at a time, as :func:`read_lines` gives them."""
    return split_lines(iter_text(iter_blocks(path), path, encoding), path)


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
