import pickle

import numpy as np
import pytest
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import recall_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

import skda
from skda import make_classifier, stack_domains
from skda.classify import NaiveBayesRidge, PivotProjector, SelfTrainer, TextVectorizer
from skda.classify.self_training.calibration import fit_calibration, offsets_for_mix
from skda.classify.self_training.class_prior import refine_mix
from skda.domains import DomainPipeline, LabeledOnly
from skda.recipes import make_paper_classifier


def fit(model, **domains):
    X, y, sample_domain = stack_domains(**domains)
    return model.fit(X, y, sample_domain=sample_domain)


def on_words(classifier):
    return DomainPipeline([("words", TextVectorizer()), ("classifier", classifier)])


@pytest.mark.parametrize("mix", [(0.5, 0.5), (1 / 3, 1 / 3, 1 / 3)])
@pytest.mark.parametrize(
    "make",
    [
        make_classifier,
        lambda: on_words(PivotProjector(LogisticRegression())),
        lambda: SelfTrainer(make_pipeline(TextVectorizer(), LinearSVC(C=0.1)), n_rounds=6),
    ],
)
def test_raw_target_text_teaches_the_targets_words(reviews, make, mix):
    source, test = reviews("b", 600, mix), reviews("k", 1000, mix, seed=1)
    unadapted = on_words(LabeledOnly(LogisticRegression())).fit(*source)
    adapted = fit(make(), source=source, unlabeled=reviews("k", 1000, mix)[0])
    assert adapted.score(*test) > unadapted.score(*test) + 0.07


@pytest.mark.parametrize("share", [0.15, 0.5, 0.85])
def test_the_mix_is_estimated_and_probabilities_are_honest(reviews, share):
    mix = (1 - share, share)
    model = fit(make_classifier(), source=reviews("b", 800), unlabeled=reviews("k", 1200, mix)[0])
    texts, labels = reviews("k", 1500, mix, seed=1)
    accuracy = model.score(texts, labels)
    assert model[-1].target_prior_[1] == pytest.approx(share, abs=0.1)
    assert accuracy > 0.87
    # Self-training gains more here than on real text, so the model errs on the modest side.
    assert accuracy - 0.13 < model.predict_proba(texts).max(axis=1).mean() < accuracy + 0.03


@pytest.mark.parametrize("pool_size", [0, 1, 50])
def test_a_small_lopsided_pool_does_no_harm(reviews, pool_size):
    source, test = reviews("b", 600), reviews("k", 2000, seed=1)
    pool = reviews("k", pool_size, (0.7, 0.3))[0]
    unadapted = on_words(LabeledOnly(LogisticRegression())).fit(*source).score(*test)
    assert fit(make_classifier(), source=source, unlabeled=pool).score(*test) > unadapted - 0.03


def test_a_known_mix_is_met(reviews):
    model = make_classifier(target_prior={0: 8, 1: 2})
    fit(model, source=reviews("b", 400), unlabeled=reviews("k", 800, (0.8, 0.2))[0])
    new = reviews("k", 2000, (0.8, 0.2), seed=1)[0]
    assert model.predict_proba(new).mean(axis=0) == pytest.approx([0.8, 0.2], abs=0.03)


def test_class_weights_multiply_the_odds(reviews):
    source, (texts, labels) = reviews("b", 400, (0.85, 0.15)), reviews("b", 500, seed=1)
    plain, tilted, balanced = (
        make_classifier(class_weight=weights).fit(*source) for weights in (None, {1: 4}, "balanced")
    )
    lift = tilted.decision_function(texts) - plain.decision_function(texts)
    np.testing.assert_allclose(lift, np.log(4))
    assert recall_score(labels, balanced.predict(texts)) > recall_score(
        labels, plain.predict(texts)
    )


def test_labelled_target_rows_prevail_where_the_source_misleads(reviews):
    texts, labels = reviews("k", 100)
    X, y, domains = stack_domains(source=reviews("b", 600), target=(texts, 1 - labels))
    heavy, light = (
        make_classifier().set_params(classifier__target_weight=weight).fit(X, y, domains)
        for weight in (5, 1)
    )
    texts, labels = reviews("k", 2000, seed=1)
    assert heavy.score(texts, 1 - labels) > light.score(texts, 1 - labels) + 0.02


def test_a_stratified_target_sample_still_corrects_the_mix():
    random = np.random.default_rng(0)
    pool, labeled = (random.random(3000) < 0.8).astype(int), np.arange(400) % 2
    chances = (
        softmax(2 * np.eye(2)[c] + random.normal(size=(len(c), 2)), 1) for c in (pool, labeled)
    )
    assert refine_mix(np.array([0.5, 0.5]), *chances, labeled)[1] == pytest.approx(0.8, abs=0.04)


def test_only_unlabelled_target_rows_get_new_labels(reviews):
    (texts, labels), pool = reviews("b", 60), reviews("k", 30)[0]
    model = fit(make_classifier(), source=(texts, labels), unlabeled=pool, source_unlabeled=["x"])
    assert model[-1].labels_[:60].tolist() == labels.tolist()
    assert [label is None for label in model[-1].labels_[60:]] == [False] * 30 + [True]


def test_threads_do_not_change_the_result(reviews):
    data = {"source": reviews("b", 100), "unlabeled": reviews("k", 100)[0]}
    one, three = (fit(make_classifier(n_jobs=n), **data)[-1] for n in (1, 3))
    np.testing.assert_array_equal(one.coef_, three.coef_)


def test_rare_classes_and_empty_or_identical_texts(reviews):
    texts, labels = reviews("b", 50)
    model = fit(make_classifier(), source=([*texts, "odd one"], [*labels, 7]), unlabeled=[""] * 30)
    assert model.classes_.tolist() == [0, 1, 7]
    np.testing.assert_allclose(model.predict_proba(["", "unseen"]).sum(axis=1), 1)


def test_any_classifier_with_probabilities_can_self_train(reviews):
    model = on_words(SelfTrainer(KNeighborsClassifier(15), n_rounds=2))
    fit(model, source=reviews("b", 200), unlabeled=reviews("b", 100, seed=1)[0])
    assert model.score(*reviews("b", 200, seed=2)) > 0.8


def test_pivot_features_follow_the_rows_domain(reviews):
    source = reviews("b", 400)
    model = fit(
        on_words(PivotProjector(LogisticRegression())),
        source=source,
        unlabeled=reviews("k", 400)[0],
    )
    assert model.score(*source, sample_domain=np.ones(400)) > model.score(*source) + 0.03


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_ridge_solver_matches_scikit_learns(reviews, n_classes):
    texts, labels = reviews("b", 90, np.ones(n_classes) / n_classes)
    X, weights = TextVectorizer().fit_transform(texts).astype(float), np.linspace(0.1, 2, 90)
    ours = NaiveBayesRidge(tol=1e-10, max_iter=500).fit(X, labels, weights)
    scaled, targets = normalize(X.toarray() * ours.scale_), 4 * np.eye(n_classes)[labels]
    targets = np.diff(targets)[:, 0] if n_classes == 2 else targets
    theirs = Ridge(ours.alpha).fit(scaled, targets, weights)
    np.testing.assert_allclose(ours.decision_function(X), theirs.predict(scaled), atol=1e-6)


def test_calibration_recovers_a_slope_and_meets_a_mix():
    random = np.random.default_rng(0)
    scores = random.normal(size=(5000, 3))
    codes = (3 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert fit_calibration(scores, codes, np.ones(5000)).slope == pytest.approx(3, rel=0.06)
    mix = np.array([0.7, 0.2, 0.1])
    matched = softmax(scores + offsets_for_mix(scores, mix), axis=1)
    assert matched.mean(axis=0) == pytest.approx(mix, abs=1e-3)


@pytest.mark.parametrize("make", [make_classifier, make_paper_classifier])
def test_saved_models_predict_the_same(reviews, make, tmp_path):
    (texts, labels), pool = reviews("b", 60), reviews("k", 40)[0]
    model = fit(make(), source=(texts, np.array(["no", "yes"])[labels]), unlabeled=pool)
    skda.save(model, tmp_path / "model")
    for copy in (skda.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict_proba(pool), model.predict_proba(pool))
        assert copy.predict(pool).tolist() == model.predict(pool).tolist()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target_prior": {"a": 1}}, "each class"),
        ({"target_prior": [1, 2, 3]}, "each class"),
        ({"target_prior": [0, 0]}, "cannot be 0"),
        ({"class_weight": {"c": 2}}, r"names \['c'\]"),
        ({"class_weight": "even"}, "class_weight"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(ValueError, match=message):
        make_classifier(**options).fit(["x", "y"], ["a", "b"])


class PlainRidge(NaiveBayesRidge):
    """A subclass is refitted through ``fit``, as any classifier is."""


@pytest.mark.parametrize("mix", [(0.5, 0.5), (0.5, 0.3, 0.2)])
def test_the_ridges_quick_refits_equal_ordinary_ones(reviews, mix):
    texts, labels = reviews("b", 100, mix)
    data = {
        "source": ([*texts, "odd one"], [*labels, -3]),  # some folds lack this class
        "target": reviews("k", 20, mix, seed=1),
        "unlabeled": reviews("k", 100, mix)[0],
    }
    quick, plain = (
        fit(on_words(SelfTrainer(ridge)), **data) for ridge in (NaiveBayesRidge(), PlainRidge())
    )
    np.testing.assert_allclose(quick.predict_proba(texts), plain.predict_proba(texts), atol=1e-5)


def test_the_ridge_adds_up_a_cells_repeated_entries():
    repeated = sparse.csr_matrix((np.ones(5), [0, 0, 2, 1, 2], [0, 3, 5]))
    ours, dense = (NaiveBayesRidge().fit(X, [0, 1]) for X in (repeated, repeated.toarray()))
    np.testing.assert_allclose(ours.coef_, dense.coef_)
    np.testing.assert_allclose(*(ours.decision_function(X) for X in (repeated, repeated.toarray())))
    assert repeated.nnz == 5


@pytest.mark.parametrize("spread", [0, 1, 300])
def test_offsets_meet_a_mix_however_sure_the_logits(spread):
    logits = spread * (np.random.default_rng(0).normal(size=(2000, 3)) + np.array([0, 1, -1]))
    mix = np.array([0.7, 0.01, 0.29])
    matched = softmax(logits + offsets_for_mix(logits, mix), axis=1)
    assert matched.mean(axis=0) == pytest.approx(mix, abs=2e-3)
