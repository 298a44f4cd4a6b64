"""Pretrained encoders on every task, each beside the same encoder without adaptation.

Each run is cut to a size that suits two cores. FULL=1 runs the default encoders at their default
budgets, which is for a GPU. TASKS, separated by semicolons, picks tasks, such as Amazon or 13PC.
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

FULL = bool(os.environ.get("FULL"))
TUNED, FROZEN = ("not adapted", "adapted"), ("frozen, not adapted", "frozen")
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
    """An encoder, and shares of every token budget and of the source's rows."""

    encoder: str | None
    budget: float
    source: float

    def of(self, model: Any, form: str, usual: str = ENGLISH) -> Any:
        return model.set_params(
            model=self.encoder or usual,
            frozen="frozen" in form,
            masked_lm="not adapted" not in form,
            raw_tokens=round(self.budget * model.raw_tokens),
            labeled_tokens=round(self.budget * model.labeled_tokens),
        )

    def sample(self, n_rows: int) -> np.ndarray:
        return np.random.default_rng(0).random(n_rows) < self.source


DISTILLED = Size("distilbert/distilroberta-base", 0.2, 0.2)
_FOR_TWO_CORES = {
    "Amazon": Size("intfloat/e5-small-v2", 1.0, 1.0),
    "Ritter": DISTILLED,
    "Tweebank": Size(None, 0.25, 0.25),
    "SciTech": DISTILLED,
    **dict.fromkeys(["13PC", "13CG"], Size(None, 0.4, 0.05)),
    **dict.fromkeys(CROSS_LINGUAL, Size(None, 0.2, 0.3)),
}
SIZES = dict.fromkeys(_FOR_TWO_CORES, Size(None, 1.0, 1.0)) if FULL else _FOR_TWO_CORES


def fitted_tagger(name: str, form: str, size: Size) -> EncoderTagger:
    """Without adaptation, it sees the target's labels alone or, failing those, the source's."""
    task = TASKS[name]
    X, y, domains = rows_of(task)
    kept = (domains < 0) | size.sample(len(X))
    if "not adapted" in form:
        kept &= has_label(y) & ((domains < 0) == task.labeled)
    model = size.of(EncoderTagger(), form, MULTILINGUAL if name in CROSS_LINGUAL else ENGLISH)
    return model.fit(X[kept], y[kept], sample_domain=domains[kept])


@cached
def teacher(name: str, size: Size) -> EncoderTagger:
    return fitted_tagger(name, "adapted", size)


@cached
def tag(name: str, form: str, size: Size) -> dict[str, Any]:
    model = teacher(name, size) if form == "adapted" else fitted_tagger(name, form, size)
    return {"score": score(model, TASKS[name]), "history": model.history_}


@cached
def taught(name: str, size: Size) -> float:
    """``make_tagger()``, taught by the adapted encoder."""
    student = skda.TaughtTagger(skda.make_tagger(), FrozenEstimator(teacher(name, size)))
    student.max_tokens = round(size.budget * student.max_tokens)
    X, y, domains = rows_of(TASKS[name])
    return score(student.fit(X, y, sample_domain=domains), TASKS[name])


@cached
def classify(source: str, target: str | None, form: str, size: Size) -> dict[str, Any]:
    """Accuracy on the target. With none, one unadapted fit serves all the other domains."""
    labeled = reviews(source).take(size.sample(len(reviews(source).texts)))
    model = adapt(size.of(EncoderClassifier(), form), labeled, pool(target) if target else [])
    tests = [target] if target else [b for a, b in PAIRS if a == source]
    scores = {name: 100 * model.score(*reviews(name)) for name in tests}
    return {"scores": scores, "history": model.history_}


def print_amazon(forms: tuple[str, ...], size: Size) -> None:
    cells = [(pair, form) for pair in PAIRS for form in forms]
    calls = [(a, None if "not adapted" in form else b, form, size) for (a, b), form in cells]
    each(classify, dict.fromkeys(calls))
    scores = [
        classify(*call)["scores"][pair[1]] for call, (pair, _) in zip(calls, cells, strict=True)
    ]
    rows = with_mean([pair_name(*pair) for pair in PAIRS], np.reshape(scores, (len(PAIRS), -1)))
    print_table("Amazon accuracy", ["pair", *forms], rows)


def print_taggers(names: list[str]) -> None:
    each(tag, [(name, form, SIZES[name]) for form in TUNED[::-1] for name in names])
    defaults = each(default_score, [(name,) for name in names])
    students = each(taught, [(name, SIZES[name]) for name in names])
    rows = []
    for name, alone, student in zip(names, defaults, students, strict=True):
        plain, adapted = (tag(name, form, SIZES[name])["score"] for form in TUNED)
        closed = f"{(student - alone) / (adapted - alone):.0%}"
        rows.append([name, plain, adapted, BEST_PUBLISHED[name], alone, student, closed])
    header = ["task", *TUNED, "best published", "make_tagger", "taught", "gap closed"]
    print_table("Accuracy or span F1", header, rows)


def main() -> None:
    if names := chosen(list(BEST_PUBLISHED)):
        print_taggers(names)
    if chosen(["Amazon"]):
        print_amazon(FROZEN + TUNED if FULL else FROZEN, SIZES["Amazon"])


if __name__ == "__main__":
    launch(__spec__)
