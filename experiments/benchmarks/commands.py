"""``skda predict``, model files, scoring and reading, beside what a scikit-learn user would run."""

import sys
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import f1_score

import skda
from experiments.benchmarks.classify import peer
from experiments.harness import SKDA, print_table, quickest, run_command
from experiments.reviews import adapt, pool, reviews
from skda.io import datasets, read_labeled
from skda.io.tables.writer import write_table
from skda.report import evaluate

_PEER = (
    sys.executable,
    "-c",
    "import sys, joblib, pandas; table = pandas.read_csv(sys.argv[2]);"
    "table['prediction'] = joblib.load(sys.argv[1]).predict(table['text']);"
    "table.to_csv(sys.stdout, index=False)",
)


def _table(path: Path, texts: list[str], labels: list[str], n_rows: int) -> Path:
    rows = zip(range(n_rows), cycle(texts), cycle(labels))
    write_table(path, path.suffix[1:], ["id", "text", "label"], rows)
    return path


def _prediction_rows(folder: Path) -> list[list]:
    labeled, tweets = datasets.load_amazon("electronics"), datasets.load_raw("tweets_semeval")
    rows = []
    for name, (texts, labels), size, repeats in (
        ("1 review", labeled, 1, 3),
        ("5,000 reviews", labeled, 5000, 2),
        ("50,000 reviews", labeled, 50_000, 1),
        ("200,000 tweets", (tweets, ["none"]), 200_000, 1),
    ):
        path = _table(folder / "in.csv", texts, labels, size)
        ours = run_command(*SKDA, "predict", folder / "classifier.skda", path, repeats=repeats)
        theirs = run_command(*_PEER, folder / "peer.joblib", path, repeats=repeats)
        megabytes = round(ours[1]), round(theirs[1])
        rows.append([name, ours[0], theirs[0], theirs[0] / ours[0], *megabytes])
    return rows


def _file_jobs(path: Path) -> dict[str, tuple]:
    model, pickled = skda.load(path), path.with_suffix(".joblib")
    what = f"{path.stem} of {path.stat().st_size / 1e6:.0f} MB"
    return {
        f"save, {what}; joblib.dump": (
            partial(skda.save, model, path),
            partial(joblib.dump, model, pickled),
        ),
        f"load, {what}; joblib.load": (partial(skda.load, path), partial(joblib.load, pickled)),
    }


def _python_rows(folder: Path) -> list[list]:
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 6, 5000)
    guess = np.where(rng.random(5000) < 0.7, truth, rng.integers(0, 6, 5000))
    macro_f1 = partial(f1_score, average="macro")
    options = {"paired": True, "n_resamples": 2000, "method": "percentile", "rng": 0}
    csv, jsonl = (
        _table(folder / name, *datasets.load_amazon("electronics"), 50_000)
        for name in ("in.csv", "in.jsonl")
    )
    jobs = _file_jobs(folder / "classifier.skda") | _file_jobs(folder / "tagger.skda")
    jobs |= {
        "evaluate, 5,000 rows; scipy.stats.bootstrap of f1_score": (
            partial(evaluate, truth, guess),
            partial(stats.bootstrap, (truth, guess), macro_f1, **options),
        ),
        "read_labeled, 50,000 reviews in CSV; pandas.read_csv": (
            partial(read_labeled, csv),
            partial(pd.read_csv, csv),
        ),
        "read_labeled, the same in JSON Lines; pandas.read_json": (
            partial(read_labeled, jsonl),
            partial(pd.read_json, jsonl, lines=True),
        ),
    }
    times = {name: [1000 * quickest(job) for job in pair] for name, pair in jobs.items()}
    return [[name, ours, theirs, theirs / ours] for name, (ours, theirs) in times.items()]


def main() -> None:
    with TemporaryDirectory() as name:
        folder, books = Path(name), reviews("books")
        skda.save(adapt(skda.make_classifier(), books, pool("kitchen")), folder / "classifier.skda")
        tagger = skda.make_tagger().fit(*datasets.load_tagged("wnut17", "train"))
        skda.save(tagger, folder / "tagger.skda")
        joblib.dump(peer().fit(*books), folder / "peer.joblib")
        print_table(
            "skda predict on a CSV file, beside pandas and TF-IDF logistic regression",
            ["Rows", "skda, s", "Peer, s", "Ratio", "skda, MB", "Peer, MB"],
            _prediction_rows(folder),
        )
        header = ["skda; peer", "skda, ms", "Peer, ms", "Ratio"]
        print_table("From Python", header, _python_rows(folder))
