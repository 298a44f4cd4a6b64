"""Pseudo-labels for raw text, in which a word's mentions correct one another."""

import numpy as np
from scipy import sparse

from skda.corpus import Corpus, sentence_starts
from skda.tag.crf.decoder import Potentials
from skda.tag.tag_sets import kinds_of

_TEMPERATURE = 2.0  # undoes the margin's extreme marginals, and then scales the votes back
_COUNT_TEMPERATURE = 1.2
_PRIOR_VOTES = 1.0  # for and against being in a span
_PRIOR_TYPE_VOTES = 0.4
_BIASES = (-4.0, 6.0)
_HALVINGS = 6


def pooled(potentials: Potentials, text: Corpus, scheme: str | None) -> Potentials:
    """Add to each token's scores the log votes of its word's other mentions.

    All of them vote on its type. On whether it is in a span, only those vote whose neighbours are
    in spans where its own are, or every other "of" would cut "Bank of England" in two.
    """
    n_tags = len(potentials.tags)
    kinds = kinds_of(Corpus(potentials.tags, np.arange(n_tags), np.array([0, n_tags])))
    by_kind, outside = np.eye(len(kinds.words), dtype=np.float32)[kinds.ids], kinds.words.index("O")
    types = potentials.times(1 / _TEMPERATURE).marginals(scheme) @ by_kind + 1e-9
    not_in_span, types[:, outside] = types[:, outside].copy(), 0
    in_span = types.sum(axis=1) + 1e-9
    votes = _of_others(text.ids, types) + _PRIOR_TYPE_VOTES
    # Scaled so as to leave a token's chance of being in any span as it was.
    odds = votes / (np.einsum("ij,ij->i", types, votes) / in_span + 1e-9)[:, None]
    follows, likely = ~sentence_starts(text.offsets), in_span > 0.5
    places = 4 * text.ids + 2 * (np.roll(likely, 1) & follows) + np.roll(likely & follows, -1)
    against, in_favour = _of_others(places, np.column_stack([not_in_span, in_span])).T
    odds[:, outside] = (against + _PRIOR_VOTES) / (in_favour + _PRIOR_VOTES)
    return potentials._replace(states=potentials.states + _TEMPERATURE * np.log(odds)[:, kinds.ids])


def _of_others(groups: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """For each token, the sum of the votes of the others in its group."""
    ones, tokens = np.ones(len(votes), dtype=np.float32), np.arange(len(votes))
    totals = sparse.csr_array((ones, (groups, tokens))) @ votes
    return np.maximum(totals[groups] - votes, 0)


def with_span_count(potentials: Potentials, scheme: str, n_spans: float) -> Potentials:
    """Raise or lower the score of opening a span, until the best paths hold about this many."""
    opens, (low, high) = _opening(potentials.tags), _BIASES
    # A span that opens where another ends gains nothing, or cutting a name in two would pay.
    adjoins = np.outer([tag != "O" for tag in potentials.tags], opens)
    for _ in range(_HALVINGS):
        bias = (low + high) / 2
        biased = potentials._replace(
            states=potentials.states + np.float32(bias) * opens,
            transitions=potentials.transitions - np.float32(bias) * adjoins,
        )
        too_few = opens[biased.best_tags(scheme).ids].sum() < n_spans
        low, high = (bias, high) if too_few else (low, bias)
    return biased


def _opening(tags: list) -> np.ndarray:
    return np.array([tag[0] in "BSU" for tag in tags])


def pseudo_labels(
    potentials: Potentials, text: Corpus, scheme: str | None, confidence: float
) -> Corpus:
    """The best tags after the votes, but unknown where their marginal is below ``confidence``.

    Where a tagger is unsure it says O, and self-training would make it do so ever more. So the
    pseudo-labels get as many spans as its marginals expect.
    """
    if scheme not in (None, "IO", "IOB1") and "O" in potentials.tags:
        calibrated = potentials.times(1 / _COUNT_TEMPERATURE).marginals(scheme)
        expected = calibrated[:, _opening(potentials.tags)].sum()
        potentials = with_span_count(pooled(potentials, text, scheme), str(scheme), expected)
    best = potentials.best_tags(scheme)
    chances = potentials.marginals(scheme)[np.arange(len(best.ids)), best.ids]
    return Corpus(best.words, np.where(chances >= confidence, best.ids, np.int32(-1)), best.offsets)
