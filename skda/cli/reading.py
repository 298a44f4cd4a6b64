"""Reading users' files as the shared options say, and telling them what was read."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import chain, pairwise
from typing import Any

from skda.cli.console import note
from skda.io import (
    ConllFile,
    Documents,
    Export,
    InputError,
    Layout,
    Source,
    display_name,
    looks_like_conll,
    shows_tokens,
    tokenize_lines,
)


class Reader:
    """Takes the values of the options that concern input files."""

    def __init__(
        self,
        encoding: str | None = None,
        tag_column: str | None = None,
        tag_names: str | None = None,
        tokenized: bool = False,
        sheet: str | None = None,
        **layout: Any,
    ) -> None:
        self.encoding, self.tag_column, self.tokenized = encoding, tag_column, tokenized
        self.sheet, self.layout = sheet, Layout(**layout)
        self.tag_names = tag_names.replace(",", " ").split() if tag_names else None

    def open(self, path: str) -> Source:
        return Source(path, self.encoding, self.sheet)

    def labeled(self, source: Source) -> tuple[list[str], list[Any]]:
        """Documents, of which at least one has a label."""
        return self.labeled_in(self.labeled_documents(source))

    def labeled_documents(self, source: Source) -> Documents:
        layout = self.layout if source.is_folder else replace(self.layout, form=None)
        return Documents(source, layout, labeled=True)

    def labeled_in(self, documents: Documents) -> tuple[list[str], list[Any]]:
        texts, labels = documents.read()
        known = [label for label in labels if label is not None]
        counts = Counter(chain.from_iterable(known) if self.layout.multi_label else known)
        if not counts:
            problem = "no row has a label. Fill some in, or choose another --label-column."
            if "prediction" in documents.table.names:
                problem += " Its 'prediction' is a model's guess: copy each one that is right."
            raise InputError(documents.path, problem)
        unlabeled = len(labels) - len(known)
        note(
            f"{_summary(documents, len(texts))}: {most_common(counts)}"
            + (f", and {unlabeled:,} with no label" if unlabeled else "")
        )
        return texts, labels

    def texts(self, source: Source) -> list[str]:
        """Unlabelled documents."""
        documents = Documents(source, self.layout, labeled=False)
        texts = documents.read()[0]
        note(_summary(documents, len(texts)))
        return texts

    def all_texts(self, paths: Iterable[str]) -> list[str]:
        return [text for path in paths for text in self.texts(self.open(path))]

    def tagged(self, file: ConllFile) -> tuple[list, list]:
        """Sentences and their tags."""
        sentences, tags = file.tagged_sentences()
        counts = Counter(filter(None, chain.from_iterable(tags)))
        note(
            f"{display_name(file.path)}: {len(sentences):,} sentences, tags from column "
            f"{(file.tag_at or 0) + 1}: {most_common(counts)}"
        )
        return sentences, tags

    def conll(self, path: str) -> ConllFile:
        return ConllFile(self.open(path), self.tag_column)

    def is_tagged(self, source: Source) -> bool:
        """Whether a labelled file holds tagged sentences rather than documents."""
        return not self.layout.names and looks_like_conll(source)

    def is_conll(self, source: Source, known_tags: Collection[str] = ()) -> bool:
        """Whether text for a tagger comes a token a line."""
        if self.layout.form is not None:
            return self.layout.form == "conll"
        return looks_like_conll(source, known_tags)

    def sentences(self, paths: Iterable[str], tokenizer: Any, tags: Collection[str] = ()) -> list:
        """Token lists from raw text, or from CoNLL files whose tags are ignored."""
        sentences: list = []
        for source in map(self.open, paths):
            if self.is_conll(source, tags):
                found = ConllFile(source).read()[0]
                note(f"{display_name(source.path)}: {len(found):,} sentences in columns")
            elif shows_tokens(source):
                found = Export(source).sentences()
            else:
                lines = [line for text in self.texts(source) for line in _unwrapped_lines(text)]
                found = self.split(lines, tokenizer, source.path)
            sentences += found
        return sentences

    def documents(self, paths: Iterable[str]) -> list[str]:
        """Raw texts; a file with a token a line gives its sentences."""
        from skda.corpus import join_tokens

        texts: list[str] = []
        for source in map(self.open, paths):
            if self.is_conll(source):
                texts += join_tokens(ConllFile(source).read()[0])[0]
            elif shows_tokens(source):
                texts += join_tokens(Export(source).sentences())[0]
            else:
                texts += self.texts(source)
        return texts

    def split(self, lines: list[str], tokenizer: Any, path: Any, first_line: int = 1) -> list:
        """A token list for each line."""
        return tokenize_lines(lines, None if self.tokenized else tokenizer, path, first_line)


def _unwrapped_lines(text: str) -> list[str]:
    from skda.corpus import line_starts

    return [text[start:end] for start, end in pairwise([0, *line_starts(text), None])]


def _summary(documents: Documents, count: int) -> str:
    summary = f"{display_name(documents.path)}: {count:,} texts"
    if documents.table.form in ("lines", "folder"):
        return summary
    summary += f" from column {documents.describe(documents.text_at)}"
    if documents.labels_at:
        summary += f", labels from column {documents.describe(documents.labels_at)}"
    return summary


def most_common(counts: Counter, shown: int = 6) -> str:
    """The commonest labels, with their counts."""
    more = f" and {len(counts) - shown} more" if len(counts) > shown else ""
    return ", ".join(f"{label[:30]} ({n:,})" for label, n in counts.most_common(shown)) + more
