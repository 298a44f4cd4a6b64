"""Where sentences end: by Unicode's rules (UAX 29), less abbreviations and wrapped lines."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, partial
from itertools import pairwise

import numpy as np

from skda.corpus.coded import cut_evenly
from skda.corpus.tokenize.located import Tokens
from skda.corpus.tokenize.rules import compiled

_WRAPPED_WIDTHS = range(50, 133)  # of a line that may have been broken to fit a page
_LINE_BREAKS = "\n\r\x85\u2028\u2029"
_SURROGATES = re.compile("[\ud800-\udfff]")
_LAST_WORD = re.compile(r"(?<![^\W_])[^\W\d_]{1,6}\.$")
_TITLES = frozenset(
    {"Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "Mt.", "Gen.", "Sen.", "Rep.", "Gov.", "vs."}
    | {"Sr.", "Sra.", "Dra.", "Mme.", "Hr.", "Fr.", "Nr.", "No.", "Fig."}
)


def line_starts(text: str) -> list[int]:
    """Where each line after the first begins, unless it just carries on a wrapped one.

    A line is taken as wrapped if it is about as wide as a page and ends in no sentence's end.
    """
    if len(lines := text.splitlines(keepends=True)) < 2:
        return []
    ends_sentence = compiled(r"(?r)[\p{Sentence_Terminal}:][\p{Pe}\p{Pf}\"']{0,3}\s*$").match
    starts, start = [], 0
    for line, following in pairwise(lines):
        start += len(line)
        is_wrapped = len(line.rstrip()) in _WRAPPED_WIDTHS and not ends_sentence(line)
        if not (is_wrapped and compiled(r"[^\S\n\r]*(?!\d+[.)]\s)[\w(\"“]").match(following)):
            starts.append(start)
    return starts


@cache
def _sentence_breaker() -> Callable[[str], Iterable[str]]:
    from icu4py.breakers import SentenceBreaker
    from icu4py.locale import Locale

    return partial(SentenceBreaker, locale=Locale("und"))


def sentence_breaks(text: str, abbreviations: Collection[str] = ()) -> list[int]:
    """Where each sentence after the first begins, in characters.

    Examples
    --------
    >>> sentence_breaks("Dr. J. Li left. Why?\\nParis\\nLima")
    [16, 21, 27]
    """
    breaks, end = line_starts(text), 0
    text = text if text.isascii() else _SURROGATES.sub("\ufffd", text)
    for sentence in _sentence_breaker()(text):
        end += len(sentence)
        last = sentence[-1]
        # ICU breaks at every line, and with no space too, as inside an address.
        if end == len(text) or last in _LINE_BREAKS or (last.isascii() and not last.isspace()):
            continue
        found = _LAST_WORD.search(sentence[-16:].rstrip()[-8:])
        word = found.group() if found else ""
        is_initial = len(word) == 2 and word.isupper()
        if not (is_initial or word in _TITLES or word in abbreviations):
            breaks.append(end)
    return sorted(breaks)


def sentence_offsets(tokens: Tokens, breaks: Sequence[Sequence[int]], longest: int) -> np.ndarray:
    """The offsets of the sentences into which some characters cut each text's tokens.

    None is empty, and one of over ``longest`` tokens is cut into equal parts.
    """
    rows = tokens.corpus.offsets
    cuts = [
        first + np.searchsorted(tokens.starts[first:last], places)
        for (first, last), places in zip(pairwise(rows.tolist()), breaks, strict=True)
        if places
    ]
    offsets = np.unique(np.concatenate([rows, *cuts]))
    return cut_evenly(offsets, -(-np.diff(offsets) // longest))[0]
