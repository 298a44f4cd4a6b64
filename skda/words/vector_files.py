"""Reading word2vec, GloVe and fastText files, which are known by their content."""

import re
import struct
from collections.abc import Iterable
from itertools import chain

import numpy as np

from skda.io import FilePath, InputError, iter_blocks, lines_of
from skda.words.character_ngrams import mean_of_rows, ngram_buckets, with_own_rows

_NUMBER = re.compile(r"-?\d[\d.]*(?:[eE][-+]?\d+)?")
_WORD2VEC_START = re.compile(rb"(\d{1,10}) (\d{1,6})\n[^ \t]*[ \t]")
_PRINTABLE = re.compile(rb"[\t\r -~]*")
_FASTTEXT_MAGIC = struct.pack("<i", 793712314)
# Dimensions; n-gram buckets, the shortest and longest n-gram; words and labels.
_FASTTEXT_HEADER = struct.Struct("<8xi28x3i16x2i16x")
_FASTTEXT_COUNT = 9  # bytes after each word: its count and its kind
_FASTTEXT_MATRIX = struct.Struct("<?2q")  # whether it is quantised, and its shape
_FASTTEXT_END_OF_LINE = "</s>"  # which has no n-grams
_LONGEST_NGRAM = 100


def read_vectors(path: FilePath) -> tuple[list[str], np.ndarray]:
    """The words and their vectors; of a word's several lines, the first counts."""
    blocks = iter_blocks(path)
    head = next(blocks, b"")
    blocks = chain([head], blocks)
    if head.startswith(_FASTTEXT_MAGIC) or _is_binary_word2vec(head):
        words, matrix = _read_binary(blocks, path)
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


def _read_binary(blocks: Iterable[bytes], path: FilePath) -> tuple[list[str], np.ndarray]:
    data = bytearray()
    for block in blocks:
        data += block
    is_fasttext = data.startswith(_FASTTEXT_MAGIC)
    try:
        return _read_fasttext(data) if is_fasttext else _read_word2vec(data)
    except ValueError, OverflowError, struct.error:
        kind = "unsupervised fastText model" if is_fasttext else "binary word2vec file"
        problem = f"it is not a whole {kind}. Copy it again, or give the vectors as text."
        raise InputError(path, problem) from None


def _read_word2vec(data: bytearray) -> tuple[list[str], np.ndarray]:
    place = data.index(b"\n")
    n_words, size = map(int, data[:place].split())
    vectors: dict[str, np.ndarray] = {}
    for _ in range(n_words):
        end = data.index(b" ", place)
        word = data[place:end].lstrip(b"\n").decode(errors="replace")
        vectors.setdefault(word, np.frombuffer(data, "<f4", size, end + 1))
        place = end + 1 + 4 * size
    return list(vectors), np.array(list(vectors.values()), dtype=np.float32)


def _read_fasttext(data: bytearray) -> tuple[list[str], np.ndarray]:
    size, n_buckets, shortest, longest, n_words, n_labels = _FASTTEXT_HEADER.unpack_from(data)
    place, words = _FASTTEXT_HEADER.size, []
    for _ in range(n_words):
        end = data.index(b"\0", place)
        words.append(data[place:end].decode(errors="replace"))
        place = end + 1 + _FASTTEXT_COUNT
    shape = (n_words + n_buckets, size)
    is_plain = _FASTTEXT_MATRIX.unpack_from(data, place) == (False, *shape)
    if n_labels or not is_plain or min(shortest, n_buckets, size) < 0 or longest > _LONGEST_NGRAM:
        raise ValueError
    start = place + _FASTTEXT_MATRIX.size
    table = np.frombuffer(data, "<f4", shape[0] * size, start).reshape(shape)
    buckets = ngram_buckets(words, n_buckets, shortest, longest if n_buckets else 0)
    matrix = mean_of_rows(with_own_rows(buckets), table)
    rows: dict[str, int] = {}
    for row, word in enumerate(words):
        rows.setdefault(word, row)
    if (row := rows.get(_FASTTEXT_END_OF_LINE, -1)) >= 0:
        matrix[row] = table[row]
    return list(rows), matrix[list(rows.values())]


def _read_text(lines: Iterable[str], path: FilePath) -> dict[str, np.ndarray]:
    """Some of GloVe's words have spaces in them."""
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
