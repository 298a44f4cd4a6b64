"""The default tagger's scorecard, and its scores beside published ones.

Name tables to make only those: ``raw``, ``surface``, ``labels``, ``published``. ``--dev`` scores on
development data, which is where the defaults were chosen.
"""

import sys
from functools import cache
from typing import Any

import numpy as np

import skda
from experiments.harness import cached, each, launch, named, print_table
from experiments.tagger_pairs import (
    AS_WRITTEN,
    PUBLISHED,
    SURFACES,
    WITH_LABELS,
    Pair,
    rows_of,
    score,
)


@cache
def fit_source(source: str) -> Any:
    return skda.make_tagger().fit(*rows_of(Pair(source, source, source))["source"])


@cached
def source_alone(pair: Pair) -> float | None:
    """The default's score from the source's labels and no other text, if its tags apply."""
    return score(fit_source(pair.source), pair) if pair.same_tags else None


@cached
def target_alone(pair: Pair) -> float | None:
    return score(skda.make_tagger().fit(*rows_of(pair)["target"]), pair) if pair.n_labeled else None


@cached
def plain_crf(pair: Pair) -> float:
    parts = rows_of(pair)
    plain = skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())])
    return score(plain.fit(*parts.get("target", parts["source"])), pair)


@cached
def adapted(pair: Pair) -> tuple[float, str, str]:
    X, y, domains = skda.stack_domains(**rows_of(pair))
    model = skda.make_tagger().fit(X, y, sample_domain=domains)
    return score(model, pair), model[-1].strategy_, "; ".join(model[-1].surface_)


def measure(pair: Pair, with_plain: bool) -> list:
    alone, (found, *how) = [source_alone(pair), target_alone(pair)], adapted(pair)
    gain = found - max(value for value in alone if value is not None)
    return [plain_crf(pair) if with_plain else None, *alone, found, gain, *how]


TABLES = {
    "raw": ("No target labels", AS_WRITTEN),
    "surface": ("No target labels, and another surface", SURFACES),
    "labels": ("With target labels", WITH_LABELS),
    "published": ("Published benchmarks", PUBLISHED),
}
HEADER = ["plain CRF", "source alone", "target alone", "make_tagger", "gain", "strategy", "surface"]


def main() -> None:
    for table in [name for name in sys.argv[1:] if name in TABLES] or TABLES:
        title, pairs = TABLES[table]
        if "--dev" in sys.argv:  # SciTech is a published test set, and has no other part
            pairs = {n: p.for_development() for n, p in pairs.items() if "scitech" not in p.test}
        rows = each(measure, ((pair, table == "published") for pair in pairs.values()))
        mean = ["mean", *[None] * 4, float(np.mean([row[4] for row in rows])), None, None]
        title += ": span F1, or accuracy for POS, and the gain on the better of the two alone"
        print_table(title, ["pair", *HEADER], [*named(pairs, rows), mean])


if __name__ == "__main__":
    launch(__spec__)
