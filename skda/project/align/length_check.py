"""Whether parallel text is in step, judged by lengths: long sentences have long translations."""

import numpy as np

from skda.corpus import Corpus, row_totals
from skda.project.align.pairs import LinkError, Pairs

_FEWEST_PAIRS, _STRETCH = 50, 100
# Over a stretch, translations' log lengths correlate by 0.5 to 1, and other sentences' by about 0.
_LEAST_CORRELATION = 0.25
# Word lists, and sentences that are all of a length, give no evidence.
_LEAST_LENGTH, _LEAST_SPREAD = np.log(20), 0.12
# Real corpora have a few slips, which the aligner and the denoiser shrug off.
_TOLERATED_SHARE = 0.05


def check_sentence_lengths(pairs: Pairs) -> None:
    """Refuse pairs whose sides stop translating each other, as they do after a lost line."""
    lengths = np.array([_characters(pairs.source), _characters(pairs.target)])
    rows = np.flatnonzero(lengths.all(axis=0))
    if len(rows) < _FEWEST_PAIRS:
        return
    stretches = np.array_split(
        np.log(lengths[:, rows]), max(round(len(rows) / _STRETCH), 1), axis=1
    )
    agreements = list(map(_agreement, stretches))
    astray = np.array([part.mean() < _LEAST_CORRELATION for part in agreements])
    if astray.mean() <= _TOLERATED_SHARE:
        return
    up_to_the_slip = np.concatenate(agreements[: astray.argmax() + 1])
    evidence = np.cumsum(np.append(0, up_to_the_slip[:-1] - 1.5 * _LEAST_CORRELATION))
    raise LinkError(
        int(rows[evidence.argmax()]),
        f"from about here, {astray.mean():.0%} of the pairs seem not to be translations, since "
        "their lengths are unrelated. Look for a line that is missing, split or moved on one side.",
    )


def _characters(side: Corpus) -> np.ndarray:
    side = side.without_columns()
    return row_totals(side.offsets, side.translate(np.array(list(map(len, side.words)))))


def _agreement(logs: np.ndarray) -> np.ndarray:
    """Each pair's term of the two sides' correlation; ones where lengths say nothing."""
    means, spreads = logs.mean(axis=1, keepdims=True), logs.std(axis=1, keepdims=True)
    if means.max() < _LEAST_LENGTH or spreads.min() < _LEAST_SPREAD:
        return np.ones(logs.shape[1])
    return ((logs - means) / spreads).prod(axis=0)
