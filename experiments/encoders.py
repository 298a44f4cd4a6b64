"""Fine-tuned encoders on the benchmarks, each beside the same encoder without adaptation.

Each fit takes about an hour on two cores, so the whole is for a GPU. TASKS, separated by
semicolons, picks tasks, such as Amazon or 13PC. masked_lm.py has the taggers without target labels.
"""

from typing import Any

import numpy as np
from sklearn.frozen import FrozenEstimator

import skda
from experiments.harness import cached, each, launch, print_table
from experiments.neural_ablation import chosen
from experiments.neural_tasks import TASKS, default_score, rows_of, score
from experiments.reviews import PAIRS, adapt, pair_name, pool, reviews, with_mean
from skda.domains.rows import has_label
from skda.neural import EncoderClassifier, EncoderTagger
from skda.pretrained import ENGLISH

TUNED = ("not adapted", "adapted")
_MOST_TAUGHT_FROM = 150_000  # raw sentences


def fitted_tagger(name: str, form: str) -> EncoderTagger:
    """Without adaptation, it sees the target's labels alone."""
    X, y, domains = rows_of(TASKS[name])
    kept = (has_label(y) & (domains < 0)) | (form == "adapted")
    tagger = EncoderTagger(ENGLISH, masked_lm=form == "adapted")
    return tagger.fit(X[kept], y[kept], sample_domain=domains[kept])


@cached
def teacher(name: str) -> EncoderTagger:
    return fitted_tagger(name, "adapted")


@cached
def tag(name: str, form: str) -> dict[str, Any]:
    model = teacher(name) if form == "adapted" else fitted_tagger(name, form)
    return {"score": score(model, TASKS[name]), "history": model.history_}


@cached
def taught(name: str) -> float:
    """``make_tagger()``, taught by the adapted encoder."""
    task = TASKS[name]
    X, y, domains = rows_of(task)
    # The rest of the raw text serves the clusters and vectors alone.
    domains[np.flatnonzero(~has_label(y))[_MOST_TAUGHT_FROM:]] = 1
    student = skda.TaughtTagger(skda.make_tagger(), FrozenEstimator(teacher(name)))
    return score(student.fit(X, y, sample_domain=domains), task)


@cached
def classify(source: str, target: str | None) -> dict[str, Any]:
    """Accuracy on the target. With none, one unadapted fit serves all the other domains."""
    model = adapt(EncoderClassifier(ENGLISH), reviews(source), pool(target) if target else [])
    tests = [target] if target else [b for a, b in PAIRS if a == source]
    scores = {name: 100 * model.score(*reviews(name)) for name in tests}
    return {"scores": scores, "history": model.history_}


def print_amazon() -> None:
    cells = [(pair, form) for pair in PAIRS for form in TUNED]
    calls = [(a, b if form == "adapted" else None) for (a, b), form in cells]
    each(classify, dict.fromkeys(calls))
    scores = [
        classify(*call)["scores"][pair[1]] for call, (pair, _) in zip(calls, cells, strict=True)
    ]
    rows = with_mean([pair_name(*pair) for pair in PAIRS], np.reshape(scores, (len(PAIRS), -1)))
    print_table("Amazon accuracy", ["pair", *TUNED], rows)


def print_taggers(names: list[str]) -> None:
    each(tag, [(name, form) for form in TUNED[::-1] for name in names])
    defaults, students = (each(f, [(name,) for name in names]) for f in (default_score, taught))
    rows = []
    for name, alone, student in zip(names, defaults, students, strict=True):
        plain, adapted = (tag(name, form)["score"] for form in TUNED)
        closed = f"{(student - alone) / (adapted - alone):.0%}"
        rows.append([name, plain, adapted, alone, student, closed])
    header = ["task", *TUNED, "make_tagger", "taught", "gap closed"]
    print_table("Accuracy or span F1", header, rows)


def main() -> None:
    if names := chosen(list(TASKS)):
        print_taggers(names)
    if chosen(["Amazon"]):
        print_amazon()


if __name__ == "__main__":
    launch(__spec__)
