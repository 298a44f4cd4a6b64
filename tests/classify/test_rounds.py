"""The rounds of self-training do no work twice, and know when they had no pool."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from skda import SelfTrainer, stack_domains


def points(n_rows, distance, seed):
    random = np.random.default_rng(seed)
    labels = np.arange(n_rows) % 2
    return random.normal(size=(n_rows, 3)) + distance * labels[:, None], labels


def test_the_supervised_model_is_fitted_once():
    sizes = []

    class Counted(LogisticRegression):
        def fit(self, X, y, sample_weight=None):
            sizes.append((len(X), sample_weight.sum().round(6), sample_weight.std().round(6)))
            return super().fit(X, y, sample_weight)

    X, y = points(90, 0.3, 0)
    y[:20] = 0  # so that the half-balanced weights differ from the fully balanced ones
    model = SelfTrainer(Counted(), n_rounds=1, target_prior=[1, 1])
    model.fit(*stack_domains(source=(X, y), unlabeled=points(60, 0.3, 1)[0])[:2])
    on_all_labels = [size for size in sizes if size[0] == 90]
    assert model.supervised_ is not None
    assert len(on_all_labels) == len(set(on_all_labels)) == 2


def test_a_pool_too_small_to_use_changes_nothing_whatever_its_size():
    given = {"source": points(10, 1, 0), "target": points(6, 1, 1)}
    models = []
    for n_raw in (15, 16):  # 16 is as many as are labelled
        X, y, domains = stack_domains(**given, unlabeled=points(n_raw, 1, 2)[0])
        models.append(SelfTrainer(LogisticRegression()).fit(X, y, sample_domain=domains))
    np.testing.assert_allclose(models[0].offsets_, models[1].offsets_)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_matrix])
def test_labelled_rows_that_stay_in_the_raw_text_are_not_taught_again(kind):
    (X, y), (raw, labels) = points(60, 1, 0), points(80, 1, 1)
    given = {"source": (kind(X), y), "target": (kind(raw[:30]), labels[:30])}
    X, y, domains = stack_domains(**given, unlabeled=kind(raw))
    taught = SelfTrainer(LogisticRegression()).fit(X, y, sample_domain=domains).labels_[90:]
    assert set(taught[:30]) == {None} and set(taught[30:]) >= {0, 1}


@pytest.mark.parametrize("seed", range(4))
def test_a_good_source_is_kept_although_the_labels_are_its_most_doubtful_rows(seed):
    X = np.random.default_rng(seed).normal(size=(4000, 30))
    known = X[:, :29].sum(axis=1)
    y, source = known + X[:, 29] > 0, (X[:1000], known[:1000] > 0)
    doubtful = 1000 + np.argsort(np.abs(known[1000:]))[:100]
    rows, labels, domains = stack_domains(source=source, target=(X[doubtful], y[doubtful]))
    model = SelfTrainer(LogisticRegression()).fit(rows, labels, sample_domain=domains)
    assert model.score(X[1000:], y[1000:]) > 0.9
