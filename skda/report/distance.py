"""How two sets of texts differ, from their word counts alone."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from skda.classify import density_ratio
from skda.corpus import encode
from skda.domains import effective_sample_size

_WORDS_SHOWN = 15
_ROWS_TO_SEPARATE = 3000
_FOREIGN_WORDS = 0.6


class WordCounts(NamedTuple):
    """How often each word is in each source text and each target text."""

    words: np.ndarray
    source: sparse.csr_matrix
    target: sparse.csr_matrix

    def checked(self) -> Self:
        if not (self.source.nnz and self.target.nnz):
            raise ValueError("A report needs words in both the labelled and the unlabelled texts.")
        return self


class ShiftedWord(NamedTuple):
    """A word, and how often it occurs in 10,000 words of each domain."""

    word: str
    source_rate: float
    target_rate: float


@dataclass(frozen=True)
class Distance:
    """How far apart two domains are.

    Attributes
    ----------
    separability : float
        How often a classifier tells held-out source texts from target ones: 0.5 if alike.
    unknown_tokens, unknown_types : float
        The share of the target's running words, and of its distinct ones, that the source lacks
        in any letter case.
    unknown_in_source : float
        The share of running words to expect in new *source* text: those seen once (Good-Turing).
    target_words, source_words : list of ShiftedWord
        The words most typical of each side.
    weights : ndarray of shape (n_source,)
        The density ratio of each source text.
    effective_sample_size : float
    """

    separability: float
    unknown_tokens: float
    unknown_types: float
    unknown_in_source: float
    target_words: list[ShiftedWord]
    source_words: list[ShiftedWord]
    weights: np.ndarray
    effective_sample_size: float

    @property
    def looks_foreign(self) -> bool:
        """Whether so many target words are unknown that the language seems to differ."""
        return self.unknown_tokens > max(_FOREIGN_WORDS, 2 * self.unknown_in_source)


def column_totals(counts: sparse.csr_matrix) -> np.ndarray:
    """Each word's count over all the texts."""
    return np.asarray(counts.sum(axis=0), dtype=float).ravel()


def measure_distance(counts: WordCounts, seed: int) -> Distance:
    """Compare the two sides of some word counts."""
    in_source, in_target = column_totals(counts.source), column_totals(counts.target)
    is_target = np.repeat([False, True], [counts.source.shape[0], counts.target.shape[0]])
    both = sparse.vstack([counts.source, counts.target], format="csr")
    weights = density_ratio(both, is_target, min_effective_share=0.5)[~is_target]
    rates = [10_000 * totals / totals.sum() for totals in (in_source, in_target)]
    # The difference of two Poisson rates, in standard errors.
    variance = (in_source + in_target) * 10_000**2 / (in_source.sum() * in_target.sum())
    ratio = np.abs(np.log((rates[1] + 1) / (rates[0] + 1)))
    shift = (rates[1] - rates[0]) / np.sqrt(variance + 1e-12)

    def most_typical(scores: np.ndarray) -> list[ShiftedWord]:
        # Weighing by the ratio keeps "the" from winning on its count alone.
        best = np.argsort(-scores * ratio, kind="stable")[:_WORDS_SHOWN]
        return [
            ShiftedWord(counts.words[at], float(rates[0][at]), float(rates[1][at]))
            for at in best[scores[best] > 2]
        ]

    # A word in capitals is no new word, and no sign of another language.
    folded = encode(map(str.lower, counts.words))[1]
    known, found = (np.bincount(folded, totals) for totals in (in_source, in_target))
    return Distance(
        separability=_separability(both, is_target, seed),
        unknown_tokens=float(found[known == 0].sum() / found.sum()),
        unknown_types=float(np.mean(known[found > 0] == 0)),
        unknown_in_source=float(np.sum(known == 1) / known.sum()),
        target_words=most_typical(shift),
        source_words=most_typical(-shift),
        weights=weights,
        effective_sample_size=effective_sample_size(weights),
    )


def _separability(counts: sparse.csr_matrix, is_target: np.ndarray, seed: int) -> float:
    sides = [np.flatnonzero(is_target == side) for side in (False, True)]
    size, rng = min(_ROWS_TO_SEPARATE, *map(len, sides)), np.random.default_rng(seed)
    rows = np.concatenate([rng.choice(side, size, replace=False) for side in sides])
    X = TfidfTransformer(sublinear_tf=True).fit_transform(counts[rows])
    # A tenth of the usual penalty, whose parameter scikit-learn has renamed.
    X = np.sqrt(10) * X[:, np.unique(X.indices)]
    guesses = cross_val_predict(
        LogisticRegression(tol=1e-3), X, is_target[rows], cv=StratifiedKFold(3)
    )
    # Texts that are on both sides push this under a half, which means no more than a half does.
    return max(0.5, float(balanced_accuracy_score(is_target[rows], guesses)))
