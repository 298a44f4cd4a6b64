"""Pretrained encoders on every task, each beside the same encoder without adaptation.

In full this takes over a day on two cores, so it is for a GPU. For less:
TASKS, separated by semicolons, picks tagging tasks and Amazon pairs such as B-K; ENCODER names
another model; and BUDGET is a share of the source's rows and of every token budget.
"""

import os
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator

import skda
from experiments.harness import cached, each, launch, print_table
from experiments.neural_ablation import chosen
from experiments.neural_tasks import TASKS, default_score, rows_of, score
from experiments.reviews import PAIRS, adapt, pair_name, pool, reviews, with_mean
from skda.domains.rows import has_label
from skda.neural import EncoderClassifier, EncoderTagger
from skda.neural.encoder_base import ENGLISH, MULTILINGUAL

FORMS = ("frozen", "not adapted", "adapted")
BEST_PUBLISHED = {
    "Ritter": 93.4,
    "Tweebank": 95.8,
    "13PC": None,
    "13CG": None,
    "SciTech": 76.4,
    "Spanish": 79.3,
    "Dutch": 82.9,
}
CROSS_LINGUAL = ("Spanish", "Dutch")


class Size(NamedTuple):
    """How much an experiment spends."""

    encoder: str | None
    budget: float

    def of(self, model: Any, form: str, usual: str = ENGLISH) -> Any:
        return model.set_params(
            model=self.encoder or usual,
            frozen=form == "frozen",
            masked_lm=form != "not adapted",
            raw_tokens=round(self.budget * model.raw_tokens),
            labeled_tokens=round(self.budget * model.labeled_tokens),
        )

    def sample(self, n_rows: int) -> np.ndarray:
        return np.random.default_rng(0).random(n_rows) < self.budget


SIZE = Size(os.environ.get("ENCODER"), float(os.environ.get("BUDGET", 1)))


def _tokens(model: Any) -> int:
    return sum(epoch["tokens"] for epoch in model.history_)


@cached
def tag(name: str, form: str, size: Size) -> dict[str, Any]:
    """Without adaptation, it sees the target's labels alone or, failing those, the source's."""
    task = TASKS[name]
    X, y, domains = rows_of(task)
    kept = (domains < 0) | size.sample(len(X))
    if form == "not adapted":
        kept &= has_label(y) & ((domains < 0) == task.labeled)
    model = size.of(EncoderTagger(), form, MULTILINGUAL if name in CROSS_LINGUAL else ENGLISH)
    model.fit(X[kept], y[kept], sample_domain=domains[kept])
    result: dict[str, Any] = {"score": score(model, task), "tokens": _tokens(model)}
    result["words"] = sum(map(len, X[kept & has_label(y)]))
    if form == "adapted" and task.labeled:
        student = skda.TaughtTagger(skda.make_tagger(), FrozenEstimator(model))
        student.max_tokens = result["taught words"] = round(size.budget * student.max_tokens)
        X, y, domains = rows_of(task)
        result["taught"] = score(student.fit(X, y, sample_domain=domains), task)
    return result


@cached
def classify(source: str, target: str, form: str, size: Size) -> dict[str, Any]:
    labeled = reviews(source).take(size.sample(len(reviews(source).texts)))
    raw = [] if form == "not adapted" else pool(target)
    model = adapt(size.of(EncoderClassifier(), form), labeled, raw)
    return {
        "score": 100 * model.score(*reviews(target)),
        "tokens": _tokens(model),
        "words": sum(len(text.split()) for text in labeled.texts) + model.raw_tokens,
    }


def print_amazon(pairs: dict[str, tuple]) -> None:
    results = each(classify, [(*pair, form, SIZE) for pair in pairs.values() for form in FORMS])
    rows = np.reshape([result["score"] for result in results], (-1, len(FORMS)))
    print_table("Amazon accuracy", ["pair", *FORMS], with_mean(list(pairs), rows))


def print_taggers(names: list[str]) -> None:
    each(tag, [(name, form, SIZE) for form in FORMS[::-1] for name in names])
    rows = [[n, *(tag(n, f, SIZE)["score"] for f in FORMS), BEST_PUBLISHED[n]] for n in names]
    print_table("Accuracy or span F1", ["task", *FORMS, "best published"], rows)
    taught = [name for name in names if TASKS[name].labeled]
    rows = []
    for name, alone in zip(taught, each(default_score, [(n,) for n in taught]), strict=True):
        result = tag(name, "adapted", SIZE)
        closed = (result["taught"] - alone) / (result["score"] - alone)
        rows.append([name, alone, result["taught"], result["score"], f"{closed:.0%}"])
    header = ["task", "make_tagger", "taught", "teacher", "gap closed"]
    print_table("The default tagger, taught by the adapted encoder", header, rows)


def main() -> None:
    if names := chosen(list(BEST_PUBLISHED)):
        print_taggers(names)
    pairs = {pair_name(*pair): pair for pair in PAIRS}
    if names := chosen(list(pairs)):
        print_amazon({name: pairs[name] for name in names})


if __name__ == "__main__":
    launch(__spec__)
