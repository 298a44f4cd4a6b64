"""The bytes of a model file.

In order: 8 bytes of magic; the format version (uint32); the sizes of the description and of the
data (uint64 each); the SHA-256 of the version and all that follows; the description, in JSON; the
data. Numbers are little-endian, and each piece of data starts at a multiple of 64 bytes.
"""

import hashlib
import json
import struct
from typing import Any

import numpy as np

from skda.io import FilePath, InputError, iter_blocks, limits, write_bytes

FORMAT_VERSION = 3
_MAGIC = b"\x89SKDA\r\n\x1a"
_PREAMBLE = struct.Struct("<8sIQQ32s")
_ALIGNMENT = 64


class Data:
    """Pieces of binary data, laid end to end."""

    def __init__(self) -> None:
        self.pieces: list[Any] = []
        self.size = 0

    def add(self, piece: bytes | np.ndarray) -> list[int]:
        """Append some bytes, and return their start and end."""
        start, padding = self.size, bytes(-len(piece) % _ALIGNMENT)
        self.pieces += [piece, padding]
        self.size += len(piece) + len(padding)
        return [start, start + len(piece)]


def write_container(path: FilePath, description: dict, data: Data) -> None:
    """Write a model file atomically."""
    text = json.dumps(description, separators=(",", ":")).encode()
    text += b" " * (-len(text) % _ALIGNMENT)
    _check_size(path, len(text) + data.size)
    digest = _digest(FORMAT_VERSION, text)
    for piece in data.pieces:
        digest.update(piece)
    with write_bytes(path) as file:
        file.write(_PREAMBLE.pack(_MAGIC, FORMAT_VERSION, len(text), data.size, digest.digest()))
        for piece in (text, *data.pieces):
            file.write(piece)


def read_container(path: FilePath) -> tuple[bytearray, memoryview, int]:
    """A model file's description, data and format, once its checksum is seen to be right."""
    blocks = iter_blocks(path)
    head = next(blocks, b"")
    if not head or not _MAGIC.startswith(head[: len(_MAGIC)]):
        raise InputError(
            path, "this is not a skda model. Give a file that skda train or skda.save wrote."
        )
    cut = InputError(path, "the model file is cut short. Copy it again, or train again.")
    if len(head) < _PREAMBLE.size:
        raise cut
    _, version, text_size, data_size, checksum = _PREAMBLE.unpack_from(head)
    if version > FORMAT_VERSION:
        raise InputError(
            path,
            f"the model has format {version}, from a newer skda than this one, which reads up to "
            f"format {FORMAT_VERSION}. Upgrade skda.",
        )
    size = text_size + data_size
    _check_size(path, size)
    # Memory follows the bytes that are there, not the size that the file claims.
    body = bytearray(head[_PREAMBLE.size :])
    while len(body) <= size and (block := next(blocks, b"")):
        body += block
    if len(body) < size:
        raise cut
    if version < 1 or len(body) > size or _digest(version, body).digest() != checksum:
        raise InputError(
            path, "the model file was altered or damaged: its checksum is wrong. Copy it again."
        )
    return body[:text_size], memoryview(body)[text_size:], version


def _digest(version: int, content: bytes | bytearray) -> Any:
    """From format 3 it covers the version too, since a wrong one would call for migrations."""
    digest = hashlib.sha256(b"%d" % version if version >= 3 else b"")
    digest.update(content)
    return digest


def _check_size(path: FilePath, size: int) -> None:
    if size > limits.MODEL_BYTES:
        limit = limits.MODEL_BYTES // 2**30
        raise InputError(path, f"the model is damaged, or past the limit of {limit} GB.")
