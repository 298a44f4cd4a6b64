import numpy as np
import pytest
from scipy import stats

from skda.metrics import (
    Outcomes,
    label_intervals,
    macro_f1,
    micro_accuracy,
    prediction_powered,
    score_with_interval,
)


def outcomes(truth, *guesses, copies=1):
    truth, *guesses = (np.repeat(np.array(side, dtype=int), copies) for side in (truth, *guesses))
    rows = np.arange(len(truth)) // copies
    return Outcomes(["common", "rare"], rows[-1] + 1, rows, truth, guesses)


def wilson(hits, n):
    return list(stats.binomtest(hits, n).proportion_ci(method="wilson"))


def test_the_accuracy_of_documents_gets_wilsons_interval():
    found = score_with_interval(outcomes([0] * 30, [0] * 28 + [1] * 2), micro_accuracy, 20_000, 0)
    assert found[1] == pytest.approx(wilson(28, 30), abs=0.003)


def test_macro_f1_is_covered_where_a_sample_seldom_holds_a_hit_of_the_rare_class():
    rng, shares = np.random.default_rng(0), [0.89, 0.02, 0.08, 0.01]
    real = (2 * 0.89 / (2 * 0.89 + 0.1) + 2 * 0.01 / (2 * 0.01 + 0.1)) / 2
    held = 0
    for cells in rng.choice(4, (100, 60), p=shares):
        low, high = score_with_interval(outcomes(cells // 2, cells % 2), macro_f1, 200, 0)[1]
        held += low <= real <= high
    assert held >= 92


def test_models_that_agree_on_a_few_rows_may_still_differ():
    same = [0] * 15 + [1] * 5
    low, high = score_with_interval(outcomes([0] * 20, same, same), micro_accuracy, 200, 0)[2][
        "interval"
    ]
    assert -low == high > 0.05


def test_each_labels_intervals_rest_on_its_own_cases():
    truth, guess = [1] * 10 + [0] * 90, [1] * 4 + [0] * 6 + [1] * 2 + [0] * 88
    found = label_intervals(outcomes(truth, guess), 2000, 0)
    assert found["recall"][1] == pytest.approx([0.4, *wilson(4, 10)])
    assert found["precision"][1] == pytest.approx([4 / 6, *wilson(4, 6)])
    assert found["f1"][1] == pytest.approx([0.5, *(2 * j / (1 + j) for j in wilson(4, 12))])
    repeated = label_intervals(outcomes(truth, guess, copies=20), 2000, 0)
    assert repeated["recall"][1] == pytest.approx(found["recall"][1], abs=0.02)


def test_a_label_that_is_never_predicted_has_no_precision():
    score, *bounds = label_intervals(outcomes([0, 0, 1], [0, 0, 0]), 10, 0)["precision"][1]
    assert np.isnan(score) and bounds == [0, 1]


@pytest.mark.parametrize(("is_telling", "width"), [(True, 0.85), (False, 1)])
def test_prediction_powered_intervals_cover_and_are_narrower_if_the_chances_tell(is_telling, width):
    rng, held, widths = np.random.default_rng(0), 0, []
    for _ in range(400):
        chances = rng.beta(1.4, 0.6, 5000)
        right = rng.random(100) < (chances[:100] if is_telling else 0.7)
        low, high = prediction_powered(right, chances[:100] ** 2, chances[100:] ** 2)
        held += low <= 0.7 <= high
        widths.append(high - low)
    assert held >= 368
    assert np.mean(widths) / np.diff(wilson(70, 100))[0] == pytest.approx(width, abs=0.06)
