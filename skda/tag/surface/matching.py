"""Labelled text, rewritten as the target is written."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from skda.corpus import (
    UNKNOWN,
    Corpus,
    Spans,
    detect_scheme,
    encode_tags,
    find_spans,
    offsets_from,
    select_rows,
    sentence_starts,
    span_positions,
    write_spans,
)
from skda.tag.base import Examples
from skda.tag.surface.placeholders import Placeholder, learn_placeholders, occurrences
from skda.tag.surface.spellings import SPELLINGS, learn_spellings
from skda.tag.surface.styles import Style, is_mark, learn_styles, recased, tokens_where

_LEAST_KEPT = 0.1  # stays as it is, so that ordinary text and its tags are still known


class Rewritten(NamedTuple):
    """Sentences and their tags, with the row and the flat position that each came from."""

    text: Corpus
    tags: Corpus
    rows: np.ndarray
    tokens: np.ndarray


@dataclass(frozen=True)
class Surface:
    """How a target is written, where a source is not; false if there is no difference.

    Attributes
    ----------
    styles : dict of Style to float
        The share of the target in each letter case, with and without punctuation.
    spellings : dict of str to float
        How often it has each habit of spelling, such as ``"no accents"`` or ``"digits as 0"``.
    placeholders : list of Placeholder

    Examples
    --------
    >>> source = Corpus.from_sentences([["Ada", "left", "Oslo", "."]] * 9)
    >>> tags = encode_tags([["B-PER", "O", "B-LOC", "O"]] * 9)
    >>> surface = Surface.learn(source, tags, Corpus.from_sentences([["ben", "is", "in", "lima"]]))
    >>> surface.summary()
    {'lower case, no punctuation': 1.0}
    >>> surface.rewrite(source, tags, np.random.RandomState(0)).text[-1]
    ['ada', 'left', 'oslo']
    """

    styles: dict[Style, float]
    spellings: dict[str, float]
    placeholders: list[Placeholder]

    @classmethod
    def learn(cls, source: Corpus, tags: Corpus, target: Corpus) -> Self:
        """Compare labelled text with the target's, whose tags are not needed."""
        source, target = (text.compact().without_columns() for text in (source, target))
        if not (len(source.ids) and len(target.ids)):
            return cls({}, {}, [])
        styles = learn_styles(source, target)
        punctuated = all(style.punctuated for style in styles)
        spellings = learn_spellings(source, target, punctuated)
        return cls(styles, spellings, learn_placeholders(source, tags, target))

    def __bool__(self) -> bool:
        return bool(self.styles or self.spellings or self.placeholders)

    def summary(self) -> dict[str, float]:
        """Each difference in words, with its share of the target."""
        found = {}
        for style, share in self.styles.items():
            parts = [f"{style.case} case"] * (style.case != "as is")
            found[", ".join(parts + ["no punctuation"] * (not style.punctuated))] = share
        found |= self.spellings | {f"{p.word} for {p.kind}": p.rate for p in self.placeholders}
        return {name: round(share, 2) for name, share in found.items()}

    def rewrite(self, text: Corpus, tags: Corpus, rng: Any, copies: float = 2.0) -> Rewritten:
        """Labelled sentences in the target's styles and spellings.

        A style with a share s of the target gets ``copies`` × s of the sentences, up to all of
        them; with ``copies=1``, each sentence comes just once. Tags keep their scheme.
        """
        if not self:
            return Rewritten(text, tags, np.arange(len(text)), np.arange(len(text.ids)))
        styles, rows, chosen = self._deal(len(text), rng, copies)
        tokens = select_rows(text.offsets, rows)[0]
        scheme, text, tags = detect_scheme(tags), text[rows].compact(), tags[rows]
        chosen, kinds = np.repeat(chosen, text.lengths), {}
        if self.placeholders:
            kinds = occurrences(text.without_columns(), tags)
        for name, rate in self.spellings.items():
            drawn = rng.random(len(tokens)) < min(rate, 1 - _LEAST_KEPT)
            text = _respelled(text, drawn, SPELLINGS[name])
        bare = np.array([not style.punctuated for style in styles])[chosen]
        dropped = tokens_where(lambda word: not word, text.without_columns())
        dropped |= bare & tokens_where(is_mark, text.without_columns())
        opening = _first_kept(text.offsets, dropped)
        for i, style in enumerate(styles):
            for first in (False, True) if style.case != "as is" else ():
                recase = partial(recased, case=style.case, opens_sentence=first)
                text = _respelled(text, (chosen == i) & (opening == first), recase)
        for word, kind, rate in self.placeholders:
            starts, ends = kinds.get(kind, (rows[:0], rows[:0]))
            drawn = rng.random(len(starts)) < min(rate, 1 - _LEAST_KEPT)
            hidden = Spans(starts[drawn], ends[drawn], starts[drawn], [])
            text = _respelled(text, hidden.starts, partial(_constant, word))
            dropped[span_positions(hidden)] = True
            dropped[hidden.starts] = False
        text, tags, kept = _without_tokens(text, tags, scheme, dropped)
        return Rewritten(text.compact(), tags, rows, tokens[kept])

    def _deal(self, n_rows: int, rng: Any, copies: float) -> tuple[list, np.ndarray, np.ndarray]:
        """The styles, and the row and style of each new sentence."""
        styles = [Style(), *self.styles]
        shares = np.array([1 - sum(self.styles.values()), *self.styles.values()])
        shares = np.minimum(np.maximum(copies * shares, [_LEAST_KEPT, *[0] * len(self.styles)]), 1)
        if copies == 1:
            shares /= shares.sum()
        # The styles take turns along one shuffled ring, so a row repeats only once all are used.
        cuts = np.ceil(np.cumsum(shares) * n_rows - 1e-6).astype(int)
        rows = rng.permutation(n_rows)[np.arange(cuts[-1]) % n_rows]
        chosen = np.repeat(np.arange(len(styles)), np.diff(cuts, prepend=0))
        order = np.lexsort((rows, chosen * (copies != 1)))
        return styles, rows[order], chosen[order]


def like_target(
    examples: Examples, in_target: np.ndarray, rng: Any, copies: float = 2.0
) -> tuple[Examples, np.ndarray, Surface]:
    """A fit's rows with the labelled source ones rewritten, each row's origin, and the surface."""
    text, is_source = examples.features.corpus, examples.usable() & ~in_target
    source, others = np.flatnonzero(is_source), np.flatnonzero(~is_source)
    source_tags = examples.tags[source].compact()
    surface = Surface.learn(text[source], source_tags, text[in_target & (examples.weights > 0)])
    if not surface:
        return examples, np.arange(len(text)), surface
    new = surface.rewrite(text[source], source_tags, rng, copies)
    rows = np.concatenate([source[new.rows], others])
    tokens = [
        select_rows(text.offsets, source)[0][new.tokens],
        select_rows(text.offsets, others)[0],
    ]
    features = examples.features.rewritten(
        Corpus.concatenate([new.text, text[others]]), np.concatenate(tokens)
    )
    tags = encode_tags(Corpus.concatenate([new.tags, examples.tags[others]]))
    return Examples(features, tags, examples.weights[rows]), rows, surface


def _constant(new: str, word: str) -> str:
    return new


def _first_kept(offsets: np.ndarray, dropped: np.ndarray) -> np.ndarray:
    first = np.zeros(len(dropped), dtype=bool)
    first[~dropped] = sentence_starts(offsets_from(~dropped)[offsets])
    return first


def _respelled(text: Corpus, places: np.ndarray, respell: Callable[[str], str]) -> Corpus:
    """The text with a function applied to the words at some places; extra columns stay."""
    used, new_ids = np.unique(text.ids[places], return_inverse=True)
    words = [text.words[i] for i in used.tolist()]
    new = [respell(w) if isinstance(w, str) else (respell(w[0]), *w[1:]) for w in words]
    ids = text.ids.copy()
    ids[places] = len(text.words) + new_ids
    return Corpus(words := text.words + new, ids, text.offsets).rename(words)


def _without_tokens(
    text: Corpus, tags: Corpus, scheme: str | None, dropped: np.ndarray
) -> tuple[Corpus, Corpus, np.ndarray]:
    """Drop tokens, but no whole sentence or span, and say which are kept."""
    before = offsets_from(~dropped)
    kept = ~dropped | np.repeat(np.diff(before[text.offsets]) == 0, text.lengths)
    complete = scheme is not None and (tags.ids != UNKNOWN).all()
    if scheme is not None:
        spans = find_spans(tags)
        # Beside unknown tags a span's ends are not known, so it is not written anew.
        whole = (before[spans.ends] == before[spans.starts]) | (not complete)
        kept[span_positions(spans)[np.repeat(whole, spans.ends - spans.starts)]] = True
    before = offsets_from(kept)
    offsets = before[text.offsets]
    if scheme is not None and complete and not kept.all():
        moved = spans._replace(starts=before[spans.starts], ends=before[spans.ends])
        tags = write_spans(moved, offsets, scheme)
    else:
        tags = encode_tags(Corpus(tags.words, tags.ids[kept], offsets))
    return Corpus(text.words, text.ids[kept], offsets), tags, kept
