"""Pseudo-labels for raw text, in which a word's mentions correct one another."""

import numpy as np
from scipy import sparse

from skda.corpus import Corpus
from skda.tag.crf.decoder import Potentials
from skda.tag.tag_sets import kinds_of

_TEMPERATURE = 2.0  # undoes the margin's extreme marginals, and then scales the votes back
_PRIOR_VOTES = 2.0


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


def sure_tags(potentials: Potentials, scheme: str | None, confidence: float) -> Corpus:
    """The best tags, but unknown where their marginal is below ``confidence``."""
    best = potentials.best_tags(scheme)
    chances = potentials.marginals(scheme)[np.arange(len(best.ids)), best.ids]
    return Corpus(best.words, np.where(chances >= confidence, best.ids, np.int32(-1)), best.offsets)
