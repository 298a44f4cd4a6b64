import numpy as np
import pytest
from sklearn import get_config
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from skda.domains import DomainAwareMixin, DomainPipeline, DomainSplit, LabeledOnly, fit_inner

X = np.arange(8.0)[:, None]
Y = [0, 0, 0, 1, 1, 1, None, None]
DOMAINS = [1, 1, -1, 1, 1, -1, -1, 1]


class Step(TransformerMixin, BaseEstimator):
    """Takes the domains, but has never heard of skda or of routing."""

    def fit(self, X, y=None, sample_domain=None):
        self.domains_ = sample_domain
        return self

    def transform(self, X):
        return X


class Last(DomainAwareMixin, ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_domain=None):
        self.domains_ = sample_domain
        self.classes_ = np.array([0, 1])
        return self

    def predict(self, X, sample_domain=None):
        return sample_domain

    def score(self, X, y, sample_weight=None, sample_domain=None):
        return np.sum(sample_domain)


def steps():
    return [("first", make_pipeline(Step())), ("skip", "passthrough"), ("last", Last())]


@pytest.mark.parametrize(
    "fit",
    [
        lambda: DomainPipeline(steps()).fit(X, Y, sample_domain=DOMAINS),
        lambda: fit_inner(Pipeline(steps()), X, Y, DOMAINS),
        lambda: fit_inner(DomainPipeline(steps()), X, Y, DOMAINS),
    ],
)
def test_every_step_is_told_the_domains(routing, fit):
    model = fit()
    assert list(model["first"][0].domains_) == list(model["last"].domains_) == DOMAINS
    assert get_config()["enable_metadata_routing"] == routing


def test_telling_one_step_tells_all():
    model = DomainPipeline(steps()).fit(X, Y, last__sample_domain=DOMAINS)
    assert model["first"][0].domains_ == DOMAINS


def test_predict_and_score_pass_the_domains_on(routing):
    model = DomainPipeline(steps()).fit(X, Y)
    assert model.predict(X, sample_domain=DOMAINS) == DOMAINS
    assert model.score(X, Y, sample_domain=DOMAINS) == 2


def test_a_search_hands_the_domains_to_the_pipeline(routing):
    model = DomainPipeline([("last", Last())])
    search = GridSearchCV(model, {}, cv=DomainSplit(2), scoring=lambda *_: 0, error_score="raise")
    assert list(search.fit(X, Y, sample_domain=DOMAINS).best_estimator_[-1].domains_) == DOMAINS


def test_domains_that_no_step_needs_are_accepted(routing):
    model = DomainPipeline([("model", LogisticRegression())])
    search = GridSearchCV(model, {}, cv=DomainSplit(2), error_score="raise")
    assert search.fit(X[:6], Y[:6], sample_domain=DOMAINS[:6]).predict(X[:1]).tolist() == [0]


def test_stock_estimators_get_labelled_rows_and_their_weights(routing):
    stock = make_pipeline(StandardScaler(with_std=False), LogisticRegression())
    weights = np.arange(1.0, 9.0)
    model = fit_inner(stock, X, Y, DOMAINS, sample_weight=weights)
    expected = LogisticRegression().fit(X[:6] - 2.5, Y[:6], sample_weight=weights[:6])
    np.testing.assert_allclose(model[-1].coef_, expected.coef_)
    assert not hasattr(stock[-1], "coef_")


def test_weights_are_never_dropped_unseen():
    with pytest.raises(ValueError, match="does not take sample_weight"):
        fit_inner(KNeighborsClassifier(), X, Y, sample_weight=np.ones(8))


def test_frozen_estimators_are_not_refitted():
    frozen = FrozenEstimator(LogisticRegression().fit(X[:2], ["a", "b"]))
    assert fit_inner(frozen, X, Y, DOMAINS).classes_.tolist() == ["a", "b"]


def test_score_skips_unlabelled_rows(routing):
    model = make_pipeline(StandardScaler(), LabeledOnly(KNeighborsClassifier(1))).fit(X, Y)
    assert model.score(X, Y) == 1
    assert not hasattr(model, "decision_function")
