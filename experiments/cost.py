"""Accuracy against the time to fit and to predict, on this machine's CPU.

Each model is fitted in a new process, so that none finds its text encoded already. Leave
SKDA_STATES unset. The argument fine-tuned adds a fine-tuned tagger, which takes many minutes.
"""

import sys
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from matplotlib.figure import Figure

import skda
from experiments import tasks
from experiments.frozen_taggers import sentences
from experiments.harness import RESULTS, cached, in_fresh_process, launch, print_table, timed
from experiments.reviews import adapt
from skda.pretrained import ENGLISH

TAGGING, PAIR = "NCBI", ("vader", "movies", "amazon")
_N_TAGGED, _N_TEST, _N_TEXTS = 100, 400, 1000
FINE_TUNED = "fine-tuned"


class Point(NamedTuple):
    method: str
    score: float
    fit_seconds: float
    predict_seconds: float  # for a million words


def n_words(rows: Any) -> int:
    return sum(len(row.split() if isinstance(row, str) else row) for row in rows)


def _model(make: Callable, layers: Any) -> Any:
    if layers == FINE_TUNED:
        return skda.neural.EncoderTagger(ENGLISH, device="cpu")
    return make() if layers is None else make(encoder="auto", encoder_layers=layers)


def _point(layers: Any, fit: Callable, test: Any, score: Callable) -> Point:
    fit_seconds, model = timed(fit)
    model.predict(test[:2])
    seconds, predicted = timed(lambda: model.predict(test[2:]))
    name = {None: "default", FINE_TUNED: FINE_TUNED}.get(layers, f"{layers} layers")
    accuracy = score([*model.predict(test[:2]), *predicted])
    return Point(name, accuracy, fit_seconds, 1e6 * seconds / n_words(test[2:]))


def tagger_point(layers: Any) -> Point:
    train, (X, y) = sentences(TAGGING, "train", _N_TAGGED), sentences(TAGGING, "test", _N_TEST)
    skda.make_tagger().fit(*train).predict(X)  # loads the compiled code
    fit = partial(_model(skda.make_tagger, layers).fit, *train)
    return _point(layers, fit, X, lambda predicted: 100 * skda.span_f1(y, predicted))


def classifier_point(layers: Any) -> Point:
    source, raw, test = (part.take(slice(_N_TEXTS)) for part in tasks.task(*PAIR))
    adapt(skda.make_classifier(), source, raw.texts).predict(test.texts)
    fit = partial(adapt, _model(skda.make_classifier, layers), source, raw.texts)
    return _point(layers, fit, test.texts, partial(tasks.score, test.labels))


@cached
def measured(job: str, layers: Any) -> Point:
    return in_fresh_process(tagger_point if job == "tag" else classifier_point, layers)


def plot(jobs: dict[str, list[Point]]) -> Figure:
    figure = Figure(figsize=(9, 3 * len(jobs)), layout="constrained")
    costs = {
        "fit_seconds": "seconds to fit",
        "predict_seconds": "seconds to predict a million words",
    }
    for panels, (job, points) in zip(
        figure.subplots(len(jobs), 2, sharex="col", sharey="row", squeeze=False),
        jobs.items(),
        strict=True,
    ):
        for panel, (field, label) in zip(panels, costs.items(), strict=True):
            for kind, point in enumerate(points):
                style: dict[str, Any] = {"color": f"C{kind}", "marker": "os^DvP"[kind]}
                panel.scatter(getattr(point, field), point.score, label=point.method, **style)
            panel.set(xscale="log", xlabel=label)
            panel.margins(0.1)
            panel.tick_params(labelbottom=True)
        panels[0].set_ylabel(job)
        panels[0].legend(loc="upper left")
    return figure


def main() -> None:
    tuned = [FINE_TUNED] * (FINE_TUNED in sys.argv[1:])
    jobs = {
        "Diseases, F1": [measured("tag", n) for n in (None, 0, 4, 8, 12, *tuned)],
        "Sentiment, score": [measured("classify", n) for n in (None, 0, 4, 8, 12)],
    }
    for job, points in jobs.items():
        print_table(job, ["Model", "Score", "Seconds to fit", "For a million words"], points)
    plot(jobs).savefig(RESULTS / "cost.png", dpi=110)
    print(f"\nThe plot is in {RESULTS / 'cost.png'}")


if __name__ == "__main__":
    launch(__spec__)
