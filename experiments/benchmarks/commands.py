"""Whole commands, model files and scoring, each beside what a scikit-learn user would run."""

import subprocess
import sys
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import pandas as pd
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

import skda
from experiments.harness import print_table, timed
from skda.io import datasets, read_labeled, write_conll
from skda.io.table_writer import write_table
from skda.report import evaluate

_SKDA = (sys.executable, "-m", "skda")
# A child's peak memory starts from its parent's, so the parent must be a small process.
_MEASURE = (
    "import resource, subprocess, sys, time; start = time.perf_counter();"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_PEER = (
    sys.executable,
    "-c",
    "import sys, joblib, pandas; table = pandas.read_csv(sys.argv[2]);"
    "table['prediction'] = joblib.load(sys.argv[1]).predict(table['text']);"
    "table.to_csv(sys.stdout, index=False)",
)


def run(*command: Any, repeats: int = 1) -> tuple[float, float]:
    """A command's seconds and peak megabytes."""
    measure = partial(subprocess.check_output, [sys.executable, "-S", "-c", _MEASURE, *command])
    seconds, peak = min(tuple(map(float, measure().split())) for _ in range(repeats))
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def _table(path: Path, texts: list[str], labels: list[str], n_rows: int) -> Path:
    rows = zip(range(n_rows), cycle(texts), cycle(labels))
    write_table(path, "csv", ["id", "text", "label"], rows)
    return path


def _prediction_rows(folder: Path) -> list[list]:
    reviews, tweets = datasets.load_amazon("electronics"), datasets.load_raw("tweets_semeval")
    rows = []
    for name, (texts, labels), size in (
        ("1 review", reviews, 1),
        ("5,000 reviews", reviews, 5000),
        ("50,000 reviews", reviews, 50_000),
        ("200,000 tweets", (tweets, ["none"]), 200_000),
    ):
        path, repeats = _table(folder / "in.csv", texts, labels, size), 3 if size == 1 else 1
        ours = run(*_SKDA, "predict", folder / "kitchen.skda", path, repeats=repeats)
        peer = run(*_PEER, folder / "peer.joblib", path, repeats=repeats)
        rows.append([name, ours[0], peer[0], peer[0] / ours[0], round(ours[1]), round(peer[1])])
    return rows


def _python_rows(folder: Path) -> list[list]:
    model = skda.load(folder / "kitchen.skda")
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 6, 5000)
    guess = np.where(rng.random(5000) < 0.7, truth, rng.integers(0, 6, 5000))
    macro_f1 = partial(f1_score, average="macro")
    options = {"paired": True, "n_resamples": 2000, "method": "percentile", "rng": 0}
    table = _table(folder / "in.csv", *datasets.load_amazon("electronics"), 50_000)
    jobs = {
        "save; joblib.dump": (
            partial(skda.save, model, folder / "copy.skda"),
            partial(joblib.dump, model, folder / "copy.joblib"),
        ),
        "load; joblib.load": (
            partial(skda.load, folder / "copy.skda"),
            partial(joblib.load, folder / "copy.joblib"),
        ),
        "evaluate, 5,000 rows; scipy.stats.bootstrap of f1_score": (
            partial(evaluate, truth, guess),
            partial(stats.bootstrap, (truth, guess), macro_f1, **options),
        ),
        "read_labeled, 50,000 reviews; pandas.read_csv": (
            partial(read_labeled, table),
            partial(pd.read_csv, table),
        ),
    }
    times = {name: [timed(job, 2)[0] for job in pair] for name, pair in jobs.items()}
    return [
        [name, f"{ours:.3f}", f"{peer:.3f}", peer / ours] for name, (ours, peer) in times.items()
    ]


def _command_rows(folder: Path) -> list[list]:
    def lines(name: str, texts: Any) -> Path:
        (folder / name).write_text("".join(f"{text}\n" for text in texts), encoding="utf-8")
        return folder / name

    books = _table(folder / "books.csv", *datasets.load_amazon("books"), 2000)
    raw = lines("kitchen.txt", datasets.load_amazon_unlabeled("kitchen"))
    tweets = datasets.load_raw("tweets_semeval")
    write_conll(folder / "tweets.conll", *datasets.load_tagged("wnut17", "train"))
    model, tagger, page = folder / "kitchen.skda", folder / "tweets.skda", folder / "report.html"
    commands: dict[str, list] = {
        "--help": ["--help"],
        "train classifier, books to kitchen": [
            "train",
            "classifier",
            books,
            "--unlabeled",
            raw,
            "-q",
            "-o",
            model,
        ],
        "report --model, the same": ["report", books, raw, "--model", model, "-q", "-o", page],
        "evaluate, 2,000 reviews": ["evaluate", model, books, "-q"],
        "train tagger, 3,394 tweets": [
            "train",
            "tagger",
            folder / "tweets.conll",
            "-q",
            "-o",
            tagger,
        ],
        "predict, tagger, 1 tweet": ["predict", tagger, lines("one.txt", tweets[:1])],
        **{
            f"predict --format jsonl, tagger, {size:,} tweets": [
                *("predict", tagger, lines(f"{size}.txt", islice(cycle(tweets), size))),
                *("--format", "jsonl"),
            ]
            for size in (10_000, 100_000)
        },
    }
    measured = {name: run(*_SKDA, *words) for name, words in commands.items()}
    return [[name, seconds, round(peak)] for name, (seconds, peak) in measured.items()]


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        print_table("Whole commands", ["skda", "s", "peak MB"], _command_rows(folder))
        peer = make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression())
        joblib.dump(peer.fit(*datasets.load_amazon("books")), folder / "peer.joblib")
        print_table(
            "skda predict on a CSV file, beside pandas and TF-IDF logistic regression",
            ["rows", "skda, s", "peer, s", "ratio", "skda, MB", "peer, MB"],
            _prediction_rows(folder),
        )
        print_table(
            "From Python", ["skda; peer", "skda, s", "peer, s", "ratio"], _python_rows(folder)
        )
        print(
            f"\nThe classifier's file has {(folder / 'kitchen.skda').stat().st_size / 1e6:.1f} MB."
        )
