"""What a writer or a tool does to single words: accents, digits, apostrophes and quotes."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import partial

from skda.corpus import Corpus

_EVIDENCE = 5  # tokens
_LEAST_RATE = 0.2
_COMMON = 0.01  # of the source's tokens, for a mark whose absence is a habit and not a topic
_DIGIT = re.compile(r"\d")
_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lcb-": "{", "-rcb-": "}", "-lsb-": "[", "-rsb-": "]"}
_STRAIGHT = str.maketrans("“”„«»‘’", '"""""\'\'')
_WIDE = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    parts = unicodedata.normalize("NFD", word)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", parts))


def _without(marks: str, word: str) -> str:
    return word.translate(dict.fromkeys(map(ord, marks))) if any(map(str.isalpha, word)) else word


def _whole(table: dict[str, str], word: str) -> str:
    return table.get(word.lower(), word)


def _straight(word: str) -> str:
    return '"' if word in ("``", "''") else word.translate(_STRAIGHT)


def _curly(word: str) -> str:
    return {"``": "“", "''": "”", '"': "“"}.get(word, word.replace("'", "’"))


# Each rewrites a word; an empty result drops it.
SPELLINGS: dict[str, Callable[[str], str]] = {
    "no accents": _unaccented,
    "no apostrophes": partial(_without, "'’"),
    "no periods in words": partial(_without, "."),
    **{f"digits as {mask}": partial(_DIGIT.sub, mask) for mask in "09#"},
    "plain brackets": partial(_whole, _BRACKETS),
    "treebank brackets": partial(
        _whole, {plain: name.upper() for name, plain in _BRACKETS.items()}
    ),
    "straight quotes": _straight,
    "curly quotes": _curly,
    "half-width forms": partial(unicodedata.normalize, "NFKC"),
    "full-width digits": partial(_DIGIT.sub, lambda digit: digit[0].translate(_WIDE)),
}
DROPPED_MARKS = {
    f"no {name}": marks for name, marks in (("commas", ",，、"), ("full stops", ".。।"))
}
SPELLINGS |= {
    name: partial(_whole, dict.fromkeys(marks, "")) for name, marks in DROPPED_MARKS.items()
}


def word_counts(text: Corpus) -> Counter[str]:
    """How often each word occurs, in any case."""
    folded = text.rename(map(str.lower, text.words))
    return Counter(dict(zip(folded.words, folded.counts().tolist(), strict=True)))


def learn_spellings(source: Corpus, target: Corpus, punctuated: bool) -> dict[str, float]:
    """The ``SPELLINGS`` that the target uses and the source does not, with how often it does."""
    in_source, in_target = word_counts(source), word_counts(target)
    words = [word for word in in_source if not _is_plain(word)]
    rates = {}
    for name, respell in SPELLINGS.items():
        if name not in DROPPED_MARKS:
            rates[name] = _rate(words, respell, in_source, in_target)
        elif punctuated:
            own, found = (
                sum(n[mark] for mark in DROPPED_MARKS[name]) for n in (in_source, in_target)
            )
            expected = own / len(source.ids) * len(target.ids)
            rates[name] = float(own > _COMMON * len(source.ids) and expected > 20 * (found + 1))
    return {name: rate for name, rate in rates.items() if rate >= _LEAST_RATE}


def _rate(
    words: list[str], respell: Callable[[str], str], source: Counter[str], target: Counter[str]
) -> float:
    """The new forms' share in the target, among forms that the source itself hardly has."""
    origins: dict[str, list[str]] = {}
    for word in words:
        if (new := respell(word).lower()) != word:
            origins.setdefault(new, []).append(word)
    # Each form has one vote, or a frequent word that only looks like a new form would decide.
    votes, n_new = [], 0
    for new, olds in origins.items():
        if 10 * source[new] <= sum(source[old] for old in olds):
            n_new += target[new]
            if total := target[new] + sum(target[old] for old in olds):
                votes.append(target[new] / total)
    if n_new < _EVIDENCE:
        return 0.0
    # The old forms must have grown rare too, also those of words that the source lacks.
    before, after = (
        sum(
            n for word, n in counts.items() if not _is_plain(word) and respell(word).lower() != word
        )
        / counts.total()
        for counts in (source, target)
    )
    return min(sum(votes) / len(votes), 1 - after / before)


def _is_plain(word: str) -> bool:
    """No spelling changes a word of plain letters, and most words are such."""
    return word.isascii() and word.isalpha()
