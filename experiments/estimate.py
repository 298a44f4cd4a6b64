"""How far the report's label-free accuracy estimate is from the truth.

``--update`` writes the errors to the file from which reports take their intervals.
"""

import json
import sys
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import numpy as np

import skda.report
from experiments.harness import cached, each, launch, print_table
from skda.io import datasets
from skda.report.shift import prepare_study

_COVERAGE = 0.9
_TAGGED_SENTENCES = 3000
# The pairs on which the estimator was chosen.
_DEVELOPMENT = {
    *("books to kitchen", "dvd to books", "electronics to dvd", "kitchen to electronics"),
    *("ewt to tweebank", "conll2003 to europarl-ner", "gum news to voyage"),
}
_TAGGER_PAIRS = {
    "ewt to tweebank": (("ewt", "train"), ("tweebank", "dev")),
    "tweebank to ewt": (("tweebank", "train"), ("ewt", "test")),
    "ewt to en_pud": (("ewt", "train"), ("ud-en_pud", "test")),
    "conll2000 to ritter": (("conll2000", "train"), ("ritter", "train")),
    "conll2000 to ewt": (("conll2000", "train"), ("ewt", "test", "xpos")),
    "conll2003 to europarl-ner": (("conll2003", "train"), ("europarl-ner", "en")),
    "conll2003 to scitech": (("conll2003", "train"), ("scitech", "test")),
    "conll2003 to wikigold": (("conll2003", "train"), ("wikigold", "all")),
    "gum news to voyage": (("gum", "news"), ("gum", "voyage")),
    "gum interview to whow": (("gum", "interview"), ("gum", "whow")),
}


class Trial(NamedTuple):
    truth: float
    estimate: float
    source_accuracy: float
    spread: float
    mix_error: float


def _corpora(pair: str) -> tuple[tuple, list, tuple]:
    """The labelled source, the raw target, and labelled target text for the truth."""
    if pair in _TAGGER_PAIRS:
        (X, y), test = (datasets.load_tagged(*corpus) for corpus in _TAGGER_PAIRS[pair])
        step = -(-len(X) // _TAGGED_SENTENCES)
        return (X[::step], y[::step]), test[0], test
    source, target = pair.split(" to ")
    if source in datasets.AMAZON_DOMAINS:
        raw = datasets.load_amazon_unlabeled(target)
        return datasets.load_amazon(source), raw, datasets.load_amazon(target)
    test = datasets.load_smp2020(target, "test")
    return datasets.load_smp2020(source, "train" if source == "virus" else "test"), test[0], test


@cached
def trial(pair: str) -> Trial:
    source, raw, (texts, labels) = _corpora(pair)
    study, _ = prepare_study(source, raw, None, seed=0)
    predictions = study.predictions
    truth = skda.report.evaluate(labels, study.model.predict(texts), n_resamples=1)["accuracy"]
    mix_error = np.nan
    if pair not in _TAGGER_PAIRS:
        shares = [labels.count(label) / len(labels) for label in predictions.labels]
        mix_error = np.abs(predictions.judged.mean(axis=0) - shares).sum() / 2
    estimate = float(predictions.chances.mean())
    return Trial(truth, estimate, study.source_accuracy(), predictions.spread, float(mix_error))


def _rows(trials: dict[str, Trial]) -> Iterator[list]:
    for pair, found in trials.items():
        shares = [found.truth, found.estimate, found.estimate - found.truth]
        shares += [found.source_accuracy - found.truth, found.mix_error]
        name = pair + (" (development)" if pair in _DEVELOPMENT else "")
        yield [name, *(None if np.isnan(share) else 100 * share for share in shares)]


def measure(job: str, pairs: list[str]) -> dict:
    trials = dict(zip(pairs, each(trial, zip(pairs)), strict=True))
    header = [
        "pair",
        "accuracy",
        "estimate",
        "error",
        "source accuracy's error",
        "class mix's error",
    ]
    print_table(f"The default {job}", header, _rows(trials))
    truth, estimate, source, spread, _ = np.array(list(trials.values())).T
    errors = np.abs(estimate - truth)
    ratios = errors / spread

    def reach(ratios: np.ndarray) -> float:
        return float(np.quantile(ratios, _COVERAGE, method="higher"))

    covered = sum(ratio <= reach(np.delete(ratios, at)) for at, ratio in enumerate(ratios))
    unseen = [pair not in _DEVELOPMENT for pair in pairs]
    print(
        f"\nMean absolute error {100 * errors.mean():.2f}, or {100 * errors[unseen].mean():.2f} "
        "without the development pairs; the source accuracy's is "
        f"{100 * abs(source - truth).mean():.2f}.\n"
        f"Intervals reach {100 * reach(ratios) * spread.mean():.2f} each way on average. Drawn "
        f"from the other pairs, they hold the truth for {covered} of {len(pairs)}."
    )
    return {
        "pairs": len(pairs),
        "mean_error": round(float(errors.mean()), 4),
        "error_per_spread": round(reach(ratios), 3),
    }


def main() -> None:
    domains = [*permutations(datasets.AMAZON_DOMAINS, 2), *permutations(("usual", "virus"))]
    errors = {
        "classifier": measure(
            "classifier", [f"{source} to {target}" for source, target in domains]
        ),
        "tagger": measure("tagger", list(_TAGGER_PAIRS)),
    }
    if "--update" in sys.argv[1:]:
        path = Path(skda.report.__file__).with_name("estimate_errors.json")
        path.write_text(json.dumps(errors, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    launch(__spec__)
