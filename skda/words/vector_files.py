"""Reading word2vec and GloVe files."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from skda.io import FilePath, InputError, iter_lines

_NUMBER = re.compile(r"-?\d[\d.]*(?:[eE][-+]?\d+)?")


def read_vectors(path: FilePath) -> tuple[list[str], np.ndarray]:
    """The words and their vectors; of a word's several lines, the first counts."""
    is_binary = ".bin" in Path(path).suffixes[-2:]
    vectors = _read_binary(path) if is_binary else _read_text(iter_lines(path), path)
    if not vectors:
        raise InputError(path, "it holds no vectors.")
    matrix = np.array(list(vectors.values()), dtype=np.float32)
    if not np.isfinite(matrix).all():
        raise InputError(path, "some vectors hold NaN or infinity.")
    return list(vectors), matrix


def _read_binary(path: FilePath) -> dict[str, np.ndarray]:
    from gensim.models import KeyedVectors

    # An absolute path, since gensim would open a URL.
    try:
        found = KeyedVectors.load_word2vec_format(str(Path(path).resolve()), binary=True)
    except (ValueError, EOFError, MemoryError) as error:
        raise InputError(path, f"it is not a whole binary word2vec file ({error}).") from None
    return dict(zip(found.index_to_key, found.vectors, strict=True))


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
