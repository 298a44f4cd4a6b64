"""Entities from annotation exports, from word lists and from a teacher, with no glue.

PARTS="exports lists" keeps some of the tables. The defaults were chosen on the rows marked dev.
"""

import os
import random
import tarfile
import tempfile
import warnings
from collections import defaultdict
from functools import cache

import numpy as np

import skda
from experiments.harness import each, launch, print_table
from skda.io import InputWarning, as_documents, read_annotated, read_word_list
from skda.io.datasets import load_tagged
from skda.io.datasets.sources import corpus_file

Annotated = tuple[list, list]


def export(name: str) -> Annotated:
    with warnings.catch_warnings(action="ignore", category=InputWarning):
        return read_annotated(corpus_file(f"annotated/{name}"))


def drugs(split: str) -> Annotated:
    return export(f"prodigy/drugs_{split}.jsonl")


@cache
def ncbi(split: str, one_type: bool = True) -> Annotated:
    """The corpus is usually scored with its four kinds of disease as one type."""
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(corpus_file("annotated/brat/ncbi-disease.tar")) as archive:
            archive.extractall(folder, filter="data")
        texts, spans = read_annotated(f"{folder}/{split}")
    return texts, [[(a, b, "Disease" if one_type else k) for a, b, k in row or ()] for row in spans]


def columns(corpus: str, split: str) -> Annotated:
    return as_documents(corpus, *load_tagged(corpus, split))


def part(data: Annotated, start: int | None, end: int | None) -> Annotated:
    return data[0][start:end], data[1][start:end]


def halves(data: Annotated, cut: int) -> tuple[Annotated, Annotated]:
    return part(data, None, cut), part(data, cut, None)


EXPORTS = {
    "Drugs, dev": lambda: halves(drugs("training"), 1100),
    "NCBI, dev": lambda: (ncbi("train"), ncbi("devel")),
    "Contracts, dev": lambda: halves(export("doccano/contracts.jsonl"), 55),
    "Drugs": lambda: (drugs("training"), drugs("eval")),
    "NCBI": lambda: (ncbi("train"), ncbi("test")),
    "NCBI, four types": lambda: (ncbi("train", False), ncbi("test", False)),
    "BC5CDR": lambda: (export("huggingface/valid.json"), export("huggingface/test.json")),
    "Messages": lambda: halves(export("label-studio/export.json"), 70),
}


def from_export(name: str) -> list:
    train, test = EXPORTS[name]()
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        model = skda.EntityRecognizer().fit(*train)
    pairs = zip(model.predict(test[0]), test[1], strict=True)
    scores, right = np.transpose([(e.score, e[:3] in row) for found, row in pairs for e in found])
    bins = np.searchsorted([0.5, 0.7, 0.9], scores)
    gap = np.abs(np.bincount(bins, scores - right)).sum() / len(scores)
    missed = model.span_counts_["widened"] / model.span_counts_["given"]
    return [
        name,
        *(100 * x for x in (model.score(*test), scores.mean(), right.mean(), gap, missed)),
    ]


def drawn_list(data: Annotated, size: int) -> dict[str, list[str]]:
    """Some of the names of each type in other documents."""
    names = defaultdict(set)
    for text, spans in zip(*data, strict=True):
        for start, end, kind in spans:
            names[kind].add(text[start:end])
    draw = random.Random(0).sample
    return {kind: draw(sorted(own), min(size, len(own))) for kind, own in sorted(names.items())}


def drug_list() -> dict[str, list[str]]:
    return {"DRUG": read_word_list(corpus_file("annotated/prodigy/drugs_patterns.jsonl"))}


def listed(data: Annotated, n_raw: int, n_test: int, size: int) -> tuple:
    raw, rest = halves(data, n_raw)
    test, others = halves(rest, n_test)
    return drawn_list(others, size), raw, test


LISTS = {
    "Drugs, dev": lambda: (drug_list(), *halves(drugs("training"), 1000)),
    "NCBI, dev": lambda: listed(ncbi("train"), 250, 80, 300),
    "BC5CDR, dev": lambda: listed(export("huggingface/valid.json"), 2500, 800, 300),
    "CoNLL-2003, dev": lambda: listed(columns("conll2003", "train"), 4000, 2000, 500),
    "Drugs": lambda: (drug_list(), drugs("training"), drugs("eval")),
}


def from_list(name: str) -> list:
    names, (texts, spans), test = LISTS[name]()
    lists, n = skda.WordListTagger(names), len(texts) // 10
    few = spans[:n] + [None] * (len(texts) - n)
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        models = [
            skda.EntityRecognizer(lists).fit([]),
            skda.EntityRecognizer(teachers=[lists]).fit(texts),
            skda.EntityRecognizer().fit(texts, few),
            skda.EntityRecognizer(teachers=[lists]).fit(texts, few),
        ]
    return [name, *(100 * model.score(*test) for model in models)]


def from_teacher() -> list[list]:
    teacher = skda.neural.PretrainedTagger("dslim/bert-base-NER")
    (texts, _), test = halves(columns("wikigold", "all"), 1200)
    models = {
        "The teacher": skda.EntityRecognizer(teacher).fit([]),
        "Its student": skda.EntityRecognizer(teachers=[teacher]).fit(texts),
    }
    return [[name, 100 * model.score(*test)] for name, model in models.items()]


def main() -> None:
    parts = os.environ.get("PARTS", "exports lists teacher").split()
    if "exports" in parts:
        print_table(
            "From an export, in %",
            ["corpus", "F1", "mean score", "precision", "calibration error", "spans off tokens"],
            each(from_export, zip(EXPORTS)),
        )
    if "lists" in parts:
        print_table(
            "F1 from a word list",
            ["corpus", "look-up", "list and raw text", "a tenth annotated", "that and the list"],
            each(from_list, zip(LISTS)),
        )
    if "teacher" in parts:
        title = "F1 on WikiGold's last 496 sentences, with the first 1,200 as raw text"
        print_table(title, ["model", "F1"], from_teacher())


if __name__ == "__main__":
    launch(__spec__)
