"""Ablations of the two recurrent taggers, as tables.

SEEDS sets the number of runs of each row, and TASKS, separated by semicolons, picks the tasks.
"""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from sklearn.base import clone

import skda
from experiments.harness import RESULTS, cached, each, print_table, timed
from experiments.neural_tasks import (
    TASKS,
    default_score,
    early_stopping,
    rows_of,
    score,
    spread,
    word_models,
)


class Method(NamedTuple):
    """A tagger's class and settings. Without ``source``, it sees no source row."""

    kind: str
    settings: dict[str, Any]
    source: bool = True
    self_trained: bool = False


@cached
def run(name: str, method: Method, seed: int) -> dict[str, Any]:
    task = TASKS[name]
    model = getattr(skda.neural, method.kind)(
        *word_models(task),
        **method.settings,
        checkpoint_dir=RESULTS / "checkpoints",
        random_state=seed,
    )
    if method.self_trained:
        model = skda.TaughtTagger(model, clone(model), max_tokens=200_000, random_state=seed)
    X, y, domains = rows_of(task, source=method.source)
    seconds, _ = timed(lambda: model.fit(X, y, sample_domain=domains, **early_stopping(task)))
    history = getattr(model, "estimator_", model).history_
    return {"score": score(model, task), "seconds": seconds, "history": history}


def chosen(names: list[str]) -> list[str]:
    """The tasks that TASKS leaves."""
    return [name for name in names if name in os.environ.get("TASKS", name).split(";")]


def print_ablation(
    title: str, methods: Mapping[str, Method], published: Mapping[str, Mapping[str, float]]
) -> None:
    """A row for each task of ``published`` and each method."""
    names, seeds = chosen(list(published)), range(int(os.environ.get("SEEDS", 1)))
    each(word_models, [(TASKS[name],) for name in names])
    calls = [(name, m, seed) for seed in seeds for name in names for m in [*methods.values()][::-1]]
    each(run, calls)
    defaults = each(default_score, [(name,) for name in names])
    rows = [
        [
            name,
            label,
            spread([run(name, method, seed)["score"] for seed in seeds]),
            len(seeds),
            published[name].get(label),
            default,
        ]
        for name, default in zip(names, defaults, strict=True)
        for label, method in methods.items()
    ]
    print_table(title, ["task", "model", "score", "seeds", "paper", "make_tagger"], rows)
