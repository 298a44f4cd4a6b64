"""skda's three jobs at the command line: on the sample, then on any real corpora in SKDA_DATA."""

import json
import shlex
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from experiments.harness import RESULTS, write_lines
from skda.io import datasets, write_conll
from skda.io.tables.writer import write_table

OUT = RESULTS / "demo"
SAMPLE = Path("data")
_PAIRS = 20_000


def skda(*arguments: str | Path, text: str | None = None) -> str:
    """Show a command, run it and return what it prints."""
    words = list(map(str, arguments))
    print(f"$ {f'echo {shlex.quote(text)} | ' if text else ''}skda {shlex.join(words)}", flush=True)
    command = [sys.executable, "-m", "skda", *words, "--quiet"]
    return subprocess.check_output(command, input=text, encoding="utf-8")


def show_scores(model: Path, test: Path, plain: Path | None = None) -> None:
    against: Sequence = () if plain is None else ("--against", plain)
    tables = skda("evaluate", model, test, *against).split("\n\n")
    print("\n\n".join(tables[: 1 if plain is None else 2]), end="\n\n")


def show_entities(model: Path, text: str) -> None:
    record = json.loads(skda("predict", model, "-", "--format", "jsonl", text=text))
    print(", ".join(f"{entity['text']} is {entity['type']}" for entity in record["entities"]))


def adapt(job: str, name: str, labeled: Path, raw: Path, test: Path, compare: bool) -> Path:
    """Train a classifier or tagger and score it, if asked beside one that saw no target text."""
    model, plain = OUT / f"{name}.skda", OUT / f"{name}-plain.skda"
    skda("train", job, labeled, "--unlabeled", raw, "-o", model)
    if compare:
        skda("train", job, labeled, "-o", plain)
    show_scores(model, test, plain if compare else None)
    return model


def project(name: str, tagger: Path, english: Path, spanish: Path, test: Path, *flags: str) -> Path:
    model = OUT / f"{name}.skda"
    skda("project", tagger, english, spanish, *flags, "-o", model)
    show_scores(model, test)
    return model


def on_the_sample() -> None:
    print("The sample is model-written and easy: its scores are not results.")
    print("The first run also compiles skda's kernels.")
    print("\n== Classify: labelled book reviews, raw kitchen reviews\n")
    files = [SAMPLE / name for name in ("books.csv", "kitchen.txt", "kitchen-test.csv")]
    model = adapt("classifier", "sample-kitchen", files[0], files[1], files[2], compare=True)
    print(skda("predict", model, "-", "--probabilities", text="This flimsy kettle leaks."))
    skda("report", *files[:2], "--model", model, "-o", OUT / "sample-report.html")
    print("\n== Tag: labelled news, raw chat\n")
    files = [SAMPLE / name for name in ("news.conll", "chat.txt", "chat-test.conll")]
    tagger = adapt("tagger", "sample-chat", files[0], files[1], files[2], compare=False)
    print("== Project: that English tagger, and English-Spanish text\n")
    files = [SAMPLE / name for name in ("parallel.en", "parallel.es", "spanish-test.conll")]
    model = project("sample-spanish", tagger, files[0], files[1], files[2])
    show_entities(model, "Marta Novak trabaja para Norvex en Londres.")


def _reviews(domain: str) -> Path:
    rows = zip(*datasets.load_amazon(domain), strict=True)
    write_table(OUT / f"{domain}.jsonl", "jsonl", ["text", "label"], rows)
    return OUT / f"{domain}.jsonl"


def _tagged(corpus: str, split: str) -> Path:
    write_conll(OUT / f"{corpus}-{split}.conll", *datasets.load_tagged(corpus, split))
    return OUT / f"{corpus}-{split}.conll"


def _holds(*names: str) -> bool:
    return all(map(datasets.local_file, names))


def on_real_corpora() -> None:
    if _holds("amazon/sorted_data_acl/books/positive.review", "amazon/unlabeled/kitchen.txt"):
        print("\n== Classify real Amazon reviews: books to kitchen\n")
        books, raw = (
            _reviews("books"),
            write_lines(OUT / "kitchen.txt", datasets.load_amazon_unlabeled("kitchen")),
        )
        model = adapt("classifier", "kitchen", books, raw, _reviews("kitchen"), compare=True)
        skda("report", books, raw, "--model", model, "-o", OUT / "report.html")
    if not _holds("conll2003/eng.train", "raw/tech_bbc.txt", "scitech/tech_test"):
        return
    print("\n== Tag real entities: CoNLL-2003 news to technology news\n")
    news, raw = _tagged("conll2003", "train"), datasets.corpus_file("raw/tech_bbc.txt")
    tagger = adapt("tagger", "tech", news, raw, _tagged("scitech", "test"), compare=False)
    if _holds("parallel/en-es/news-commentary.tok.es", "conll2002/esp.testb"):
        print(f"== Project that tagger into Spanish, over only {_PAIRS:,} sentence pairs\n")
        english, spanish = datasets.load_parallel("es", "news-commentary.tok")
        sides = (
            write_lines(OUT / "pairs.en", english[:_PAIRS]),
            write_lines(OUT / "pairs.es", spanish[:_PAIRS]),
        )
        flags = ["--tokenized", "--labeled", str(news)]
        project("spanish", tagger, *sides, _tagged("conll2002-es", "test"), *flags)


def main() -> None:
    OUT.mkdir(parents=True, exist_ok=True)
    on_the_sample()
    on_real_corpora()
    print(f"\nThe models and the report pages are in {OUT}/.")


if __name__ == "__main__":
    main()
