"""What predict, report and denoise do with an annotation tool's export."""

from collections.abc import Sequence
from typing import Any

from skda.cli.console import note, working_on
from skda.cli.tagger.labels import Labels
from skda.io import (
    Document,
    write_documents,
)


def tag_documents(
    tagger: Any, tokenizer: Any, texts: Sequence[str], least_score: float | None
) -> Any:
    """Texts with their tags and, given a least score, their entities."""
    from skda.entities import split_lines, with_spans, with_tags

    if (recognizer := getattr(tagger, "recognizer", None)) is None:
        return with_tags(tagger, split_lines(tokenizer, texts), least_score)
    documents = recognizer.splitter_.split(texts)
    return with_spans(documents, recognizer.entities_in(documents))


class Sentences:
    """An export's annotated documents as tagged sentences, and raw text split likewise."""

    def __init__(self, labels: Labels, raw: list[str], splitter: Any, tokenizer: Any) -> None:
        from skda.entities import Splitter, with_spans

        pairs = list(zip(*labels.documents(), strict=True))
        self.numbers = [at for at, (_, row) in enumerate(pairs) if row is not None]
        self.texts, self.spans = map(list, zip(*pairs, strict=True))
        texts, spans = map(list, zip(*(pairs[at] for at in self.numbers), strict=True))
        self.splitter = splitter = splitter or Splitter.to_suit(texts, spans, tokenizer)
        self.documents, self.tags, _ = with_spans(splitter.split(texts), spans)
        self.labeled = list(self.documents.sentences), list(self.tags)
        self._raw = splitter.split(raw)
        self.raw = list(self._raw.sentences)

    def as_written(self, row: int) -> str:
        """One of the raw sentences, with its own spacing."""
        first, end = self._raw.sentences.offsets[row : row + 2]
        text, tokens = self._raw.texts[int(self._raw.documents_at(first))], self._raw.tokens
        return text[tokens.starts[first] : tokens.ends[end - 1]]


def denoise_documents(labels: Labels, raw: list[str], denoiser: Any, output: str) -> list[list]:
    """Write the documents with mended spans. Returns a row for each change."""
    from skda.corpus import character_spans, encode_tags

    given = Sentences(labels, raw, None, None)
    (X, y), documents = given.labeled, given.documents
    with working_on(labels.path):
        denoiser.fit(X + given.raw, y + [None] * len(given.raw))
    mended = encode_tags(denoiser.labels_[: len(X)])
    before, after = (character_spans(documents.tokens, tags) for tags in (given.tags, mended))
    for number, old, new in zip(given.numbers, map(set, before), map(set, after), strict=True):
        # What the votes left alone stays as it was given, even where tags could not hold it.
        kept = [s for s in given.spans[number] if not any(_is_within(s, o) for o in old - new)]
        given.spans[number] = sorted({*kept, *(new - old)})
    form = "brat" if labels.file.is_brat else "doccano"  # type: ignore[union-attr]
    names = labels.file.names  # type: ignore[union-attr]
    rows = zip(given.texts, given.spans, names, strict=True)
    write_documents(output, (Document(t, s, {"id": name}, name) for t, s, name in rows), form)
    note(f"{len(denoiser.changes_):,} changes")
    offsets, owners = documents.sentences.offsets, documents.sentence_documents()
    return [
        [
            names[given.numbers[owners[change.sentence]]],
            int(documents.tokens.starts[offsets[change.sentence] + change.start]),
            int(documents.tokens.ends[offsets[change.sentence] + change.end - 1]),
        ]
        for change in denoiser.changes_
    ]


def _is_within(span: tuple, other: tuple) -> bool:
    return other[0] <= span[0] and span[1] <= other[1] and span[2] == other[2]
