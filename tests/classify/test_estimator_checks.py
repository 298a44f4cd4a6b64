"""scikit-learn's own checks, on every estimator that the two packages export."""

from inspect import signature

from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from skda import classify, domains


def discover():
    for package in (classify, domains):
        for kind in (getattr(package, name) for name in package.__all__):
            if not isinstance(kind, type) or not issubclass(kind, BaseEstimator):
                continue
            if issubclass(kind, Pipeline):
                continue  # A stock Pipeline fails these too: it fits the steps that it was given.
            if "estimator" in signature(kind).parameters:
                yield kind(LogisticRegression(tol=1e-10))
            else:
                yield kind()
    yield classify.DensityRatioWeighter(classify.MCLClassifier())


@parametrize_with_checks(list(discover()))
def test_scikit_learn_checks(estimator, check):
    check(estimator)
