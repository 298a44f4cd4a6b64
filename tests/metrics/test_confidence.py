"""Ranking, calibration and thresholds, against scikit-learn, SciPy and enumeration."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from skda.metrics import calibration, precision_thresholds
from skda.report import evaluate


@pytest.mark.parametrize("n_classes", [2, 4])
def test_ranking_is_scikit_learns_even_with_ties(n_classes):
    random = np.random.default_rng(n_classes)
    chances = random.multinomial(10, random.dirichlet(np.ones(n_classes), 200)) / 10
    truth = np.array([random.choice(n_classes, p=row) for row in chances])
    y = [None, *truth[1:].tolist()]
    result = evaluate(y, chances.argmax(axis=1), probabilities=pd.DataFrame(chances))
    one_hot = np.eye(n_classes)[truth[1:]], chances[1:]
    assert result["roc_auc"] == pytest.approx(metrics.roc_auc_score(*one_hot))
    each = [row["average_precision"] for row in result["per_class"].values()]
    assert each == pytest.approx(metrics.average_precision_score(*one_hot, average=None))
    assert result["calibration"]["precision"] == pytest.approx(result["accuracy"])


def test_a_class_that_no_row_has_is_not_ranked():
    chances = {"a": [0.8, 0.1, 0.3], "b": [0.1, 0.8, 0.1], "c": [0.1, 0.1, 0.6]}
    result = evaluate(["a", "b", "a"], ["a", "b", "c"], probabilities=chances)
    assert result["roc_auc"] == 1 and "roc_auc" not in result["per_class"]["c"]
    with pytest.raises(ValueError, match="each of the 2 rows"):
        evaluate(["a", "b"], ["a", "b"], probabilities=chances)


@pytest.mark.parametrize("too_sure", [0, 0.2])
def test_calibration_error_is_the_planted_gap(too_sure):
    random = np.random.default_rng(0)
    confidence = random.uniform(0.5, 1, 20_000)
    found = calibration(confidence, random.random(20_000) < confidence - too_sure)
    assert found["error"] == pytest.approx(too_sure, abs=0.012)
    assert [group["count"] for group in found["bins"]] == [2000] * 10


@pytest.mark.parametrize("seed", range(10))
def test_a_threshold_keeps_the_most_that_reach_the_precision(seed):
    random = np.random.default_rng(seed)
    confidence = random.choice(random.random(15), 40)
    is_right = random.random(40) < confidence
    for row in precision_thresholds(confidence, is_right, 50, [0.3, 0.6, 0.8, 1]):
        kept = [is_right[confidence >= cut] for cut in np.sort(confidence)]
        best = next((each for each in kept if each.mean() >= row["wanted"]), None)
        assert (best is None) == (row["threshold"] is None)
        if best is not None:
            assert np.sum(confidence >= row["threshold"]) == len(best)
            assert (row["coverage"], row["recall"]) == (len(best) / 40, best.sum() / 50)
            exact = binomtest(int(best.sum()), len(best)).proportion_ci()
            assert row["interval"] == pytest.approx(list(exact))


def test_ratings_get_their_mean_absolute_error():
    assert evaluate([1, 3, 5, None], [2, 3, 1, 1])["mean_absolute_error"] == pytest.approx(5 / 3)
    stars = ["1 star", "2 stars", "5 stars"]
    assert evaluate(stars, stars[::-1])["mean_absolute_error"] == pytest.approx(8 / 3)
    for labels in ([0, 1], list(range(20)), ["1", "2", "many"]):
        assert "mean_absolute_error" not in evaluate(labels, labels)
