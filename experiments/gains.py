"""A mechanism's gain over its baseline, paired by seed: as a table's cell, and as a curve."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from experiments.harness import RESULTS, print_table

SEEDS = range(int(os.environ.get("SEEDS", 3)))


class Curve(NamedTuple):
    name: str
    amounts: Sequence[int]  # of raw text
    gains: Any  # (n_amounts, n_seeds)


def spread(values: Any, signed: bool = False) -> str:
    """The mean, with the standard deviation where there are several."""
    deviation = f" ± {np.std(values, ddof=1):.2f}" if len(values) > 1 else ""
    return f"{np.mean(values):{'+' * signed}.2f}{deviation}"


def print_gains(title: str, header: Sequence[str], table: Mapping[str, np.ndarray]) -> None:
    """A row for each (n_methods, n_seeds) array: its first method's score, and the others' gain."""
    if len(table) > 1:
        table = {**table, "Mean": np.mean(list(table.values()), axis=0)}
    rows = [
        [name, spread(base), *(spread(own - base, signed=True) for own in others)]
        for name, (base, *others) in table.items()
    ]
    print_table(title, header, rows)


def draw_gains(file_name: str, unit: str, curves: Sequence[Curve]) -> None:
    """Plot each mean gain against the amount of raw text, in a band from worst seed to best."""
    if not curves:  # TASKS left its target out
        return
    figure = Figure(figsize=(6, 3.4), layout="constrained")
    axes = figure.subplots()
    axes.axhline(0, color="grey", linewidth=0.8)
    for name, amounts, gains in curves:
        axes.semilogx(amounts, np.mean(gains, axis=1), marker="o", label=name)
        axes.fill_between(amounts, np.min(gains, axis=1), np.max(gains, axis=1), alpha=0.15)
    ticks = sorted({amount for curve in curves for amount in curve.amounts})
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
    axes.set(xlabel=unit, ylabel="Gain over the baseline, in points")
    axes.legend()
    RESULTS.mkdir(exist_ok=True)
    figure.savefig(RESULTS / file_name, dpi=100)
    print(f"\nThe plot is in {RESULTS / file_name}")
