"""Ablations of the two recurrent taggers, paired by seed, as tables and curves.

SEEDS sets the number of runs of each row, SIZE their size, and TASKS, separated by semicolons,
picks the targets.
"""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

import skda
from experiments.gains import SEEDS, Curve, print_gains, spread
from experiments.harness import cached, each, print_table
from experiments.neural_conditions import (
    CONDITIONS,
    Size,
    rows_of,
    target_part,
    word_models,
)
from skda.metrics import tagging_score

# Gui et al. tag @names, hashtags and links by rule. Tweebank writes a link as URL17.
_BY_RULE = re.compile(r"[@#]\w|https?:|URL\d")


class Method(NamedTuple):
    """A tagger's class and settings. Without ``source``, it sees no source row."""

    kind: str
    settings: dict[str, Any]
    source: bool = True

    def but(self, **settings: Any) -> Self:
        return self._replace(settings=self.settings | settings)


@cached
def run(name: str, method: Method, size: Size, seed: int) -> dict[str, float]:
    """The last epoch's scores on the test and development sets: neither has chosen anything.

    A split's "words" are its tokens but those that a rule would tag.
    """
    condition = CONDITIONS[name]
    model = getattr(skda.neural, method.kind)(
        *word_models(condition, size, method.settings["plain_inputs"])
    )
    model.set_params(**method.settings, validation_fraction=0, random_state=seed)
    X, y, domains = rows_of(condition, size, seed, method.source)
    model.fit(X, y, sample_domain=domains)
    found = {}
    for split in ("test", "dev"):
        if part := getattr(condition, split):
            X, y = target_part(condition, part)
            words = [
                [None if _BY_RULE.match(token) else tag for token, tag in zip(*row, strict=True)]
                for row in zip(X, y, strict=True)
            ]
            predicted, tags = model.predict(X), model.classes_.tolist()
            found[split] = 100 * tagging_score(y, predicted, tags)
            found[f"{split} words"] = 100 * tagging_score(words, predicted, tags)
    return found


def chosen(names: Sequence[str]) -> list[str]:
    """The tasks that TASKS leaves."""
    return [name for name in names if name in os.environ.get("TASKS", name).split(";")]


def scores(name: str, method: Method, size: Size, split: str, seeds: range) -> np.ndarray:
    # Every setting is spelled out, so that the cache notices a new default.
    settings = getattr(skda.neural, method.kind)(**size.settings | method.settings).get_params()
    for own in ("vectors", "clusters", "validation_fraction", "random_state"):
        del settings[own]
    runs = each(run, [(name, method._replace(settings=settings), size, seed) for seed in seeds])
    return np.array([found[split] for found in runs])


def print_ablation(
    title: str,
    names: Sequence[str],
    methods: Mapping[str, Method],
    size: Size,
    split: str = "test",
    seeds: range = SEEDS,
) -> None:
    """A row for each target: the first method's score, and each other's gain over it."""
    if not (names := chosen(names)):
        return
    table = {
        name: np.array([scores(name, method, size, split, seeds) for method in methods.values()])
        for name in names
    }
    print_gains(title, ["Target", *methods], table)


def gain_curve(name: str, baseline: Method, method: Method, size: Size) -> Curve:
    """The gain with a sixteenth, a quarter and all of the raw text, each read once."""
    most = getattr(skda.neural, method.kind)(**size.settings).raw_tokens
    base, amounts = scores(name, baseline, size, "test", SEEDS), [most // 16, most // 4, most]
    methods = [*(method.but(raw_tokens=amount) for amount in amounts[:-1]), method]
    gains = [scores(name, own, size, "test", SEEDS) - base for own in methods]
    cells = [spread(own, signed=True) for own in gains]
    print_table("Gain by raw tokens", ["Target", *map("{:,}".format, amounts)], [[name, *cells]])
    return Curve(name, amounts, gains)
