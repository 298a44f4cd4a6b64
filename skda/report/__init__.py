"""Did it help? Scores with intervals where there are labels, and a report where there are none."""

from skda.report.evaluation import evaluate
from skda.report.shift import ShiftReport, shift_report

__all__ = ["ShiftReport", "evaluate", "shift_report"]
