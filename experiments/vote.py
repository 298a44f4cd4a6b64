"""What Yu and Zhao's vote alone adds to projection with clusters, on Chinese parts of speech.

Its two settings are chosen on the development set. A seed draws the CRF's training sentences.
"""

from itertools import product
from typing import Any

import numpy as np

from experiments.gains import SEEDS, Curve, draw_gains, spread
from experiments.harness import cached, each, launch, named, print_table
from experiments.parallel import pos_accuracies
from experiments.projection import PAPER_VOTE, language_named

BASELINE = "with clusters"
N_PAIRS = (2_750, 11_000, 44_132)
VOTERS, THRESHOLDS = (30, 300, 3000, 20_000), (0.0, 0.5, 0.6, 0.7)
TAG_SETS = ("17 tags", "12 tags")


@cached
def accuracies(n_pairs: int, rung: str, seed: int, settings: dict[str, Any]) -> dict[str, tuple]:
    tagger = language_named("zh", n_pairs).paper_rung("POS", rung, seed, **settings)
    return {split: pos_accuracies(tagger, "zh", split) for split in ("dev", "test")}


def develop() -> tuple[int, float]:
    """The best number of voters and threshold, with all the pairs."""
    grid = list(product(VOTERS, THRESHOLDS))
    calls = [(N_PAIRS[-1], PAPER_VOTE, 0, {"k": k, "threshold": t}) for k, t in grid]
    found = np.array([scores["dev"][0] for scores in each(accuracies, calls)])
    title = f"Development; with no vote, {accuracies(N_PAIRS[-1], BASELINE, 0, {})['dev'][0]:.2f}"
    header = ["k", *(f"threshold {t}" for t in THRESHOLDS)]
    print_table(title, header, named(map(str, VOTERS), found.reshape(len(VOTERS), -1)))
    return grid[found.argmax()]


def _on_test(n_pairs: int, rung: str, **settings: Any) -> np.ndarray:
    """Accuracies of shape (n_tag_sets, n_seeds)."""
    runs = each(accuracies, [(n_pairs, rung, seed, settings) for seed in SEEDS])
    return np.transpose([scores["test"] for scores in runs])


def main() -> None:
    k, threshold = develop()
    rows, gains = [], []
    for n_pairs in N_PAIRS:
        base = _on_test(n_pairs, BASELINE)
        # The voters stay the same share of the text.
        voted = _on_test(n_pairs, PAPER_VOTE, k=k * n_pairs // N_PAIRS[-1], threshold=threshold)
        gains.append(voted - base)
        cells = [spread(own, signed=True) for own in gains[-1]]
        rows.append([f"{n_pairs:,}", *map(spread, base), *cells])
    header = ["Pairs", *TAG_SETS, *(f"Gain, {name}" for name in TAG_SETS)]
    print_table("Test accuracy with no vote, and the vote's gain", header, rows)
    curves = [Curve(name, N_PAIRS, np.array(gains)[:, i]) for i, name in enumerate(TAG_SETS)]
    draw_gains("vote_gain.png", "Sentence pairs", curves)


if __name__ == "__main__":
    launch(__spec__)
