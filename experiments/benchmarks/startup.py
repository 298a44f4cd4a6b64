"""What a user waits for on the smallest jobs: compilation, imports and one sentence."""

import os
import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from sklearn.model_selection import GridSearchCV

import skda
from experiments.harness import SKDA, print_table, run_command, timed, write_lines
from experiments.reviews import pool, reviews
from skda.io.datasets import load_tagged

JOBS = {
    "train classifier": "train classifier data/books.csv --unlabeled data/kitchen.txt -o {}/books",
    "train tagger": "train tagger data/news.conll --unlabeled data/chat.txt -o {}/chat",
    "project": "project {0}/chat data/parallel.en data/parallel.es -o {0}/spanish",
}


def first_use(command: list[str]) -> list:
    """A command's seconds with an empty cache, then again, and whether it said that it compiles."""
    with TemporaryDirectory() as cache:
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        run = partial(
            subprocess.run, [*SKDA, *command], env=environment, capture_output=True, check=True
        )
        (first, cold), (second, warm) = timed(run), timed(run)
    announced = ("yes" if b"is compiling" in done.stderr else "no" for done in (cold, warm))
    return [first, second, first - second, ", then ".join(announced)]


def commands(folder: Path) -> None:
    rows = [
        [name, *first_use([word.format(folder) for word in job.split()])]
        for name, job in JOBS.items()
    ]
    header = ["skda", "First run, s", "Second, s", "Compiling, s", "Announced"]
    print_table("First use, on the bundled sample", header, rows)


def taggers() -> dict[str, Any]:
    tweets = load_tagged("wnut17", "train")
    plain = skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())])
    X, y, domains = skda.stack_domains(source=load_tagged("conll2000", "test"), target=tweets)
    return {
        "TokenFeatures and CRFTagger": plain.fit(*tweets),
        "make_tagger": skda.make_tagger().fit(*tweets),
        "make_tagger, stacked: two CRFs": skda.make_tagger().fit(X, y, sample_domain=domains),
    }


def one_line(folder: Path) -> None:
    models, sentences = taggers(), load_tagged("wnut17", "dev")[0]
    rows = []
    for name, model in models.items():
        seconds, _ = timed(partial(_one_by_one, model, sentences), repeats=3)
        rows.append([name, 1000 * seconds / len(sentences)])
    tokens = sum(map(len, sentences)) / len(sentences)
    print_table(f"One sentence from Python, of {tokens:.0f} tokens on average", ["", "ms"], rows)

    skda.save(models["make_tagger"], folder / "tweets")
    line = write_lines(folder / "line.txt", ["Ada flew to Oslo today."])
    jobs: dict[str, list] = {
        "--help": ["--help"],
        "predict, classifier": ["predict", folder / "books", line],
        "predict, tagger": ["predict", folder / "tweets", line],
    }
    runs = {name: run_command(*SKDA, *words, repeats=3) for name, words in jobs.items()}
    rows = [[name, seconds, round(peak)] for name, (seconds, peak) in runs.items()]
    print_table("Whole processes, on one line", ["skda", "Seconds", "Peak MB"], rows)


def _one_by_one(model: Any, sentences: list) -> None:
    for sentence in sentences:
        model.predict([sentence])


def searches() -> None:
    X, y, _ = skda.stack_domains(source=reviews("kitchen"), unlabeled=pool("electronics")[:2000])
    crf = skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())])
    problems = {
        "make_classifier": (skda.make_classifier(), "classifier__estimator__alpha", X, y),
        "make_paper_classifier": (
            skda.make_paper_classifier(),
            "classifier__estimator__beta",
            X,
            y,
        ),
        "CRFTagger": (crf, "crf__c2", *load_tagged("wnut17", "train")),
    }
    rows = []
    for name, (model, parameter, *data) in problems.items():
        search = GridSearchCV(model, {parameter: [0.3, 1]}, cv=skda.DomainSplit(2), refit=False)
        # The first search of each kind starts the workers and loads the kernels.
        fits = (partial(search.set_params(n_jobs=n).fit, *data) for n in (None, -1))
        alone, together = (timed(fit, repeats=2)[0] for fit in fits)
        rows.append([name, alone, together, alone / together])
    header = ["", "n_jobs=None, s", "n_jobs=-1, s", "Ratio"]
    print_table("GridSearchCV of four fits", header, rows)


def main() -> None:
    with TemporaryDirectory() as folder:
        commands(Path(folder))
        one_line(Path(folder))
    searches()
