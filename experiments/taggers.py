"""The default tagger on tweets, biomedical text and technology news.

``--dev`` scores on development data, which is where every default was chosen.
"""

import sys
from functools import cache
from typing import Any, NamedTuple

import skda
from experiments.harness import cached, each, launch, named, print_table, timed
from skda.io.datasets import load_raw, load_tagged
from skda.metrics.tagging import tagging_score

TWEETS = tuple(f"tweets_{n}" for n in ("tweeteval", "semeval", "crisislex", "wnut17", "sarcasm"))
TECH = ("tech_bbc", "tech_agnews")


class Task(NamedTuple):
    source: str
    target: str
    raw: tuple[str, ...]
    split: str = "test"
    n_labeled: int | None = None  # of the target's training sentences; None is all
    transductive: bool = False  # whether the scored text, without its tags, joins the raw text


TESTS = {
    "Ritter": Task("conll2000", "ritter", TWEETS),
    "BioNLP13PC": Task("conll2003", "bionlp13pc", ("bio_mtl",)),
    "BioNLP13CG": Task("conll2003", "bionlp13cg", ("bio_mtl",)),
    "SciTech": Task("conll2003", "scitech", TECH, n_labeled=0),
    "SciTech, tweets as raw text too": Task("conll2003", "scitech", TECH + TWEETS, n_labeled=0),
    "SciTech, its own text as raw text too": Task("conll2003", "scitech", TECH, "test", 0, True),
    "Ritter, 20 labelled tweets, no raw text": Task("conll2000", "ritter", (), n_labeled=20),
}
# SciTech has no development set, so Wikipedia stands in for a target without labels.
DEVELOPMENT = {
    name: task._replace(split="dev") for name, task in TESTS.items() if "SciTech" not in name
}
DEVELOPMENT["ARK"] = Task("conll2000", "ark", TWEETS, "dev")
DEVELOPMENT["WikiGold"] = Task("conll2003", "wikigold", (), "all", 0, True)


@cache
def raw_text(names: tuple[str, ...], like: str) -> list:
    """Raw sentences, tokenised like a corpus."""
    lines = [line for name in names for line in load_raw(name)]
    if names == ("bio_mtl",):
        return [line.split() for line in lines]
    return list(skda.Tokenizer().fit(load_tagged(like, "train")[0]).transform(lines))


def rows_of(task: Task) -> dict[str, Any]:
    """The arguments of ``stack_domains``."""
    parts: dict[str, Any] = {"source": load_tagged(task.source, "train")}
    if task.n_labeled != 0:
        parts["target"] = tuple(x[: task.n_labeled] for x in load_tagged(task.target, "train"))
    parts["unlabeled"] = raw_text(task.raw, task.target if "target" in parts else task.source)
    if task.transductive:
        parts["unlabeled"] = parts["unlabeled"] + load_tagged(task.target, task.split)[0]
    return parts


def score(model: Any, task: Task) -> float:
    X, y = load_tagged(task.target, task.split)
    return 100 * tagging_score(y, model.predict(X), model.classes_.tolist())


@cache
def fit_alone(corpus: str, n_sentences: int | None) -> Any:
    X, y = load_tagged(corpus, "train")
    return skda.make_tagger().fit(X[:n_sentences], y[:n_sentences])


def labels_alone(side: str, task: Task) -> float:
    """The default's score from one label set and no other text."""
    corpus = (task.source, None) if side == "source" else (task.target, task.n_labeled)
    return score(fit_alone(*corpus), task)


@cached
def measure(task: Task) -> list:
    parts = rows_of(task)
    X, y, domains = skda.stack_domains(**parts)
    seconds, model = timed(lambda: skda.make_tagger().fit(X, y, sample_domain=domains))
    alone = {"target": labels_alone("target", task)} if "target" in parts else {}
    if model[-1].strategy_ != "stacked":
        alone["source"] = labels_alone("source", task)
    plain = skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())])
    baselines = score(plain.fit(*parts.get("target", parts["source"])), task)
    adapted = [score(model, task), model[-1].strategy_, seconds]
    return [baselines, alone.get("source"), alone.get("target"), *adapted]


def main() -> None:
    tasks = DEVELOPMENT if "--dev" in sys.argv else TESTS
    header = ["plain CRF", "source alone", "target alone", "make_tagger", "strategy", "fit s"]
    rows = named(tasks, each(measure, zip(tasks.values())))
    print_table("Span F1 for entities, accuracy for parts of speech", ["task", *header], rows)


if __name__ == "__main__":
    launch(__spec__)
