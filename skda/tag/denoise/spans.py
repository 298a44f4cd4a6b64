"""From votes to new spans: first their extents, then one type for each."""

from functools import partial

import numpy as np

from skda.corpus import UNKNOWN, Corpus, Spans, offsets_from, sentence_starts, span_positions
from skda.tag.denoise.tokens import Outcome, Rules
from skda.tag.denoise.votes import Poll, count_labels, shares, without_own

OUTSIDE = 0
_SHARE_TO_FILL_A_TYPE = 0.6
_SHARE_TO_STAY_APART = 0.75


def type_labels(spans: Spans, unknown: np.ndarray) -> np.ndarray:
    """For each token 0 outside a span, 1 and up for its span's type, or -1."""
    labels = np.zeros(len(unknown), dtype=np.int32)
    labels[span_positions(spans)] = np.repeat(spans.kinds + 1, spans.ends - spans.starts)
    labels[unknown] = UNKNOWN
    return labels


def over_spans(function: np.ufunc, spans: Spans, values: np.ndarray) -> np.ndarray:
    """Reduce one value for each token inside a span to one for each span."""
    return function.reduceat(values, offsets_from(spans.ends - spans.starts)[:-1])


def trim(spans: Spans, weak: np.ndarray) -> Spans:
    """Spans without the tokens at their edges that a mask marks; some may vanish."""
    inside = span_positions(spans)
    first = over_spans(np.minimum, spans, np.where(weak[inside], len(weak), inside))
    last = over_spans(np.maximum, spans, np.where(weak[inside], -1, inside))
    kept = last >= 0
    return Spans(first[kept], last[kept] + 1, spans.kinds[kept], spans.types)


def wordings(corpus: Corpus, spans: Spans) -> np.ndarray:
    """A number for each span, the same for spans of the same words in any order."""
    hashes = np.random.default_rng(0).integers(2**63, size=len(corpus.words), dtype=np.uint64)
    sums = over_spans(np.add, spans, hashes[corpus.ids[span_positions(spans)]])
    return np.unique(sums, return_inverse=True)[1]


def decide_spans(poll: Poll, spans: Spans, rules: Rules) -> tuple[Spans, Outcome]:
    """The spans that the neighbours support, and the same as labels."""
    labels = poll.voters.labels
    threshold = rules.threshold
    inside = span_positions(spans)
    n_outside = max(np.sum(labels == OUTSIDE), 1)
    priors = np.array([n_outside / max(len(inside), 1), *[1] * len(spans.types)], np.float32)
    against = poll.each(lambda tokens: poll.against_priors(tokens, priors), inside)
    weak, added = np.zeros((2, len(labels)), dtype=bool)
    weak[inside] = against[:, OUTSIDE] > threshold
    # A common word may well end a name, so trimming a span also takes votes in context.
    all_weak = np.repeat(over_spans(np.logical_and, spans, weak[inside]), spans.ends - spans.starts)
    edges = inside[weak[inside] & ~all_weak]
    weak[edges] = poll.each(poll.of_all, edges)[:, OUTSIDE] > threshold
    free = np.flatnonzero(labels <= OUTSIDE if rules.fill_unknown else labels == OUTSIDE)
    added[free] = poll.each(lambda tokens: _inward(poll.of_all(tokens)) > threshold, free)
    grown = _grow(poll, trim(spans, weak), added)

    result, type_votes, unsure = _vote_on_types(poll, grown, rules)
    within, lengths = span_positions(result), result.ends - result.starts
    unknown = labels == UNKNOWN
    unknown[within] = np.repeat(unsure, lengths)
    if not rules.relabel:
        unknown |= (type_labels(result, unknown) != labels) & (labels != UNKNOWN)
        unknown[within] = np.repeat(over_spans(np.logical_or, result, unknown[within]), lengths)
    new = type_labels(result, unknown)

    changed = np.flatnonzero(new != labels)
    votes = poll.each(poll.of_all, changed)
    kept = np.isin(changed, within)
    of_span = type_votes[np.searchsorted(result.ends, changed[kept], side="right")]
    votes[kept, 1:] = of_span * (1 - votes[kept, :1])
    votes[~kept] = against[np.searchsorted(inside, changed[~kept])]
    return result, Outcome(new, votes)


def _inward(votes: np.ndarray) -> np.ndarray:
    return np.einsum("ij->i", votes[:, 1:])


def _clear_types(poll: Poll, tokens: np.ndarray) -> np.ndarray:
    votes = shares(poll.of_all(tokens)[:, 1:])
    return np.where(votes.max(axis=1) > _SHARE_TO_STAY_APART, votes.argmax(axis=1), UNKNOWN)


def _grow(poll: Poll, spans: Spans, added: np.ndarray) -> Spans:
    """Added tokens join what they touch, unless clearly of another type; types are left open."""
    inside = added.copy()
    inside[span_positions(spans)] = True
    opens = ~np.roll(inside, 1) | sentence_starts(poll.voters.corpus.offsets)
    opens[spans.starts] |= ~added[spans.starts - 1]
    seams = np.flatnonzero(inside & ~opens & (added | np.roll(added, 1)))
    before, after = (poll.each(partial(_clear_types, poll), seams - step) for step in (1, 0))
    opens[seams] = (before != after) & (before != UNKNOWN) & (after != UNKNOWN)
    starts = np.flatnonzero(inside & opens)
    ends = np.flatnonzero(inside & np.roll(opens | ~inside, -1)) + 1
    return Spans(starts, ends, np.full(len(starts), UNKNOWN), spans.types)


def _vote_on_types(poll: Poll, spans: Spans, rules: Rules) -> tuple[Spans, np.ndarray, np.ndarray]:
    """Spans with types, the votes for each type, and which spans had better stay unknown.

    Spans of the same words vote, along with the neighbours of the span's tokens.
    """
    voters, inside = poll.voters, span_positions(spans)
    if not len(inside):
        return spans, np.empty((0, len(spans.types))), np.empty(0, dtype=bool)
    had = voters.labels[inside]
    # A span's old type is that of its first token that had one.
    first = over_spans(np.minimum, spans, np.where(had > OUTSIDE, inside, len(voters.labels)))
    old = np.append(voters.labels, OUTSIDE)[first] - 1
    typed = np.flatnonzero(old != UNKNOWN)
    weights, groups = voters.weights[spans.starts], wordings(voters.corpus, spans)
    same = without_own(count_labels(groups, old, weights, len(spans.types))[groups], old, weights)
    near = over_spans(np.add, spans, poll.each(lambda t: poll.of_all(t)[:, 1:], inside))
    priors = np.sqrt(np.bincount(old[typed], minlength=len(spans.types)).clip(1))
    votes = shares(same + poll.other_weight * shares(shares(near) * (priors.min() / priors)))

    best, top = votes.argmax(axis=1), votes.max(axis=1)
    kinds = np.where((old == UNKNOWN) | (top > rules.threshold), best, old)
    was_unknown = over_spans(np.maximum, spans, had) == UNKNOWN
    return spans._replace(kinds=kinds), votes, was_unknown & (top < _SHARE_TO_FILL_A_TYPE)
