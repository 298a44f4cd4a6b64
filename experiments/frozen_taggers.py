"""``make_tagger(encoder=...)`` beside the default: with few labels, on benchmarks, and abroad.

Name some of layers, few, published and languages to print only those tables. The defaults were
chosen on "layers", which reads development sets alone. Set SKDA_STATES to encode each text once.
"""

import sys
import warnings
from functools import cache, partial
from typing import Any

import numpy as np

import skda
from experiments import documents, tagger_pairs
from experiments.harness import cached, each, launch, print_table
from experiments.reviews import with_mean
from experiments.tagger_pairs import NEWS, Pair, Tagged
from skda.entities import Splitter, with_spans
from skda.io.datasets import load_tagged

FEW = ("NCBI", "Drugs", "WNUT-17", "13CG")
_N_LABELED, _N_DEV, _N_TEST = 200, 400, 1000
AUTO = {"encoder": "auto"}
TABLE = {"encoder": "auto", "encoder_layers": 0}
TRIED = {
    "Default": {},
    **{f"RoBERTa, {n} layers": AUTO | {"encoder_layers": n} for n in (0, 4, 8, 12)},
    "8 layers, in float32": AUTO | {"features__encoder__precision": "float32"},
    **{f"8 layers, of length {n}": AUTO | {"tagger__crf__state_length": n} for n in (3, 8, 12)},
    **{f"0 layers, of length {n}": TABLE | {"tagger__crf__state_length": n} for n in (2, 3, 8)},
}
PUBLISHED = {
    "Ritter": tagger_pairs.PUBLISHED["Ritter"],
    "13PC": tagger_pairs.PUBLISHED["BioNLP13PC"],
    "SciTech": tagger_pairs.PUBLISHED["SciTech"],
}
LANGUAGES = {
    name: Pair(NEWS, f"conll2002-{code}/train", f"conll2002-{code}/test", f"conll2002-{code}/dev")
    for name, code in (("Spanish", "es"), ("Dutch", "nl"))
}


def tagger(settings: dict) -> Any:
    """``make_tagger`` of its own arguments, with the steps' parameters set afterwards."""
    nested = {name: value for name, value in settings.items() if "__" in name}
    own = {name: value for name, value in settings.items() if name not in nested}
    return skda.make_tagger(**own).set_params(**nested)


def _sentences(texts: list, spans: list) -> Tagged:
    tagged = with_spans(Splitter.to_suit(texts, spans, None).split(texts), spans)
    return list(tagged.documents.sentences), list(tagged.tags)


@cache
def sentences(name: str, split: str, size: int) -> Tagged:
    """A random sample of a split's sentences."""
    if name == "NCBI":
        X, y = _sentences(*documents.ncbi("devel" if split == "dev" else split))
    elif name == "Drugs":
        parts = documents.halves(documents.drugs("training"), 1100)
        X, y = _sentences(
            *dict(zip(("train", "dev"), parts, strict=True)).get(split) or documents.drugs("eval")
        )
    else:
        X, y = load_tagged({"WNUT-17": "wnut17", "13CG": "bionlp13cg"}[name], split)
    rows = np.random.default_rng(0).permutation(len(X))[:size]
    return [X[row] for row in rows], [y[row] for row in rows]


@cached
def from_few(settings: dict, dev: bool, name: str) -> float:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = tagger(settings).fit(*sentences(name, "train", _N_LABELED))
        test = sentences(name, "dev", _N_DEV) if dev else sentences(name, "test", _N_TEST)
    return 100 * model.score(*test)


@cached
def from_pair(settings: dict, pair: Pair) -> float:
    X, y, domains = skda.stack_domains(**tagger_pairs.rows_of(pair))
    return tagger_pairs.score(tagger(settings).fit(X, y, sample_domain=domains), pair)


def print_layers() -> None:
    rows = []
    for label, settings in TRIED.items():
        scores = each(partial(from_few, settings, True), zip(FEW))
        rows.append([label, *scores, float(np.mean(scores))])
    print_table("F1 on development sets, from 200 sentences", ["Features", *FEW, "Mean"], rows)


def print_few() -> None:
    columns = [each(partial(from_few, s, False), zip(FEW)) for s in ({}, TABLE, AUTO)]
    header = ["Task", "Default", "0 layers", "auto"]
    print_table(
        "F1 on test sets, from 200 sentences", header, with_mean(FEW, np.transpose(columns))
    )


def print_pairs(title: str, pairs: dict[str, Pair]) -> None:
    columns = [each(partial(from_pair, s), zip(pairs.values())) for s in ({}, TABLE, AUTO)]
    rows = with_mean(list(pairs), np.transpose(columns))
    print_table(title, ["Task", "Default", "0 layers", "auto"], rows)


def main() -> None:
    tables = {
        "layers": print_layers,
        "few": print_few,
        "published": partial(print_pairs, "Published benchmarks", PUBLISHED),
        "languages": partial(print_pairs, "From English labels and raw text", LANGUAGES),
    }
    for name in sys.argv[1:] or tables:
        tables[name]()


if __name__ == "__main__":
    launch(__spec__)
