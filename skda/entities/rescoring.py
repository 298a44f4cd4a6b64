"""A span's probability in the light of its whole document.

A logistic model reads what the tagger says of the span, of the same words elsewhere in the
document, and of the long form that they abbreviate (Krishnan and Manning 2006 for the second pass).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, logit

from skda.corpus import Corpus, Spans, encode, fold_case, offsets_from, sentence_starts
from skda.entities.candidates import LEAST_CHANCE
from skda.entities.segmented import Segmented, joined_spans, take_spans

# Each cue's weight before any annotation is seen. Annotations move it, the further the more.
DEFAULT_WEIGHTS = {
    "bias": -0.2,
    "log odds": 0.45,
    "probability": 0.0,
    "is repeated": 0.4,
    "mean elsewhere": 0.7,
    "log odds elsewhere": 0.0,
    "mean elsewhere of any type": 0.0,
    "is an abbreviation": -0.1,
    "its long form": 1.5,
    "is one token": -0.1,
    "has an unmatched bracket": -1.5,
    "entity before": -0.4,
    "entity after": -0.4,
    "begins in mid-word": 0.0,
    "has punctuation at an end": 0.0,
    "log odds, if in capitals": 0.0,
    "log odds above 3": 0.0,
    "density of its type": 0.0,
}
_PULL = 2.0  # towards those weights, as the precision of a Gaussian prior
_WORTH_REPEATING = 0.2
_LONGEST_REPEAT = 8  # tokens
_BRACKETS = {"(": 1, "[": 1, "（": 1, ")": -1, "]": -1, "）": -1}
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Candidates(NamedTuple):
    """Spans, and a row of cues for each."""

    spans: Spans
    cues: np.ndarray

    def scores(self, weights: np.ndarray) -> np.ndarray:
        return expit(self.cues @ weights)


def default_weights() -> np.ndarray:
    return np.array(list(DEFAULT_WEIGHTS.values()))


def fit_weights(cues: np.ndarray, is_right: np.ndarray) -> np.ndarray:
    """The likeliest weights, under a prior at ``DEFAULT_WEIGHTS``."""
    from scipy.optimize import minimize

    prior, signs = default_weights(), np.where(is_right, 1.0, -1.0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins, away = signs * (cues @ weights), weights - prior
        gradient = _PULL * away - (signs * expit(-margins)) @ cues
        return _PULL * (away @ away) / 2 - log_expit(margins).sum(), gradient

    return minimize(loss, prior, jac=True, method="L-BFGS-B").x


class _Names:
    """Tells which spans spell one name in one document."""

    def __init__(self, documents: Segmented) -> None:
        self._documents, self.sentences = documents, documents.sentences
        words = self.sentences.words
        # A short word in capitals, such as AS or WHO, is not the word that it looks like.
        keys = (word if word.isupper() and len(word) < 5 else fold_case(word) for word in words)
        self._ids = encode(keys, len(words))[1][self.sentences.ids]

    def keys(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """A 64-bit hash of each span's document and words."""
        positions, offsets = _covered(starts, ends)
        places = (positions - np.repeat(starts, ends - starts)).astype(np.uint64)
        terms = _scrambled((places << np.uint64(32)) + self._ids[positions].astype(np.uint64))
        sums = np.diff(np.append(np.uint64(0), np.cumsum(terms))[offsets])
        return _scrambled(sums + self._documents.documents_at(starts).astype(np.uint64))

    def repeats(self, spans: Spans) -> Spans:
        """Every occurrence of some spans' words in their documents, with each of their types."""
        is_first = np.zeros(len(self.sentences.words), dtype=bool)
        lengths, found = spans.ends - spans.starts, [np.zeros((3, 0), dtype=np.int64)]
        for length in np.unique(lengths[lengths <= _LONGEST_REPEAT]):
            own = take_spans(spans, lengths == length)
            is_first[:] = False
            is_first[self._ids[own.starts]] = True
            starts = np.flatnonzero(is_first[self._ids])
            cuts = self.sentences.offsets
            starts = starts[starts + length <= cuts[np.searchsorted(cuts, starts, "right")]]
            keys, wanted = self.keys(starts, starts + length), self.keys(own.starts, own.ends)
            for kind in np.unique(own.kinds):
                hits = starts[np.isin(keys, wanted[own.kinds == kind])]
                found.append(np.stack([hits, hits + length, np.full(len(hits), kind)]))
        return Spans(*np.hstack(found), spans.types)  # type: ignore[call-arg]


def _covered(starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    offsets = offsets_from(ends - starts)
    return np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1]), offsets


def _scrambled(values: np.ndarray) -> np.ndarray:
    values = (values + np.uint64(1)) * _MIX
    return (values ^ (values >> np.uint64(29))) * _MIX


def span_codes(spans: Spans) -> np.ndarray:
    """A 64-bit hash of each span's place and kind."""
    return _joined(_joined(_scrambled(spans.starts.astype(np.uint64)), spans.ends), spans.kinds)


def _joined(codes: np.ndarray, values: np.ndarray) -> np.ndarray:
    return _scrambled(codes + values.astype(np.uint64))


def _groups(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_inverse=True)[1]


def _totals(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(groups, values)[groups]


def _log_odds(chances: np.ndarray) -> np.ndarray:
    return logit(np.clip(chances, LEAST_CHANCE / 10, 1 - 1e-5))


def _bracket(word: str) -> int:
    return _BRACKETS.get(word, 0)


def _of_tokens(sentences: Corpus, function: Callable[[str], int]) -> np.ndarray:
    """A small number for each token's word, and 0 for what lies beyond the text."""
    values = np.fromiter(map(function, sentences.words), np.int8, len(sentences.words))
    return np.append(values[sentences.ids], np.int8(0))


def with_cues(documents: Segmented, spans: Spans, chances: np.ndarray) -> Candidates:
    """A tagger's likely spans and their repeats, each with its cues."""
    names = _Names(documents)
    repeats = names.repeats(take_spans(spans, chances >= _WORTH_REPEATING))
    repeats = take_spans(repeats, ~np.isin(span_codes(repeats), span_codes(spans)))
    spans = joined_spans([spans, repeats])
    chances = np.append(chances, np.zeros(len(repeats.starts)))
    cues = _own_cues(documents, spans, chances) | _document_cues(documents, names, spans, chances)
    return Candidates(spans, np.column_stack([cues[cue] for cue in DEFAULT_WEIGHTS]))


def _own_cues(documents: Segmented, spans: Spans, chances: np.ndarray) -> dict[str, np.ndarray]:
    (starts, ends, *_), sentences, odds = spans, documents.sentences, _log_odds(chances)
    is_word, is_upper = (_of_tokens(sentences, test) for test in (str.isalnum, str.isupper))
    depths = offsets_from(_of_tokens(sentences, _bracket))
    size = len(is_word)
    covered = np.cumsum(np.bincount(starts, chances, size) - np.bincount(ends, chances, size))
    firsts, lasts = documents.tokens.starts, documents.tokens.ends
    before = np.maximum(starts - 2, 0)  # as "like" is in "BFLS-like"
    is_attached = (lasts[starts - 1] == firsts[starts]) & (lasts[before] == firsts[starts - 1])
    is_inner = ~np.append(sentence_starts(sentences.offsets), True)
    return {
        "bias": np.ones(len(starts)),
        "log odds": odds,
        "log odds above 3": np.maximum(odds - 3, 0),
        "log odds, if in capitals": odds * is_upper[starts] * (ends - starts == 1),
        "probability": chances - 0.5,
        "is one token": ends - starts == 1,
        "has an unmatched bracket": depths[ends] != depths[starts],
        "has punctuation at an end": 1 - is_word[starts] * is_word[ends - 1],
        "begins in mid-word": is_attached & is_inner[starts] & is_inner[starts - 1],
        "entity before": covered[starts - 1] * is_inner[starts],
        "entity after": covered[ends] * is_inner[ends],
    }


def _document_cues(
    documents: Segmented, names: _Names, spans: Spans, chances: np.ndarray
) -> dict[str, np.ndarray]:
    starts, ends, kinds, _ = spans
    keys = names.keys(starts, ends)
    name, typed = _groups(keys), _groups(_joined(keys, kinds))
    place = _groups(_joined(_scrambled(starts.astype(np.uint64)), ends))
    n_others = np.rint(_totals(name, 1 / _totals(place, np.ones(len(place))))) - 1
    is_repeated = n_others > 0
    mean = (_totals(typed, chances) - chances) / np.maximum(n_others, 1)
    mean_of_any = (_totals(name, chances) - _totals(place, chances)) / np.maximum(n_others, 1)

    # In "long form (LF)", the likelihood that an entity ends before the bracket.
    brackets = _of_tokens(documents.sentences, _bracket)
    ending = np.bincount(ends, chances, minlength=len(brackets))
    rows = documents.documents_at(starts)
    is_defined = (brackets[starts - 1] == 1) & (brackets[ends] == -1)
    is_defined &= (starts - 1 > documents.offsets[rows]) & (ends < documents.offsets[rows + 1])
    n_defined = _totals(name, is_defined)
    long_form = _totals(name, is_defined * (ending[starts - 1] - 0.5)) / np.maximum(n_defined, 1)

    of_its_type = _totals(_groups(rows * len(spans.types) + kinds), chances) - chances
    return {
        "is repeated": is_repeated,
        "mean elsewhere": is_repeated * (mean - 0.5),
        "log odds elsewhere": is_repeated * _log_odds(mean),
        "mean elsewhere of any type": is_repeated * (mean_of_any - 0.5),
        "is an abbreviation": n_defined > 0,
        "its long form": long_form,
        "density of its type": np.log1p(100 * of_its_type / np.diff(documents.offsets)[rows]),
    }
