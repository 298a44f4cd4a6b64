import gzip
import struct

import numpy as np
import pytest

import skda
from skda import WordVectors
from skda.io import InputError
from skda.words.character_ngrams import ngram_buckets
from skda.words.spelling import normalized


@pytest.mark.parametrize("algorithm", ["word2vec", "fasttext", "svd"])
def test_like_words_are_near_and_the_seed_fixes_the_result(algorithm, tagged_text, tmp_path):
    text = tagged_text(3000)[0]
    options = {"vector_size": 4 if algorithm == "svd" else 10, "epochs": 20, "cluster_sizes": (6,)}
    vectors = WordVectors(algorithm, **options).fit(text)
    oslo, lima, ada = (
        v / np.linalg.norm(v) for v in vectors.transform([["Oslo", "Lima", "Ada"]])[0]
    )
    assert oslo @ lima > oslo @ ada
    assert len(set(vectors.clusters_of(["Oslo", "OSLO"])[6])) == 1
    np.testing.assert_array_equal(
        WordVectors(algorithm, **options).fit(text).vectors_, vectors.vectors_
    )
    skda.save(vectors, tmp_path / "model")
    loaded = skda.load(tmp_path / "model")
    assert loaded.vectors_of(["Osloo"]).any() == (algorithm == "fasttext")
    assert (loaded.clusters_of(["Osloo"])[6] == [None]) == (algorithm != "fasttext")


@pytest.mark.parametrize("settings", [{}, {"skip_gram": True}, {"n_jobs": 2}], ids=str)
def test_word2vec_finds_planted_topics(settings):
    rng = np.random.default_rng(0)
    text = [[f"{topic}-{i}" for i in rng.integers(100, size=10)] for topic in "abcd" * 1000]
    vectors = WordVectors(vector_size=10, cluster_sizes=(40,), **settings).fit(text)
    units = vectors.vectors_ / np.linalg.norm(vectors.vectors_, axis=1, keepdims=True)
    topics = np.array([word[0] for word in vectors.words_])
    same, cosines = topics == topics[:, None], units @ units.T
    assert cosines[same].min() > cosines[~same].max()
    (clusters,) = vectors.groups_
    assert same[clusters == clusters[:, None]].all()


def test_ngrams_fall_in_the_buckets_that_gensim_gave_them():
    """Earlier model files hold its vectors."""
    buckets = ngram_buckets(["a", "cat", "né北"], 1000)
    assert [sorted(row) for row in np.split(buckets.indices, buckets.indptr[1:-1])] == [
        [600],
        [31, 106, 137, 747, 973, 995],
        [143, 235, 385, 501, 537, 615],
    ]


def test_the_end_of_a_very_long_sentence_is_trained_on():
    text = [[f"w{i % 4000}" for i in range(12_000)] + ["late", "w1"] * 20]
    short, long = (WordVectors(epochs=n, cluster_sizes=()).fit(text) for n in (1, 3))
    assert not np.allclose(short.vectors_of(["late"]), long.vectors_of(["late"]))


@pytest.mark.parametrize("form", ["glove", "word2vec", "windows", "gzip", "binary"])
def test_files(form, tmp_path):
    path = tmp_path / {"gzip": "v.txt.gz", "binary": "v.bin"}.get(form, "v.txt")
    lines = "the 1 2\nRome 3 -4.5e0 \n"
    content = {
        "word2vec": ("2 2\n" + lines).encode(),
        "windows": (lines + "\n").replace("\n", "\r\n").encode("utf-8-sig"),
        "gzip": gzip.compress(lines.encode()),
        # With no line break after a vector, as gensim writes them.
        "binary": struct.pack("<8s2f5s2f", b"2 2\nthe ", 1, 2, b"Rome ", 3, -4.5),
    }
    path.write_bytes(content.get(form, lines.encode()))
    found = WordVectors(path=path).fit().vectors_of(["The", "Rome", "new"])
    assert found.tolist() == [[1, 2], [3, -4.5], [0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no vectors"),
        ("a 1 2\nb 1\n", "line 2"),
        ("a 1 2\nb 1 2 3\n", "line 2"),
        ("a 1 nan\n", "NaN"),
        ("3 2\na 1 2\n", "1 of its 3"),
    ],
)
def test_bad_files_are_refused(content, message, tmp_path):
    (tmp_path / "v.txt").write_text(content)
    with pytest.raises(InputError, match=message):
        WordVectors(path=tmp_path / "v.txt").fit()


def test_spellings():
    words = ["Sooooo", "@Sam", "@", "http://x.org/1", "IL-12", "plain"]
    assert normalized(words, "spelling") == ["soo", "@user", "@", "http:", "il-0", "plain"]
