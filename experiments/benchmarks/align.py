"""WordAligner beside eflomal: time, and alignment error rate on links made by people."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from experiments.harness import print_table, timed
from experiments.parallel import LANGUAGES, parallel_text
from skda.io.datasets import GoldAlignment, load_alignment
from skda.project import Links, Pairs, WordAligner
from skda.project.align.symmetrize import symmetrize

N_PAIRS = 20_000
CHINESE_DEVELOPMENT_PAIRS = 150
METHODS = ("grow-diag-final-and", "one-to-one")


def error_rate(links: Iterable, gold: GoldAlignment) -> float:
    """Och and Ney's AER, as a percentage."""
    rows = list(zip(map(set, links), gold.sure, gold.possible, strict=True))
    right = sum(len(found & sure) + len(found & possible) for found, sure, possible in rows)
    return 100 * (1 - right / sum(len(found) + len(sure) for found, sure, _ in rows))


def run_eflomal(pairs: list) -> list[list[str]]:
    """The lines of eflomal's forward and reverse links, with its default settings."""
    import eflomal

    source, target = ([" ".join(pair[side]) for pair in pairs] for side in (0, 1))
    with TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("forward", "reverse")]
        eflomal.Aligner().align(source, target, *map(str, paths))
        return [path.read_text().splitlines() for path in paths]


def symmetrized(directions: list[list[str]], pairs: Pairs, method: str) -> Links:
    """Join another aligner's two directions by the same code as our own."""
    forward, reverse = (Links.from_lists(d[: len(pairs)]).positions(pairs) for d in directions)
    source_choices = np.full(len(pairs.source.ids), -1)
    target_choices = np.full(len(pairs.target.ids), -1)
    target_choices[forward[1]], source_choices[reverse[0]] = forward[0], reverse[1]
    return symmetrize(pairs, source_choices, target_choices, method)


def compare(language: str, n_pairs: int) -> list:
    """One table row. Both aligners learn from the test pairs' text too, as is usual."""
    gold = load_alignment(language)
    if language == "zh":
        gold = GoldAlignment._make(part[CHINESE_DEVELOPMENT_PAIRS:] for part in gold)
    pairs = gold.pairs + list(parallel_text(language, n_pairs))
    aligner = WordAligner()
    seconds, _ = timed(partial(aligner.fit_transform, pairs))
    peer_seconds, directions = timed(partial(run_eflomal, pairs))
    rates = []
    for method in METHODS:
        ours = aligner.set_params(symmetrization=method).transform(gold.pairs)
        theirs = symmetrized(directions, Pairs.from_pairs(gold.pairs), method)
        rates += [error_rate(ours, gold), error_rate(theirs, gold)]
    return [LANGUAGES[language], len(pairs), seconds, peer_seconds, peer_seconds / seconds, *rates]


def main() -> None:
    WordAligner().fit_transform([(["a"], ["b"])])  # compile
    header = ["Target", "Pairs", "skda, s", "eflomal, s", "Ratio"]
    header += [f"{name} AER, {method}" for method in METHODS for name in ("skda", "eflomal")]
    print_table("Word alignment", header, [compare(language, N_PAIRS) for language in LANGUAGES])
