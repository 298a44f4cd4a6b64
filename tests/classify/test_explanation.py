import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

import skda


@pytest.mark.parametrize("mix", [(0.5, 0.5), (0.4, 0.3, 0.3)])
@pytest.mark.parametrize(
    "make",
    [
        skda.make_classifier,
        lambda: make_pipeline(TfidfVectorizer(), skda.LabeledOnly(LogisticRegression())),
    ],
)
def test_the_terms_account_for_all_that_the_text_adds_to_the_score(reviews, make, mix):
    raw = reviews("k", 120, mix)[0]
    model = make().fit(*skda.stack_domains(source=reviews("b", 150, mix), unlabeled=raw)[:2])
    scores = model.decision_function(["", *raw[:3]])
    scores = np.outer(scores, [-1, 1]) if len(mix) == 2 else scores
    for text, row in zip(raw, scores[1:], strict=False):
        weights = dict(skda.explain(model, text))
        assert sum(weights.values()) == pytest.approx(row.max(), abs=1e-4)
        assert weights.pop("(intercept)") == pytest.approx(scores[0, row.argmax()], abs=1e-4)
        assert all(term in text for term in weights)


def test_the_papers_model_explains_its_log_odds(reviews):
    texts, labels = reviews("b", 60)
    model = skda.make_paper_classifier().fit(texts, labels)
    odds = np.ptp(model.predict_log_proba(texts[:1]))
    assert sum(dict(skda.explain(model, texts[0])).values()) == pytest.approx(odds)


def test_a_misspelt_word_is_named_for_the_characters_that_count():
    model = skda.make_classifier().fit(["a wonderful pan", "a terrible pan"] * 5, [1, 0] * 5)
    assert skda.explain(model, "So WONDERFULL!")[0].term == "wonderfull"
    assert dict(skda.explain(model, "wonderfull", label=0))["wonderfull"] < 0
    assert [term for term, _ in skda.explain(model, "")] == ["(intercept)"]


def test_each_of_several_labels_has_its_own_terms():
    texts = ["late parcel", "wrong price", "late parcel, wrong price", "hello"] * 4
    model = skda.make_classifier().fit(texts, np.array([[1, 0], [0, 1], [1, 1], [0, 0]] * 4))
    for label, word in enumerate(["parcel", "price"]):
        weights = dict(skda.explain(model, "parcel price", label))
        assert max(["parcel", "price"], key=weights.get) == word
        expected = model.decision_function(["parcel price"])[0, label]
        assert sum(weights.values()) == pytest.approx(expected)


def test_a_model_that_is_not_linear_is_refused():
    model = make_pipeline(TfidfVectorizer(), KNeighborsClassifier(1)).fit(["aa", "bb"], [0, 1])
    with pytest.raises(ValueError, match="coef_"):
        skda.explain(model, "aa")
