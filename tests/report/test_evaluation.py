import numpy as np
import pytest
from scipy import stats
from seqeval import metrics as seqeval
from sklearn import metrics

from skda import convert_tags
from skda.cli.evaluate.score_tables import score_tables
from skda.report import evaluate


def noisy_copy(labels, choices, rate, rng):
    return [str(rng.choice(choices)) if rng.random() < rate else label for label in labels]


def test_class_scores_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.choice(["a", "b", "c"], 300).tolist()
    guess = noisy_copy(truth, ["a", "b", "d"], 0.4, rng)
    result = evaluate([*truth, None], [*guess, "e"])
    assert result["accuracy"] == pytest.approx(metrics.accuracy_score(truth, guess))
    assert result["f1"] == pytest.approx(metrics.f1_score(truth, guess, average="macro"))
    assert result["confusion"]["counts"] == metrics.confusion_matrix(truth, guess).tolist()
    expected = metrics.precision_recall_fscore_support(truth, guess, average=None, zero_division=0)
    found = [list(row.values()) for row in result["per_class"].values()]
    np.testing.assert_allclose(found, np.transpose(expected))


@pytest.mark.parametrize(
    ("n_classes", "rarest", "is_told"), [(11, 2, True), (11, 3, False), (10, 1, False)]
)
def test_many_classes_with_a_rare_one_get_a_caution(n_classes, rarest, is_told):
    truth = [f"class {n}" for n in range(1, n_classes)] * 5 + ["rare"] * rarest
    shown = "\n".join(score_tables(evaluate(truth, truth)))
    assert ("less certain than its interval says" in shown) == is_told


def test_span_scores_equal_seqevals_in_any_scheme():
    rng, tags = np.random.default_rng(0), ["O", "O", "B-A", "I-A", "B-B", "I-B"]
    truth = [rng.choice(tags, n).tolist() for n in rng.integers(1, 9, 100)]
    guess = [noisy_copy(row, tags, 0.2, rng) for row in truth]
    result = evaluate(truth, convert_tags(guess, "BIOES"))
    assert result["f1"] == pytest.approx(seqeval.f1_score(truth, guess))
    expected = seqeval.classification_report(truth, guess, output_dict=True)["A"]
    assert list(result["per_class"]["A"].values()) == pytest.approx(list(expected.values()))
    assert evaluate(convert_tags(truth, "IOB1"), convert_tags(truth, "BIOES"))["accuracy"] == 1


def test_missed_and_spurious_spans_and_unknown_tags():
    result = evaluate([["B-A", "O", None, "B-A"]], [["O", "B-A", "B-A", "B-A"]])
    assert result["confusion"] == {"labels": ["A", "(none)"], "counts": [[1, 1], [1, 0]]}
    assert result["accuracy"] == pytest.approx(1 / 3)


def test_the_interval_matches_the_binomial_and_resamples_whole_sentences():
    right = np.arange(400) < 300
    expected = np.array(stats.binom.interval(0.95, 400, 0.75)) / 400
    for copies in (1, 20):
        truth, guess = [["x"] * copies] * 400, [["x" if hit else "y"] * copies for hit in right]
        assert evaluate(truth, guess)["intervals"]["accuracy"] == pytest.approx(expected, abs=0.006)


@pytest.mark.parametrize(("wins", "losses"), [(20, 10), (30, 10), (5, 5)])
def test_the_paired_test_matches_mcnemars_exact_one(wins, losses):
    first, second = [1] * wins + [0] * losses + [1] * 60, [0] * wins + [1] * losses + [1] * 60
    test = evaluate([1] * len(first), first, second, n_resamples=20_000)["comparison"]["accuracy"]
    assert test["difference"] == pytest.approx((wins - losses) / len(first))
    assert test["p_value"] == pytest.approx(stats.binomtest(wins, wins + losses).pvalue, abs=0.006)
    assert test["interval"][0] < test["difference"] < test["interval"][1]


def test_a_perfect_score_on_few_rows_is_not_called_certain():
    exact = stats.binomtest(20, 20).proportion_ci()
    assert evaluate([0, 1] * 10, [0, 1] * 10)["intervals"]["accuracy"] == pytest.approx(list(exact))


def test_a_missing_prediction_is_wrong():
    assert evaluate(["a", "b"], ["a", None])["accuracy"] == 0.5


def test_numbers_against_their_spellings_are_refused():
    with pytest.raises(ValueError, match="one type"):
        evaluate([1, 0], ["1", "0"])
