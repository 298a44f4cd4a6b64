"""Scores for classes, tags and spans."""

from skda._lazy import on_first_use
from skda.metrics.confidence import calibration, precision_thresholds, ranking_scores
from skda.metrics.entities import entity_outcomes
from skda.metrics.intervals import label_intervals, prediction_powered, score_with_interval
from skda.metrics.outcomes import (
    Outcomes,
    code_sides,
    label_outcomes,
    label_set_outcomes,
    span_outcomes,
)
from skda.metrics.ratings import mean_absolute_error
from skda.metrics.scores import label_scores, macro_f1, micro_accuracy, micro_f1
from skda.metrics.tagging import span_f1, span_report, tagging_score, token_accuracy

__all__ = [
    "Outcomes",
    "calibration",
    "code_sides",
    "entity_outcomes",
    "label_intervals",
    "label_outcomes",
    "label_scores",
    "label_set_outcomes",
    "macro_f1",
    "mean_absolute_error",
    "micro_accuracy",
    "micro_f1",
    "precision_thresholds",
    "prediction_powered",
    "ranking_scores",
    "score_with_interval",
    "span_f1",
    "span_f1_scorer",
    "span_outcomes",
    "span_report",
    "tagging_score",
    "token_accuracy",
    "token_accuracy_scorer",
]

__getattr__ = on_first_use(
    __name__, dict.fromkeys(["span_f1_scorer", "token_accuracy_scorer"], "scorers")
)
