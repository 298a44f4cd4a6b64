import numpy as np
import pytest
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skda.domains import importance_weighted_scorer, reverse_validation_scorer
from skda.domains.density import effective_sample_size, weights_from_logs


@pytest.mark.parametrize("kind", [np.asarray, sparse.csr_matrix, np.ndarray.tolist])
def test_weights_recover_the_ratio_of_two_gaussians(kind):
    random = np.random.default_rng(0)
    source, target = random.normal(size=(2000, 1)), random.normal(1, size=(2000, 1))
    weights = importance_weighted_scorer(kind(target)).weights(kind(source))
    assert np.polyfit(source[:, 0], np.log(weights), 1)[0] == pytest.approx(1, abs=0.1)


@pytest.mark.parametrize("kind", [str, str.split])
@pytest.mark.parametrize(("book", "knife"), [("long book", "sharp knife"), ("一本 书", "好 菜刀")])
def test_rows_like_the_target_weigh_more(kind, book, knife):
    weights = importance_weighted_scorer([kind(knife)] * 30).weights([kind(book), kind(knife)] * 15)
    assert weights[1::2].min() > 2 * weights[::2].max()


@pytest.mark.parametrize("make", [importance_weighted_scorer, reverse_validation_scorer])
def test_stock_pipelines_are_scored_on_labelled_rows(make, routing):
    X, y = np.arange(8.0)[:, None], [0, 0, 0, 0, 1, 1, 1, 1]
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y)
    assert make(X + 0.1)(model, X, [None, *y[1:]]) == 1


def test_reverse_validation_of_a_collapsed_model_is_its_class_share():
    X, y = np.zeros((4, 1)), ["a", "a", "a", "b"]
    assert reverse_validation_scorer(X)(DummyClassifier().fit(X, y), X, y) == 0.75


class Lexicon(BaseEstimator):
    def fit(self, X, y):
        self.tags_ = {tokens[0]: tags[0] for tokens, tags in zip(X, y, strict=True)}
        return self

    def predict(self, X):
        return [[self.tags_.get(tokens[0], "?")] for tokens in X]

    def score(self, X, y):
        return np.mean([a == b for a, b in zip(self.predict(X), y, strict=True)])


def test_reverse_validation_of_a_tagger_keeps_what_the_target_carries():
    X, y = [["a"], ["b"]], [["A"], ["B"]]
    assert reverse_validation_scorer([["a"], ["c"], ["d"]])(Lexicon().fit(X, y), X, y) == 0.5


@pytest.mark.parametrize("share", [0.1, 0.5, 1])
def test_tempering_reaches_the_wanted_sample_size(share):
    logs = np.random.default_rng(0).normal(1e4, 500, size=200)
    weights = weights_from_logs(logs, share)
    assert effective_sample_size(weights) == pytest.approx(200 * share, rel=1e-4)
    assert weights.mean() == pytest.approx(1)
