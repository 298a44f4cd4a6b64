"""How a recogniser splits documents, in training and in prediction alike."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, Self

from skda.corpus import Tokenizer, line_starts, sentence_breaks
from skda.entities.segmented import Segmented, token_spans

_LONGEST_SENTENCE = 1000  # tokens
_TOLERATED_MISSES = 0.003  # the share of spans that may end inside a word of an unspaced script
_TOLERATED_CROSSINGS = 0.02  # and that may run over the end of a line
_LONE_LINE_BREAK = re.compile(r"(?<![\r\n])\r?\n(?![ \t]*\r?\n)")
_BEFORE_BREAK = re.compile(r"([^\W\d_]+\.)\s+$")


class Splitter(NamedTuple):
    """A tokeniser, the words after which no sentence ends, and whether one outlasts its line."""

    tokenizer: Any
    abbreviations: list[str]
    joins_lines: bool

    @classmethod
    def to_suit(cls, texts: list[str], spans: Sequence, tokenizer: Any) -> Self:
        """The one that leaves some annotated spans whole."""
        annotated = [(text, row) for text, row in zip(texts, spans, strict=True) if row]
        if tokenizer is None:
            tokenizer = _tokenizer_for(texts, annotated)
        elif not hasattr(tokenizer, "locate"):
            tokenizer = Tokenizer(tokenizer)
        in_spans, n_crossing = Counter[str](), 0
        for text, row in annotated:
            lines, breaks = line_starts(text), sentence_breaks(text)
            n_crossing += sum(bool(_inside(lines, start, end)) for start, end, _ in row)
            cuts = [cut for start, end, _ in row for cut in _inside(breaks, start, end)]
            endings = (text[max(cut - 20, 0) : cut] for cut in cuts)
            in_spans.update(set(chain.from_iterable(map(_BEFORE_BREAK.findall, endings))))
        # A word of just one document has no place in a model's file.
        abbreviations = sorted(word for word, n_documents in in_spans.items() if n_documents > 1)
        n_spans = sum(map(len, spans))
        return cls(tokenizer, abbreviations, n_crossing > _TOLERATED_CROSSINGS * n_spans)

    def split(self, texts: list[str]) -> Segmented:
        """The texts' sentences and tokens."""
        flowed = map(_unwrapped, texts) if self.joins_lines else texts
        breaks = [sentence_breaks(text, self.abbreviations) for text in flowed]
        return Segmented.of(texts, self.tokenizer.locate(texts), breaks, _LONGEST_SENTENCE)


def _unwrapped(text: str) -> str:
    return _LONE_LINE_BREAK.sub(lambda found: " " * len(found.group()), text)


def _inside(cuts: list[int], start: int, end: int) -> list[int]:
    return cuts[bisect_right(cuts, start) : bisect_right(cuts, end - 1)]


def _tokenizer_for(texts: list[str], annotated: list[tuple[str, Sequence]]) -> Tokenizer:
    def n_missed(tokenizer: Tokenizer) -> int:
        tokens = tokenizer.locate([text for text, _ in annotated])
        return int((~token_spans(tokens, [row for _, row in annotated])[1]).sum())

    words, characters = (Tokenizer(split).fit(texts) for split in ("fine", "characters"))
    tolerated = _TOLERATED_MISSES * sum(len(row) for _, row in annotated)
    missed = n_missed(words)
    return characters if missed > tolerated and n_missed(characters) < missed else words
