"""scikit-learn's own checks, on every public estimator of the two packages."""

from inspect import signature

from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

import skda
from skda import classify, domains


def discover():
    for package in (classify, domains):
        for kind in (getattr(package, name) for name in package.__all__ if name in skda.__all__):
            if not isinstance(kind, type) or not issubclass(kind, BaseEstimator):
                continue
            if issubclass(kind, Pipeline):
                continue  # A stock Pipeline fails these too: it fits the steps that it was given.
            if "estimator" in signature(kind).parameters:
                yield kind(LogisticRegression(tol=1e-10))
            else:
                yield kind()
    yield classify.DensityRatioWeighter(classify.MCLClassifier())


def expected_failures(estimator):
    if not isinstance(estimator, classify.SelfTrainer | classify.NaiveBayesSVM):
        return {}
    reason = "Copies of a row fall in other folds, or are visited in another order, than one row."
    return {f"check_sample_weight_equivalence_on_{x}_data": reason for x in ("dense", "sparse")}


@parametrize_with_checks(list(discover()), expected_failed_checks=expected_failures)
def test_scikit_learn_checks(estimator, check):
    check(estimator)
