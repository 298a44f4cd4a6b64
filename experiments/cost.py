"""Accuracy against the time to fit and to predict, on this machine's CPU.

Accuracy comes from the other experiments' cached runs, which may have used a GPU. A neural fit's
time is therefore projected: the tokens that the run read, over the rate of a short fit here.
"""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

import skda
from experiments import encoders, twitter
from experiments.harness import RESULTS, cached, launch, print_table, timed
from experiments.neural_ablation import run
from experiments.neural_tasks import TASKS, default_score, rows_of, tagged
from experiments.reviews import adapt, pool, reviews
from skda.neural import AdversarialTagger

TAGGING, PAIR = "Ritter", ("books", "kitchen")
_SHORT: dict[str, Any] = {"max_epochs": 1, "device": "cpu"}


class Point(NamedTuple):
    method: str
    score: float
    fit_seconds: float
    predict_seconds: float  # for a million words


def n_words(rows: Any) -> int:
    return sum(len(row.split() if isinstance(row, str) else row) for row in rows)


def seconds_a_word(model: Any, rows: Any) -> float:
    model.predict(rows[:2])
    return timed(lambda: model.predict(rows))[0] / n_words(rows)


def total(history: list[dict], field: str = "tokens") -> float:
    return sum(epoch[field] for epoch in history)


def seconds_a_token(model: Any) -> float:
    return total(model.history_, "seconds") / total(model.history_)


@cached
def time_taggers() -> dict[str, float]:
    task = TASKS[TAGGING]
    (X, y, domains), test = rows_of(task), tagged(task.target, task.test)[0]
    skda.make_tagger().fit(X[:50], y[:50])  # compiles
    fit, quick = timed(lambda: skda.make_tagger().fit(X, y, sample_domain=domains))
    recurrent = AdversarialTagger(**_SHORT)
    once, _ = timed(lambda: recurrent.fit(X, y, sample_domain=domains))
    encoder = encoders.tagger(TAGGING, "not adapted").set_params(**_SHORT)
    encoder.fit(*tagged(task.target, "train"))
    return {
        "quick fit": fit,
        "quick word": seconds_a_word(quick, test),
        "recurrent start": once - total(recurrent.history_, "seconds"),
        "recurrent token": seconds_a_token(recurrent),
        "recurrent word": seconds_a_word(recurrent, test),
        "encoder token": seconds_a_token(encoder),
        "encoder word": seconds_a_word(encoder, test),
    }


@cached
def time_classifiers() -> dict[str, float]:
    source, raw, test = reviews(PAIR[0]), pool(PAIR[1]), reviews(PAIR[1])
    adapt(skda.make_classifier(), source.take(slice(50)), raw[:50])  # compiles
    fit, quick = timed(lambda: adapt(skda.make_classifier(), source, raw))
    encoder, frozen = (
        encoders.classifier(form).set_params(**_SHORT).fit(*source.take(slice(70)))
        for form in ("not adapted", "frozen")
    )
    return {
        "quick score": 100 * quick.score(*test),
        "quick fit": fit,
        "quick word": seconds_a_word(quick, test.texts),
        "encoder token": seconds_a_token(encoder),
        "encoder word": seconds_a_word(encoder, test.texts[:60]),
        "frozen word": seconds_a_word(frozen, test.texts[:60]),
    }


def tagger_points() -> list[Point]:
    cost = time_taggers()
    quick, slow = 1e6 * cost["quick word"], 1e6 * cost["encoder word"]
    recurrent = run(TAGGING, twitter.METHODS["full"], 0)
    recurrent_fit = cost["recurrent start"] + total(recurrent["history"]) * cost["recurrent token"]
    frozen, adapted = (encoders.tag(TAGGING, form) for form in ("frozen, not adapted", "adapted"))
    embedding = n_words(tagged(TASKS[TAGGING].target, "train")[0]) * cost["encoder word"]
    tuning = total(adapted["history"]) * cost["encoder token"]
    taught_words = skda.TaughtTagger(None, None).max_tokens
    teaching = taught_words * cost["encoder word"] + cost["quick fit"]
    return [
        Point("default", default_score(TAGGING), cost["quick fit"], quick),
        Point("recurrent", recurrent["score"], recurrent_fit, 1e6 * cost["recurrent word"]),
        Point("frozen encoder", frozen["score"], embedding, slow),
        Point("encoder", adapted["score"], tuning, slow),
        Point("taught default", encoders.taught(TAGGING), tuning + teaching, quick),
    ]


def classifier_points() -> list[Point]:
    cost = time_classifiers()
    frozen = encoders.classify(*PAIR, "frozen")["scores"][PAIR[1]]
    adapted = encoders.classify(*PAIR, "adapted")
    embedded = n_words(reviews(PAIR[0]).texts) + encoders.classifier("frozen").raw_tokens
    tuning = total(adapted["history"]) * cost["encoder token"]
    return [
        Point("default", cost["quick score"], cost["quick fit"], 1e6 * cost["quick word"]),
        Point("frozen encoder", frozen, embedded * cost["frozen word"], 1e6 * cost["frozen word"]),
        Point("encoder", adapted["scores"][PAIR[1]], tuning, 1e6 * cost["encoder word"]),
    ]


def plot(jobs: dict[str, list[Point]]) -> Figure:
    figure = Figure(figsize=(9, 3 * len(jobs)), layout="constrained")
    costs = {
        "fit_seconds": "seconds to fit",
        "predict_seconds": "seconds to predict a million words",
    }
    methods = list(dict.fromkeys(point.method for points in jobs.values() for point in points))
    for panels, (job, points) in zip(
        figure.subplots(len(jobs), 2, sharex="col", sharey="row", squeeze=False),
        jobs.items(),
        strict=True,
    ):
        for panel, (field, label) in zip(panels, costs.items(), strict=True):
            for point in points:
                kind = methods.index(point.method)
                style: dict[str, Any] = {"color": f"C{kind}", "marker": "os^Dv"[kind]}
                panel.scatter(getattr(point, field), point.score, label=point.method, **style)
            panel.set(xscale="log", xlabel=label)
            panel.margins(0.1)
            panel.tick_params(labelbottom=True)
        panels[0].set_ylabel(job)
        panels[0].legend(loc="upper left")
    return figure


def main() -> None:
    jobs = {
        f"Accuracy on {TAGGING}": tagger_points(),
        "Accuracy, books to kitchen": classifier_points(),
    }
    for job, points in jobs.items():
        rows = [[p.method, p.score, *np.round(p[2:], 1).tolist()] for p in points]
        print_table(job, ["method", "score", "fit s", "s for a million words"], rows)
    plot(jobs).savefig(RESULTS / "neural_cost.png", dpi=110)
    print(f"\nThe plot is in {RESULTS / 'neural_cost.png'}")


if __name__ == "__main__":
    launch(__spec__)
