"""What ``select_for_labeling`` promises, on planted pools."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

import skda
from skda import select_for_labeling
from skda.io import read_conll
from skda.labeling.facility_location import greedy

SOURCE = ["a great story", "a dull story", "great plot", "dull plot"], ["good", "bad"] * 2


def topical(sizes, seed=0):
    """Texts that each draw on one topic's words, and their topics."""
    random = np.random.default_rng(seed)
    words = list(map("".join, random.choice(list("abcdefghiklmnoprstuvw"), (9 * len(sizes), 6))))
    topics = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    return [" ".join(words[9 * t + w] for w in random.choice(9, 6)) for t in topics], topics


@pytest.fixture(scope="module")
def classifier():
    return skda.make_classifier().fit(*SOURCE)


@pytest.fixture(scope="module")
def tagger():
    features = skda.TokenFeatures()
    steps = [("features", features), ("crf", skda.CRFTagger())]
    return skda.DomainPipeline(steps).fit(*read_conll("data/news.conll"))


def test_lazy_greedy_equals_the_plain_one():
    random = np.random.default_rng(0)
    similarities, weights = random.random((60, 60)) ** 4, random.random(60)
    classes, expected = random.integers(3, size=60), []
    for _ in range(20):
        before = similarities[expected].max(axis=0, initial=0)
        gains = (np.maximum(similarities, before) - before).sum(axis=1) * weights
        shares = np.bincount(classes) ** 0.7
        is_full = np.bincount(classes[expected], minlength=3) >= 20 * shares / shares.sum()
        gains[is_full[classes]] *= 0.01
        expected.append(gains.argmax())
    assert greedy(similarities, np.zeros(60), weights, classes, 20).tolist() == expected


@pytest.mark.parametrize(
    "model",
    [
        skda.make_classifier(),
        make_pipeline(TfidfVectorizer(), LinearSVC()),
        make_pipeline(TfidfVectorizer(), LogisticRegression()),
    ],
)
def test_every_topic_gets_a_text_and_no_oddity_does(model):
    texts, topics = topical([24, 24] + [12] * 8 + [1] * 30)
    chosen = select_for_labeling(model.fit(*SOURCE), texts, 10)
    assert sorted(topics[chosen]) == list(range(10))


def test_a_topic_that_is_labelled_already_is_passed_over(classifier):
    texts, topics = topical([30] * 6)
    labeled = [texts[at] for topic in range(3) for at in np.flatnonzero(topics == topic)[:4]]
    assert sorted(topics[select_for_labeling(classifier, texts, 3, labeled=labeled)]) == [3, 4, 5]
    skipping = select_for_labeling(classifier, texts, 6, skip=labeled)
    assert len(set(topics[skipping])) > 4 and not {texts[at] for at in skipping} & set(labeled)


def test_an_encoders_vectors_tell_topics_that_share_no_words():
    pytest.importorskip("onnxruntime")
    topics = "dog cat rabbit horse", "Monday Friday Sunday Tuesday", "guitar piano violin flute"
    model = skda.make_classifier(encoder="sentence-transformers/all-MiniLM-L6-v2").fit(*SOURCE)
    assert sorted(select_for_labeling(model, " ".join(topics).split(), 3) // 4) == [0, 1, 2]


def test_several_labels_a_row():
    texts, topics = topical([30] * 4)
    model = skda.make_classifier().fit(SOURCE[0], [[1, 1], [0, 1], [1, 0], [0, 0]])
    assert sorted(topics[select_for_labeling(model, pd.Series(texts), 4)]) == [0, 1, 2, 3]


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix, pd.DataFrame, np.ndarray.tolist])
def test_rows_of_numbers(kind):
    random, groups = np.random.default_rng(0), np.repeat(np.arange(5), 20)
    X = 5 * random.normal(size=(5, 8))[groups] + random.normal(size=(100, 8))
    model = LogisticRegression().fit(0.01 * X, groups % 2)
    assert sorted(groups[select_for_labeling(model, kind(0.01 * X), 5)]) == [0, 1, 2, 3, 4]


def test_the_pool_is_transformed_once():
    calls = []
    counter = FunctionTransformer(lambda X: calls.append(len(X)) or X)
    model = make_pipeline(counter, TfidfVectorizer(), LogisticRegression()).fit(*SOURCE)
    select_for_labeling(model, topical([20] * 3)[0], 5)
    assert calls == [4, 60]


@pytest.mark.parametrize("n", [0, 1, 3, 301, 10**9])
def test_it_gives_distinct_open_rows_until_they_run_out(classifier, n):
    texts = list(dict.fromkeys(topical([100] * 4)[0]))
    pool = [*texts, *(f" {text}\n" for text in texts[:50]), "", " ", None, pd.NA, np.nan]
    chosen = select_for_labeling(classifier, pool, n, labeled=texts[:10])
    found = {pool[at].strip() for at in chosen}
    assert len(found) == len(chosen) == min(n, len(texts) - 10) and found <= set(texts[10:])


@pytest.mark.parametrize("pool", [[], [""], ["!"], ["a", "b"], ["same one", "same two"]])
def test_tiny_pools(classifier, pool):
    assert len(select_for_labeling(classifier, pool, 5)) == len(list(filter(None, pool)))


def test_a_random_sample_keeps_the_share_of_repeats(classifier):
    pool = ["thanks"] * 700 + [f"text {n}" for n in range(300)] + ["known"] * 500
    draws = [
        select_for_labeling(classifier, pool, 200, labeled=["known"], random=True, random_state=s)
        for s in (0, 0, 1)
    ]
    assert draws[0].tolist() == draws[1].tolist() != draws[2].tolist()
    assert len(set(draws[0])) == 200 and draws[0].max() < 1000
    assert np.mean(draws[0] < 700) == pytest.approx(0.7, abs=0.1)


class UnsureOfCapitals(BaseEstimator):
    def predict_marginals(self, X):
        sure = [[0.6 if word.istitle() else 1.0 for word in words] for words in X]
        return [[{"A": p, "B": 1 - p} for p in row] for row in sure]


def test_a_tagger_is_shown_each_recurring_doubtful_word_once():
    names = ["Zorblax", "Quintrel", "Vexmoor"]
    words = ["it", "she"] * 20 + ["Blim", "Krong", "Yex"] + names * 10
    pool, tagger = [[word, str(n)] for n, word in enumerate(words)], UnsureOfCapitals()
    assert sorted(words[at] for at in select_for_labeling(tagger, pool, 3)) == sorted(names)
    done = [[name] for name in names[:2]]
    assert words[select_for_labeling(tagger, pool, 1, labeled=done)[0]] == names[2]


def test_a_very_long_row_is_judged_by_its_worth_for_each_token():
    pool = [["Ann", "Bo", "Cy"] + ["x"] * 300, *([f"w{n}"] for n in range(50)), ["Di", "Ed"]]
    assert select_for_labeling(UnsureOfCapitals(), pool, 1).tolist() == [51]


def test_a_tagger_behind_its_tokeniser_takes_strings(tagger):
    model = skda.DomainPipeline([("tokenizer", skda.Tokenizer()), ("tagger", tagger)])
    pool = ["the", "Zorblax Quintrel Vexmoor", "."]
    assert select_for_labeling(model, pool, 1).tolist() == [1]


def test_a_tagger_of_feature_dicts():
    X, y = [[{"word": "a"}], [{"word": "b"}]] * 5, [["A"], ["B"]] * 5
    pool = [*X[:2], [{"word": "c"}]]
    assert select_for_labeling(skda.CRFTagger().fit(X, y), pool, 1).tolist() == [2]


def test_a_recogniser_is_shown_the_documents_with_the_most_different_names():
    model = skda.EntityRecognizer(skda.WordListTagger({"LOC": ["Oslo", "Lima", "Rome"]})).fit([])
    pool = ["It is. So it is.", "To Oslo. To Lima.", "In Oslo. It is so.", "It is. To Rome."]
    assert select_for_labeling(model, pool, 2).tolist() == [1, 3]


def test_mistakes(classifier):
    with pytest.raises(ValueError, match="not one string"):
        select_for_labeling(classifier, "a text", 1)
    with pytest.raises(ValueError, match="n == -1"):
        select_for_labeling(classifier, ["a text"], -1)
