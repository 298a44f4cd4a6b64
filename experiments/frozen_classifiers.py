"""``make_classifier(encoder=...)`` beside the default, on the scorecard and on Amazon reviews.

Name scorecard or amazon to print only those tables. The scorecard's pairs chose
the defaults. Set SKDA_STATES to encode each text once.
"""

import sys
from functools import partial
from typing import Any

import numpy as np

import skda
from experiments.harness import cached, each, launch, named, print_table
from experiments.reviews import PAIRS, adapt, pair_name, pool, reviews, with_mean
from experiments.robustness import baseline_score
from experiments.tasks import OUT_OF_SCOPE, SCORECARD, score, task, task_name

MODELS: dict[str, dict] = {
    "Default": {},
    "0 layers": {"encoder": "auto", "encoder_layers": 0},
    "auto": {"encoder": "auto"},
}


@cached
def measure(settings: dict, *pair: Any) -> list[float]:
    """The score, and by how much confidence exceeds accuracy."""
    source, raw, (texts, gold) = task(*pair)
    model = skda.make_classifier(**settings)
    chances = adapt(model, source, raw.texts).predict_proba(texts)
    predicted = model.classes_[chances.argmax(axis=1)]
    too_sure = (chances.max(axis=1) - (predicted == gold))[gold != OUT_OF_SCOPE].mean()
    return [score(gold, predicted), float(100 * too_sure)]


@cached
def accuracy(settings: dict, source: str, target: str) -> float:
    model = adapt(skda.make_classifier(**settings), reviews(source), pool(target))
    return 100 * model.score(*reviews(target))


def print_summary(results: dict[str, np.ndarray]) -> None:
    base = np.array(each(partial(baseline_score, 0), SCORECARD))
    default = np.array(each(partial(measure, {}), SCORECARD))[:, 0]
    rows = [
        [
            (scores - base).mean(),
            f"{(scores < default - 1).sum()} of {len(scores)}",
            (scores - default).min(),
            np.abs(too_sure).mean(),
        ]
        for scores, too_sure in (table.T for table in results.values())
    ]
    header = ["Model", "Gain", "Over 1 under the default", "Worst margin", "Confidence gap"]
    print_table("The gain is over the scorecard's baseline", header, named(results, rows))


def print_scorecard() -> None:
    results = {n: np.array(each(partial(measure, s), SCORECARD)) for n, s in MODELS.items()}
    scores = np.column_stack([table[:, 0] for table in results.values()])
    rows = with_mean(list(map(task_name, SCORECARD)), scores)
    print_table("Mean of accuracy and macro F1", ["Pair", *MODELS], rows)
    print_summary(results)


def print_amazon() -> None:
    scores = each(partial(accuracy, MODELS["auto"]), PAIRS)
    rows = with_mean([pair_name(*pair) for pair in PAIRS], np.transpose([scores]))
    print_table("Accuracy on 2,000 target reviews", ["Pair", "auto"], rows)


def main() -> None:
    tables = {"scorecard": print_scorecard, "amazon": print_amazon}
    for name in sys.argv[1:] or tables:
        tables[name]()


if __name__ == "__main__":
    launch(__spec__)
