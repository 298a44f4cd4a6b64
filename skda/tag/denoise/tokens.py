"""From votes to new labels, token by token."""

from typing import NamedTuple

import numpy as np

from skda.corpus import UNKNOWN
from skda.tag.denoise.votes import Poll


class Rules(NamedTuple):
    """When and how a label gives way; see NgramDenoiser."""

    threshold: float
    relabel: bool
    fill_unknown: bool


class Outcome(NamedTuple):
    """Every token's new label, and the votes behind those that changed, in order."""

    labels: np.ndarray
    votes: np.ndarray


def decide_tokens(poll: Poll, rules: Rules) -> Outcome:
    """Give each token the label that enough of its neighbours carry."""
    labels = poll.voters.labels

    def winners(tokens: np.ndarray) -> np.ndarray:
        votes = poll.of_all(tokens)
        best = votes.argmax(axis=1)
        return np.where(votes[np.arange(len(tokens)), best] > rules.threshold, best, labels[tokens])

    tokens = np.flatnonzero((labels != UNKNOWN) | rules.fill_unknown)
    new = labels.copy()
    new[tokens] = poll.each(winners, tokens)
    if not rules.relabel:
        new[(new != labels) & (labels != UNKNOWN)] = UNKNOWN
    return Outcome(new, poll.each(poll.of_all, np.flatnonzero(new != labels)))
