"""What a fine-tuned tagger gains and loses without torch. Speeds are of one thread."""

import time

import numpy as np
import torch

import skda
from experiments.harness import print_table
from skda.io.datasets import load_tagged
from skda.neural import PretrainedTagger, without_torch

MODEL, N_WORDS = "dslim/bert-base-NER", 10_000
CORPORA = {"conll2003": "dev", "wikigold": "all"}


def sample(corpus: str) -> tuple[list, list]:
    sentences, tags = load_tagged(corpus, CORPORA[corpus])
    rows = np.random.default_rng(0).permutation(len(sentences))
    rows = rows[np.cumsum([len(sentences[row]) for row in rows]) <= N_WORDS]
    return [sentences[row] for row in rows], [tags[row] for row in rows]


def main() -> None:
    torch.set_num_threads(1)
    models = {"torch": PretrainedTagger(MODEL, device="cpu").fit()}
    for precision in ("float32", "int8"):
        models[precision] = without_torch(models["torch"], precision=precision)
        models[precision].encoder_.set_params(n_jobs=1)
        models[precision].predict([["Ada"]])
    rows = []
    for corpus in CORPORA:
        (X, y), first = sample(corpus), None
        for name, model in models.items():
            start = time.process_time()
            predicted = model.predict(X)
            rate = sum(map(len, X)) / (time.process_time() - start)
            tags = np.concatenate(predicted)
            first = tags if first is None else first
            score, changed = 100 * skda.span_f1(y, predicted), 100 * np.mean(tags != first)
            rows.append([corpus, name, f"{score:.2f}", f"{changed:.2f}", f"{rate:,.0f}"])
    print_table(MODEL, ["corpus", "runs in", "F1", "% of tags changed", "words a second"], rows)


if __name__ == "__main__":
    main()
