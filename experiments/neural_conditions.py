"""The conditions under which the two neural papers' mechanisms are tested, and at what size.

The sizes small and medium suit one core. SIZE=full has all of the labels and the taggers' own
network and budgets, and takes up to twenty times as long.
"""

import os
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator

import skda
from experiments.harness import cached
from experiments.neural_tasks import NEWS, tagged, text_of
from experiments.tagger_pairs import TECH, TWEETS
from skda.corpus import Corpus, sample_rows

EVERYTHING = 10**9


class Size(NamedTuple):
    """In tokens: each domain's labels, and the raw text. Then the vectors and the taggers."""

    labeled: int
    raw: int
    vector_size: int
    settings: dict[str, Any]


# So short a fit needs less dropout, a higher rate and less averaging, or it ends half trained.
_SHORT = {"dropout": 0.2, "learning_rate": 0.02, "averaging": 0.5}
_SMALL = {"hidden_size": 32, "labeled_tokens": 120_000, "raw_tokens": 200_000}
_MEDIUM = {"labeled_tokens": 240_000, "raw_tokens": 400_000, "dropout": 0.4, "learning_rate": 0.012}
SIZES = {
    "small": Size(24_000, 200_000, 50, _SMALL | _SHORT),
    "medium": Size(24_000, 400_000, 50, _SHORT | _MEDIUM),
    "full": Size(EVERYTHING, EVERYTHING, 100, {}),
}


class Condition(NamedTuple):
    """A source and a target. Parts are ``corpus/split``, with ``/1`` or ``/2`` for a half."""

    source: str
    raw: tuple[str, ...]  # parts without their tags, and raw corpora
    test: str
    dev: str
    labels: str | None = None
    pretraining: tuple[str, ...] = ()  # the word vectors' text, if it is not the target's
    spoken: bool = False  # whether the target is lower-cased, and has no punctuation


def _tweets(source: str, target: str, labeled: bool = False) -> Condition:
    train, test, dev = (f"{target}/{split}" for split in ("train", "test", "dev"))
    return Condition(source, (train, *TWEETS), test, dev, train if labeled else None)


def _biomedical(target: str) -> Condition:
    train, test, dev = (f"{target}/{split}" for split in ("train", "test", "dev"))
    return Condition("conll2003", (train, "bio_mtl"), test, dev, train, GENERAL)


# Gui et al.'s vectors come from the target's text. Jia et al.'s are GloVe, so from general text.
GENERAL = (*NEWS, "tweets_semeval")
PUD, WIKI = "ud-en_pud/test", "wikigold/all"
CONDITIONS = {
    "Tweebank": _tweets("ewt", "tweebank"),
    "Ritter": _tweets("conll2000", "ritter"),
    "speech": Condition("ewt", NEWS, f"{PUD}/2", f"{PUD}/1", spoken=True),
    "Ritter, labelled": _tweets("conll2000", "ritter", labeled=True),
    "13PC": _biomedical("bionlp13pc"),
    "13CG": _biomedical("bionlp13cg"),
    # SciTech has no development set, so Wikipedia stands in for it.
    "SciTech": Condition("conll2003", TECH, "scitech/test", "", pretraining=GENERAL),
    "WikiGold": Condition("conll2003", (WIKI,), "", WIKI, pretraining=GENERAL),
}


def chosen_size(default: str = "small") -> Size:
    return SIZES[os.environ.get("SIZE", default)]


def target_part(condition: Condition, name: str) -> tuple[list, list]:
    """A labelled part, written as the target is."""
    corpus, split, *half = name.split("/")
    X, y = tagged(corpus, split)
    if half:
        rows = slice(len(X) // 2) if half == ["1"] else slice(len(X) // 2, None)
        X, y = X[rows], y[rows]
    if condition.spoken:
        y = [
            [t for w, t in zip(*row, strict=True) if _is_word(w)] for row in zip(X, y, strict=True)
        ]
        X = list(map(_spoken, X))
    return X, y


def _is_word(token: str) -> bool:
    return any(map(str.isalnum, token))


def _spoken(tokens: list[str]) -> list[str]:
    return [token.lower() for token in tokens if _is_word(token)]


@cache
@cached
def _text(condition: Condition, names: tuple[str, ...]) -> Corpus:
    like = condition.test.split("/")[0] if "tweets_wnut17" in names else condition.source
    parts = (target_part(condition, n)[0] if "/" in n else text_of(n, like) for n in names)
    rows = [row for part in parts for row in part]
    return Corpus.from_sentences(list(map(_spoken, rows)) if condition.spoken else rows)


def _sample(lengths: np.ndarray, n_tokens: int, seed: int) -> np.ndarray:
    return sample_rows(np.flatnonzero(lengths), lengths, n_tokens, np.random.default_rng(seed))


def rows_of(condition: Condition, size: Size, seed: int, source: bool = True) -> tuple:
    """``X``, ``y`` and ``sample_domain``. The seed draws the labelled rows and the raw ones."""

    def some(X: list, y: list) -> tuple[list, list]:
        rows = _sample(np.array(list(map(len, X))), size.labeled, seed)
        return [X[i] for i in rows], [y[i] for i in rows]

    raw = _text(condition, condition.raw)
    X, y, domains = skda.stack_domains(
        source=some(*tagged(condition.source, "train")),
        target=some(*target_part(condition, condition.labels)) if condition.labels else None,
        unlabeled=list(raw[_sample(raw.lengths, size.raw, seed)]),
    )
    kept = source | (domains < 0)
    return X[kept], y[kept], domains[kept]


@cached
def _word_model(condition: Condition, names: tuple[str, ...], model: Any) -> Any:
    source = Corpus.from_sentences(tagged(condition.source, "train")[0])
    return model.fit(Corpus.concatenate([source, _text(condition, names)]))


def word_models(condition: Condition, size: Size, plain: bool) -> list:
    """Vectors and clusters, learnt once from all the text, whatever the tagger is given of it.

    With plain inputs, the vectors stand in for the paper's pretrained ones.
    """
    vectors = skda.WordVectors("svd", vector_size=size.vector_size, normalize="spelling")
    clusters = skda.BrownClusters(1000, min_count="auto", normalize="spelling")
    if plain:
        names = condition.pretraining or condition.raw
        return [FrozenEstimator(_word_model(condition, names, vectors)), None]
    names = condition.pretraining + condition.raw
    return [FrozenEstimator(_word_model(condition, names, m)) for m in (vectors, clusters)]
