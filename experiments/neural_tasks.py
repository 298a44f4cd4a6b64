"""The tagging tasks of the neural experiments, and the text that each may learn from."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator

import skda
from experiments.harness import cached
from experiments.tagger_pairs import TECH, TWEETS
from skda.corpus import Corpus
from skda.io.datasets import load_parallel, load_raw, load_tagged
from skda.metrics.tagging import tagging_score

NEWS = ("es", "zh")  # the English side of these news corpora, from 2008 to 2023


class Task(NamedTuple):
    source: str
    target: str
    raw: tuple[str, ...] = ()  # target text; a split's name is that split without its tags
    background: tuple[str, ...] = ()  # text for clusters and vectors alone
    labeled: bool = True
    test: str = "test"
    dev: str = "dev"


TASKS = {
    "Ritter": Task("conll2000", "ritter", TWEETS),
    "ARK": Task("conll2000", "ark", TWEETS, test="daily547"),
    "NPS Chat": Task("conll2000", "nps_chat", TWEETS),
    "Tweebank": Task("ewt", "tweebank", TWEETS),
    "13PC": Task("conll2003", "bionlp13pc", ("bio_mtl",)),
    "13CG": Task("conll2003", "bionlp13cg", ("bio_mtl",)),
    "SciTech": Task("conll2003", "scitech", TECH, NEWS + TWEETS, False),
    "SciTech, transductive": Task("conll2003", "scitech", ("test", *TECH), NEWS + TWEETS, False),
    "Spanish": Task("conll2003", "conll2002-es", ("train",), labeled=False),
    "Dutch": Task("conll2003", "conll2002-nl", ("train",), labeled=False),
    # SciTech has no development set, so Wikipedia stands in for a target without labels.
    "WikiGold": Task("conll2003", "wikigold", ("all",), NEWS + TWEETS, False, dev="all"),
}


@cache
def tagged(corpus: str, split: str) -> tuple[list, list]:
    """A split. NPS Chat has none, so its distinct posts are dealt out 8 : 1 : 1."""
    if (corpus, split) == ("ark", "train"):  # with daily547 as the test set, oct27's is free
        first, second = load_tagged(corpus, "train"), load_tagged(corpus, "test")
        return first[0] + second[0], first[1] + second[1]
    if corpus != "nps_chat":
        return load_tagged(corpus, split)
    posts = {tuple(words): tags for words, tags in zip(*load_tagged(corpus, "all"), strict=True)}
    places = {"train": range(8), "dev": [8], "test": [9]}[split]
    chosen = [post for i, post in enumerate(posts) if i % 10 in places]
    return list(map(list, chosen)), [posts[post] for post in chosen]


@cached
def text_of(name: str, like: str) -> Corpus:
    """Raw sentences, tokenised like a corpus."""
    lines = load_parallel(name, "news")[0] if name in NEWS else load_raw(name)
    if name == "bio_mtl":
        return Corpus.from_sentences([line.split() for line in lines])
    return Corpus.from_sentences(skda.Tokenizer().fit(tagged(like, "train")[0]).transform(lines))


def raw_text(task: Task, names: tuple[str, ...]) -> list:
    like = task.target if task.labeled else task.source
    splits = ("train", "test", "all")
    parts = (tagged(task.target, n)[0] if n in splits else text_of(n, like) for n in names)
    return [sentence for part in parts for sentence in part]


def rows_of(task: Task, *, background: bool = False, source: bool = True) -> tuple:
    """``X``, ``y`` and ``sample_domain``."""
    X, y, domains = skda.stack_domains(
        source=tagged(task.source, "train"),
        target=tagged(task.target, "train") if task.labeled else None,
        unlabeled=raw_text(task, task.raw + task.background * background),
    )
    kept = source | (domains < 0)
    return X[kept], y[kept], domains[kept]


@cached
def _word_models(task: Task) -> list:
    text = Corpus.from_sentences(rows_of(task, background=True)[0])
    features = skda.make_tagger()["features"]
    return [features.vectors.fit(text), features.clusters.fit(text)]


def word_models(task: Task) -> list[FrozenEstimator]:
    """The vectors and clusters that a default fit would learn, learnt once for all rows."""
    return list(map(FrozenEstimator, _word_models(task)))


def early_stopping(task: Task) -> dict[str, Any]:
    """The development set, which a task without target labels must do without."""
    if not task.labeled:
        return {}
    return dict(zip(("X_val", "y_val"), tagged(task.target, task.dev), strict=True))


def score(model: Any, task: Task, dev: bool = False) -> float:
    X, y = tagged(task.target, task.dev if dev else task.test)
    return 100 * tagging_score(y, model.predict(X), model.classes_.tolist())


@cached
def default_score(name: str) -> float:
    """``make_tagger()`` on the same labels and all the same text."""
    X, y, domains = rows_of(TASKS[name], background=True)
    return score(skda.make_tagger().fit(X, y, sample_domain=domains), TASKS[name])


def spread(scores: list[float]) -> str:
    """The mean, with the standard deviation where there are several."""
    return f"{np.mean(scores):.2f}" + (f" ± {np.std(scores, ddof=1):.2f}" if scores[1:] else "")
