"""The features of many sentences, held compactly."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise
from typing import Any, Protocol

import numpy as np

from skda.corpus import Corpus, offsets_from, select_rows
from skda.pretrained import FrozenEncoder
from skda.tag.features.properties import Column, one_by_one, with_unknown_twins
from skda.tag.features.token_attributes import TokenAttributes

# A template reads one or two (property, offset) slots.
Template = tuple[tuple[str, int], ...]
BOUNDARY = "<edge>"  # the value of "word" beyond a sentence's ends
_MOST_WORDS_KEPT = 50_000  # at about a kilobyte each


def template_name(template: Template) -> str:
    """As in ``word``, ``-1:word`` and ``-1:cluster|cluster``."""
    return "|".join(f"{offset:+d}:{name}" if offset else name for name, offset in template)


class Describer(Protocol):
    """What a fitted TokenFeatures offers."""

    templates_: list[Template]
    encoder_: FrozenEncoder | None

    def describe(self, words: list) -> dict[str, Column]: ...

    def transform(self, X: Any) -> SentenceFeatures: ...


@dataclass(frozen=True, eq=False)
class SentenceFeatures:
    """Sentences with a way to describe their words; nothing is spelled out until it is read.

    It slices like an array of shape ``(n_sentences,)``. Iterating yields, for each sentence,
    a list of sklearn-crfsuite's feature dicts.
    """

    corpus: Corpus
    describer: Describer | None
    token_attributes: tuple[TokenAttributes, ...] = ()
    unknown: np.ndarray | None = None  # the tokens whose words are described as if never seen
    _memo: list = field(default_factory=list)  # shared with what ``with_attributes`` makes of this

    @classmethod
    def of(cls, X: Any) -> SentenceFeatures:
        """TokenFeatures' output as it is, or feature dicts read into the same form."""
        if isinstance(X, SentenceFeatures):
            return X
        sentences = [X] if isinstance(X, str | Mapping) else list(X)
        for row, sentence in enumerate(sentences):
            if isinstance(sentence, str | Mapping) or not hasattr(sentence, "__len__"):
                raise ValueError(
                    f"Each sentence must be a list of feature dicts, but row {row} is a "
                    f"{type(sentence).__name__}. For token lists, put TokenFeatures first."
                )
        offsets = offsets_from([len(sentence) for sentence in sentences])
        nameless = Corpus([""], np.zeros(offsets[-1], dtype=np.int32), offsets)
        tokens = list(chain.from_iterable(sentences))
        return cls(nameless, None, (TokenAttributes.from_tokens(tokens),))

    @property
    def shape(self) -> tuple[int]:
        return self.corpus.shape

    @property
    def templates(self) -> list[Template]:
        return [] if self.describer is None else self.describer.templates_

    @property
    def encoder(self) -> FrozenEncoder | None:
        """It runs only when a CRF reads its states, so rows that none reads are never encoded."""
        return None if self.describer is None else self.describer.encoder_

    def describe(self, words: list) -> dict[str, Column]:
        return {} if self.describer is None else self.describer.describe(words)

    def described(self, keep: bool = True) -> tuple[Corpus, dict[str, Column]]:
        """The corpus over just its own words, and their properties; kept for a second tagger."""
        if self._memo:
            return self._memo[0]
        corpus = self.corpus.compact()
        description = corpus, self.describe(corpus.words)
        if self.unknown is not None:
            description = with_unknown_twins(*description, self.unknown)
        if keep and len(corpus.words) <= _MOST_WORDS_KEPT:
            self._memo.append(description)
        return description

    def with_attributes(self, attributes: Iterable[TokenAttributes]) -> SentenceFeatures:
        """The same features, and more."""
        return replace(self, token_attributes=(*self.token_attributes, *attributes))

    def with_unknown(self, tokens: np.ndarray) -> SentenceFeatures:
        """The same features, but the words under a mask of tokens are taken for unknown ones."""
        return replace(self, unknown=tokens, _memo=[])

    def rewritten(self, text: Corpus, tokens: np.ndarray) -> SentenceFeatures:
        """The features of a text whose tokens stand for these ones, at some flat positions.

        What the describer made is made anew; attributes that were added later are carried over.
        """
        fresh = SentenceFeatures(text, None)
        if self.describer is not None:
            fresh = self.describer.transform(text)
        added = self.token_attributes[len(fresh.token_attributes) :]
        return fresh.with_attributes(attributes.take(tokens) for attributes in added)

    def __len__(self) -> int:
        return len(self.corpus)

    def __getitem__(self, rows: Any) -> Any:
        if isinstance(rows, int | np.integer):
            return next(self[[rows]]._as_dicts())
        tokens, offsets = select_rows(self.corpus.offsets, rows)
        corpus = Corpus(self.corpus.words, self.corpus.ids[tokens], offsets)
        attributes = tuple(part.take(tokens) for part in self.token_attributes)
        unknown = None if self.unknown is None else self.unknown[tokens]
        return SentenceFeatures(corpus, self.describer, attributes, unknown)

    def check_no_encoder(self) -> None:
        """For a learner that reads attributes alone, and would drop an encoder's states."""
        if self.encoder is not None:
            raise ValueError(
                "These features have an encoder's states, which only CRFTagger and AdaptiveTagger "
                "read. Use one of those, or leave out the encoder."
            )

    def __iter__(self) -> Iterator[list[dict]]:
        self.check_no_encoder()
        return self._as_dicts()

    def _as_dicts(self) -> Iterator[list[dict]]:
        corpus, described = self.described()
        columns = {
            name: [*column, BOUNDARY if name == "word" else None]
            if not isinstance(column, np.ndarray)
            else [value or None for value in column.tolist()] + [None]
            for name, column in one_by_one(described).items()
        }
        templates = [(template_name(template), template) for template in self.templates]
        for start, end in pairwise(corpus.offsets.tolist()):
            ids = corpus.ids[start:end].tolist()
            tokens: list[dict] = [{} for _ in ids]
            for name, template in templates:
                slots = [_shifted(columns[key], ids, offset) for key, offset in template]
                for token, *values in zip(tokens, *slots, strict=True):
                    if None not in values:
                        token[name] = "|".join(values) if len(values) > 1 else values[0]
            for attributes in self.token_attributes:
                for position, token in enumerate(tokens, start):
                    token.update(attributes.of_token(position))
            yield tokens

    def __repr__(self) -> str:
        return f"<SentenceFeatures of {len(self)} sentences and {len(self.corpus.ids)} tokens>"


def _shifted(column: list, ids: list[int], offset: int) -> list:
    places = range(offset, len(ids) + offset)
    return [column[ids[place] if 0 <= place < len(ids) else -1] for place in places]
