"""Intervals for scores on a labelled sample, and a paired randomisation test of two models.

A bootstrap's own percentiles are far too close on few rows or a rare class, where resamples hardly
differ. So it gives only a variance, and that sets the sample size of a binomial interval.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import stdtrit

from skda.metrics.outcomes import Outcomes
from skda.metrics.scores import Metric, macro_f1, micro_accuracy

_CELLS_AT_ONCE = 2**22
_Z = 1.959964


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
        self.has_clusters = bool(counts[0].nnz and counts[0].max() > 1)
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

    def variance(self, draws: np.ndarray) -> np.ndarray:
        """Over resamples. Few sentences tell their own spread poorly, so Student's t widens it."""
        n = max(int(self._sizes.sum()), 2)
        widening = (stdtrit(n - 1, 0.975) / _Z) ** 2 * n / (n - 1) if self.has_clusters else 1
        return widening * draws.var(axis=0)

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


def _wilson(share: Any, n: Any) -> np.ndarray:
    """Wilson's interval for a share of n cases, along a new last axis; 0 to 1 for no cases."""
    reach = _Z * np.sqrt(n * share * (1 - share) + _Z**2 / 4)
    centre = n * share + _Z**2 / 2
    return np.clip(np.stack([centre - reach, centre + reach], -1) / (n + _Z**2)[..., None], 0, 1)


def _interval(score: Any, variance: Any, n_cases: Any, n_rows: int) -> np.ndarray:
    """Wilson's interval at the number of independent cases that would have this variance."""
    is_flat = variance < 1e-12
    n = np.where(is_flat, n_rows, score * (1 - score) / np.where(is_flat, 1, variance))
    low, high = np.moveaxis(_wilson(score, n := np.minimum(n, n_cases)), -1, 0)
    exact = 0.025 ** (1 / np.maximum(n, 1e-9))  # Clopper and Pearson's, for a score of 0 or 1
    low = np.select([score == 0, score == 1], [0, exact], low)
    return np.stack([low, np.select([score == 0, score == 1], [1 - exact, 1], high)], -1)


def _n_cases(totals: np.ndarray, metric: Metric) -> float:
    """The most independent cases that a score can rest on."""
    hits, predicted, true = np.split(totals, 3)
    cases = predicted + true - hits
    if metric is macro_f1 and cases.any():
        # Every label has an equal say, so the rarest decide.
        return min(true.sum(), np.count_nonzero(cases) ** 2 / np.sum(1 / cases[cases > 0]))
    return max(true.sum() if metric is micro_accuracy else cases.sum(), 1)


def score_with_interval(
    outcomes: Outcomes, metric: Metric, n_resamples: int, seed: int
) -> tuple[float, list[float], dict | None]:
    """The first model's score, its 95% interval, and how it compares with a second, if any."""
    resampler = _Resampler(outcomes, n_resamples, seed)
    own, *other = (float(metric(totals)) for totals in resampler.totals)
    draws, n_cases = resampler.bootstrap(metric), _n_cases(resampler.totals[0], metric)
    interval = _interval(own, resampler.variance(draws[0]), n_cases, outcomes.n_rows).tolist()
    if not other:
        return own, interval, None
    # One more case on which the models differ, as a small sample may hold none.
    reach = _Z * float(np.sqrt(resampler.variance(draws[0] - draws[1]) + 1 / n_cases**2))
    difference = own - other[0]
    comparison = {
        "other": other[0],
        "difference": difference,
        "interval": [max(difference - reach, -1.0), min(difference + reach, 1.0)],
        "p_value": resampler.p_value(metric),
    }
    return own, interval, comparison


def label_intervals(outcomes: Outcomes, n_resamples: int, seed: int) -> dict[str, np.ndarray]:
    """The first model's ``precision``, ``recall`` and ``f1`` on each label, with 95% intervals.

    Each is a row of score, low and high. Where it rests on no case, the score is NaN.
    """
    resampler = _Resampler(outcomes, n_resamples, seed)
    hits, predicted, true = np.split(resampler.totals[0], 3)
    cases = {"precision": predicted, "recall": true, "f1": predicted + true - hits}
    # Where a row holds one case at most, the cases are independent as they stand.
    draws = resampler.bootstrap(np.asarray)[0] if resampler.has_clusters else None
    found = {}
    for name, n in cases.items():
        share, variance = hits / np.maximum(n, 1), np.zeros(len(n))
        if draws is not None:
            hit, guessed, present = np.split(draws, 3, axis=1)
            drawn = {"precision": guessed, "recall": present, "f1": guessed + present - hit}[name]
            variance = resampler.variance(hit - share * drawn) / np.maximum(n, 1) ** 2
        bounds = _interval(share, variance, n, outcomes.n_rows)
        table = np.column_stack([np.where(n > 0, share, np.nan), bounds])
        # That share is the Jaccard index J, which is binomial; F1 is 2J / (1 + J).
        found[name] = 2 * table / (1 + table) if name == "f1" else table
    return found


def prediction_powered(right: np.ndarray, chances: np.ndarray, pool: np.ndarray) -> list[float]:
    """A 95% interval for an accuracy, narrowed by guesses that every unlabelled row has too.

    Parameters
    ----------
    right, chances : ndarray of shape (n_labeled,)
        Whether each row of a random sample was right, and the chance that was given to that.
    pool : ndarray of shape (n_unlabeled,)
        The same chances for the unlabelled rows. They need not be calibrated.

    References
    ----------
    Angelopoulos et al. (2023). Prediction-powered inference.
    """
    n, accuracy = len(right), right.mean()
    if n < 3 or not right.var() or not chances.var():
        return _interval(accuracy, 0.0, n, n).tolist()
    # The slope with the least variance, which is 0 if the chances tell nothing.
    slope = max(np.cov(right, chances, ddof=0)[0, 1], 0) / chances.var() / (1 + n / len(pool))
    variance = np.var(right - slope * chances, ddof=2) / n + slope**2 * pool.var() / len(pool)
    moved = np.clip(accuracy + slope * (pool.mean() - chances.mean()), 0, 1)
    # The cap keeps a sample whose few errors were all foreseen from passing for a census.
    low, high = _wilson(moved, np.clip(right.var() / max(variance, 1e-12), n, 2 * n))
    return [float(min(low, accuracy)), float(max(high, accuracy))]
