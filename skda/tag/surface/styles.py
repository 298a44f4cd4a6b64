"""What a writer does to whole sentences: their letter case, and leaving out punctuation."""

import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from skda.corpus import Corpus, row_totals, sentence_starts

CASES = ("as is", "lower", "upper", "title", "sentence")
_AS_IS, _LOWER, _UPPER, _TITLE, _SENTENCE = range(len(CASES))
_LEAST_SHARE = 0.05  # of the target's tokens
_LEAST_LOWERED = 0.6  # of its names, for sentences that open with a capital to count as restyled
_EVIDENCE = 5  # tokens
_LONG = 12  # tokens; sentences from this length on are compared together


class Style(NamedTuple):
    """One way to write a sentence."""

    case: str = "as is"
    punctuated: bool = True


def tokens_where(test: Callable[[str], object], text: Corpus) -> np.ndarray:
    """Whether each token passes a test, which is run once for each word."""
    return np.fromiter(map(test, text.words), dtype=bool, count=len(text.words))[text.ids]


def is_mark(word: str) -> bool:
    """Whether a token is punctuation that is not read aloud, as ``%`` and ``&`` are."""
    if word in ("``", "`", "-LRB-", "-RRB-"):
        return True
    return not word[:1].isalnum() and all(
        unicodedata.category(c)[0] == "P" and c not in "%&#@" for c in word
    )


def _has_capital(word: str) -> bool:
    # Tools that fold case leave placeholders such as <NUM>, and a writer may keep "I".
    return word != word.lower() and word != "I" and word[0] not in "<[{_@"


def sentence_cases(text: Corpus) -> np.ndarray:
    """Each sentence's place in ``CASES``, as far as the sentence alone shows it."""
    capital, small, opens_small = (
        row_totals(text.offsets, tokens_where(test, text))
        for test in (_has_capital, lambda word: word != word.upper(), lambda w: w[:1].islower())
    )
    return np.select(
        [
            (capital == 0) & (small > 0),
            (capital > 0) & (small == 0),
            (small > 2) & (opens_small == 0),
        ],
        [_LOWER, _UPPER, _TITLE],
    )


def learn_styles(source: Corpus, target: Corpus) -> dict[Style, float]:
    """The share of the target's tokens in each style, beyond what the source shows itself."""
    source_cases, cases = sentence_cases(source), sentence_cases(target)
    source_bare, bare = (
        row_totals(text.offsets, ~tokens_where(is_mark, text)) == text.lengths
        for text in (source, target)
    )

    def excess(in_source: np.ndarray, in_target: np.ndarray, rows: np.ndarray) -> float:
        """Short sentences lack capitals and marks by chance, so like lengths are compared."""
        sizes, lengths = np.minimum(source.lengths, _LONG), target.lengths[rows]
        counts, hits = (np.bincount(sizes, w, _LONG + 1) for w in (None, in_source))
        expected = ((hits + in_source.mean()) / (counts + 1))[np.minimum(lengths, _LONG)]
        return max(lengths @ (in_target[rows] - expected), 0) / max(lengths @ (1 - expected), 1)

    everything = np.ones(len(target), dtype=bool)
    shares = {
        case: excess(source_cases == case, cases == case, everything)
        for case in (_LOWER, _UPPER, _TITLE)
    }
    rest = max(1 - sum(shares.values()), 0)
    lowered = _lowered_names(source[source_cases == _AS_IS], target[cases == _AS_IS])
    shares[_SENTENCE] = rest * lowered * (lowered >= _LEAST_LOWERED)
    shares[_AS_IS] = rest - shares[_SENTENCE]
    styles = {}
    for case, share in shares.items():
        unmarked = excess(source_bare, bare, cases == (_AS_IS if case == _SENTENCE else case))
        if share * unmarked < _LEAST_SHARE:
            unmarked = 0
        elif share * (1 - unmarked) < _LEAST_SHARE:
            unmarked = round(unmarked)
        for punctuated, part in ((True, share * (1 - unmarked)), (False, share * unmarked)):
            if part >= _LEAST_SHARE and (style := Style(CASES[case], punctuated)) != Style():
                styles[style] = float(part)
    return styles


def _lowered_names(source: Corpus, target: Corpus) -> float:
    """How often the target has in lower case the words that the source always capitalises."""

    def counts(text: Corpus, test: Callable[[str], bool]) -> dict[str, int]:
        folded = text.rename(map(str.lower, text.words))
        chosen = folded.ids[tokens_where(test, text) & ~sentence_starts(text.offsets)]
        totals = np.bincount(chosen, minlength=len(folded.words)).tolist()
        return {word: n for word, n in zip(folded.words, totals, strict=True) if n}

    common = counts(source, str.islower)
    names = [w for w, n in counts(source, str.istitle).items() if n > 1 and w not in common]
    # Each name counts once, or one frequent word with two senses would decide.
    lower, upper = (len(counts(target, test).keys() & names) for test in (str.islower, str.istitle))
    return lower / (lower + upper) if lower >= _EVIDENCE else 0.0


def recased(word: str, case: str, opens_sentence: bool) -> str:
    """A word as a sentence in some case has it."""
    if case == "as is":
        return word
    if case == "upper":
        return word.upper()
    return (
        word.capitalize()
        if case == "title" or (case == "sentence" and opens_sentence)
        else word.lower()
    )
