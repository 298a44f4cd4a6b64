"""Training speed of the BiLSTM-CRF on a CPU, beside flair's of like size.

flair needs an older transformers, so FLAIR_PYTHON names a Python that has it.
"""

import json
import os
import subprocess
from pathlib import Path

from experiments.harness import print_table
from skda.corpus import convert_tags
from skda.io.datasets import load_tagged
from skda.neural import ParameterGenerationTagger

N_SENTENCES = 2000


def flair_seconds(X: list, y: list, letters: bool) -> float | None:
    if not (python := os.environ.get("FLAIR_PYTHON")):
        return None
    command = [python, "-P", str(Path(__file__).with_name("_flair_peer.py"))]
    printed = subprocess.check_output(command, input=json.dumps([X, y, letters]), text=True)
    return float(printed.split()[-1])


def main() -> None:
    X, y = (part[:N_SENTENCES] for part in load_tagged("conll2003", "train"))
    y, n_tokens = convert_tags(y, "BIOES").tolist(), sum(map(len, X))
    plain = ParameterGenerationTagger(None, None, generate=False, lm_weight=0, spelling=False)
    plain.set_params(max_epochs=1, validation_fraction=0, device="cpu").fit(X[:9], y[:9])
    rows = []
    for name, letters in (("words and letters", True), ("words alone", False)):
        own = plain.set_params(char_filters=50 * letters).fit(X, y).history_[0]["seconds"]
        peer = flair_seconds(X, y, letters)
        rows.append(
            [
                name,
                round(n_tokens / own),
                *((round(n_tokens / peer), peer / own) if peer else (None, None)),
            ]
        )
    print_table("Training tokens a second", ["inputs", "skda", "flair", "ratio"], rows)
