"""``skda project`` from raw files to a saved model, on 200,000 English-Spanish pairs."""

from pathlib import Path
from tempfile import TemporaryDirectory

import skda
from experiments.harness import SKDA, print_table, run_command
from experiments.noisy import tagger
from experiments.parallel import entity_f1
from skda.io.datasets import corpus_file, load_tagged


def main() -> None:
    texts = [corpus_file(f"parallel/en-es/news-commentary.tok.{side}") for side in ("en", "es")]
    with TemporaryDirectory() as folder:
        english, spanish = Path(folder, "english.skda"), Path(folder, "spanish.skda")
        skda.save(tagger().fit(*load_tagged("conll2003", "train")), english)
        seconds, memory = run_command(*SKDA, "project", english, *texts, "-o", spanish)
        f1 = entity_f1(skda.load(spanish), "es", "test")
        row = [seconds, memory, spanish.stat().st_size / 2**20, f1]
    print_table("skda project, 200,000 pairs", ["Seconds", "Peak MB", "Model, MB", "F1"], [row])
