import gzip
import struct
from pathlib import Path

import numpy as np
import pytest

from skda.io import InputError
from skda.words.vector_files import read_vectors

ROWS = [("the", 1, 2), ("\ufeffthe", 3, 4), ("the", 0, 0), ("a\ufeffé", 5, -6.5)]
TEXT = "4 2\n" + "".join(f"{word} {x} {y}\n" for word, x, y in ROWS)
BINARY = b"4 2\n" + b"".join(w.encode() + b" " + struct.pack("<2f", *v) + b"\n" for w, *v in ROWS)
# Written by fastText 0.9.2 from one sentence, with n-grams of 1 to 4 letters; and its own vectors.
FASTTEXT = Path(__file__).with_name("fasttext.bin")
FASTTEXT_VECTORS = {
    "cat": [9.3699e-03, 2.3324e-03, 1.1909e-02, 4.4951e-04],
    "café": [-5.3273e-06, 1.2224e-05, -1.9048e-06, -2.1880e-06],
    "北京": [4.0141e-07, 3.5344e-06, 2.6137e-06, -1.4570e-07],
    "</s>": [-1.4907e-05, 6.2527e-05, -3.6122e-05, -1.0767e-05],
}


@pytest.mark.parametrize("name", ["v.bin", "v.bin.txt", "v.gz"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("content", [TEXT.encode(), BINARY], ids=["text", "binary"])
def test_the_content_decides_and_a_repeated_word_counts_once(tmp_path, name, pack, content):
    (tmp_path / "blob").write_bytes(pack(content))
    (tmp_path / name).symlink_to(tmp_path / "blob")
    words, vectors = read_vectors(tmp_path / name)
    assert words == ["the", "\ufeffthe", "a\ufeffé"]
    assert vectors.tolist() == [[1, 2], [3, 4], [5, -6.5]]


def test_a_fasttext_model_gives_fasttexts_own_vectors():
    words, vectors = read_vectors(FASTTEXT)
    assert words == ["the", "cat", "ran", "to", "café", "in", "北京", "</s>"]
    found = vectors[list(map(words.index, FASTTEXT_VECTORS))]
    np.testing.assert_allclose(found, list(FASTTEXT_VECTORS.values()), rtol=1e-3)


@pytest.mark.parametrize("size", [700, 150, 100, 10])
def test_a_cut_fasttext_model_is_refused(tmp_path, size):
    (tmp_path / "v.bin").write_bytes(FASTTEXT.read_bytes()[:size])
    with pytest.raises(InputError, match="not a whole"):
        read_vectors(tmp_path / "v.bin")


@pytest.mark.parametrize("content", [FASTTEXT.read_bytes(), BINARY], ids=["fastText", "word2vec"])
def test_a_damaged_binary_file_is_read_or_refused_by_name(tmp_path, content):
    rng, n_refused = np.random.default_rng(0), 0
    for place in range(min(len(content), 250)):
        damaged = bytearray(content)
        damaged[place] = rng.choice([0, 127, 255])
        (tmp_path / "v.bin").write_bytes(damaged)
        try:
            words, vectors = read_vectors(tmp_path / "v.bin")
            assert len(words) == len(vectors)
        except InputError:
            n_refused += 1
    assert n_refused


def test_a_header_that_promises_too_much_reserves_nothing(tmp_path):
    (tmp_path / "v").write_bytes(BINARY.replace(b"4 2", b"4000000000 300"))
    with pytest.raises(InputError, match="not a whole binary"):
        read_vectors(tmp_path / "v")
