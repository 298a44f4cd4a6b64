"""The traps of adapting to a domain inside scikit-learn, and bad input."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import fbeta_score, make_scorer
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV, cross_validate
from sklearn.pipeline import Pipeline, make_pipeline

import skda
from skda.classify import NaiveBayesRidge

CLASSIFIERS = [
    skda.MCLClassifier(),
    skda.EMNaiveBayes(),
    NaiveBayesRidge(),
    skda.NaiveBayesSVM(),
    skda.DensityRatioWeighter(skda.MCLClassifier()),
    skda.DensityRatioWeighter(LogisticRegression()),
    skda.PivotProjector(LogisticRegression()),
    skda.SelfTrainer(LogisticRegression()),
    skda.LabeledOnly(LogisticRegression()),
]
COUNTS = np.array([[5.0, 0], [0, 5]] * 4)


@pytest.fixture(params=CLASSIFIERS, ids=repr)
def classifier(request):
    return clone(request.param)


@pytest.fixture
def paper():
    weighter = skda.DensityRatioWeighter(skda.MCLClassifier(alpha=1.0, beta=10.0))
    return Pipeline([("words", skda.TextVectorizer()), ("weighter", weighter)])


@pytest.fixture
def stacked(reviews):
    return skda.stack_domains(source=reviews("b", 100), unlabeled=reviews("k", 100)[0])


def test_a_search_over_alpha_and_beta(paper, stacked, routing):
    grid = {"weighter__estimator__alpha": [0.1, 1], "weighter__estimator__beta": [0.01, 1, 10]}
    search = GridSearchCV(paper, grid, cv=skda.DomainSplit(5), error_score="raise")
    scores = search.fit(*stacked[:2]).cv_results_["mean_test_score"]
    assert scores.min() > 0.7
    assert len(set(scores)) > 1


@pytest.mark.parametrize("make", [skda.importance_weighted_scorer, skda.reverse_validation_scorer])
def test_a_search_with_domains_and_a_target_scorer(stacked, routing, make):
    X, y, domains = stacked
    model, grid = skda.make_classifier(), {"classifier__n_rounds": [1]}
    search = GridSearchCV(model, grid, cv=skda.DomainSplit(2), scoring=make(X[100:]))
    assert search.fit(X, y, sample_domain=domains).best_score_ > 0.6


def test_every_fold_sees_all_target_text_and_its_words(paper, stacked):
    folds = cross_validate(paper, *stacked[:2], cv=skda.DomainSplit(4), return_estimator=True)
    for model in folds["estimator"]:
        assert len(model[-1].weights_) == 75 + 100
        assert "0k0" in model[0].get_feature_names_out()


@pytest.mark.parametrize("scoring", ["accuracy", "f1_macro", "roc_auc", "neg_log_loss"])
def test_stock_scorers_take_stacked_integer_labels(paper, stacked, scoring):
    folds = cross_validate(paper, *stacked[:2], cv=skda.DomainSplit(2), scoring=scoring)
    assert np.isfinite(folds["test_score"]).all()


@pytest.mark.parametrize("pair", [(-1, 1), ("no", "yes"), (False, True), (2**60, 2**60 + 1)])
@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_labels_keep_their_value_and_missing_ones_are_not_scored(classifier, pair, missing):
    y = [*pair] * 3 + [missing] * 2
    classifier.fit(COUNTS, y)
    assert classifier.predict(COUNTS).tolist() == [*pair] * 4
    assert classifier.score(COUNTS, y) == 1


def test_the_callers_data_is_left_alone(classifier):
    X, y, weights = COUNTS.copy(), np.array([0, 1] * 3 + [np.nan] * 2), np.ones(8)
    for array in (X, y, weights):
        array.setflags(write=False)
    assert classifier.fit(X, y, sample_weight=weights).score(X, y, sample_weight=weights) == 1


def test_a_pipeline_scores_with_routing_on_or_off(classifier, routing):
    y = [0, 1] * 3 + [None] * 2
    assert make_pipeline(classifier).fit(COUNTS, y).score(COUNTS, y) == 1


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (COUNTS, [None] * 8, "No row has a label"),
        (COUNTS, ["a"] * 4 + [None] * 4, "one class"),
        (COUNTS, [0, 1], "8 rows but 2 labels"),
        (COUNTS * np.nan, [0, 1] * 4, "NaN"),
        (COUNTS[:0], [], "0 sample|No row"),
    ],
)
def test_bad_input_is_refused(classifier, X, y, message):
    with pytest.raises(ValueError, match=message):
        classifier.fit(X, y)


def test_labels_of_mixed_kinds_are_refused():
    with pytest.raises(ValueError, match="all strings or all numbers"):
        skda.MCLClassifier().fit(COUNTS, [1, "1"] * 4)


def test_importing_changes_no_configuration():
    script = (
        "import sklearn; before = sklearn.get_config(); import skda.classify;"
        "assert sklearn.get_config() == before"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("seed", range(3))
def test_a_target_scorer_picks_the_weighting_that_source_validation_rejects(seed):
    random = np.random.default_rng(seed)

    def draw(n_rows, kitchen_share):
        # "Predictable" is praise for an oven and blame for a plot.
        kitchen, predictable = random.random((2, n_rows)) < [[kitchen_share], [0.5]]
        topic = random.poisson(np.where(kitchen[:, None], [1, 5], [5, 1]))
        return np.column_stack([topic, predictable, ~predictable]), kitchen == predictable

    target, truth = draw(600, 0.95)
    X, y, _ = skda.stack_domains(source=draw(600, 0.25), unlabeled=target)
    model, grid = skda.DensityRatioWeighter(LogisticRegression()), {"min_effective_share": [1, 0.2]}
    on_source, weighted = (
        GridSearchCV(model, grid, cv=skda.DomainSplit(3), scoring=scoring).fit(X, y)
        for scoring in (None, skda.importance_weighted_scorer(target))
    )
    assert on_source.score(target, truth) < 0.5 < 0.85 < weighted.score(target, truth)


@pytest.mark.parametrize("kind", [bool, int, float])
def test_predictions_have_the_labels_own_type_after_a_search(reviews, kind):
    texts, labels = reviews("b", 60)
    X, y, _ = skda.stack_domains(source=(texts, labels.astype(kind)), unlabeled=reviews("k", 9)[0])
    grid, folds = {"classifier__n_rounds": [1]}, skda.DomainSplit(2)
    search = GridSearchCV(skda.make_classifier(), grid, cv=folds, scoring="f1")
    search.fit(X, pickle.loads(pickle.dumps(y)))
    assert search.predict(texts).dtype == search.classes_.dtype == kind
    assert search.best_score_ > 0.6


@pytest.mark.parametrize("column", [polars.Series, pyarrow.array, pd.Series])
def test_columns_of_any_data_frame_library(reviews, column):
    (texts, labels), raw = reviews("b", 60), reviews("k", 30)[0]
    expected = skda.make_classifier().fit(texts + raw, [*labels, *[None] * 30]).predict(raw)
    parts = {"source": (column(texts), column(labels)), "unlabeled": column(raw)}
    found = skda.make_classifier().fit(*skda.stack_domains(**parts)).predict(column(raw))
    np.testing.assert_array_equal(found, expected, strict=True)


def test_pandas_output_leaves_the_recipe_alone(stacked):
    expected = skda.make_classifier().fit(*stacked).predict_proba(stacked[0])
    with config_context(transform_output="pandas"):
        model = skda.make_classifier().set_output(transform="pandas").fit(*stacked)
        np.testing.assert_array_equal(model.predict_proba(stacked[0]), expected)


@pytest.mark.parametrize("scoring", ["balanced_accuracy", make_scorer(fbeta_score, beta=2)])
def test_a_tuned_threshold_is_saved(reviews, stacked, scoring, tmp_path):
    frozen = FrozenEstimator(skda.make_classifier().fit(*stacked))
    tuned = TunedThresholdClassifierCV(frozen, scoring=scoring, cv="prefit", refit=False)
    texts, labels = reviews("k", 80, (0.8, 0.2), seed=1)
    skda.save(tuned.fit(texts, labels), tmp_path / "model")
    assert skda.load(tmp_path / "model").predict(texts).tolist() == tuned.predict(texts).tolist()
