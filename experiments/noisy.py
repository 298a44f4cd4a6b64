"""Denoising real distant labels beside cleanlab, and what denoising costs on clean labels."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline, make_pipeline

from experiments.harness import cached, each, launch, named, print_table
from experiments.parallel import parallel_text
from skda.corpus import Corpus, convert_tags
from skda.corpus.tags import encode_tags
from skda.io.datasets import load_tagged
from skda.metrics import span_f1
from skda.tag import CRFTagger, NgramDenoiser, TokenFeatures
from skda.words import BrownClusters

CLEAN = {
    "WikiGold": "noisy",
    "CoNLL-2003": "conll2003",
    "CoNLL-2002 Spanish": "conll2002-es",
    "BioNLP13PC": "bionlp13pc",
    "WNUT-17": "wnut17",
    "Chinese UNER": "uner-zh_gsdsimp",
    "EWT parts of speech": "ewt",
    "Ritter parts of speech": "ritter",
}


@cache
def english_clusters() -> FrozenEstimator:
    own = Corpus.from_sentences(load_tagged("noisy", "train")[0])
    text = Corpus.concatenate([own, parallel_text("zh").source, parallel_text("es", 50_000).source])
    return FrozenEstimator(BrownClusters().fit(text))


def tagger(clusters: Any = None) -> Pipeline:
    return make_pipeline(TokenFeatures(clusters), CRFTagger(c2=0.3))


def cleanlab_flags(X: list, y: list, clusters: Any) -> tuple[list, list]:
    """The tokens that cleanlab flags from five folds' marginals, and each token's likeliest tag."""
    from cleanlab.token_classification.filter import find_label_issues

    text, tags = Corpus.from_sentences(X), encode_tags(y)
    marginals: list = [None] * len(X)
    for train, test in KFold(5).split(X):
        model = tagger(clusters).fit(text[train], tags[train])
        for row, found in zip(
            test, model[1].predict_marginals(model[0].transform(text[test])), strict=True
        ):
            marginals[row] = np.array([[p.get(tag, 0) for tag in tags.words] for p in found])
    flags = find_label_issues(list(tags.split(tags.ids)), marginals, n_jobs=1)
    return flags, [[tags.words[best] for best in row.argmax(axis=1)] for row in marginals]


def after_cleanlab(y: list, flags: list, replacement: Callable[[int, int], Any]) -> Any:
    tags = [list(row) for row in y]
    for row, token in flags:
        tags[row][token] = replacement(row, token)
    return convert_tags(tags, "IOB2")


def distant_table() -> None:
    X, distant = load_tagged("noisy", "train", "distant")
    clean, clusters = load_tagged("noisy", "train", "clean")[1], english_clusters()
    flags, likeliest = cleanlab_flags(X, distant, clusters)

    def denoised(**options: Any) -> Any:
        return NgramDenoiser(**options).fit(X, distant).labels_

    labels = {
        "Distant labels": distant,
        "cleanlab, flagged tags relabelled": after_cleanlab(
            distant, flags, lambda r, t: likeliest[r][t]
        ),
        "cleanlab, flagged tags unknown": after_cleanlab(distant, flags, lambda r, t: None),
        "NgramDenoiser": denoised(clusters=clusters),
        'with action="unknown"': denoised(clusters=clusters, action="unknown"),
        "with no raw text for its clusters": denoised(),
        "by word alone": denoised(exact=True, n=1, threshold=0.5),
        "by exact trigram": denoised(exact=True, threshold=0.5),
        "Clean labels": clean,
    }
    rows = []
    for name, tags in labels.items():
        model = tagger(clusters).fit(X, tags)
        own = None if any(None in row for row in tags) else 100 * span_f1(clean, tags)
        held_out = (load_tagged("noisy", split, "clean") for split in ("dev", "test"))
        rows.append([name, own, *(100 * model.score(*part) for part in held_out)])
    print_table(
        "WikiGold, span F1", ["Training labels", "The labels", "CRF, dev", "CRF, test"], rows
    )


@cached
def on_clean_labels(corpus: str) -> list:
    (X, y), test = load_tagged(corpus, "train"), load_tagged(corpus, "test")
    denoiser = NgramDenoiser().fit(X, y)
    before, after = (100 * tagger().fit(X, tags).score(*test) for tags in (y, denoiser.labels_))
    return [sum(map(len, X)), len(denoiser.changes_), before, after, after - before]


def clean_table() -> None:
    rows = named(CLEAN, each(on_clean_labels, zip(CLEAN.values())))
    header = ["Corpus", "Tokens", "Changes", "CRF, test", "After denoising", "Difference"]
    print_table("Clean labels", header, rows)


def main() -> None:
    distant_table()
    clean_table()


if __name__ == "__main__":
    launch(__spec__)
