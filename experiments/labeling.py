"""Score against the number of target labels, chosen by ``select_for_labeling`` or at random.

PARTS="texts sentences" keeps some of the tables, and SEEDS sets how many runs a figure averages.
The rows that get labels stay in the raw text, as they do when a user retrains.
"""

import os
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

import skda
from experiments import documents, tagger_pairs
from experiments.harness import RESULTS, cached, each, launch, print_table
from experiments.reviews import Labeled, adapt, with_mean
from experiments.tasks import OUT_OF_SCOPE, SCORECARD, score, task, task_name
from skda.domains import take_rows

SIZES = (25, 50, 100)
BATCH = 25
# Others than those with which the defaults were chosen.
SEEDS = range(10, 10 + int(os.environ.get("SEEDS", 1)))
_SOURCE_SENTENCES, _POOL_SENTENCES = 4000, 3000
TAGGED = {
    name: tagger_pairs.AS_WRITTEN[name]
    for name in (
        "news → Wikipedia",
        "news → technology news",
        "news → social media",
        "Wikipedia → news",
        "pathways → cancer genetics",
    )
} | {"news → pathways, other types": tagger_pairs.WITH_LABELS["news → 200 of pathways"]}
DRUGS = "100 drug posts → the others"


@cached
def classifier_scores(pair: tuple[str, str, str], seed: int) -> dict[str, float]:
    """A target too small to halve gives two thirds to choose from, and a third to test on."""
    source, raw, test = task(*pair)
    order = np.random.default_rng(seed).permutation(len(raw.texts))
    pool = raw.take(order)
    if raw is test:
        pool, test = (raw.take(rows) for rows in np.split(order, [2 * len(order) // 3]))
    recipe = skda.make_classifier(n_jobs=1)
    words = recipe[0].fit([*source.texts, *raw.texts])
    parts = (source.texts, raw.texts, pool.texts, test.texts)
    in_source, in_raw, in_pool, in_test = map(words.transform, parts)

    def usable(rows: Any) -> np.ndarray:
        """A text of no class takes its turn, and gets no label."""
        return rows[pool.labels[rows] != OUT_OF_SCOPE]

    def fit(rows: Any) -> Any:
        given = Labeled(in_pool[usable(rows)], pool.labels[usable(rows)]) if len(rows) else None
        return adapt(clone(recipe[-1]), Labeled(in_source, source.labels), in_raw, given)

    def choose(classifier: Any, n: int, done: Any = ()) -> np.ndarray:
        model = skda.DomainPipeline([("words", words), ("classifier", classifier)])
        return skda.select_for_labeling(model, pool.texts, n, labeled=take_rows(pool.texts, done))

    models = {"none": (first := fit([]))}
    models |= {f"random {n}": fit(np.arange(n)) for n in SIZES}
    models["least certain"] = fit(np.argsort(first.predict_proba(in_pool).max(axis=1))[:100])
    models["chosen 100"] = fit(chosen := choose(first, 100))
    done, latest = np.zeros(0, int), first
    for size in range(BATCH, 101, BATCH):
        done = np.append(done, choose(latest, BATCH, done))
        models[f"batches {size}"] = latest = fit(done)
    scores = {name: score(test.labels, model.predict(in_test)) for name, model in models.items()}
    for name, rows in {"random alone": np.arange(100), "chosen alone": chosen}.items():
        alone = skda.make_classifier(n_jobs=1).fit(*pool.take(usable(rows)))
        scores[name] = score(test.labels, alone.predict(test.texts))
    return scores


def _tagged_task(name: str) -> tuple[Any, Any, tuple, Callable]:
    """An unfitted model, its source, the pool with its labels, and what scores a model."""
    if name == DRUGS:
        source, pool = documents.halves(documents.drugs("training"), 100)
        model = skda.EntityRecognizer(skda.make_tagger(n_jobs=1), cv=0)
        return model, source, pool, lambda fitted: 100 * fitted.score(*documents.drugs("eval"))
    pair = TAGGED[name]
    parts = tagger_pairs.rows_of(pair._replace(n_labeled=_POOL_SENTENCES))
    source = documents.part(parts["source"], None, _SOURCE_SENTENCES)
    model = skda.make_tagger(n_jobs=1)
    # Clusters and vectors do not depend on the labels.
    features = FrozenEstimator(model[0].fit([*source[0], *parts["target"][0]]))
    scorer = partial(tagger_pairs.score, pair=pair)
    return model.set_params(features=features), source, parts["target"], scorer


@cached
def tagger_scores(name: str, seeds: range) -> list[dict[str, float]]:
    """For each seed, nine tenths of the pool are chosen from."""
    model, source, pool, scorer = _tagged_task(name)
    lengths = np.array([len(row.split() if isinstance(row, str) else row) for row in pool[0]])

    def fit(rows: Any) -> Any:
        given: Any = tuple(take_rows(side, np.sort(rows)) for side in pool) if len(rows) else None
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            return adapt(clone(model), source, pool[0], given)

    first, runs = fit([]), []
    for seed in seeds:
        order = np.random.default_rng(seed).permutation(len(lengths))[: 9 * len(lengths) // 10]
        chosen = order[skda.select_for_labeling(first, take_rows(pool[0], order), 100)]
        ways = {"random": order, "chosen": chosen}
        given = {f"{way} {n}": rows[:n] for way, rows in ways.items() for n in (25, 100)}
        given["as many words"] = order[lengths[order].cumsum() <= lengths[chosen].sum()]
        scores = {name: scorer(fit(rows)) for name, rows in given.items()}
        runs.append(scores | {"none": scorer(first), "rows": len(given["as many words"])})
    return runs


def _means(runs: list[dict]) -> dict[str, float]:
    return {key: float(np.mean([run[key] for run in runs])) for key in runs[0]}


def _show(title: str, names: list[str], results: list[dict], columns: dict[str, str]) -> None:
    rows = [[result[key] for key in columns] for result in results]
    print_table(title, ["Pair", *columns.values()], with_mean(names, rows))


def texts() -> dict[str, dict]:
    runs = each(classifier_scores, [(pair, seed) for pair in SCORECARD for seed in SEEDS])
    results = [_means(runs[at : at + len(SEEDS)]) for at in range(0, len(runs), len(SEEDS))]
    columns = {"none": "No labels", "random 100": "Random", "least certain": "Least certain"}
    columns |= {"chosen 100": "Chosen", "batches 100": "Chosen, 25 at a time"}
    _show("100 target labels", list(map(task_name, SCORECARD)), results, columns)
    rows = []
    for way in ("random", "chosen"):
        gains = np.array([result[f"{way} 100"] - result[f"{way} alone"] for result in results])
        rows.append([way, gains.mean(), gains.min(), task_name(SCORECARD[gains.argmin()])])
    print_table("Gain over a model of the 100 alone", ["Labels", "Mean", "Least", "On"], rows)
    mean = _means(results)
    return {
        label: {0: mean["none"]} | {n: mean[f"{way} {n}"] for n in sizes}
        for label, way, sizes in [
            ("random", "random", SIZES),
            ("chosen, 25 at a time", "batches", range(BATCH, 101, BATCH)),
        ]
    } | {"chosen at once": {100: mean["chosen 100"]}}


def sentences() -> dict[str, dict]:
    names = [*TAGGED, DRUGS]
    results = list(map(_means, each(tagger_scores, [(name, SEEDS) for name in names])))
    columns = {"none": "No labels", "random 100": "Random", "chosen 100": "Chosen"}
    columns |= {"as many words": "Random, as many words", "rows": "Rows that takes"}
    _show("Span F1 with 100 target rows", names, results, columns)
    mean = _means(results)
    ways = {"random": "random", "chosen at once": "chosen"}
    return {
        label: {0: mean["none"]} | {n: mean[f"{way} {n}"] for n in (25, 100)}
        for label, way in ways.items()
    }


def main() -> None:
    parts = {"texts": (texts, "Mean of accuracy and macro F1"), "sentences": (sentences, "Span F1")}
    wanted = os.environ.get("PARTS", " ".join(parts)).split()
    figure = Figure(figsize=(4.5 * len(wanted), 3.4), layout="constrained")
    colours = {"random": "grey", "chosen at once": "C0", "chosen, 25 at a time": "C1"}
    for name, axes in zip(wanted, figure.subplots(1, len(wanted), squeeze=False)[0], strict=True):
        for label, curve in parts[name][0]().items():
            axes.plot(*zip(*curve.items(), strict=True), "o-", label=label, color=colours[label])
        axes.set(xlabel=f"Labelled target {name}", ylabel=parts[name][1])
        axes.legend()
    RESULTS.mkdir(exist_ok=True)
    figure.savefig(RESULTS / "labeling.png", dpi=110)


if __name__ == "__main__":
    launch(__spec__)
