"""A span's probability in the light of its whole document.

A logistic model reads what the tagger says of the span, of the same words elsewhere in the
document, and of the long form that they abbreviate (Krishnan and Manning 2006 for the second pass).
"""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from skda.corpus import Corpus, Spans, encode, fold_case, offsets_from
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
}
_PULL = 2.0  # towards those weights, as the precision of a Gaussian prior
_WORTH_REPEATING = 0.2
_LONGEST_REPEAT = 8  # tokens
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


def _brackets(sentences: Corpus) -> np.ndarray:
    """1 for a token that opens a bracket, and −1 for one that closes it."""
    steps = {"(": 1, "[": 1, "（": 1, ")": -1, "]": -1, "）": -1}
    return np.array([steps.get(word, 0) for word in sentences.words], np.int8)[sentences.ids]


def with_cues(documents: Segmented, spans: Spans, chances: np.ndarray) -> Candidates:
    """A tagger's likely spans and their repeats, each with its cues."""
    names = _Names(documents)
    repeats = names.repeats(take_spans(spans, chances >= _WORTH_REPEATING))
    repeats = take_spans(repeats, ~np.isin(span_codes(repeats), span_codes(spans)))
    spans = joined_spans([spans, repeats])
    chances = np.append(chances, np.zeros(len(repeats.starts)))
    starts, ends, kinds, _ = spans

    keys = names.keys(starts, ends)
    name, typed = _groups(keys), _groups(_joined(keys, kinds))
    place = _groups(_joined(_scrambled(starts.astype(np.uint64)), ends))
    any_type = _totals(place, chances)
    n_others = np.rint(_totals(name, 1 / _totals(place, np.ones(len(place))))) - 1
    is_repeated = n_others > 0

    def elsewhere(others: np.ndarray) -> np.ndarray:
        return is_repeated * (others / np.maximum(n_others, 1) - 0.5)

    brackets = np.append(_brackets(documents.sentences), np.int8(0))
    # In "long form (LF)", the likelihood that an entity ends before the bracket.
    ending = np.bincount(ends, chances, minlength=len(brackets))
    is_defined = (brackets[starts - 1] == 1) & (brackets[ends] == -1) & (starts > 1)
    n_defined = _totals(name, is_defined)
    long_form = _totals(name, is_defined * (ending[starts - 1] - 0.5)) / np.maximum(n_defined, 1)
    depths = offsets_from(brackets)
    others = _totals(typed, chances) - chances
    cues = {
        "bias": np.ones(len(starts)),
        "log odds": _log_odds(chances),
        "probability": chances - 0.5,
        "is repeated": is_repeated,
        "mean elsewhere": elsewhere(others),
        "log odds elsewhere": is_repeated * _log_odds(others / np.maximum(n_others, 1)),
        "mean elsewhere of any type": elsewhere(_totals(name, chances) - any_type),
        "is an abbreviation": n_defined > 0,
        "its long form": long_form,
        "is one token": ends - starts == 1,
        "has an unmatched bracket": depths[ends] != depths[starts],
    }
    return Candidates(spans, np.column_stack([cues[cue] for cue in DEFAULT_WEIGHTS]))
