"""Reading word2vec, GloVe and fastText files, which are known by their content."""

import os
import re
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from skda.io import FilePath, InputError, iter_blocks, lines_of, quoted

_NUMBER = re.compile(r"-?\d[\d.]*(?:[eE][-+]?\d+)?")
_WORD2VEC_START = re.compile(rb"(\d{1,10}) (\d{1,6})\n[^ \t]*[ \t]")
_PRINTABLE = re.compile(rb"[\t\r -~]*")
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
_FASTTEXT_SIZES = struct.Struct("<8xi28xi24xi")  # dimensions, n-gram buckets and words


def read_vectors(path: FilePath) -> tuple[list[str], np.ndarray]:
    """The words and their vectors; of a word's several lines, the first counts."""
    blocks = iter_blocks(path)
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if head.startswith(_FASTTEXT_MAGIC) or _is_binary_word2vec(head):
        with _plain_file(path, head, blocks) as name:
            words, matrix = _read_binary(name, head, path)
    else:
        vectors = _read_text(lines_of(blocks, path), path)
        words, matrix = list(vectors), np.array(list(vectors.values()), dtype=np.float32)
    if not matrix.size:
        raise InputError(path, "it holds no vectors.")
    if not np.isfinite(matrix).all():
        raise InputError(path, "some vectors hold NaN or infinity.")
    return words, matrix


def _is_binary_word2vec(head: bytes) -> bool:
    """Whether the first word is followed by other than a line of its numbers."""
    if not (start := _WORD2VEC_START.match(head)):
        return False
    line = _PRINTABLE.match(head, start.end())
    is_text = line and (len(line[0]) > 20 or len(line[0].split()) >= int(start[2]))
    return not is_text and re.search(rb"[\0-\10\x80-\xff]", head[start.end() :]) is not None


@contextmanager
def _plain_file(path: FilePath, head: bytes, blocks: Iterable[bytes]) -> Iterator[str]:
    """A name for the unpacked bytes, since gensim takes a name's word for packing, or for a URL."""
    name = os.path.abspath(path)
    if os.path.isfile(name) and Path(name).suffix in ("", ".bin"):
        with open(name, "rb") as file:
            is_plain = file.read(len(head)) == head
        if is_plain:
            yield name
            return
    with TemporaryDirectory() as folder:
        with open(name := os.path.join(folder, "vectors"), "wb") as copy:
            copy.writelines(blocks)
        yield name


def _read_binary(name: str, head: bytes, path: FilePath) -> tuple[list[str], np.ndarray]:
    from gensim.models import KeyedVectors, fasttext

    start = _WORD2VEC_START.match(head)
    try:
        if start:
            n_rows, size = map(int, start.groups())
        else:
            size, n_buckets, n_words = _FASTTEXT_SIZES.unpack_from(head)
            n_rows = n_buckets + n_words
        # gensim would reserve all that the header promises, and wait for ever for a cut word.
        if not 0 < 4 * n_rows * size < os.path.getsize(name):
            raise EOFError("it is shorter than its header says")
        if start:
            found = KeyedVectors.load_word2vec_format(name, binary=True, unicode_errors="replace")
        else:
            found = fasttext.load_facebook_vectors(name)
    except Exception as error:  # gensim has no one error for a damaged file
        kind = "binary word2vec file" if start else "unsupervised fastText model"
        problem = f"it is not a whole {kind} ({quoted(error, 80)}). Copy it again, or give text."
        raise InputError(path, problem) from None
    # Repeated words leave empty places at the end.
    return list(found.key_to_index), found.vectors[list(found.key_to_index.values())]


def _read_text(lines: Iterable[str], path: FilePath) -> dict[str, np.ndarray]:
    """gensim's reader stops at GloVe's words with spaces in them, and names no line."""
    vectors: dict[str, np.ndarray] = {}
    size, promised, n_lines = 0, 0, 0
    for number, line in enumerate(lines, start=1):
        cells = line.replace("\t", " ").rstrip(" ").split(" ")
        if cells == [""]:
            continue
        if not size and len(cells) == 2 and all(map(str.isdecimal, cells)):
            promised, size = map(int, cells)
            continue
        size = size or max(len(cells) - 1, 1)
        try:
            if len(cells) <= size or (
                len(cells) > size + 1 and _NUMBER.fullmatch(cells[-size - 1])
            ):
                raise ValueError
            vectors.setdefault(" ".join(cells[:-size]), np.array(cells[-size:], dtype=np.float32))
        except ValueError:
            raise InputError(path, f"expected a word and {size} numbers.", number) from None
        n_lines += 1
    if n_lines < promised:
        raise InputError(path, f"it has {n_lines} of its {promised} vectors. Copy it again.")
    return vectors
