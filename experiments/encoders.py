"""Pretrained encoders on every task, each beside the same encoder without adaptation.

Each fit takes about an hour on two cores, so the whole is for a GPU. TASKS, separated by
semicolons, picks tasks, such as Amazon or 13PC. MODEL names another encoder for them all.
"""

import os
from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

import skda
from experiments.harness import cached, each, launch, print_table
from experiments.masked_lm import TINY
from experiments.neural_ablation import chosen
from experiments.neural_tasks import TASKS, default_score, raw_text, rows_of, score
from experiments.reviews import PAIRS, adapt, pair_name, pool, reviews, with_mean
from skda.domains.rows import has_label
from skda.neural import EncoderClassifier, EncoderTagger
from skda.pretrained import ENGLISH, MULTILINGUAL

TUNED = ("not adapted", "adapted")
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
_TINY_RATES = {EncoderTagger: 5e-4, EncoderClassifier: 2e-4}  # ten times the defaults
_MOST_TAUGHT_FROM = 150_000  # raw sentences


def in_form(model: Any, encoder: str, form: str) -> Any:
    model.set_params(model=encoder, masked_lm=form == "adapted")
    return model.set_params(learning_rate=_TINY_RATES[type(model)]) if encoder == TINY else model


def encoder_for(name: str) -> str:
    return os.environ.get("MODEL", MULTILINGUAL if name in CROSS_LINGUAL else ENGLISH)


def fitted_tagger(name: str, encoder: str, form: str) -> EncoderTagger:
    """Without adaptation, it sees the target's labels alone or, failing those, the source's."""
    X, y, domains = rows_of(TASKS[name])
    if "not adapted" in form:
        kept = has_label(y) & ((domains < 0) == TASKS[name].labeled)
        X, y, domains = X[kept], y[kept], domains[kept]
    return in_form(EncoderTagger(), encoder, form).fit(X, y, sample_domain=domains)


@cached
def teacher(name: str, encoder: str) -> EncoderTagger:
    return fitted_tagger(name, encoder, "adapted")


@cached
def tag(name: str, encoder: str, form: str) -> dict[str, Any]:
    model = teacher(name, encoder) if form == "adapted" else fitted_tagger(name, encoder, form)
    return {"score": score(model, TASKS[name]), "history": model.history_}


@cached
def taught(name: str, encoder: str) -> float:
    """``make_tagger()``, taught by the adapted encoder."""
    task = TASKS[name]
    X, y, domains = rows_of(task, background=True)
    # The rest of the raw text, and the background, serve the clusters and vectors alone.
    n_raw = min(len(raw_text(task, task.raw)), _MOST_TAUGHT_FROM)
    domains[np.flatnonzero(~has_label(y))[n_raw:]] = 1
    student = skda.TaughtTagger(skda.make_tagger(), FrozenEstimator(teacher(name, encoder)))
    return score(student.fit(X, y, sample_domain=domains), task)


@cached
def classify(source: str, target: str | None, encoder: str, form: str) -> dict[str, Any]:
    """Accuracy on the target. With none, one unadapted fit serves all the other domains."""
    model = in_form(EncoderClassifier(), encoder, form)
    adapt(model, reviews(source), pool(target) if target else [])
    tests = [target] if target else [b for a, b in PAIRS if a == source]
    scores = {name: 100 * model.score(*reviews(name)) for name in tests}
    return {"scores": scores, "history": model.history_}


def print_amazon() -> None:
    cells = [(pair, form) for pair in PAIRS for form in TUNED]
    encoder = encoder_for("Amazon")
    calls = [(a, b if form == "adapted" else None, encoder, form) for (a, b), form in cells]
    each(classify, dict.fromkeys(calls))
    scores = [
        classify(*call)["scores"][pair[1]] for call, (pair, _) in zip(calls, cells, strict=True)
    ]
    rows = with_mean([pair_name(*pair) for pair in PAIRS], np.reshape(scores, (len(PAIRS), -1)))
    print_table("Amazon accuracy", ["pair", *TUNED], rows)


def print_taggers(names: list[str]) -> None:
    calls = [(name, encoder_for(name)) for name in names]
    each(tag, [(*call, form) for form in TUNED[::-1] for call in calls])
    defaults, students = each(default_score, zip(names)), each(taught, calls)
    rows = []
    for (name, encoder), alone, student in zip(calls, defaults, students, strict=True):
        plain, adapted = (tag(name, encoder, form)["score"] for form in TUNED)
        rows.append([name, plain, adapted, BEST_PUBLISHED[name], alone, student])
    header = ["task", *TUNED, "best published", "make_tagger", "taught"]
    print_table("Accuracy or span F1", header, rows)


def main() -> None:
    if names := chosen(list(BEST_PUBLISHED)):
        print_taggers(names)
    if chosen(["Amazon"]):
        print_amazon()


if __name__ == "__main__":
    launch(__spec__)
