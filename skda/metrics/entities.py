"""Outcomes of spans that are given by their characters."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from skda.corpus import UNKNOWN, index_of
from skda.metrics.outcomes import Outcomes


def entity_outcomes(sides: Sequence[Sequence]) -> Outcomes:
    """The outcomes of each stretch that any side marks; ``sides`` starts with the truth.

    A side has a list of ``(start, end, type)`` for each document. Its spans may overlap, and a
    stretch with two true types counts twice.
    """
    places: dict[tuple, list[set]] = defaultdict(lambda: [set() for _ in sides])
    for at, side in enumerate(sides):
        for row, spans in enumerate(side):
            for start, end, kind, *_ in spans:
                places[row, start, end][at].add(kind)
    labels = sorted({kind for found in places.values() for kinds in found for kind in kinds})
    index, table = index_of(labels), []
    for (row, _, _), (true, *guessed) in places.items():
        cases = sorted(true) or [None]
        columns = [cases, *(_paired(cases, kinds) for kinds in guessed)]
        table += [[row, *(index.get(k, UNKNOWN) for k in case)] for case in zip_longest(*columns)]
    rows, truth, *guesses = np.array(table, dtype=int).reshape(-1, len(sides) + 1).T
    return Outcomes(labels, len(sides[0]), rows, truth, guesses)


def _paired(cases: list, kinds: set) -> list:
    """Guessed types, each in the place of the true one that it matches, if any."""
    wrong = sorted(kinds - set(cases))
    return [case if case in kinds else wrong.pop() if wrong else None for case in cases] + wrong
