"""The CRF beside sklearn-crfsuite, chaine and Wapiti (the binary named in WAPITI).

All have the same features, and run L-BFGS for at most 100 iterations.
"""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import skda
from experiments.harness import (
    in_fresh_process,
    peak_megabytes,
    print_table,
    run_command,
    timed,
    write_lines,
)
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


def scored(corpus: str, predict: Callable, repeats: int = 3) -> tuple[float, float]:
    """The time to tag a corpus's test set, and the score."""
    X, y = load_tagged(corpus, "test")
    seconds, predicted = timed(lambda: predict(X), repeats)
    return seconds, 100 * tagging_score(y, predicted, sorted({t for tags in y for t in tags}))


def run_skda(corpus: str) -> Run:
    X, y = load_tagged(corpus, "train")
    pipeline().fit(X[:9], y[:9]).predict(X[:9])  # imports numba, and loads the compiled kernels
    before = peak_megabytes()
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
    pipeline()  # imports scikit-learn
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


def wapiti_lines(X: list, y: list | None) -> Iterator[str]:
    """A line for each token: its word, shape, prefixes and suffixes, and then any tag."""
    for row, sentence in enumerate(X):
        for i, word in enumerate(sentence):
            lower = word.lower()
            affixes = [*(lower[:n] for n in range(1, 5)), *(lower[-n:] for n in range(1, 5))]
            yield " ".join([lower, shape(word), *affixes, *([y[row][i]] if y else [])])
        yield ""


def wapiti_patterns() -> list[str]:
    """The same templates over those columns, and the transitions."""
    slots = [[(i, column)] for i in range(-2, 3) for column in (0, 1)]
    slots += [[(0, column)] for column in range(2, 10)] + [[(-1, 8)], [(1, 8)]]
    slots += [[(i, column), (i + 1, column)] for i in (-1, 0) for column in (0, 1)]
    cells = ("|".join(f"%x[{i},{column}]" for i, column in template) for template in slots)
    return [*(f"u{n}:{cell}" for n, cell in enumerate(cells)), "u:bias", "b"]


def run_wapiti(corpus: str, binary: str) -> Run:
    """Its times include writing its input and, for tagging, loading its model."""
    X, y = load_tagged(corpus, "train")
    with tempfile.TemporaryDirectory() as folder:
        text, model = Path(folder, "text"), Path(folder, "model")
        patterns = write_lines(Path(folder, "patterns"), wapiti_patterns())
        writing, _ = timed(lambda: write_lines(text, wapiti_lines(X, y)))
        options = ["-t", "2", "-i", "100", "-1", "0", "-2", str(2 * C2), "-p", patterns]
        fit, megabytes = run_command(binary, "train", *options, text, model)

        def predict(X: list) -> list:
            write_lines(text, wapiti_lines(X, None))
            command = [binary, "label", "-l", "-m", str(model), str(text)]
            output = subprocess.run(command, capture_output=True, check=True, text=True).stdout
            return [sentence.split() for sentence in output.strip().split("\n\n")]

        seconds, score = scored(corpus, predict, repeats=1)
    return Run(writing + fit, None, seconds, None, score, megabytes, megabytes)


def run_large() -> tuple[int, float, int, float]:
    """Ten million tokens of real text, labelled by a tagger since no such corpus is public."""
    X, y = load_tagged("conll2002-es", "train")
    lines = [line for side in load_parallel("es", "news-commentary.tok")[::-1] for line in side]
    lengths = np.cumsum([line.count(" ") + 1 for line in lines])
    text = [line.split() for line in lines[: np.searchsorted(lengths, 10**7) + 1]]
    tags = pipeline().fit(X, y).predict(text)
    seconds, model = timed(lambda: pipeline().fit(text, tags))
    return sum(map(len, text)), seconds, model[-1].n_iter_, peak_megabytes()


def run_default() -> list[float]:
    """The default tagger and a plain CRF, on 20,000 sentences of which 14,041 are labelled."""
    source, more = load_tagged("conll2003", "train"), load_tagged("ewt", "train")[0]
    X, y, _ = skda.stack_domains(source=source, unlabeled=more[: 20_000 - len(source[0])])
    skda.make_tagger().fit(X[::50], y[::50])  # loads the compiled kernels
    return [timed(partial(model.fit, X, y))[0] for model in (skda.make_tagger(), pipeline())]


def main() -> None:
    header = ["tool", "fit s", "on dicts s", "tag s", "objective", "score", "peak MB", "own MB"]
    for title, corpus in CORPORA.items():
        runs = {
            "skda": in_fresh_process(run_skda, corpus),
            "sklearn-crfsuite": in_fresh_process(partial(run_peer, train=train_crfsuite), corpus),
        }
        if corpus == "conll2002-es":  # chaine wraps CRFsuite too, so once is enough
            runs["chaine"] = in_fresh_process(partial(run_peer, train=train_chaine), corpus)
        if binary := os.environ.get("WAPITI"):
            runs["Wapiti, 2 threads"] = run_wapiti(corpus, binary)
        rows = [[name, *run._replace(predict=f"{run.predict:.3f}")] for name, run in runs.items()]
        ours = runs.pop("skda")
        for name, run in runs.items():
            ratios = [run[i] and f"{run[i] / ours[i]:.1f}x" for i in (0, 1, 2, -2, -1)]
            rows.append([f"{name} / skda", *ratios[:3], None, None, *ratios[3:]])
        print_table(title, header, rows)
    print_table("Fit on 20,000 sentences, s", ["make_tagger", "plain CRF"], [run_default()])
    header = ["tokens", "fit s", "iterations", "peak MB"]
    print_table("CRF at scale, 9 tags", header, [in_fresh_process(run_large)])
