"""Files of each size, from text on which no speed was tuned."""

from functools import cached_property
from pathlib import Path
from typing import Any

import skda
from experiments.harness import write_lines
from experiments.reviews import spliced
from skda.io import datasets, read_conll, read_labeled, read_lines, write_conll
from skda.io.tables.writer import write_table

SIZES = (200, 2000, 20_000)


def write_inputs(root: Path) -> None:
    """A folder for each size. Of its reviews and sentences, a quarter also come with labels."""
    texts, labels = datasets.load_amazon("kitchen")
    by_class = {
        name: [text for text, label in zip(texts, labels, strict=True) if label == name]
        for name in sorted(set(labels))
    }
    raw = datasets.load_amazon_unlabeled("electronics")
    english, dutch = (
        skda.Tokenizer().transform(side[: SIZES[-1]]).tolist()
        for side in datasets.load_parallel("nl", "opus-idioms")
    )
    taggers = [
        skda.DomainPipeline([("features", skda.TokenFeatures()), ("crf", skda.CRFTagger())]).fit(
            *datasets.load_tagged(corpus, "dev")
        )
        for corpus in ("conll2003", "conll2002-nl")
    ]
    skda.save(taggers[0], root / "english.skda")
    english_tags, dutch_tags = taggers[0].predict(english), taggers[1].predict(dutch)
    for size in SIZES:
        (folder := root / str(size)).mkdir()
        rows = ((text, name) for name, own in by_class.items() for text in spliced(own, size // 8))
        write_table(folder / "labeled.csv", "csv", ["text", "label"], rows)
        write_lines(folder / "reviews.txt", spliced(raw, size))
        write_lines(folder / "english.txt", map(" ".join, english[:size]))
        write_lines(folder / "dutch.txt", map(" ".join, dutch[:size]))
        write_conll(folder / "english.conll", english[:size], english_tags[:size])
        write_conll(folder / "dutch.conll", dutch[:size], dutch_tags[:size])
        write_conll(folder / "labeled.conll", dutch[: size // 4], dutch_tags[: size // 4])


class Inputs:
    """One size's files, read when they are first needed."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @cached_property
    def reviews(self) -> tuple[Any, Any]:
        source, raw = read_labeled(self.folder / "labeled.csv"), self._lines("reviews.txt")
        return skda.stack_domains(source=source, unlabeled=raw)[:2]

    @cached_property
    def counts(self) -> tuple[Any, Any]:
        texts, y = self.reviews
        return skda.TextVectorizer(binary=True, min_df=2).fit_transform(texts), y

    @cached_property
    def lines(self) -> tuple[Any, None]:
        return self._lines("dutch.txt"), None

    @cached_property
    def tagged(self) -> tuple[Any, Any]:
        return read_conll(self.folder / "dutch.conll")

    @cached_property
    def partly_tagged(self) -> tuple[Any, Any]:
        source = read_conll(self.folder / "labeled.conll")
        return skda.stack_domains(source=source, unlabeled=self.tagged[0])[:2]

    @cached_property
    def english(self) -> tuple[Any, Any]:
        return read_conll(self.folder / "english.conll")

    @cached_property
    def pairs(self) -> tuple[Any, None]:
        return list(zip(self.english[0], self.tagged[0], strict=True)), None

    def _lines(self, name: str) -> list[str]:
        return read_lines(self.folder / name)
