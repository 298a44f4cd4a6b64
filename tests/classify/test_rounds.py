"""The rounds of self-training do no work twice, and know when they had no pool."""

import numpy as np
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
