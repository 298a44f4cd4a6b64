"""A tagger's labels, from CoNLL columns or from an annotation tool's export."""

from collections import Counter
from itertools import chain

from skda.cli.console import note
from skda.cli.reading import Reader, most_common
from skda.io import (
    SPAN_TAG,
    ConllFile,
    Export,
    InputError,
    Source,
    as_documents,
    display_name,
    looks_like_export,
)


class Labels:
    """One labelled file, which can be read once: as tagged sentences, or as documents."""

    def __init__(self, source: Source, reader: Reader, tag_column: str | None) -> None:
        self.path, self._reader = source.path, reader
        self.file: ConllFile | Export = (
            Export(source, reader.layout.text_columns, tag_column, reader.tag_names)
            if looks_like_export(source)
            else ConllFile(source, tag_column)
        )

    @property
    def has_documents(self) -> bool:
        """Whether it is an export of spans. Tokens in JSON count, if their tags mark spans."""
        if not isinstance(self.file, Export):
            return False
        if not self.file.has_tokens:
            return True
        tags = set(chain.from_iterable(self.file.tagged[1])) - {None}
        return all(map(SPAN_TAG.fullmatch, tags))

    def prefer_spans(self) -> None:
        """In CoNLL-U, take the span tags inside MISC if there are some."""
        if isinstance(self.file, ConllFile):
            self.file.prefer_spans()

    def sentences(self) -> tuple[list, list]:
        """Token lists and their tags."""
        if isinstance(self.file, ConllFile):
            return self._reader.tagged(self.file)
        note(f"{display_name(self.path)}: {len(self.file.tagged[0]):,} sentences")
        return self.file.tagged

    def documents(self) -> tuple[list[str], list]:
        """Texts and their spans, of which at least one text has been annotated."""
        if isinstance(self.file, ConllFile):
            return as_documents(self.path, *self.sentences())
        texts, spans = self.file.read()
        n_raw = spans.count(None)
        if n_raw == len(texts):
            raise InputError(self.path, "no document in it has been annotated. Annotate some.")
        counts = Counter(kind for row in spans for _, _, kind in row or ())
        note(
            f"{display_name(self.path)}: {len(texts) - n_raw:,} annotated documents: "
            + (most_common(counts) or "no spans")
            + (f", and {n_raw:,} that nobody has annotated" if n_raw else "")
        )
        return texts, spans
