"""The tagging tasks of the fine-tuned encoders, and the text that each may learn from."""

from functools import cache
from typing import Any, NamedTuple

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


TASKS = {
    "Ritter": Task("conll2000", "ritter", TWEETS),
    "Tweebank": Task("ewt", "tweebank", TWEETS),
    "13PC": Task("conll2003", "bionlp13pc", ("bio_mtl",)),
    "13CG": Task("conll2003", "bionlp13cg", ("bio_mtl",)),
    "SciTech": Task("conll2003", "scitech", TECH, NEWS + TWEETS, False),
    "Spanish": Task("conll2003", "conll2002-es", ("train",), labeled=False),
    "Dutch": Task("conll2003", "conll2002-nl", ("train",), labeled=False),
}


tagged = cache(load_tagged)


@cached
def text_of(name: str, like: str) -> Corpus:
    """Raw sentences, tokenised like a corpus."""
    lines = load_parallel(name, "news")[0] if name in NEWS else load_raw(name)
    if name == "bio_mtl":
        return Corpus.from_sentences([line.split() for line in lines])
    return Corpus.from_sentences(skda.Tokenizer().fit(tagged(like, "train")[0]).transform(lines))


def raw_text(task: Task, names: tuple[str, ...]) -> list:
    like = task.target if task.labeled else task.source
    parts = (tagged(task.target, n)[0] if n == "train" else text_of(n, like) for n in names)
    return [sentence for part in parts for sentence in part]


def rows_of(task: Task, *, background: bool = False) -> tuple:
    """``X``, ``y`` and ``sample_domain``."""
    return skda.stack_domains(
        source=tagged(task.source, "train"),
        target=tagged(task.target, "train") if task.labeled else None,
        unlabeled=raw_text(task, task.raw + task.background * background),
    )


def score(model: Any, task: Task) -> float:
    X, y = tagged(task.target, "test")
    return 100 * tagging_score(y, model.predict(X), model.classes_.tolist())


@cached
def default_score(name: str) -> float:
    """``make_tagger()`` on the same labels and all the same text."""
    X, y, domains = rows_of(TASKS[name], background=True)
    return score(skda.make_tagger().fit(X, y, sample_domain=domains), TASKS[name])
