"""What self-training and masked-language training add to an encoder, without target labels.

The encoder is RoBERTa base, or XLM-RoBERTa base for a new language, so this is for a GPU.
"""

import numpy as np

from experiments.gains import SEEDS, Curve, draw_gains, print_gains
from experiments.harness import cached, each, launch
from experiments.neural_ablation import chosen
from experiments.neural_conditions import CONDITIONS, SIZES, rows_of, target_part
from skda.neural import EncoderTagger
from skda.pretrained import ENGLISH, MULTILINGUAL

ENCODERS = dict.fromkeys(("Ritter", "Tweebank", "SciTech"), ENGLISH)
ENCODERS |= dict.fromkeys(("Spanish", "Dutch"), MULTILINGUAL)
AMOUNTS = (100_000, 400_000, 1_600_000)
FORMS = {"Not adapted": None, "Self-training": 0} | {f"And {n:,} pieces": n for n in AMOUNTS}


@cached
def run(name: str, masked_tokens: int | None, seed: int) -> dict[str, float]:
    """The scores on the test and development sets. With None, the encoder sees no raw text."""
    condition = CONDITIONS[name]
    X, y, domains = rows_of(condition, SIZES["full"]._replace(raw=AMOUNTS[-1]), seed)
    kept = (domains >= 0) | (masked_tokens is not None)
    model = EncoderTagger(ENCODERS[name], masked_lm=bool(masked_tokens), random_state=seed)
    model.set_params(masked_tokens=masked_tokens or None)
    model.fit(X[kept], y[kept], sample_domain=domains[kept])
    parts = {split: getattr(condition, split) for split in ("dev", "test")}
    return {
        split: 100 * model.score(*target_part(condition, part))
        for split, part in parts.items()
        if part
    }


def scores(name: str, split: str) -> np.ndarray:
    """A row for each form, and a column for each seed."""
    runs = each(run, [(name, form, seed) for form in FORMS.values() for seed in SEEDS])
    return np.reshape([found[split] for found in runs], (len(FORMS), -1))


def main() -> None:
    names = chosen(list(ENCODERS))
    for split in ("dev", "test"):
        table = {name: scores(name, split) for name in names if getattr(CONDITIONS[name], split)}
        print_gains(f"Accuracy or span F1 on the {split} sets", ["Target", *FORMS], table)
    curves = [Curve(name, AMOUNTS, found[2:] - found[1]) for name, found in table.items()]
    draw_gains("masked_lm_gain.png", "Raw target pieces", curves)


if __name__ == "__main__":
    launch(__spec__)
