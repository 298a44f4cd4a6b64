"""Words in the scripts that put no space between them."""

from collections.abc import Mapping
from itertools import accumulate, pairwise
from math import inf, log

from skda._extras import import_extra
from skda.corpus.rare import digest
from skda.corpus.tokenize.rules import compiled

_UNSEEN_COUNT = 0.01  # what a segmenter's word counts for, where the corpus lacks it


def graphemes(run: str) -> list[str]:
    """Each letter with its marks."""
    return compiled(r"\X").findall(run)


def dictionary_words(run: str, is_chinese: bool) -> list[str]:
    """Jieba's words for Chinese, and ICU's for any other language."""
    if is_chinese:
        return import_extra("rjieba", "zh", "Splitting Chinese into words").cut(run)
    from icu4py.breakers import WordBreaker

    return list(WordBreaker(run, ""))


def with_marks_attached(pieces: list[str]) -> list[str]:
    """The same pieces, with no cut before a combining mark or a joiner."""
    is_mark = compiled(r"[\p{M}\u200c\u200d]").match
    words: list[str] = []
    for piece in pieces:
        if words and is_mark(piece):
            words[-1] += piece
        else:
            words.append(piece)
    return words


def hidden(counts: Mapping[str, int], rare: set[str]) -> dict[str, int]:
    """A segmenter's counts, sorted, with digests for some words and, at 0, for their starts."""
    starts = {digest(word[:end]): 0 for word in rare & counts.keys() for end in range(1, len(word))}
    words = {digest(word) if word in rare else word: count for word, count in counts.items()}
    return dict(sorted((starts | words).items()))


class UnigramSegmenter:
    """Finds the likeliest words of a run, among a corpus's own and a segmenter's.

    The corpus brings its conventions and its names, and the segmenter the words that it lacks.
    """

    def __init__(self, counts: Mapping[str, int]) -> None:
        total = sum(counts.values()) + 1
        self._unseen = log(total / _UNSEEN_COUNT)
        # A word's every start is a key, so that a search can stop at the first that is none.
        words = [word for word in counts if not word.isascii()]
        self._costs = {word[:end]: inf for word in words for end in range(1, len(word))}
        self._costs |= {word: log(total / n) if n else inf for word, n in counts.items()}
        self._has_digests = len(words) < len(counts)

    def _cost(self, word: str) -> float | None:
        cost = self._costs.get(word)
        if self._has_digests and cost in (None, inf):
            return self._costs.get(digest(word), cost)
        return cost

    def split(self, run: str, suggested: list[str]) -> list[str]:
        """The run's words, by Viterbi search."""
        cuts = list(accumulate(map(len, suggested), initial=0))
        best, start_of = [0.0] + [inf] * len(run), [0] * (len(run) + 1)

        def offer(start: int, end: int, cost: float) -> None:
            if best[start] + cost < best[end]:
                best[end], start_of[end] = best[start] + cost, start

        for first, last in pairwise(cuts):
            offer(first, last, self._unseen)
            for start in range(first, last):
                if start > first:  # what a known word has left of a suggested one
                    offer(start, last, 2 * self._unseen)
                for end in range(start + 1, len(run) + 1):
                    if (cost := self._cost(run[start:end])) is None:
                        break
                    offer(start, end, cost)
        words, end = [], len(run)
        while end:
            words.append(run[start_of[end] : end])
            end = start_of[end]
        return words[::-1]
