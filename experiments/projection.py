"""Yu and Zhao's ladder into Spanish, Dutch and Chinese; ProjectionTagger into five more.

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
    NEW_LANGUAGES,
    entity_f1,
    parallel_text,
    pos_accuracies,
    pos_accuracy_from_raw_text,
    raw_text,
)
from skda.corpus import Corpus, convert_tags
from skda.corpus.tags import encode_tags
from skda.domains import stack_domains
from skda.io.datasets import load_tagged
from skda.project import ClusterTransferTagger, ProjectionTagger, WordAligner, project_tags
from skda.project.projection import projection_clusters
from skda.recipes import make_tagger
from skda.tag import CRFTagger, NgramDenoiser, TokenFeatures

SOURCES = {"NER": "conll2003", "POS": "ewt"}
N_PAIRS = {"NER": 200_000, "POS": 50_000}
LADDER_PAIRS, LADDER_TOKENS = 50_000, 250_000
PAPER_RUNGS: dict[str, dict[str, Any] | None] = {
    "Projection": None,
    "with clusters": None,
    "and the vote of exact trigrams": {"vote": "paper", "exact": True},
    "and the paper's vote, of cluster trigrams": {"vote": "paper"},
    "and the pooled vote": {},
}
VOTES: dict[str, dict[str, Any]] = {
    "NER": {"threshold": 0.5},
    "POS": {"threshold": 0.3, "other_words": 1.0},
}
FEW_PAIRS = 2_000
UNSPACED = ["th", "ja"]
DIRECT = "Direct transfer"
DEFAULT = "ProjectionTagger"
WITHOUT_DENOISING = "without its denoiser"
WITH_LABELED = "with the English training set as `labeled`"


def frozen_clusters(parts: list[Corpus]) -> FrozenEstimator:
    text = Corpus.concatenate(parts)
    return FrozenEstimator(projection_clusters(text).fit(text))


@cache
def english_text() -> Corpus:
    """Raw English: the first 40,000 sentences of each parallel corpus."""
    return Corpus.concatenate([parallel_text(code, 40_000).source for code in LANGUAGES])


@cache
@cached
def english_clusters() -> FrozenEstimator:
    parts = [Corpus.from_sentences(english_labels(name)[0]) for name in SOURCES]
    sides = [parallel_text(code, 10_000).source for code in ("de", "tr")]
    return frozen_clusters([*parts, english_text(), *sides])


@cache
def english_labels(task: str) -> tuple[list, Any]:
    X, y = load_tagged(SOURCES[task], "train")
    return X, convert_tags(y, "IOB2") if task == "NER" else y


@cache
@cached
def english_tagger(task: str) -> FrozenEstimator:
    X, y, _ = stack_domains(source=english_labels(task), unlabeled=list(english_text()))
    tagger = make_tagger()
    if task == "POS":
        return FrozenEstimator(tagger.fit(X, y))
    # The raw text gives clusters and vectors only; the tagger does not self-train on it.
    features = tagger[0].fit(X, y)
    X, y = english_labels(task)
    return FrozenEstimator(make_pipeline(features, tagger[-1].fit(features.transform(X), y)))


class Language:
    """The work that one language's rungs share."""

    def __init__(self, language: str, n_pairs: int) -> None:
        self.pairs, self.raw = parallel_text(language, n_pairs), raw_text(language)
        if n_pairs == FEW_PAIRS:  # like the new languages
            self.raw = Corpus.from_sentences([])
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
            denoiser = NgramDenoiser(clusters=self.clusters, fill_unknown=True, **VOTES[task])
            tags = denoiser.set_params(**options).fit(text, tags).coded_labels_
        rows = np.random.default_rng(0).permutation(len(text))
        rows = rows[np.cumsum(text.lengths[rows]) <= LADDER_TOKENS]
        features = TokenFeatures(None if rung == "Projection" else self.clusters)
        crf = CRFTagger(c2=2.0, max_iter=40, tol=0.01)
        return make_pipeline(features, crf).fit(text[rows].compact(), tags[rows])

    def fit(self, task: str, rung: str) -> Any:
        if rung in PAPER_RUNGS:
            return self.paper_rung(task, rung)
        if rung == DIRECT:
            direct = ClusterTransferTagger(clusters=english_clusters(), max_tokens=LADDER_TOKENS)
            return direct.fit(self.pairs, links=self.links, labeled=english_labels(task))
        tagger = ProjectionTagger(english_tagger(task), clusters=self.clusters)
        if rung == WITHOUT_DENOISING:
            tagger.set_params(denoiser=None)
        labeled = english_labels(task) if rung == WITH_LABELED else None
        return tagger.fit(self.pairs, links=self.links, labeled=labeled, unlabeled=self.raw)


language_named = cache(Language)


@cached
def scores(task: str, language: str, rung: str, n_pairs: int) -> dict[str, tuple[float, ...]]:
    tagger = language_named(language, n_pairs).fit(task, rung)
    splits = ["test"] if language in NEW_LANGUAGES else ["dev", "test"]
    if task == "NER":
        return {split: (entity_f1(tagger, language, split),) for split in splits}
    found: dict = {split: pos_accuracies(tagger, language, split) for split in splits}
    if language in UNSPACED:
        found["raw"] = (pos_accuracy_from_raw_text(tagger, language),)
    return found


def table(task: str, codes: list[str], rungs: list[str], split: str, n_pairs: int) -> np.ndarray:
    """Scores by rung, kind of score and language."""
    found = each(partial(scores, task, n_pairs=n_pairs), product(codes, rungs))
    cells = np.reshape([score[split] for score in found], (len(codes), len(rungs), -1))
    return cells.transpose(1, 2, 0)


def print_ladder(task: str, rungs: list[str], split: str, n_pairs: int) -> None:
    header = ["System", *LANGUAGES.values()]
    header += [f"{name}, 12 tags" for name in header[1:]] * (task == "POS")
    cells = table(task, list(LANGUAGES), rungs, split, n_pairs).reshape(len(rungs), -1)
    print_table(f"{task} on the {split} sets, up to {n_pairs:,} pairs", header, named(rungs, cells))


def print_new_languages() -> None:
    rungs = [DIRECT, DEFAULT, WITHOUT_DENOISING]
    columns = [("NER", ["de"], "test"), ("POS", ["hi", "tr", *UNSPACED], "test")]
    columns.append(("POS", UNSPACED, "raw"))
    cells = [table(task, codes, rungs, text, N_PAIRS[task])[:, 0] for task, codes, text in columns]
    header = [f"{NEW_LANGUAGES[c]} {task}, {text}" for task, codes, text in columns for c in codes]
    rows = named(rungs, np.hstack(cells))
    labeled = table("NER", ["de"], [WITH_LABELED], "test", N_PAIRS["NER"]).item()
    rows.append([WITH_LABELED, labeled, *[None] * (len(header) - 1)])
    print_table("Languages with little parallel text", ["System", *header], rows)


def main() -> None:
    split = "dev" if "dev" in sys.argv[1:] else "test"
    if split == "test":
        print_new_languages()
    rungs = [DIRECT, DEFAULT, WITHOUT_DENOISING]
    print_ladder("NER", [*rungs, WITH_LABELED], split, N_PAIRS["NER"])
    print_ladder("POS", rungs, split, N_PAIRS["POS"])
    for task in SOURCES:
        print_ladder(task, list(PAPER_RUNGS), split, LADDER_PAIRS)


if __name__ == "__main__":
    launch(__spec__)
