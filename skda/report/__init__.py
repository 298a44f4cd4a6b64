"""Did it help? Scores with intervals where there are labels, and a report where there are none."""

from skda.report.evaluation import evaluate

__all__ = ["evaluate"]
