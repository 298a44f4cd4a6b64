import numpy as np
import pytest
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from skda import NaiveBayesSVM, TextVectorizer
from skda.classify.base import read_rows
from skda.classify.linear.products import ChosenRows
from skda.classify.linear.term_scale import Powers, term_scale


def test_two_classes_match_liblinear(reviews):
    texts, labels = reviews("b", 90)
    X, weights = TextVectorizer().fit_transform(texts).astype(float), np.linspace(0.1, 2, 90)
    ours = NaiveBayesSVM(0.8, tol=1e-10, max_iter=2000).fit(X, labels, weights)
    scaled = normalize(X.toarray() * ours.scale_)
    theirs = LinearSVC(C=0.5 / 0.8, intercept_scaling=0.1**0.5, tol=1e-12, dual=False)
    expected = theirs.fit(scaled, labels, weights).decision_function(scaled)
    np.testing.assert_allclose(ours.decision_function(X), expected, atol=1e-5)


def test_the_gradient_vanishes_for_each_of_many_classes(reviews):
    texts, labels = reviews("b", 300, np.ones(35) / 35)
    X = TextVectorizer().fit_transform(texts).astype(float)
    model = NaiveBayesSVM(0.5, tol=1e-9, max_iter=2000).fit(X, labels)
    signs = np.where(labels[:, None] == model.classes_, 1, -1)
    pull = signs * np.maximum(1 - signs * model.decision_function(X), 0)
    weights = normalize(X.toarray() * model.scale_).T @ pull / 0.5
    np.testing.assert_allclose(model.coef_.T, model.scale_[:, None] * weights, atol=1e-6)


def test_the_contrast_is_the_spread_of_dense_log_rates(reviews):
    texts, labels = reviews("b", 80, (0.6, 0.3, 0.1))
    X = TextVectorizer(binary=True).fit_transform(texts)
    counts = np.eye(3)[labels].T @ X.toarray()
    shares = (counts.sum(axis=1) + 1) / (counts.sum() + 3)
    log_rates = np.log(counts / shares[:, None] + 2)
    variance = shares @ (log_rates - shares @ log_rates) ** 2
    found = term_scale(ChosenRows.of(X), read_rows(X, labels, None, None), Powers(0, 2, 0), None)
    assert found == pytest.approx(4 * variance + 0.01, abs=1e-4)
