"""A model's scores on the target, estimated without labels.

A judge gives each label a probability for each target item, and s is what the model would score if
the labels fell so. With ``apart`` from 0 for domains that are alike to 1, and d = 2 √(s (1 − s)),

    estimate = s − optimism · apart · d        reach = scale · (1/3 + 2/3 · apart) · d

The range reaches further down as the score depends on the class prior, and further up as the model
differs from the judge. Only ``scale`` and a tagger's ``optimism`` are fitted, by an experiment.
"""

import json
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np

from skda.metrics import label_scores
from skda.report.distance import Distance
from skda.report.findings import ClassScores, Score, Scores, Task, f1_metric

_SPREAD_IF_ALIKE = 1 / 3
_LEAST_VARIANCE = 0.03  # that of a score of 3% or 97%
# How much of the gain counts that the judge expects if it yields to the model. It undersells a
# classifier that knows more even then. A tagger's judge is so sure that yielding gives nearly all.
_CLASSIFIER_SAY, _OTHER_TAGGER_SAY = 2.0, 0.5
_FAR_APART_WORDS = 0.5  # the share of tokens that are unknown, beyond what the source expects
_Z = 1.645


class Expected(NamedTuple):
    """An accuracy, and each label's hits, then predictions, then true cases."""

    accuracy: float
    totals: np.ndarray


class Outlook(NamedTuple):
    """What a judge expects: as it is, under other class priors, and if it yields to the model."""

    judged: Expected
    other_mixes: list[Expected]
    conceded: Expected


class Signs(NamedTuple):
    """Some estimates, and the parts of their ranges."""

    value: np.ndarray
    shift: np.ndarray
    spread: np.ndarray
    below: np.ndarray
    above: np.ndarray
    sampling: np.ndarray

    def ranges(self, optimism: float, scale: Any) -> tuple[np.ndarray, ...]:
        """The estimates, their lower bounds and their upper ones."""
        value = np.clip(self.value - optimism * self.shift, 0, 1)
        down = np.hypot(scale * self.spread + self.below, self.sampling)
        up = np.hypot(scale * self.spread + self.above, self.sampling)
        return value, np.maximum(value - down, 0), np.minimum(value + up, 1)


def _figures(expected: Expected, task: Task) -> dict[str, np.ndarray]:
    hits, predicted, true = np.split(expected.totals, 3)
    # A label that is neither predicted nor expected has no say in a mean, as in a real count.
    seen = np.concatenate([hits, predicted, true]) * np.tile(predicted + true >= 0.5, 3)
    return {
        "accuracy": np.array([expected.accuracy]),
        "f1": np.array([f1_metric(task)(seen)]),
        "class_f1": label_scores(expected.totals)["f1"],
    }


def signs(
    outlook: Outlook, task: Task, distance: Distance, n_rows: int, is_default: bool
) -> dict[str, Signs]:
    """For the ``accuracy``, the ``f1`` and each label's ``class_f1``."""
    apart, say = 2 * distance.separability - 1, _CLASSIFIER_SAY
    if task in ("tags", "spans"):
        say = 0 if is_default else _OTHER_TAGGER_SAY
    if task == "tags":  # a change of topic hardly matters to a word's tag, but a new word does
        new_words = max(distance.unknown_tokens - distance.unknown_in_source, 0)
        apart = min(new_words / _FAR_APART_WORDS, 1)
    mixes = [_figures(expected, task) for expected in outlook.other_mixes]
    conceded, found = _figures(outlook.conceded, task), {}
    cases = np.maximum(*np.split(outlook.judged.totals, 3)[1:])
    sizes = {"accuracy": n_rows, "f1": min(n_rows, cases.sum()), "class_f1": cases}
    for name, value in _figures(outlook.judged, task).items():
        deviation = np.sqrt(np.maximum(value * (1 - value), _LEAST_VARIANCE))
        lowest = np.min([value, *(mix[name] for mix in mixes)], axis=0)
        found[name] = Signs(
            value,
            # A classifier's judge has adapted, and is about as often too low as too high.
            shift=apart * 2 * deviation * (task in ("tags", "spans")),
            spread=(_SPREAD_IF_ALIKE + (1 - _SPREAD_IF_ALIKE) * apart) * 2 * deviation,
            below=apart * (value - lowest),
            above=say * np.maximum(conceded[name] - value, 0),
            sampling=_Z * deviation / np.sqrt(np.maximum(sizes[name], 0.25)),
        )
    return found


def measured_errors(task: Task) -> dict[str, Any]:
    """What ``experiments.estimate`` found for this kind of task."""
    table = files(__package__).joinpath("estimate_errors.json").read_text("utf-8")
    return json.loads(table)[task]


def estimate_scores(
    outlook: Outlook,
    task: Task,
    labels: list[str],
    distance: Distance,
    n_rows: int,
    is_default: bool,
) -> Scores:
    """The estimates, with ranges that are meant to hold the truth nine times in ten."""
    fits, scores = measured_errors(task)["fits"], {}
    for name, own in signs(outlook, task, distance, n_rows, is_default).items():
        columns = (column.tolist() for column in own.ranges(**fits[name]))
        scores[name] = list(map(Score, *columns, strict=True))
    predicted = np.split(outlook.judged.totals, 3)[1].round().astype(int).tolist()
    classes = list(map(ClassScores, labels, scores["class_f1"], predicted, strict=True))
    return Scores(scores["accuracy"][0], scores["f1"][0], classes)
