"""The default classifier where adapting could do harm, beside unadapted logistic regression."""

import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import skda
from experiments.harness import cached, each, launch, print_table
from experiments.reviews import (
    PAIRS,
    Labeled,
    adapt,
    baseline_accuracies,
    calibration_error,
    pair_name,
    pool,
    reviews,
)
from skda.io.datasets import AMAZON_DOMAINS, load_smp2020


class Task(NamedTuple):
    source: Labeled
    raw: Any
    test: Labeled
    target: Labeled | None = None
    analyzer: str = "word"


def skewed(majority: str, source: str, target: str) -> Task:
    """The pools have no labels to skew by, so the 1,176 test reviews are the pool too."""
    test = reviews(target)
    common = test.labels == majority
    test = test.take(common | (np.cumsum(~common) <= common.sum() * 15 / 85))
    return Task(reviews(source), test.texts, test)


def small_pool(source: str, target: str) -> Task:
    return Task(reviews(source), pool(target)[:50], reviews(target))


def no_shift(source: str, _: str) -> Task:
    halves = reviews(source).take(slice(1000)), reviews(source).take(slice(1000, None))
    return Task(halves[0], pool(source), halves[1])


def _one_sentence(texts: Any) -> np.ndarray:
    """The sentence after the title."""
    return np.array([re.split(r"(?<=[.!?])\s+", t, maxsplit=2)[:2][-1] for t in texts], object)


def sentences(cut_source: bool, source: str, target: str) -> Task:
    train, test = reviews(source), reviews(target)
    if cut_source:
        train = train._replace(texts=_one_sentence(train.texts))
    return Task(train, _one_sentence(pool(target)), test._replace(texts=_one_sentence(test.texts)))


def labeled_target(source: str, target: str) -> Task:
    given, test = reviews(target).take(slice(200)), reviews(target).take(slice(200, None))
    return Task(reviews(source), pool(target), test, given)


def chinese(source: str, target: str) -> Task:
    split = {"virus": "train", "usual": "dev"}
    train, raw = (Labeled.of(*load_smp2020(name, split[name])) for name in (source, target))
    return Task(train, raw.texts, Labeled.of(*load_smp2020(target, "test")), analyzer="char")


SCENARIOS: dict[str, tuple[Callable[[str, str], Task], list]] = {
    "Target 85% positive": (partial(skewed, "positive"), PAIRS),
    "Target 85% negative": (partial(skewed, "negative"), PAIRS),
    "Pool of 50": (small_pool, PAIRS),
    "No shift": (no_shift, [(domain, domain) for domain in AMAZON_DOMAINS]),
    "One sentence": (partial(sentences, True), PAIRS),
    "One sentence, target only": (partial(sentences, False), PAIRS),
    "Chinese, virus to usual": (chinese, [("virus", "usual")]),
    "Chinese, usual to virus": (chinese, [("usual", "virus")]),
    "200 target labels": (labeled_target, PAIRS),
}


@cached
def evaluate(scenario: str, source_name: str, target_name: str) -> list[float]:
    source, raw, test, target, analyzer = SCENARIOS[scenario][0](source_name, target_name)
    model = adapt(skda.make_classifier(), source, raw, target)
    if target is not None:
        source = Labeled(*map(np.concatenate, zip(source, target, strict=True)))
    baselines = baseline_accuracies(source, test, analyzer)
    return [*baselines, 100 * model.score(*test), calibration_error(model, test)]


def main() -> None:
    rows = []
    for scenario, (_, pairs) in SCENARIOS.items():
        results = np.array(each(partial(evaluate, scenario), pairs))
        margins = results[:, 2] - results[:, :2].max(axis=1)
        worst = f"{margins.min():+.1f} ({pair_name(*pairs[margins.argmin()])})"
        *accuracies, calibration = results.mean(axis=0)
        rows.append(
            [scenario, *accuracies, worst, f"{(margins < -1).sum()} of {len(pairs)}", calibration]
        )
    header = ["Case", "TF-IDF, C=1", "TF-IDF, C=10", "Default", "Worst margin", "Over 1 under"]
    title = "Mean accuracy; margins are over the better baseline of each pair"
    print_table(title, [*header, "Calibration error"], rows)


if __name__ == "__main__":
    launch(__spec__)
