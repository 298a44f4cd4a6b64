"""What masked-language training on raw target text adds to an encoder, without target labels.

The encoder is a two-layer BERT, which suits one core; MODEL names another. Self-training is off.
"""

import os
from itertools import product

import numpy as np

from experiments.gains import SEEDS, Curve, draw_gains, spread
from experiments.harness import cached, each, launch, print_table
from experiments.neural_ablation import chosen
from experiments.neural_conditions import CONDITIONS, Size, chosen_size, rows_of, target_part
from skda.metrics import tagging_score
from skda.neural import EncoderTagger

TINY = "google/bert_uncased_L-2_H-128_A-2"
_TINY_SETTINGS = {"learning_rate": 5e-4, "labeled_tokens": 72_000}
TARGETS = ("SciTech",)


@cached
def run(name: str, encoder: str, size: Size, masked_tokens: int, seed: int) -> float:
    condition = CONDITIONS[name]
    model = EncoderTagger(encoder, masked_lm=masked_tokens > 0, self_training=False)
    model.set_params(masked_tokens=max(masked_tokens, 1), random_state=seed)
    model.set_params(**_TINY_SETTINGS if encoder == TINY else {})
    X, y, domains = rows_of(condition, size, seed)
    model.fit(X, y, sample_domain=domains)
    X, y = target_part(condition, condition.test)
    return 100 * tagging_score(y, model.predict(X), model.classes_.tolist())


def main() -> None:
    encoder, size = os.environ.get("MODEL", TINY), chosen_size()
    amounts = [25_000, 100_000] + [400_000, 1_600_000] * (os.environ.get("SIZE") == "full")
    rows, curves = [], []
    for name in chosen(TARGETS):
        calls = product([name], [encoder], [size], [0, *amounts], SEEDS)
        base, *others = np.reshape(each(run, calls), (-1, len(SEEDS)))
        curves.append(Curve(name, amounts, others - base))
        rows.append([name, spread(base), *(spread(own - base, signed=True) for own in others)])
    header = ["Target", "Not adapted", *map("{:,} pieces".format, amounts)]
    print_table(f"{encoder}, and its gain from masked-language training", header, rows)
    draw_gains("masked_lm_gain.png", "Raw target pieces", curves)


if __name__ == "__main__":
    launch(__spec__)
