"""Yu and Zhao's ladder into Spanish, Dutch and Chinese, and then ProjectionTagger.

``python -m experiments.projection dev`` scores the development sets in place of the test sets.
"""

import sys
from functools import cache, cached_property, partial
from itertools import product
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline

from experiments.harness import cached, each, launch, named, print_table
from experiments.parallel import (
    LANGUAGES,
    entity_f1,
    parallel_text,
    pos_accuracies,
    raw_text,
)
from skda.corpus import Corpus, convert_tags
from skda.corpus.tags import encode_tags
from skda.domains import stack_domains
from skda.io.datasets import load_tagged
from skda.project import ClusterTransferTagger, ProjectionTagger, WordAligner, project_tags
from skda.project.projection import projection_denoiser
from skda.recipes import make_tagger
from skda.tag import CRFTagger, TokenFeatures
from skda.words.brown import clusters_to_suit

SOURCES = {"NER": "conll2003", "POS": "ewt"}
N_PAIRS = {"NER": 200_000, "POS": 50_000}
LADDER_TOKENS = 250_000
PAPER_RUNGS: dict[str, dict[str, Any] | None] = {
    "Projection": None,
    "with clusters": None,
    "and denoising by word alone": {"exact": True, "n": 1},
    "and denoising by exact trigram": {"exact": True, "n": 3},
    "and denoising by cluster trigram": {},
}
DEFAULT = "ProjectionTagger"
WITHOUT_DENOISING = "without its denoiser"
WITH_LABELED = "with the English training set as `labeled`"


def frozen_clusters(parts: list[Corpus]) -> FrozenEstimator:
    text = Corpus.concatenate(parts)
    return FrozenEstimator(clusters_to_suit(text).fit(text))


@cache
def english_text() -> Corpus:
    """Raw English: the first 40,000 sentences of each parallel corpus."""
    return Corpus.concatenate([parallel_text(code, 40_000).source for code in LANGUAGES])


@cache
def english_clusters(task: str) -> FrozenEstimator:
    parts = [Corpus.from_sentences(english_labels(name)[0]) for name in SOURCES]
    sides = [language_named(code, N_PAIRS[task]).pairs.source for code in LANGUAGES]
    return frozen_clusters(parts + sides)


@cache
def english_labels(task: str) -> tuple[list, Any]:
    X, y = load_tagged(SOURCES[task], "train")
    return X, convert_tags(y, "IOB2") if task == "NER" else y


@cache
def english_tagger(task: str) -> FrozenEstimator:
    X, y, _ = stack_domains(source=english_labels(task), unlabeled=list(english_text()))
    return FrozenEstimator(make_tagger().fit(X, y))


class Language:
    """The work that one language's rungs share."""

    def __init__(self, language: str, n_pairs: int) -> None:
        self.pairs, self.raw = parallel_text(language, n_pairs), raw_text(language)
        self.carried: dict[str, Corpus] = {}

    @cached_property
    def links(self) -> Any:
        return WordAligner("one-to-one").fit(self.pairs).align(self.pairs)

    @cached_property
    def clusters(self) -> FrozenEstimator:
        return frozen_clusters([self.pairs.target, self.raw])

    def token_projection(self, task: str) -> Corpus:
        """As in the paper, a word without a link is outside any name; its POS is unknown."""
        if task not in self.carried:
            tags: Any = project_tags(
                self.pairs,
                english_tagger(task).predict(self.pairs.source),
                self.links,
                whole_spans=False,
            )
            if task == "NER":
                tags = [[tag or "O" for tag in row] for row in tags]
            self.carried[task] = encode_tags(tags)
        return self.carried[task]

    def paper_rung(self, task: str, rung: str) -> Any:
        """All the pairs vote, and every rung's CRF learns from the same random sample."""
        text, tags = self.pairs.target, self.token_projection(task)
        if (options := PAPER_RUNGS[rung]) is not None:
            denoiser = projection_denoiser(spans=task == "NER")
            tags = (
                denoiser.set_params(clusters=self.clusters, **options).fit(text, tags).coded_labels_
            )
        rows = np.random.default_rng(0).permutation(len(text))
        rows = rows[np.cumsum(text.lengths[rows]) <= LADDER_TOKENS]
        features = TokenFeatures(None if rung == "Projection" else self.clusters)
        crf = CRFTagger(c2=2.0, max_iter=40, tol=0.01)
        return make_pipeline(features, crf).fit(text[rows].compact(), tags[rows])

    def fit(self, task: str, rung: str) -> Any:
        if rung in PAPER_RUNGS:
            return self.paper_rung(task, rung)
        if rung == "Direct transfer":
            direct = ClusterTransferTagger(
                clusters=english_clusters(task), max_tokens=LADDER_TOKENS
            )
            return direct.fit(self.pairs, links=self.links, labeled=english_labels(task))
        tagger = ProjectionTagger(english_tagger(task), clusters=self.clusters)
        if rung == WITHOUT_DENOISING:
            tagger.set_params(denoiser=None)
        labeled = english_labels(task) if rung == WITH_LABELED else None
        return tagger.fit(self.pairs, links=self.links, labeled=labeled, unlabeled=self.raw)


language_named = cache(Language)


@cached
def scores(task: str, language: str, rung: str) -> dict[str, tuple[float, ...]]:
    tagger = language_named(language, N_PAIRS[task]).fit(task, rung)
    return {
        split: (entity_f1(tagger, language, split),)
        if task == "NER"
        else pos_accuracies(tagger, language, split)
        for split in ("dev", "test")
    }


def table(task: str, rungs: list[str], split: str) -> list[list]:
    """A row for each rung, with a column for each kind of score and language."""
    found = each(partial(scores, task), product(LANGUAGES, rungs))
    cells = np.reshape([score[split] for score in found], (len(LANGUAGES), len(rungs), -1))
    return named(rungs, cells.transpose(1, 2, 0).reshape(len(rungs), -1))


def main() -> None:
    split, names = "dev" if "dev" in sys.argv[1:] else "test", list(LANGUAGES.values())
    rungs = ["Direct transfer", *PAPER_RUNGS, DEFAULT]
    rows = table("NER", [*rungs, WITHOUT_DENOISING, WITH_LABELED], split)
    print_table(f"Entities, span F1 on the {split} sets", ["System", *names], rows)
    header = ["System", *names, *(f"{name}, 12 tags" for name in names)]
    print_table(
        f"Parts of speech, accuracy on the {split} sets", header, table("POS", rungs, split)
    )


if __name__ == "__main__":
    launch(__spec__)
