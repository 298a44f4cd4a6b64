"""How noisy labels are, judged without clean ones, and the threshold that follows."""

import numpy as np

from skda.corpus import UNKNOWN, Spans
from skda.tag.denoise.spans import OUTSIDE, wordings
from skda.tag.denoise.votes import Poll, count_labels

_SAMPLE_SIZE = 300_000
_SUREST_SHARE = 0.4
_HEAVY_NOISE = 0.07
_SLIPS_TO_NOISE = 1.5  # slips are counted on the easiest spans alone


def suited_threshold(poll: Poll, spans: Spans | None) -> float:
    """Nearly all the votes to overturn a clean label, but a bare majority under heavy noise."""
    voters = poll.voters
    if spans is None:
        noise = _inconsistency(voters.n_gram_numbers(3), voters.labels, voters.n_labels)
    else:
        mistyped = _inconsistency(wordings(voters.corpus, spans), spans.kinds, len(spans.types))
        noise = max(mistyped, _SLIPS_TO_NOISE * _slips(poll), _missing_spans(poll))
    # A wrong change costs a whole span, so clean spans are guarded more closely than tags.
    highest = 0.95 if spans is None else 1.0
    return highest - (highest - 0.5) * min(noise / _HEAVY_NOISE, 1) ** 3


def _inconsistency(groups: np.ndarray, labels: np.ndarray, n_labels: int, first: int = 0) -> float:
    """Half the chance that a label from ``first`` on differs from another of its group.

    Half, since either of the two may be the wrong one.
    """
    kept = (labels != UNKNOWN) & (groups % (len(groups) // _SAMPLE_SIZE + 1) == 0)
    numbers = np.unique(groups[kept], return_inverse=True)[1]
    counts = count_labels(numbers, labels[kept], np.ones(len(numbers)), n_labels)
    counts = counts[counts.sum(axis=1) > 1]
    totals = counts.sum(axis=1, keepdims=True)
    # The root keeps a few very large groups from deciding.
    counts = counts[:, first:]
    weights = counts / np.sqrt(totals)
    return float(np.sum(weights * (totals - counts) / (totals - 1)) / max(weights.sum(), 1) / 2)


def _slips(poll: Poll) -> float:
    """How inconsistent one-word spans are in identical trigrams, where extents are not in doubt.

    The rate is discounted by how often the votes fail to foretell such spans.
    """
    voters = poll.voters
    before, after = (voters.at_offset(voters.labels, offset, OUTSIDE) for offset in (-1, 1))
    alone = np.where((before == OUTSIDE) & (after == OUTSIDE), voters.labels, UNKNOWN)
    spans = np.flatnonzero(alone > OUTSIDE)[:_SAMPLE_SIZE]
    if not len(spans):
        return 0.0
    foretold = np.mean(poll.each(poll.of_all, spans).argmax(axis=1) == alone[spans])
    return float(foretold * _inconsistency(voters.n_gram_numbers(3), alone, voters.n_labels, 1))


def _missing_spans(poll: Poll) -> float:
    """How often tokens lie outside spans where other words' votes most firmly say inside.

    This finds a word list's gaps, which are too regular to show as inconsistency. The rate is
    discounted where the votes foretell spans poorly, since they are then at fault themselves.
    """
    known = np.flatnonzero(poll.voters.labels != UNKNOWN)
    sample = known[:: len(known) // _SAMPLE_SIZE + 1]
    inside = poll.voters.labels[sample] > OUTSIDE
    if not inside.any():
        return 0.0
    inward = poll.each(lambda tokens: poll.of_other_words(tokens)[:, 1:].sum(axis=1), sample)
    surest = inward >= np.quantile(inward[inside], 1 - _SUREST_SHARE, method="lower")
    return float(np.mean(~inside[surest]) * np.mean(inward[inside] > 0.5) ** 2)
