"""How far off a classifier of ratings is."""

import re
from collections.abc import Sequence
from statistics import fmean

_RATING = re.compile(r"([-+]?\d+(?:\.\d+)?)(?: ?stars?)?", re.IGNORECASE)
# Two numbers are just two classes, and more than from 0 to 10 are likelier to be ids.
_FEWEST_STEPS, _MOST_STEPS = 3, 11


def mean_absolute_error(truth: Sequence, predicted: Sequence) -> float | None:
    """If the labels are a few numbers, such as stars, and every row has a prediction."""
    found = {label: _RATING.fullmatch(str(label)) for label in {*truth, *predicted}}
    values = {label: float(number[1]) for label, number in found.items() if number}
    if len(values) < len(found) or not _FEWEST_STEPS <= len(values) <= _MOST_STEPS:
        return None
    return fmean(abs(values[a] - values[b]) for a, b in zip(truth, predicted, strict=True))
