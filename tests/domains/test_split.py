import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from skda.domains import DomainSplit, LabeledOnly, out_of_fold_predict


@pytest.mark.parametrize("seed", range(5))
def test_folds_partition_the_labelled_rows_evenly(seed):
    y = np.random.default_rng(seed).choice(np.array(["a", "b", "c", None]), 60)
    folds = list(DomainSplit(4).split(y, y))
    tested = np.concatenate([test for _, test in folds])
    assert sorted(tested) == [row for row, label in enumerate(y) if label]
    assert all(sorted([*train, *test]) == list(range(60)) for train, test in folds)
    for label in "abc":
        assert np.ptp([np.sum(y[test] == label) for _, test in folds]) <= 1


def test_testing_on_the_target_alone(routing):
    X = np.zeros((9, 1))
    y = np.array([0, 0, 0, 0, 0, 0, 1, 1, np.nan])
    domains = np.array([1] * 6 + [-1] * 3)
    groups = {"params": {"groups": domains}} if routing else {"groups": domains}
    cv = DomainSplit(2, test_on="target")
    assert cross_val_score(LabeledOnly(DummyClassifier()), X, y, cv=cv, **groups).tolist() == [0, 0]
    with pytest.raises(ValueError, match="groups=sample_domain"):
        next(cv.split(X, y))


def test_too_few_labelled_rows():
    with pytest.raises(ValueError, match="there are 1"):
        next(DomainSplit(2).split(["a", "b"], [1, None]))


def test_no_row_is_predicted_from_its_own_label():
    X = np.array([[0], [1], [10], [11], [5]])
    predicted = out_of_fold_predict(KNeighborsClassifier(1), X, [0, 1, 0, 1, None], cv=4)
    assert predicted.tolist() == [1, 0, 1, 0, None]


def test_probabilities_line_up_when_a_fold_lacks_a_class():
    y = ["a", "b", "b", "c", "c", None]
    result = out_of_fold_predict(DummyClassifier(), np.zeros((6, 1)), y, method="predict_proba")
    assert result[0].tolist() == [0, 0.5, 0.5]
    assert np.isnan(result[5]).all()


class Shouter(BaseEstimator):
    def fit(self, X, y):
        return self

    def predict(self, X):
        return [[token.upper() for token in sentence] for sentence in X]


def test_tag_lists_come_back_as_one_dimension():
    X, y = [["a", "b"], ["c", "d"], ["e"]], [["X", "X"], ["X", "X"], None]
    assert out_of_fold_predict(Shouter(), X, y, cv=2).tolist() == [["A", "B"], ["C", "D"], None]
