"""``make_tagger(encoder=...)`` beside the default: with few labels, on benchmarks, and abroad.

Name some of layers, few, published, languages and parallel to print only those tables. The first
reads development sets, and chose the defaults. Set SKDA_STATES to encode each text once.
"""

import sys
import warnings
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

import skda
from experiments import documents, tagger_pairs
from experiments.harness import cached, each, launch, print_table
from experiments.parallel import entity_f1, parallel_text
from experiments.reviews import with_mean
from experiments.tagger_pairs import NEWS, Pair, Tagged
from skda.entities import Splitter, with_spans
from skda.io.datasets import load_tagged

FEW = ("NCBI", "Drugs", "WNUT-17", "13CG")
_N_LABELED, _N_DEV, _N_TEST, _N_PAIRS = 200, 400, 1000, 50_000
_CODES = {"Spanish": "es", "Dutch": "nl"}
AUTO = {"encoder": "auto"}
TABLE = {"encoder": "auto", "encoder_layers": 0}
MODELS = {"Default": {}, "0 layers": TABLE, "auto": AUTO}
_LENGTH = "tagger__crf__state_length"
TRIED = {
    "Default": {},
    "0 layers": TABLE,
    **{f"0 layers, of length {n}": TABLE | {_LENGTH: n} for n in (3, 12)},
    "4 layers": AUTO | {"encoder_layers": 4},
    "8 layers, as auto has": AUTO,
    **{f"8 layers, of length {n}": AUTO | {_LENGTH: n} for n in (5, 20)},
    "12 layers": AUTO | {"encoder_layers": 12},
}
PUBLISHED = {
    "Ritter": tagger_pairs.PUBLISHED["Ritter"],
    "13PC": tagger_pairs.PUBLISHED["BioNLP13PC"],
    "SciTech": tagger_pairs.PUBLISHED["SciTech"],
}
LANGUAGES = {
    name: Pair(NEWS, f"conll2002-{code}/train", f"conll2002-{code}/test", f"conll2002-{code}/dev")
    for name, code in _CODES.items()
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
        train, dev = documents.halves(documents.drugs("training"), 1100)
        X, y = _sentences(*{"train": train, "dev": dev, "test": documents.drugs("eval")}[split])
    else:
        X, y = load_tagged({"WNUT-17": "wnut17", "13CG": "bionlp13cg"}[name], split)
    rows = np.random.default_rng(0).permutation(len(X))[:size]
    return [X[row] for row in rows], [y[row] for row in rows]


@cached
def from_few(dev: bool, settings: dict, name: str) -> float:
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = tagger(settings).fit(*sentences(name, "train", _N_LABELED))
        test = sentences(name, "dev", _N_DEV) if dev else sentences(name, "test", _N_TEST)
    return 100 * model.score(*test)


@cached
def from_pair(settings: dict, pair: Pair) -> float:
    X, y, domains = skda.stack_domains(**tagger_pairs.rows_of(pair))
    return tagger_pairs.score(tagger(settings).fit(X, y, sample_domain=domains), pair)


@cached
def from_parallel_text(settings: dict, code: str) -> float:
    """The English side is tagged by the default tagger, which has no encoder."""
    labeled = load_tagged("conll2003", "train")
    english = FrozenEstimator(skda.make_tagger().fit(*labeled))
    raw = load_tagged(f"conll2002-{code}", "train")[0]
    model = skda.ProjectionTagger(english, **settings)
    model.fit(parallel_text(code, _N_PAIRS), labeled=labeled, unlabeled=raw)
    return entity_f1(model, code, "test")


def print_layers() -> None:
    rows = []
    for label, settings in TRIED.items():
        scores = each(partial(from_few, True, settings), zip(FEW))
        rows.append([label, *scores, float(np.mean(scores))])
    print_table("F1 on development sets, from 200 sentences", ["Features", *FEW, "Mean"], rows)


def print_scores(title: str, measure: Callable, tasks: dict, models: dict = MODELS) -> None:
    columns = [each(partial(measure, s), zip(tasks.values())) for s in models.values()]
    print_table(title, ["Task", *models], with_mean(list(tasks), np.transpose(columns)))


def main() -> None:
    few, auto = {name: name for name in FEW}, {"auto": AUTO}
    tables: dict[str, tuple] = {
        "few": ("F1 on test sets, from 200 sentences", partial(from_few, False), few),
        "published": ("Published benchmarks", from_pair, PUBLISHED, auto),
        "languages": ("From English labels and raw text", from_pair, LANGUAGES, auto),
        "parallel": ("With parallel text too", from_parallel_text, _CODES, auto),
    }
    for name in sys.argv[1:] or ["layers", *tables]:
        print_layers() if name == "layers" else print_scores(*tables[name])


if __name__ == "__main__":
    launch(__spec__)
