import gzip
import struct

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import save_facebook_model

from skda.io import InputError
from skda.words.vector_files import read_vectors

ROWS = [("the", 1, 2), ("\ufeffthe", 3, 4), ("the", 0, 0), ("a\ufeffé", 5, -6.5)]
TEXT = "4 2\n" + "".join(f"{word} {x} {y}\n" for word, x, y in ROWS)
BINARY = b"4 2\n" + b"".join(w.encode() + b" " + struct.pack("<2f", *v) + b"\n" for w, *v in ROWS)


@pytest.mark.parametrize("name", ["v.bin", "v.bin.txt", "v.gz"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("content", [TEXT.encode(), BINARY], ids=["text", "binary"])
def test_the_content_decides_and_a_repeated_word_counts_once(tmp_path, name, pack, content):
    (tmp_path / "blob").write_bytes(pack(content))
    (tmp_path / name).symlink_to(tmp_path / "blob")
    words, vectors = read_vectors(tmp_path / name)
    assert words == ["the", "\ufeffthe", "a\ufeffé"]
    assert vectors.tolist() == [[1, 2], [3, 4], [5, -6.5]]


def test_fasttexts_own_model_whole_and_cut(tmp_path):
    model = FastText([["the", "cat", "ran"]] * 5, vector_size=8, bucket=50, workers=1)
    save_facebook_model(model, str(path := tmp_path / "v.bin"))
    words, vectors = read_vectors(path)
    np.testing.assert_allclose(vectors, model.wv[words], atol=1e-6)
    assert sorted(words) == ["cat", "ran", "the"]
    for size in (1800, 100, 10):
        path.write_bytes(path.read_bytes()[:size])
        with pytest.raises(InputError, match="not a whole"):
            read_vectors(path)


def test_a_header_that_promises_too_much_reserves_nothing(tmp_path):
    (tmp_path / "v").write_bytes(BINARY.replace(b"4 2", b"4000000000 300"))
    with pytest.raises(InputError, match="shorter than its header"):
        read_vectors(tmp_path / "v")
