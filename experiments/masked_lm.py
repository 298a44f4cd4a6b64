"""What masked-language training on raw target text adds to an encoder, without target labels.

The encoder is a two-layer BERT, which suits one core; MODEL names another.
"""

import os
from itertools import product

import numpy as np

from experiments.gains import SEEDS, Curve, draw_gains, print_gains
from experiments.harness import cached, each, launch
from experiments.neural_ablation import chosen
from experiments.neural_conditions import CONDITIONS, Size, chosen_size, rows_of, target_part
from skda.metrics import tagging_score
from skda.neural import EncoderTagger

TINY = "google/bert_uncased_L-2_H-128_A-2"
_TINY_SETTINGS = {"learning_rate": 5e-4, "labeled_tokens": 72_000}
TARGETS = ("Ritter", "Tweebank", "SciTech")
AMOUNTS = (100_000, 300_000, 900_000)


@cached
def run(
    name: str, encoder: str, size: Size, masked_tokens: int, self_training: bool, seed: int
) -> float:
    condition = CONDITIONS[name]
    model = EncoderTagger(encoder, masked_lm=masked_tokens > 0, self_training=self_training)
    model.set_params(masked_tokens=max(masked_tokens, 1), random_state=seed)
    model.set_params(**_TINY_SETTINGS if encoder == TINY else {})
    X, y, domains = rows_of(condition, size, seed)
    model.fit(X, y, sample_domain=domains)
    X, y = target_part(condition, condition.test)
    return 100 * tagging_score(y, model.predict(X), model.classes_.tolist())


def main() -> None:
    encoder, size = os.environ.get("MODEL", TINY), chosen_size()
    size = size._replace(raw=max(size.raw, AMOUNTS[-1]))
    forms = [(0, False), *((amount, False) for amount in AMOUNTS), (AMOUNTS[0], True)]
    table = {}
    for name in chosen(TARGETS):
        calls = [(name, encoder, size, *form, seed) for form, seed in product(forms, SEEDS)]
        table[name] = np.reshape(each(run, calls), (-1, len(SEEDS)))
    header = ["Target", "Not adapted", *map("{:,} pieces".format, AMOUNTS)]
    header.append(f"{AMOUNTS[0]:,}, and self-training")
    print_gains(f"{encoder}, and its gain from masked-language training", header, table)
    curves = [Curve(name, AMOUNTS, found[1:-1] - found[0]) for name, found in table.items()]
    draw_gains("masked_lm_gain.png", "Raw target pieces", curves)


if __name__ == "__main__":
    launch(__spec__)
