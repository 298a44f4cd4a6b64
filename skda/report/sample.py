"""A model's real scores, from a labelled random sample of the target."""

import numpy as np

from skda.metrics import (
    Outcomes,
    label_intervals,
    micro_accuracy,
    prediction_powered,
    score_with_interval,
)
from skda.report.findings import ClassScores, Gain, Measured, Score, Scores, f1_metric
from skda.report.studies.inputs import Labeled
from skda.report.studies.study import Study

_RESAMPLES = 2000
_FEWEST_TO_POWER = 100  # with fewer rows, the plain interval covers more often
_MOST_STANDARD_ERRORS = 3.0


def measure(study: Study, sample: Labeled, seed: int) -> Measured:
    """Score the model on the sample, and test it against the plain one."""
    items, main = study.outcomes(sample.X, sample.labels())
    f1 = f1_metric(study.task)
    scores, gains = {}, {}
    for name, outcomes, metric in (("accuracy", items, micro_accuracy), ("f1", main, f1)):
        value, interval, compared = score_with_interval(outcomes, metric, _RESAMPLES, seed)
        assert compared is not None
        scores[name] = Score(value, *interval)
        low, high = compared["interval"]
        gains[name] = Gain(
            compared["other"], compared["difference"], low, high, compared["p_value"]
        )
    looks_random = True
    if (chances := study.sample_chances(sample.X)) is not None:
        pool = study.chances(study.judged)
        error = pool.std() * np.sqrt(1 / len(chances) + 1 / len(pool))
        looks_random = abs(chances.mean() - pool.mean()) <= _MOST_STANDARD_ERRORS * error + 1e-9
        if looks_random and len(chances) >= _FEWEST_TO_POWER:
            low, high = prediction_powered(items.truth == items.guesses[0], chances, pool)
            scores["accuracy"] = scores["accuracy"]._replace(low=low, high=high)
    found = Scores(scores["accuracy"], scores["f1"], _classes(main, seed))
    return Measured(len(sample.X), found, gains, bool(looks_random))


def _classes(outcomes: Outcomes, seed: int) -> list[ClassScores]:
    tables = label_intervals(outcomes, _RESAMPLES, seed)
    f1, precision, recall = (
        [None if np.isnan(row[0]) else Score(*row) for row in tables[name].tolist()]
        for name in ("f1", "precision", "recall")
    )
    _, predicted, true = outcomes.counts(0).sum(axis=0).astype(int).reshape(3, -1).tolist()
    found = map(ClassScores, outcomes.labels, f1, predicted, true, precision, recall, strict=True)
    return [each for each in found if each.f1]  # not those that only the plain model gave
