"""Pretrained encoders on every task, each beside the same encoder without adaptation.

TASKS, separated by semicolons, picks among "Amazon" and the tagging tasks.
"""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

import skda
from experiments.harness import cached, each, launch, print_table
from experiments.neural_ablation import chosen
from experiments.neural_tasks import TASKS, default_score, rows_of, score, tagged
from experiments.reviews import PAIRS, adapt, pair_name, pool, reviews, with_mean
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
TAUGHT = ("Ritter", "Tweebank", "13PC", "13CG", "SciTech")


def _tokens(model: Any) -> int:
    return sum(epoch["tokens"] for epoch in model.history_)


@cached
def tag(name: str, form: str) -> dict[str, Any]:
    """Without adaptation, it sees the target's labels alone or, failing those, the source's."""
    task = TASKS[name]
    if form == "not adapted":
        model = EncoderTagger(MULTILINGUAL if name in CROSS_LINGUAL else ENGLISH)
        model.set_params(masked_lm=False, self_training=False)
        model.fit(*tagged(task.target if task.labeled else task.source, "train"))
    else:
        X, y, domains = rows_of(task)
        model = EncoderTagger(frozen=form == "frozen").fit(X, y, sample_domain=domains)
    result = {
        "score": score(model, task),
        "tokens": _tokens(model),
        "model": model.pretrained_.name,
    }
    if form == "adapted" and name in TAUGHT:
        X, y, domains = rows_of(task, background=True)
        student = skda.TaughtTagger(skda.make_tagger(), FrozenEstimator(model))
        result["taught"] = score(student.fit(X, y, sample_domain=domains), task)
    return result


@cached
def classify(source: str, targets: tuple[str, ...], form: str) -> dict[str, Any]:
    """Accuracy on each target. Only a model that reads no raw text can serve several."""
    if form == "not adapted":
        model = EncoderClassifier(ENGLISH).fit(*reviews(source))
    else:
        model = adapt(EncoderClassifier(frozen=form == "frozen"), reviews(source), pool(*targets))
    scores = {target: 100 * model.score(*reviews(target)) for target in targets}
    return {"scores": scores, "tokens": _tokens(model)}


def amazon_call(source: str, target: str, form: str) -> tuple:
    others = tuple(t for s, t in PAIRS if s == source)
    return source, others if form == "not adapted" else (target,), form


def print_amazon() -> None:
    each(classify, dict.fromkeys(amazon_call(*pair, f) for f in FORMS[::-1] for pair in PAIRS))
    rows = [[classify(*amazon_call(s, t, f))["scores"][t] for f in FORMS] for s, t in PAIRS]
    names = [pair_name(*pair) for pair in PAIRS]
    print_table("Amazon accuracy", ["pair", *FORMS], with_mean(names, rows))


def print_taggers(names: list[str]) -> None:
    each(tag, [(name, form) for form in FORMS[::-1] for name in names])
    rows = [
        [name, tag(name, "adapted")["model"], *(tag(name, f)["score"] for f in FORMS), best]
        for name, best in BEST_PUBLISHED.items()
        if name in names
    ]
    print_table("Accuracy or span F1", ["task", "encoder", *FORMS, "best published"], rows)
    taught = [name for name in names if name in TAUGHT]
    rows = []
    for name, alone in zip(taught, each(default_score, [(n,) for n in taught]), strict=True):
        result = tag(name, "adapted")
        closed = np.round(100 * (result["taught"] - alone) / (result["score"] - alone))
        rows.append([name, alone, result["taught"], result["score"], f"{closed:.0f}%"])
    header = ["task", "make_tagger", "taught", "teacher", "gap closed"]
    print_table("The default tagger, taught by the adapted encoder", header, rows)


def main() -> None:
    print_taggers(chosen(list(BEST_PUBLISHED)))
    if chosen(["Amazon"]):
        print_amazon()


if __name__ == "__main__":
    launch(__spec__)
