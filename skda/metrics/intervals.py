"""Bootstrap intervals, and a paired randomisation test of two models."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy import sparse

from skda.metrics.outcomes import Outcomes
from skda.metrics.scores import Metric

_CELLS_AT_ONCE = 2**22


class _Resampler:
    """Draws whole rows, since the tokens of a sentence go wrong together.

    Rows with equal counts are drawn as one kind, so a million documents cost as much as a few.
    """

    def __init__(self, outcomes: Outcomes, n_resamples: int, seed: int) -> None:
        counts = [outcomes.counts(model) for model in range(len(outcomes.guesses))]
        both = sparse.hstack(counts, format="csr")
        self._rng = np.random.default_rng(seed)
        fingerprints = both @ self._rng.random(both.shape[1])
        _, first, self._sizes = np.unique(fingerprints, return_index=True, return_counts=True)
        self._kinds = [matrix[first] for matrix in counts]
        self._n_resamples = n_resamples
        self.totals = [self._sizes @ matrix for matrix in self._kinds]

    def _batches(self) -> Iterator[int]:
        step = max(1, _CELLS_AT_ONCE // sum(self._kinds[0].shape))
        for done in range(0, self._n_resamples, step):
            yield min(step, self._n_resamples - done)

    def bootstrap(self, metric: Metric) -> np.ndarray:
        """Each model's score on the same resamples; shape (n_models, n_resamples)."""
        draw = partial(self._rng.multinomial, self._sizes.sum(), self._sizes / self._sizes.sum())
        weights = map(draw, self._batches())
        return np.hstack([[metric(w @ matrix) for matrix in self._kinds] for w in weights])

    def p_value(self, metric: Metric) -> float:
        """How often swapping the two models' answers on random rows leaves as large a gap."""
        first, second = self.totals
        gap, change = abs(metric(first) - metric(second)), self._kinds[1] - self._kinds[0]
        as_large = 0
        for size in self._batches():
            moved = self._rng.binomial(self._sizes, 0.5, (size, len(self._sizes))) @ change
            gaps = abs(metric(first + moved) - metric(second - moved))
            as_large += int(np.sum(gaps >= gap - 1e-12))
        return float((as_large + 1) / (self._n_resamples + 1))


def _interval(draws: np.ndarray) -> list[float]:
    return np.quantile(draws, [0.025, 0.975]).tolist()


def score_with_interval(
    outcomes: Outcomes, metric: Metric, n_resamples: int, seed: int
) -> tuple[float, list[float], dict | None]:
    """The first model's score, its 95% interval, and how it compares with a second, if any."""
    resampler = _Resampler(outcomes, n_resamples, seed)
    own, *other = (float(metric(totals)) for totals in resampler.totals)
    draws = resampler.bootstrap(metric)
    interval = _interval(draws[0])
    if own in (0, 1):
        # No resample can differ, so the exact binomial bound on the rows stands in.
        bound = 0.025 ** (1 / outcomes.n_rows)
        interval = [bound, 1.0] if own else [0.0, 1 - bound]
    if not other:
        return own, interval, None
    comparison = {
        "other": other[0],
        "difference": own - other[0],
        "interval": _interval(draws[0] - draws[1]),
        "p_value": resampler.p_value(metric),
    }
    return own, interval, comparison
