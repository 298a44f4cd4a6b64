"""A text's states depend on that text alone, and are computed once."""

import sqlite3
from contextlib import closing

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import skda
from skda import FrozenEncoder
from skda.corpus import Corpus
from skda.pretrained import cache


@pytest.fixture
def texts():
    rng = np.random.default_rng(0)
    words = ["great", "dull", "to", "today", "Oslo", "rio"]
    return [" ".join(rng.choice(words, rng.integers(1, 30))) for _ in range(80)]


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_neither_batch_nor_threads_nor_cache_change_a_result(
    precision, bert, texts, states_file, monkeypatch, encoded
):
    encoder = FrozenEncoder(bert, max_length=24, precision=precision, n_jobs=1).fit(texts)
    sentences = Corpus.from_sentences([text.split() for text in texts])

    def read(parts):
        vectors = [encoder.transform(texts[part]) for part in parts]
        return np.vstack(vectors + [encoder.token_states(sentences[p]).vectors for p in parts])

    together = read([slice(None)])
    n_encoded = len(encoded)
    np.testing.assert_array_equal(read([slice(None)]), together)
    assert len(encoded) == n_encoded
    for n_jobs, parts in ((3, [slice(None)]), (1, [slice(i, i + 1) for i in range(len(texts))])):
        monkeypatch.setenv("SKDA_STATES", f"{states_file}-{n_jobs}")
        encoder.set_params(n_jobs=n_jobs)
        np.testing.assert_allclose(read(parts), together, atol=1e-6)
    assert len(encoded) == 3 * n_encoded


def test_encoders_that_differ_share_no_states(bert, tiny):
    changes = [{}, {"layers": 1}, {"precision": "float32"}, {"prompt": "to "}, {"pooling": "cls"}]
    encoders = [FrozenEncoder(tiny("roberta")), *(FrozenEncoder(bert, **c) for c in changes)]
    vectors = {encoder.fit_transform(["great today"]).tobytes() for encoder in encoders}
    assert len(vectors) == len(encoders)


@pytest.mark.parametrize("layers", [0, 2])
def test_empty_and_odd_text(layers, bert):
    encoder = FrozenEncoder(bert, layers).fit([])
    assert encoder.transform([]).shape == (0, 32)
    empty, space, broken, unknown, mark = encoder.transform(["", " ", "\ud800", "中", "[SEP]"])
    assert np.isfinite(empty).all()
    assert empty.tolist() == space.tolist() == broken.tolist() == unknown.tolist() != mark.tolist()
    for rows in ([], [[]], [[], ["", "x" * 99, "to"], []]):
        vectors, words = encoder.token_states(Corpus.from_sentences(rows))
        vectors = vectors if words is None else vectors[words]
        assert vectors.shape == (sum(map(len, rows)), 32)
        assert np.isfinite(vectors).all()


def test_a_search_over_a_classifier_encodes_each_text_once(bert, texts, encoded):
    model = make_pipeline(FrozenEncoder(bert), LogisticRegression())
    GridSearchCV(model, {"logisticregression__fit_intercept": [False, True]}, cv=2).fit(
        texts, [0, 1] * 40
    )
    assert len(encoded) == len(set(texts))


def test_a_search_over_a_tagger_encodes_each_sentence_once(bert, tagged_text, encoded):
    X, y = tagged_text(20, names="Ada Ben", places="Oslo Lima")
    model = make_pipeline(skda.TokenFeatures(encoder=FrozenEncoder(bert)), skda.CRFTagger())
    GridSearchCV(model, {"crftagger__c2": [0.1, 1]}, cv=2, error_score="raise").fit(X, y)
    assert len(encoded) == len(set(map(tuple, X)))


def test_a_file_of_states_serves_another_process(bert, encoded, run_without):
    script = "print(skda.FrozenEncoder(sys.argv[1]).fit_transform(['dull today']).sum())"
    printed = run_without("torch transformers huggingface_hub", script, bert)
    assert float(printed) == pytest.approx(FrozenEncoder(bert).fit_transform(["dull today"]).sum())
    assert not encoded


def test_a_full_cache_forgets_its_oldest_states(states_file, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_BYTES", 2**19)
    for key in range(200):
        cache.remember([(bytes([key]), bytes(10_000))])
    assert cache.recall([bytes([0]), bytes([199])]) == [None, bytes(10_000)]
    assert states_file.stat().st_size < 2**20


@pytest.mark.parametrize(
    "content",
    [
        b"text,label\n" * 99,
        b"x",
        "CREATE TABLE orders (id); INSERT INTO orders VALUES (1)",
        "CREATE TABLE states (key, value); INSERT INTO states VALUES ('TX', 'Texas')",
    ],
    ids=["table", "one byte", "database", "database of states"],
)
def test_another_file_is_refused_and_unharmed(content, bert, states_file):
    if isinstance(content, bytes):
        states_file.write_bytes(content)
    else:
        with closing(sqlite3.connect(states_file)) as database:
            database.executescript(content)
    before = states_file.read_bytes()
    with pytest.raises(ValueError, match="Set SKDA_STATES to a new file"):
        FrozenEncoder(bert).fit_transform(["to"])
    assert states_file.read_bytes() == before


def test_a_place_where_no_file_can_be_is_named(bert, tmp_path, monkeypatch):
    for place in (tmp_path, tmp_path / "no" / "file"):
        monkeypatch.setenv("SKDA_STATES", str(place))
        with pytest.raises(ValueError, match=f"states in {place}"):
            FrozenEncoder(bert).fit_transform(["to"])
