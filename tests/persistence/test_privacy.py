"""A tagger's file shows no text of only one row, and nothing in the rows' order."""

import json

import numpy as np
import pytest
from sklearn.frozen import FrozenEstimator

import skda
from skda.corpus import Corpus, shared_pairs, shared_words, without_long_numbers
from skda.io import read_conll, read_lines
from skda.persistence.container import read_container

SECRETS = ["Qwzyx", "Vbnmkjh", "zoe.q@xqmail.org", "4929173055861", "Xqz.", "魑魅魍魉"]
LINE = ["Qwzyx", "Qwzyx", "Vbnmkjh", "to", "the", *SECRETS[2:]]
TAGS = ["B-PER", "I-PER", "I-PER", *["O"] * 6]


def text_in(model, path):
    skda.save(model, path)
    return path.read_bytes().decode(errors="ignore").lower()


def assert_hidden(model, path, sentences):
    text = text_in(model, path)
    parts = {part.lower() for word in SECRETS for part in (word, word[:5], word[-5:])}
    assert [part for part in parts if part in text] == []
    loaded = skda.load(path)
    assert (
        loaded.predict_marginals(sentences).tolist() == model.predict_marginals(sentences).tolist()
    )
    return loaded


@pytest.fixture(scope="module")
def rows():
    X, y = read_conll("data/news.conll")
    return X[:60], y[:60], [line.split() for line in read_lines("data/chat.txt")[:60]]


@pytest.mark.parametrize("place", ["source", "target", "unlabeled"])
def test_the_default_tagger(place, rows, tmp_path):
    X, y, raw = rows
    parts = {"source": (X, y), "unlabeled": raw}
    parts[place] = [*raw, LINE] if place == "unlabeled" else ([*X[:30], LINE], [*y[:30], TAGS])
    X_all, y_all, domains = skda.stack_domains(**parts)
    model = skda.make_tagger().fit(X_all, y_all, sample_domain=domains)
    crf = assert_hidden(model, tmp_path / "m", [LINE, *X[:9], *raw[:9]])[-1].crf_
    index = crf.attributes_
    assert all(values == sorted(values) for values in index.values.values())
    assert all((np.diff(keys) > 0).all() for keys in index.keys)
    lowered = [" ".join(["", *row, ""]).lower() for row in X_all]
    pairs = [n[13:].split("|") for n in index.names() if n.startswith("word|+1:word:")]
    pairs = [f" {a} {b} " for a, b in pairs if a.isalpha() and b.isalpha()]
    assert pairs and all(sum(pair in row for row in lowered) > 1 for pair in pairs)


def test_without_hide_rare_the_text_is_there(rows, tmp_path):
    model = skda.make_tagger().set_params(features__hide_rare=False)
    assert "vbnmkjh" in text_in(model.fit([*rows[0], LINE], [*rows[1], TAGS]), tmp_path / "m")


def test_no_list_of_words_follows_the_rows_order(rows, tmp_path):
    def word_lists(step):
        model = skda.make_tagger().fit(rows[0][::step], rows[1][::step])
        skda.save(model, tmp_path / "m")
        description, data, _ = read_container(tmp_path / "m")
        packed = [n[1] for n in json.loads(description)["nodes"] if n[0] in ("list", "dict")]
        spans = [
            items["strings"] for items in packed if isinstance(items, dict) and "strings" in items
        ]
        lists = [bytes(data[start:end]).split(b"\0") for start, end in spans]
        return [words for words in lists if b"the" in words]

    assert len(word_lists(1)) > 5
    assert word_lists(1) == word_lists(-1)


@pytest.mark.parametrize("kind", [skda.ProjectionTagger, skda.ClusterTransferTagger])
def test_taggers_for_a_new_language(kind, rows, tmp_path):
    english = skda.make_tagger().fit([*rows[0], LINE], [*rows[1], TAGS])
    sides = ([row.split() for row in read_lines(f"data/parallel.{c}")[:99]] for c in ("en", "es"))
    pairs = [*zip(*sides, strict=True)]
    model = kind(FrozenEstimator(english)).fit([*pairs, (LINE, LINE)])
    assert_hidden(model, tmp_path / "m", [LINE, *(target for _, target in pairs[:9])])


def test_the_tokeniser_splits_as_before(tmp_path):
    tokenizer = skda.Tokenizer().fit([LINE, ["北京", "Dr."], ["北京", "Dr.", "魑"]])
    text = text_in(tokenizer, tmp_path / "m")
    assert not any(word in text for word in ("xqz", "魑魅", json.dumps("魑魅")[1:-1]))
    found = skda.load(tmp_path / "m").transform(["Dr. Xqz. 北京魑魅魍魉魑 ends."])[0]
    assert found == ["Dr.", "Xqz.", "北京", "魑魅魍魉", "魑", "ends", "."]


def test_shared_words_and_pairs_against_sets():
    rng = np.random.default_rng(0)
    for _ in range(30):
        sentences = [rng.choice([*"abcdefg"], rng.integers(6)).tolist() for _ in range(6)]
        text = Corpus.from_sentences(sentences)
        assert shared_words(text) == [w for w in text.words if sum(w in s for s in sentences) > 1]
        for gap in (1, 2):
            each = [set(zip(row, row[gap:], strict=False)) for row in sentences]
            expected = {pair for own in each for pair in own if sum(pair in s for s in each) > 1}
            keys = shared_pairs(text, text, gap).tolist()
            assert {(text.words[k >> 32], text.words[k % 2**32]) for k in keys} == expected


def test_long_numbers_lose_their_digits_and_names_keep_theirs():
    hidden = {"4929": "0000", "(555)867-53": "(000)000-00", "de89370400x": "de00000000x"}
    kept = ["911", "il-2", "10-19-20suser7", "word"]
    assert without_long_numbers([*hidden, *kept]) == [*hidden.values(), *kept]
