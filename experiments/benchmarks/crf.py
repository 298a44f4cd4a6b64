"""The CRF beside sklearn-crfsuite and chaine: same features, L-BFGS, at most 100 iterations."""

import os
import tempfile
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import skda
from experiments.harness import in_fresh_process, peak_megabytes, print_table, timed
from skda.io.datasets import load_parallel, load_tagged
from skda.metrics.tagging import tagging_score

C2 = 0.1
CORPORA = {"Spanish NER, 9 tags": "conll2002-es", "WSJ POS, 44 tags": "conll2000"}


class Run(NamedTuple):
    fit: float
    fit_on_dicts: float | None
    predict: float
    objective: float | None
    score: float
    megabytes: float
    own_megabytes: float  # above the imports and the sentences


def shape(word: str) -> str:
    kinds = (
        "X" if c.isupper() else "x" if c.islower() else "d" if c.isdigit() else c for c in word
    )
    short = ""
    for kind in kinds:
        if not short.endswith(kind):
            short += kind
    return short


def feature_dicts(sentence: list[str]) -> list[dict]:
    """TokenFeatures' default features, written as a careful user of the peers would."""
    words = ["<edge>"] * 2 + [word.lower() for word in sentence] + ["<edge>"] * 2
    shapes = [""] * 2 + [shape(word) for word in sentence] + [""] * 2
    tokens = []
    for i in range(2, len(sentence) + 2):
        word = words[i]
        token = {"bias": "1", "word": word, "shape": shapes[i]}
        token.update(prefix1=word[:1], prefix2=word[:2], prefix3=word[:3], prefix4=word[:4])
        token.update(suffix1=word[-1:], suffix2=word[-2:], suffix3=word[-3:], suffix4=word[-4:])
        for j, word_key, shape_key in (
            (i - 2, "-2:word", "-2:shape"),
            (i - 1, "-1:word", "-1:shape"),
            (i + 1, "+1:word", "+1:shape"),
            (i + 2, "+2:word", "+2:shape"),
        ):
            token[word_key] = words[j]
            if shapes[j]:
                token[shape_key] = shapes[j]
        token["-1:word|word"] = f"{words[i - 1]}|{word}"
        token["word|+1:word"] = f"{word}|{words[i + 1]}"
        if shapes[i - 1]:
            token["-1:suffix3"] = words[i - 1][-3:]
            token["-1:shape|shape"] = f"{shapes[i - 1]}|{shapes[i]}"
        if shapes[i + 1]:
            token["+1:suffix3"] = words[i + 1][-3:]
            token["shape|+1:shape"] = f"{shapes[i]}|{shapes[i + 1]}"
        tokens.append(token)
    return tokens


def pipeline() -> Any:
    return skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger(c2=C2))])


def scored(corpus: str, predict: Callable) -> tuple[float, float]:
    """The time to tag a corpus's test set, and the score."""
    X, y = load_tagged(corpus, "test")
    seconds, predicted = timed(lambda: predict(X), repeats=3)
    return seconds, 100 * tagging_score(y, predicted, sorted({t for tags in y for t in tags}))


def run_skda(corpus: str) -> Run:
    X, y = load_tagged(corpus, "train")
    before = peak_megabytes()
    pipeline().fit(X[:9], y[:9]).predict(X[:9])  # loads the compiled kernels
    fit, model = timed(lambda: pipeline().fit(X, y))
    predict, score = scored(corpus, model.predict)
    megabytes = peak_megabytes()
    dicts = list(map(feature_dicts, X))
    if dicts[:200] != list(model[0].transform(X[:200])):
        raise AssertionError("The peers' features are no longer TokenFeatures' own.")
    on_dicts, _ = timed(lambda: skda.CRFTagger(c2=C2).fit(dicts, y))
    return Run(fit, on_dicts, predict, model[-1].objective_, score, megabytes, megabytes - before)


def run_peer(corpus: str, train: Callable) -> Run:
    X, y = load_tagged(corpus, "train")
    before = peak_megabytes()
    describing, dicts = timed(lambda: list(map(feature_dicts, X)))
    with tempfile.TemporaryDirectory() as folder:
        fit, (model, objective) = timed(lambda: train(dicts, y, os.path.join(folder, "model")))
        predict, score = scored(corpus, lambda X: model.predict(list(map(feature_dicts, X))))
    megabytes = peak_megabytes()
    return Run(describing + fit, fit, predict, objective, score, megabytes, megabytes - before)


def train_crfsuite(X: list, y: list, path: str) -> tuple[Any, float]:
    from sklearn_crfsuite import CRF

    model = CRF(c2=C2, max_iterations=100, all_possible_transitions=True, model_filename=path)
    return model.fit(X, y), model.training_log_.last_iteration["loss"]


def train_chaine(X: list, y: list, path: str) -> tuple[Any, None]:
    import chaine

    options = {"c2": C2, "max_iterations": 100, "all_possible_transitions": True}
    return chaine.train(X, y, model_filepath=path, algorithm="lbfgs", verbose=0, **options), None


def run_large() -> tuple[int, float, int, float]:
    """Ten million tokens of real text, labelled by a tagger since no such corpus is public."""
    X, y = load_tagged("conll2002-es", "train")
    lines = [line for side in load_parallel("es", "news-commentary.tok")[::-1] for line in side]
    lengths = np.cumsum([line.count(" ") + 1 for line in lines])
    text = [line.split() for line in lines[: np.searchsorted(lengths, 10**7) + 1]]
    tags = pipeline().fit(X, y).predict(text)
    seconds, model = timed(lambda: pipeline().fit(text, tags))
    return sum(map(len, text)), seconds, model[-1].n_iter_, peak_megabytes()


def main() -> None:
    header = ["tool", "fit s", "on dicts s", "tag s", "objective", "score", "peak MB", "own MB"]
    for title, corpus in CORPORA.items():
        runs = {
            "skda": in_fresh_process(run_skda, corpus),
            "sklearn-crfsuite": in_fresh_process(partial(run_peer, train=train_crfsuite), corpus),
        }
        if corpus == "conll2002-es":  # chaine wraps CRFsuite too, so once is enough
            runs["chaine"] = in_fresh_process(partial(run_peer, train=train_chaine), corpus)
        rows = [[name, *run._replace(predict=f"{run.predict:.3f}")] for name, run in runs.items()]
        ours = runs.pop("skda")
        for name, run in runs.items():
            ratios = [f"{run[i] / ours[i]:.1f}x" for i in (0, 1, 2, -2, -1)]
            rows.append([f"{name} / skda", *ratios[:3], None, None, *ratios[3:]])
        print_table(title, header, rows)
    header = ["tokens", "fit s", "iterations", "peak MB"]
    print_table("CRF at scale, 9 tags", header, [in_fresh_process(run_large)])
