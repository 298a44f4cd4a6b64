"""The contract that every tagger keeps."""

import pickle
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest
import sklearn_crfsuite
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import Pipeline

import skda


def after_features(tagger):
    return skda.DomainPipeline([("features", skda.TokenFeatures()), ("tagger", tagger)])


TAGGERS = {
    "crf": lambda: after_features(skda.CRFTagger()),
    "default": skda.make_tagger,
    "tokenwise": lambda: after_features(skda.TokenwiseTagger(LogisticRegression())),
    "tokenwise hybrid": lambda: after_features(
        skda.TokenwiseTagger(skda.DensityRatioWeighter(skda.MCLClassifier(beta=0.01)))
    ),
}


@pytest.fixture(params=TAGGERS)
def tagger(request):
    return TAGGERS[request.param]()


@pytest.fixture
def rows(tagged_text):
    raw = tagged_text(20, seed=1, names="Zoe Yan")[0]
    return skda.stack_domains(source=tagged_text(40), unlabeled=[*raw, []])


def test_it_learns_and_leaves_its_input_alone(tagger, rows, tagged_text):
    X, y, domains = rows
    before = deepcopy(rows)
    assert not is_classifier(tagger)
    assert tagger.fit(X, y, sample_domain=domains) is tagger
    assert [part.tolist() for part in rows] == [part.tolist() for part in before]
    test_X, test_y = tagged_text(10, seed=2)
    predicted = tagger.predict([*test_X, []])
    assert predicted.shape == (11,)
    assert predicted.tolist() == [*test_y, []]
    assert tagger.predict([test_X[0]] * 2).shape == (2,)
    assert tagger.predict([]).shape == (0,)
    assert tagger.classes_.tolist() == ["B-LOC", "B-PER", "I-PER", "O"]


def test_score_skips_unlabelled_rows_and_takes_weights(tagger, rows):
    X, y, _ = rows
    assert tagger.fit(X, y).score(X, y) == 1
    wrong = [y[0], ["O"] * len(y[1])]
    assert tagger.score(X[:2], wrong, sample_weight=[1, 0]) == 1 > tagger.score(X[:2], wrong)


def test_series_and_arrays_work_as_lists_do(tagger, rows):
    X, y, _ = rows
    expected = clone(tagger).fit(X, y).predict(X).tolist()
    as_arrays = pd.Series([np.array(row, dtype=str) for row in X], index=range(len(X), 0, -1))
    assert (
        tagger.fit(as_arrays, pd.Series(y).fillna(np.nan)).predict(as_arrays).tolist() == expected
    )


def test_it_survives_pickle_and_a_model_file(tagger, rows, tmp_path):
    X, y, _ = rows
    expected = tagger.fit(X, y).predict(X).tolist()
    skda.save(tagger, tmp_path / "model")
    assert skda.load(tmp_path / "model").predict(X).tolist() == expected
    assert pickle.loads(pickle.dumps(tagger)).predict(X).tolist() == expected


@pytest.mark.parametrize("routing", [False, True])
def test_it_runs_in_a_grid_search(tagger, rows, routing):
    X, y, domains = rows
    search = GridSearchCV(
        tagger, {"features__window": [0, 1]}, cv=skda.DomainSplit(2), scoring=skda.span_f1_scorer
    )
    with config_context(enable_metadata_routing=routing):
        assert search.fit(X, y, sample_domain=domains).best_score_ > 0.9


def test_mistakes_are_named(tagger, rows):
    X, y, _ = rows
    with pytest.raises(NotFittedError):
        tagger.predict(X)
    with pytest.raises(ValueError, match="nothing to learn"):
        tagger.fit(X, [None] * len(X))
    with pytest.raises(ValueError, match="tag lists"):
        tagger.fit(X, y[1:])
    with pytest.raises(ValueError, match="list of tokens"):
        tagger.fit(X, y).predict(["Ada went to Oslo"])


def test_a_search_over_the_crf_reuses_features_and_frozen_clusters(rows):
    X, y, _ = rows
    clusters = skda.BrownClusters(5).fit(X)
    features = skda.TokenFeatures(clusters=FrozenEstimator(clusters)).fit(X[:1])
    assert features.clusters_ is clusters
    search = GridSearchCV(skda.CRFTagger(), {"c2": [1e4, 0.1]}, cv=skda.DomainSplit(2))
    assert search.fit(features.transform(X), y).best_params_ == {"c2": 0.1}


def test_stock_cross_val_predict_and_sklearn_crfsuite_work(tagged_text):
    X, y = tagged_text(30)
    for last in (skda.CRFTagger(), sklearn_crfsuite.CRF()):
        model = Pipeline([("features", skda.TokenFeatures()), ("crf", last)])
        assert list(map(list, model.fit(X, y).predict(X))) == y
    tags = np.fromiter(y, dtype=object)
    assert cross_val_predict(after_features(skda.CRFTagger()), X, tags, cv=2).tolist() == y


def test_one_stray_tag_does_not_change_the_scheme(tagger, tagged_text):
    X, y = tagged_text(40)
    stray = [[tag.replace("B-LOC", "S-LOC") for tag in y[0]], *y[1:]]
    assert tagger.fit(X, stray).predict(X).tolist() == y


@pytest.mark.parametrize("typo", ["o", "0", "O ", "b-PER", "B-LOC "])
def test_a_mistyped_span_tag_is_named(tagger, tagged_text, typo):
    X, y = tagged_text(5)
    with pytest.raises(ValueError, match=repr(typo)):
        tagger.fit(X, [[typo, *y[0][1:]], *y[1:]])
