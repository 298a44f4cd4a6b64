"""How often the 95% intervals from a labelled sample hold the truth.

Samples are drawn from the targets of ``experiments.estimate``, and the whole target is the truth.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from experiments.estimate import Trial, trials
from experiments.estimate_pairs import CLASSES, LABELS, TAGGERS, Pair
from experiments.harness import each, launch, print_table
from skda.corpus import offsets_from
from skda.metrics import (
    Outcomes,
    label_intervals,
    macro_f1,
    micro_accuracy,
    micro_f1,
    prediction_powered,
    score_with_interval,
)

_SIZES, _SAMPLES, _RESAMPLES = (30, 100, 300), 25, 200
_MANY_CLASSES = 10


def _rows_of(outcomes: Outcomes, rows: np.ndarray) -> Outcomes:
    sizes = np.bincount(outcomes.rows, minlength=outcomes.n_rows)
    starts, sizes = offsets_from(sizes)[rows], sizes[rows]
    items = np.repeat(starts - offsets_from(sizes)[:-1], sizes) + np.arange(sizes.sum())
    return replace(
        outcomes,
        n_rows=len(rows),
        rows=np.repeat(np.arange(len(rows)), sizes),
        truth=outcomes.truth[items],
        guesses=[guess[items] for guess in outcomes.guesses],
    )


def _intervals(trial: Trial, rows: np.ndarray, rarest: int) -> Iterator[tuple]:
    """Each figure's name, its value on these rows, and its interval."""
    task, seed = trial.pair.task, int(rows[0])
    items, main = (_rows_of(outcomes, rows) for outcomes in trial.outcomes)
    if task in ("classes", "tags"):
        value, interval, _ = score_with_interval(items, micro_accuracy, _RESAMPLES, seed)
        yield "accuracy" if task == "classes" else "token accuracy", value, interval
    if trial.chances is not None:
        right = items.truth == items.guesses[0]
        interval = prediction_powered(right, trial.chances[rows], trial.chances)
        yield "accuracy, prediction-powered", value, interval
    if task == "tags":
        return
    name = {"labels": "micro F1", "spans": "span F1"}.get(task, "macro F1")
    if task == "classes":
        name += (
            f", {'over' if len(main.labels) > _MANY_CLASSES else 'up to'} {_MANY_CLASSES} classes"
        )
    metric = macro_f1 if task == "classes" else micro_f1
    value, interval, compared = score_with_interval(main, metric, _RESAMPLES, seed)
    yield name, value, interval
    yield f"gain in {name}", compared["difference"], compared["interval"]  # type: ignore[index]
    for figure, table in label_intervals(main, _RESAMPLES, seed).items():
        kind = "type" if task == "spans" else "class or label"
        yield f"the rarest {kind}'s {figure}", table[rarest, 0], table[rarest, 1:]


def simulate(pair: Pair) -> list[tuple]:
    """For each sample and figure: whether the interval held the truth, and its width."""
    trial, rng = trials(pair)["default"], np.random.default_rng(0)
    main = trial.outcomes[1]
    counts = np.bincount(main.truth[main.truth >= 0])
    rarest = int(np.argmin(np.where(counts >= 10, counts, np.inf)))
    truth = {name: value for name, value, _ in _intervals(trial, np.arange(main.n_rows), rarest)}
    return [
        (name, size, low - 1e-9 <= truth[name] <= high + 1e-9, high - low)
        for size in _SIZES
        for rows in rng.integers(main.n_rows, size=(_SAMPLES, size))
        for name, _, (low, high) in _intervals(trial, rows, rarest)
        if not np.isnan(truth[name])
    ]


def main() -> None:
    found: dict = defaultdict(lambda: defaultdict(list))
    for results in each(simulate, zip(CLASSES[:23] + CLASSES[-9:] + LABELS + TAGGERS)):
        for name, size, *result in results:
            found[name][size].append(result)
    rows = (
        [name, *("{:.1f} / {:.1f}".format(*100 * np.mean(own[size], axis=0)) for size in _SIZES)]
        for name, own in sorted(found.items())
    )
    header = ["figure", *(f"{size} rows" for size in _SIZES)]
    print_table("Percent that hold the truth / mean width", header, rows)


if __name__ == "__main__":
    launch(__spec__)
