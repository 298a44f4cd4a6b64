"""Pseudo-labels for raw text, in which a word's mentions correct one another."""

import numpy as np
from scipy import sparse

from skda.corpus import Corpus
from skda.tag.crf.decoder import Potentials
from skda.tag.tag_sets import kinds_of

_TEMPERATURE = 2.0  # undoes the margin's extreme marginals, and then scales the votes back
_COUNT_TEMPERATURE = 1.5
_PRIOR_VOTES = 2.0
_BIASES = (-4.0, 6.0)
_HALVINGS = 6


def pooled(potentials: Potentials, text: Corpus, scheme: str | None) -> Potentials:
    """Add to each token's scores the log votes of its word's other mentions, by kind of tag."""
    n_tags = len(potentials.tags)
    kinds = kinds_of(Corpus(potentials.tags, np.arange(n_tags), np.array([0, n_tags])))
    by_kind = np.eye(len(kinds.words), dtype=np.float32)[kinds.ids]
    own = potentials.times(1 / _TEMPERATURE).marginals(scheme) @ by_kind
    ones, tokens = np.ones(len(own), dtype=np.float32), np.arange(len(own))
    totals = sparse.csr_array((ones, (text.ids, tokens))) @ own
    votes = np.maximum(totals[text.ids] - own, 0) + _PRIOR_VOTES / len(kinds.words)
    return potentials._replace(
        states=potentials.states + _TEMPERATURE * np.log(votes)[:, kinds.ids]
    )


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
