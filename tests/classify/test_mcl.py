import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB

from skda.classify import DensityRatioWeighter, EMNaiveBayes, MCLClassifier, density_ratio
from skda.classify.base import read_rows
from skda.classify.linear.mcl import MCLObjective


def counts(n_classes=3, n_rows=60, seed=0):
    random = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    return random.poisson(random.gamma(1, size=(n_classes, 6))[y]).astype(float), y


def half_labelled(y):
    return np.where(np.arange(len(y)) < len(y) // 2, y, np.nan)


def test_the_objective_is_the_papers_equation():
    X, y = counts()
    random = np.random.default_rng(1)
    ratio, theta = random.random(60), random.normal(size=(6, 3))
    source, target = np.exp(X[:30] @ theta), np.exp(X[30:] @ theta)
    true = source[np.arange(30), y[:30]]
    expected = (
        2 * np.log(true / source.sum(axis=1)).sum()
        + 3 * ratio[:30] @ np.log(true / source.sum())
        + 3 * np.log(target.sum(axis=1) / target.sum()).sum()
        - (theta**2).sum() / (2 * 0.5**2)
    )
    objective = MCLObjective(X, read_rows(X, half_labelled(y), None, None), ratio, 2, 3, 0.5)
    assert -objective(np.append(theta, np.zeros(3)))[0] == pytest.approx(expected)


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(("n_classes", "beta"), [(2, 0), (2, 1e-5), (3, 1), (4, 1e4)])
def test_the_gradient_matches_finite_differences(kind, n_classes, beta):
    X, y = counts(n_classes)
    random = np.random.default_rng(2)
    rows = read_rows(X, half_labelled(y), random.random(60), random.choice([1, -1], 60))
    objective = MCLObjective(kind(X), rows, random.random(60), 0.7, beta, 2.0)
    point = random.normal(size=7 * n_classes)
    numeric = optimize.approx_fprime(point, lambda at: objective(at)[0], 1e-7)
    np.testing.assert_allclose(objective(point)[1], numeric, atol=1e-4 * (1 + beta))


@pytest.mark.parametrize(("n_classes", "C"), [(2, 2 * 3 * 0.25), (3, 3 * 0.25)])
def test_beta_zero_is_logistic_regression(n_classes, C):
    X, y = counts(n_classes)
    ours = MCLClassifier(alpha=3, beta=0, sigma=0.5, tol=1e-13).fit(X, half_labelled(y))
    theirs = LogisticRegression(tol=1e-10).fit(X[:30], y[:30], sample_weight=C)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-4)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("beta", 10.0 ** np.arange(-5, 5))
def test_stable_at_every_beta_with_long_documents(beta):
    X, y = counts(n_rows=200)
    X[::50] *= 200
    model = MCLClassifier(beta=beta).fit(sparse.csr_matrix(X), half_labelled(y))
    assert np.isfinite(model.predict_log_proba(X)).all()
    assert model.score(X, y) > 0.6


def test_running_out_of_iterations_is_reported():
    with pytest.warns(ConvergenceWarning):
        MCLClassifier(max_iter=1).fit(*counts())


def test_em_starts_from_naive_bayes_and_raises_the_likelihood():
    X, y = counts()
    start = EMNaiveBayes(unlabeled_weight=0).fit(X, half_labelled(y))
    np.testing.assert_allclose(start.coef_, MultinomialNB().fit(X[:30], y[:30]).feature_log_prob_)

    def log_posterior(n_iterations):
        model = EMNaiveBayes(max_iter=n_iterations).fit(X, half_labelled(y))
        joint = X @ model.coef_.T + model.intercept_
        marginal = np.logaddexp.reduce(joint[30:], axis=1)
        return joint[np.arange(30), y[:30]].sum() + marginal.sum() + model.coef_.sum()

    assert (np.diff([log_posterior(n) for n in (1, 2, 3)]) > 0).all()


@pytest.mark.parametrize("smoothing", [0, 1])
def test_the_literal_ratio_is_the_product_over_words(smoothing):
    X, y = counts()
    options = {"smoothing": smoothing, "per_word": False, "min_effective_share": 0}
    model = DensityRatioWeighter(MCLClassifier(), **options).fit(X, half_labelled(y))
    source, target = X[:30].sum(axis=0) + smoothing, X[30:].sum(axis=0) + smoothing
    product = np.prod((target / target.sum() / (source / source.sum())) ** X[:30], axis=1)
    np.testing.assert_allclose(model.weights_, np.append(product / product.mean(), np.ones(30)))


def test_default_weights_do_not_collapse_where_the_literal_ones_do():
    random = np.random.default_rng(0)
    X = random.poisson(np.repeat(random.gamma(1, size=(2, 500)), 100, axis=0))
    y = half_labelled(np.arange(200) % 2)
    literal = DensityRatioWeighter(MultinomialNB(), per_word=False, min_effective_share=0)
    assert literal.fit(X, y).effective_sample_size_ < 3
    assert DensityRatioWeighter(MultinomialNB()).fit(X, y).effective_sample_size_ > 49.9


def test_the_ratio_finds_what_a_word_means_in_rows_like_the_targets():
    # "Unpredictable" praises a book and damns a car. The source is mostly books, the target cars.
    books, cars = [[1, 0, 1, 0], [1, 0, 0, 1]], [[0, 1, 1, 0], [0, 1, 0, 1]]
    X, y = np.array(books * 30 + cars * 40), [1, 0] * 30 + [0, 1] * 10 + [None] * 60
    s_mcl = MCLClassifier(beta=10)
    assert s_mcl.fit(X, y).score(cars, [0, 1]) == 0
    assert DensityRatioWeighter(s_mcl, min_effective_share=0.5).fit(X, y).score(cars, [0, 1]) == 1


def test_empty_documents_get_a_middling_weight():
    X = np.array([[9, 0], [8, 1], [7, 2], [0, 0], [0, 9]])
    weights = density_ratio(X, np.arange(5) == 4)
    assert weights[0] < weights[3] < weights[2]


def test_the_ratio_goes_to_the_right_parameter(routing):
    X, y = counts()
    y, own = half_labelled(y), np.linspace(0.5, 2, 60)
    hybrid = DensityRatioWeighter(MCLClassifier()).fit(X, y, sample_weight=own)
    expected = MCLClassifier().fit(X, y, sample_weight=own, density_ratio=hybrid.weights_)
    np.testing.assert_allclose(hybrid.estimator_.coef_, expected.coef_)
    stock = DensityRatioWeighter(MultinomialNB()).fit(X, y, sample_weight=own)
    expected = MultinomialNB().fit(X[:30], y[:30], sample_weight=(own * stock.weights_)[:30])
    np.testing.assert_allclose(stock.predict_proba(X), expected.predict_proba(X))


def test_labelled_target_rows_keep_weight_one():
    X, y = counts()
    domains = np.repeat([1, -1], 30)
    weights = DensityRatioWeighter(MultinomialNB()).fit(X, y, sample_domain=domains).weights_
    assert np.ptp(weights[:30]) > 0
    assert (weights[30:] == 1).all()


@pytest.mark.parametrize("n_classes", [2, 3])
def test_an_em_step_is_naive_bayes_on_soft_labels(n_classes):
    X, y = counts(n_classes)
    soft = 0.5 * MultinomialNB().fit(X[:30], y[:30]).predict_proba(X[30:])
    theirs = MultinomialNB().fit(
        np.vstack([X[:30], X[30:].repeat(n_classes, axis=0)]),
        np.append(y[:30], np.tile(np.arange(n_classes), 30)),
        np.append(np.ones(30), soft),
    )
    ours = EMNaiveBayes(unlabeled_weight=0.5, max_iter=2).fit(X, half_labelled(y))
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))
