"""Tokens such as ``<num>`` and ``[NAME]``, which a tool has put in place of a kind of word."""

import re
from typing import NamedTuple

import numpy as np

from skda.corpus import (
    UNKNOWN,
    Corpus,
    Spans,
    are_span_tags,
    find_spans,
    sentence_starts,
)
from skda.tag.surface.spellings import word_counts
from skda.tag.surface.styles import tokens_where

_EVIDENCE = 5  # tokens
_LEAST_GAIN = 0.5  # in the log likelihood of a placeholder's two neighbours
_MOST_NAMES = 0.5  # replaced, so that the rest still teach what names look like
_PLACEHOLDER = re.compile(
    r"<[\w-]+>|\[+[\w*-]+\]+|\{+\w+\}+|_+[^\W_]\w*_|\$\w+\$|(?:HTTP)?URL\d*|NUM(?:BER)?|[#*X]{3,}"
)
_UNTELLING = re.compile("unk|oov", re.IGNORECASE)
# What a placeholder's name says that it stands for, and what such a word looks like.
_FORMS = {
    "URL": (re.compile("url|link", re.IGNORECASE), re.compile(r"https?://|www\.", re.IGNORECASE)),
    "e-mail": (re.compile("mail", re.IGNORECASE), re.compile(r"[^@\s]+@\w")),
    "number": (re.compile("num|digit", re.IGNORECASE), re.compile(r"[-+]?\d[\d.,:/-]*$")),
}


class Placeholder(NamedTuple):
    """A token of the target, the form or tag that it stands for, and how much of that it hides."""

    word: str
    kind: str
    rate: float


def occurrences(text: Corpus, tags: Corpus) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The starts and ends of what a placeholder may stand for: words of a form, and names."""
    found = {}
    spans, capital = _runs(tags), tokens_where(lambda word: word[:1].isupper(), text)
    for kind, name in enumerate(spans.types):
        starts, ends = spans.starts[spans.kinds == kind], spans.ends[spans.kinds == kind]
        if len(starts) and capital[starts].mean() > 0.8:
            found[str(name)] = starts, ends
    for name, (_, form) in _FORMS.items():
        starts = np.flatnonzero(tokens_where(form.match, text))
        found[name] = starts, starts + 1
    return {name: places for name, places in found.items() if len(places[0])}


def _runs(tags: Corpus) -> Spans:
    """The spans or, for plain tags, the runs of one tag."""
    if are_span_tags(tags.words):
        return find_spans(tags)
    starts = np.flatnonzero(sentence_starts(tags.offsets) | (tags.ids != np.roll(tags.ids, 1)))
    return Spans(starts, np.append(starts[1:], len(tags.ids)), tags.ids[starts], tags.words)


def learn_placeholders(source: Corpus, tags: Corpus, target: Corpus) -> list[Placeholder]:
    """The target's placeholders whose name or neighbours show what they stand for."""
    numbered: dict[str, list[int]] = {}  # as URL17 and URL18 are one placeholder
    for i, word in enumerate(target.words):
        if _PLACEHOLDER.fullmatch(word) and not _UNTELLING.search(word):
            numbered.setdefault(re.sub(r"\d+", "", word), []).append(i)
    counts = target.counts()
    groups = [ids for ids in numbered.values() if counts[ids].sum() >= _EVIDENCE]
    if not groups:
        return []
    kinds, known = occurrences(source, tags), word_counts(source)
    both = Corpus.concatenate([source, target])
    both = both.rename(map(str.lower, both.words))
    found = []
    for ids in groups:
        word, places = target.words[ids[0]], np.flatnonzero(np.isin(target.ids, ids))
        share = len(places) / len(target.ids)
        if 10 * known[word.lower()] > share * len(source.ids):
            continue
        named = [name for name, (hint, _) in _FORMS.items() if hint.search(word)]
        kind = named[0] if named else _best_fit(both, len(source.ids), places, kinds)
        if kind in _FORMS and kind in kinds:
            left = tokens_where(_FORMS[kind][1].match, target).sum()
            found.append(Placeholder(word, kind, len(places) / float(len(places) + left)))
        elif kind in kinds:
            rate = share * len(source.ids) / len(kinds[kind][0])
            found.append(Placeholder(word, kind, min(rate, _MOST_NAMES)))
    return found


def _best_fit(
    both: Corpus, n_source: int, places: np.ndarray, kinds: dict[str, tuple[np.ndarray, np.ndarray]]
) -> str:
    """The kind whose neighbours in the source best predict those of some places in the target."""
    first = sentence_starts(both.offsets)
    before = np.where(first, UNKNOWN, np.roll(both.ids, 1)) + 1
    after = np.where(np.roll(first, -1), UNKNOWN, np.roll(both.ids, -1)) + 1
    gains = {"": _LEAST_GAIN}
    for name, (starts, ends) in kinds.items():
        gains[name] = 0.0
        for neighbours, own in ((before, starts), (after, ends - 1)):
            usual, beside = (
                np.bincount(ids, minlength=len(both.words) + 1) / len(ids)
                for ids in (neighbours[:n_source], neighbours[own])
            )
            met = neighbours[n_source + places]
            met = met[usual[met] > 0]
            gains[name] += np.log(0.8 * beside[met] / usual[met] + 0.2).sum() / len(places)
    return max(gains, key=gains.__getitem__)
