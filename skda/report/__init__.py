"""Did it help? Scores with intervals where there are labels, and a report where there are none."""

from skda._lazy import on_first_use
from skda.report.evaluation import entity_confidence, evaluate

__all__ = [
    "SampleError",
    "ShiftReport",
    "check_report_name",
    "entity_confidence",
    "evaluate",
    "shift_report",
]

__getattr__ = on_first_use(
    __name__,
    dict.fromkeys(("ShiftReport", "check_report_name", "shift_report"), "shift")
    | {"SampleError": "studies.study"},
)
