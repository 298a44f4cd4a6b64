"""The shift report on a trained model, from Python and the shell, beside training that model."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import skda
from experiments.harness import SKDA, print_table, run_command, timed, write_lines
from experiments.reviews import adapt
from experiments.tasks import domain
from skda.io import datasets, read_conll, read_labeled, read_texts, write_conll
from skda.io.tables.writer import write_table
from skda.report import shift_report


def _row(name: str, labeled: Any, raw: Any, folder: Path) -> list:
    is_tagging, target = str(labeled).endswith(".conll"), read_texts(raw)
    source: Any = (read_conll if is_tagging else read_labeled)(labeled)
    if is_tagging:
        target = list(skda.Tokenizer().transform(target))
    recipe = skda.make_tagger if is_tagging else skda.make_classifier
    training, model = timed(partial(adapt, recipe(), source, target))
    skda.save(model, folder / "model.skda")
    in_python = timed(partial(shift_report, source, target, model))[0]
    options = "--model", folder / "model.skda", "-q", "-o", folder / "report.html"
    in_shell, megabytes = run_command(*SKDA, "report", labeled, raw, *options)
    return [
        f"{name}, {len(source[0]):,} + {len(target):,}",
        training,
        in_python,
        in_shell,
        round(megabytes),
    ]


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        tweets = write_lines(folder / "tweets.txt", datasets.load_raw("tweets_semeval"))
        rows = zip(*domain("hate", "davidson"), strict=True)
        write_table(folder / "hate.csv", "csv", ["text", "label"], rows)
        write_conll(folder / "news.conll", *datasets.load_tagged("conll2003", "train"))
        small: list[tuple[str, Any, Any]] = [
            ("classifier", "data/books.csv", "data/kitchen.txt"),
            ("tagger", "data/news.conll", "data/chat.txt"),
        ]
        large = [
            ("classifier", folder / "hate.csv", tweets),
            ("tagger", folder / "news.conll", tweets),
        ]
        # The first two only load the compiled code.
        found = [_row(*files, folder) for files in [*small, *small, *large]][2:]
    header = ["labelled + raw rows", "training, s", "report in Python, s", "in the shell, s", "MB"]
    print_table("The shift report", header, found)
