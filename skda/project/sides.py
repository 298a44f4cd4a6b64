"""Whether the source side comes first, judged by which side has the source language's words."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from skda.corpus import Corpus, fold_case
from skda.project.align.pairs import Pairs

_FEWEST_WORDS = 100
# Of another language's running words, a tagger knows at most 0.6 times its own language's share.
_LEAST_LEAD, _MOST_RATIO = 0.1, 0.75


def words_learnt_by(tagger: Any) -> Iterable[str]:
    """The words that skda's CRF or BiLSTM, however wrapped, was trained on; else none."""
    if hasattr(tagger, "steps"):
        return words_learnt_by(tagger.steps[-1][1])
    for name in ("best_estimator_", "estimator_", "learner_", "crf_"):
        if hasattr(tagger, name):
            return words_learnt_by(getattr(tagger, name))
    index = getattr(tagger, "attributes_", getattr(tagger, "lexicon_", None))
    return getattr(index, "values", {}).get("word", ())


def check_sides(pairs: Pairs, source_words: Iterable[str], owner: str) -> None:
    """Refuse pairs whose target side has clearly more of some words than their source side."""
    known = set(map(fold_case, source_words))
    source, target = (_known_share(side, known) for side in (pairs.source, pairs.target))
    if source < min(target - _LEAST_LEAD, _MOST_RATIO * target):
        raise ValueError(
            f"The sides look swapped: {target:.0%} of the target side's words are known from "
            f"{owner}, but {source:.0%} of the source side's. Put that language's side first, "
            "or in one file name the sides with --sides."
        )


def _known_share(side: Corpus, known: set[str]) -> float:
    """The share of running words that are known; NaN if they are too few to judge by."""
    side = side.without_columns()
    counts = side.counts() * np.array([word.isalpha() for word in side.words])
    if counts.sum() < _FEWEST_WORDS:
        return np.nan
    return counts @ np.array([fold_case(word) in known for word in side.words]) / counts.sum()
