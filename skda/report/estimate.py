"""A model's accuracy on the target, estimated without labels.

A judge gives each label a probability for each target item; the estimate is the mean probability
of the labels that the model chose. Its errors are larger where adapting changed more, so its
interval grows with the share of items on which the adapted and the plain model disagree.
"""

import json
from dataclasses import dataclass
from importlib.resources import files

import numpy as np

from skda.report.findings import Estimate

_SMALLEST_SPREAD = 0.05


@dataclass(frozen=True)
class Predictions:
    """What three models make of each target document or token; labels are places in ``labels``.

    Attributes
    ----------
    judged : ndarray of shape (n_items, n_labels)
        The judge's probabilities.
    chosen, plain : ndarray of shape (n_items,)
        The labels from the model under study, and from one that saw no target text.
    """

    labels: list[str]
    judged: np.ndarray
    chosen: np.ndarray
    plain: np.ndarray

    @property
    def chances(self) -> np.ndarray:
        """The probability that each chosen label is right."""
        return self.judged[np.arange(len(self.chosen)), self.chosen]

    @property
    def spread(self) -> float:
        """What the estimate's error is taken to be proportional to."""
        return _SMALLEST_SPREAD + float(np.mean(self.judged.argmax(axis=1) != self.plain))


def estimate_accuracy(predictions: Predictions, n_rows: int, job: str) -> Estimate:
    """The estimate and its interval, from the errors that ``experiments.estimate`` measured."""
    table = files(__package__).joinpath("estimate_errors.json").read_text("utf-8")
    measured = json.loads(table)[job]
    accuracy = float(predictions.chances.mean())
    sampling = 1.645 * predictions.chances.std() / np.sqrt(n_rows)
    reach = float(np.hypot(measured["error_per_spread"] * predictions.spread, sampling))
    low, high = max(0.0, accuracy - reach), min(1.0, accuracy + reach)
    return Estimate(accuracy, low, high, measured["mean_error"], measured["pairs"])
