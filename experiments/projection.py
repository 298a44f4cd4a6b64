"""Yu and Zhao's ladder into Spanish, Dutch and Chinese; ProjectionTagger into five more.

Name tables to make only those: ``entities``, ``pos``, ``ladder``, ``labeled``. ``dev`` scores the
development sets in place of the test sets. A run that is cut short goes on where it stopped.
"""

import sys
from functools import cache, lru_cache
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
from skda.project import ClusterTransferTagger, Pairs, ProjectionTagger, WordAligner, project_tags
from skda.project.projection import projection_clusters
from skda.recipes import make_tagger
from skda.tag import CRFTagger, NgramDenoiser, TokenFeatures

SOURCES = {"NER": "conll2003", "POS": "ewt"}
N_PAIRS = {"NER": 200_000, "POS": 50_000}
LADDER_PAIRS, LADDER_TOKENS = 50_000, 250_000
PAPER_VOTE = "and the paper's vote, of cluster trigrams"
PAPER_RUNGS: dict[str, dict[str, Any] | None] = {
    "Projection": None,
    "with clusters": None,
    "and the vote of exact trigrams": {"vote": "paper", "exact": True},
    PAPER_VOTE: {"vote": "paper"},
    "and the pooled vote": {},
}
VOTES: dict[str, dict[str, Any]] = {
    "NER": {"threshold": 0.5},
    "POS": {"threshold": 0.3, "other_words": 1.0},
}
PAPER_POS_VOTE: dict[str, Any] = {"k": 3000, "threshold": 0.6}  # chosen by experiments.vote
FEW_PAIRS = 2_000
UNSPACED = ["th", "ja"]
DIRECT = "Direct transfer"
DEFAULT = "ProjectionTagger"
WITHOUT_DENOISING = "without its denoiser"
WITH_LABELED = "with the English training set as `labeled`"


@cache
@cached
def all_pairs(language: str) -> Pairs:
    return parallel_text(language)


def pairs_of(language: str, n_pairs: int) -> Pairs:
    pairs = all_pairs(language)
    return Pairs(pairs.source[:n_pairs].compact(), pairs.target[:n_pairs].compact())


def frozen_clusters(parts: list[Corpus]) -> FrozenEstimator:
    text = Corpus.concatenate(parts)
    return FrozenEstimator(projection_clusters(text).fit(text))


def english_text(n_sentences: int = 10_000) -> Corpus:
    """Raw English: the first sentences of each parallel corpus."""
    return Corpus.concatenate([pairs_of(code, n_sentences).source for code in LANGUAGES])


@cache
@cached
def english_clusters() -> FrozenEstimator:
    parts = [Corpus.from_sentences(english_labels(name)[0]) for name in SOURCES]
    sides = [pairs_of(code, 10_000).source for code in ("de", "tr")]
    return frozen_clusters([*parts, english_text(40_000), *sides])


@cache
def english_labels(task: str) -> tuple[list, Any]:
    X, y = load_tagged(SOURCES[task], "train")
    return X, convert_tags(y, "IOB2") if task == "NER" else y


@cache
@cached
def english_tagger(task: str) -> FrozenEstimator:
    raw = english_text(40_000) if task == "NER" else english_text()
    X, y, _ = stack_domains(source=english_labels(task), unlabeled=list(raw))
    return FrozenEstimator(make_tagger().fit(X, y))


@cached
def prepared(language: str, n_pairs: int) -> tuple[Pairs, Corpus, Any, FrozenEstimator]:
    """The pairs, raw text, links and clusters. Few pairs have no raw text, as in a new language."""
    pairs = pairs_of(language, n_pairs)
    raw = Corpus.from_sentences([]) if n_pairs == FEW_PAIRS else raw_text(language)
    links = WordAligner("one-to-one").fit(pairs).align(pairs)
    return pairs, raw, links, frozen_clusters([pairs.target, raw])


class Language:
    """The work that one language's rungs share."""

    def __init__(self, language: str, n_pairs: int) -> None:
        self.pairs, self.raw, self.links, self.clusters = prepared(language, n_pairs)
        self.carried: dict[str, Corpus] = {}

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

    def paper_rung(self, task: str, rung: str, seed: int = 0, **changes: Any) -> Any:
        """All the pairs vote, and every rung's CRF learns from the same random sample."""
        text, tags = self.pairs.target, self.token_projection(task)
        if (options := PAPER_RUNGS[rung]) is not None:
            denoiser = NgramDenoiser(clusters=self.clusters, fill_unknown=True, **VOTES[task])
            tags = denoiser.set_params(**options | changes).fit(text, tags).coded_labels_
        rows = np.random.default_rng(seed).permutation(len(text))
        rows = rows[np.cumsum(text.lengths[rows]) <= LADDER_TOKENS]
        features = TokenFeatures(None if rung == "Projection" else self.clusters)
        crf = CRFTagger(c2=2.0, max_iter=40, tol=0.01)
        return make_pipeline(features, crf).fit(text[rows].compact(), tags[rows])

    def fit(self, task: str, rung: str) -> Any:
        if (task, rung) == ("POS", PAPER_VOTE):
            return self.paper_rung(task, rung, **PAPER_POS_VOTE)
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


_language = lru_cache(maxsize=1)(Language)


def language_named(language: str, n_pairs: int) -> Language:
    return _language(language, min(n_pairs, len(all_pairs(language).source)))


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


def print_scores(title: str, rungs: list[str], columns: list[tuple[str, str, int]]) -> None:
    """A column for each task, language and number of pairs that has the chosen split."""
    split = "dev" if "dev" in sys.argv[1:] else "test"
    columns = [column for column in columns if split == "test" or column[1] in LANGUAGES]
    calls = [(task, code, rung, n_pairs) for (task, code, n_pairs), rung in product(columns, rungs)]
    cells = []
    for found in each(scores, calls):
        others = [*found[split][1:], *found.get("raw", ())]
        cells.append(" / ".join(f"{value:.1f}" for value in [found[split][0], *others]))
    header = [f"{(LANGUAGES | NEW_LANGUAGES)[code]} {task}" for task, code, _ in columns]
    rows = named(rungs, np.reshape(cells, (len(columns), len(rungs))).T)
    print_table(f"{title}, on the {split} sets", ["System", *header], rows)


def _columns(task: str, *codes: str) -> list[tuple[str, str, int]]:
    return [(task, code, N_PAIRS[task]) for code in codes]


_POS = "POS accuracy: 17 tags / 12 tags / from raw text"
_LADDER = [("POS", "zh", LADDER_PAIRS), *(("NER", code, LADDER_PAIRS) for code in LANGUAGES)]
TABLES = {
    "entities": ("Span F1", [DIRECT, DEFAULT], _columns("NER", *LANGUAGES, "de")),
    "pos": (
        _POS,
        [DIRECT, DEFAULT, WITHOUT_DENOISING],
        _columns("POS", "zh", "hi", "tr", *UNSPACED),
    ),
    "ladder": ("The paper's ladder", list(PAPER_RUNGS), _LADDER),
    "labeled": ("Span F1", [WITH_LABELED], _columns("NER", "es", "nl", "de")),
}


def main() -> None:
    for name in [name for name in sys.argv[1:] if name in TABLES] or TABLES:
        print_scores(*TABLES[name])


if __name__ == "__main__":
    launch(__spec__)
