"""Liu and Zhao's table 2, B/I/O token accuracy across genres, with GUM in place of ACE 2005."""

from itertools import permutations
from typing import Any

import numpy as np
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import skda
from experiments.harness import cached, print_table
from skda.io.datasets import load_tagged

GENRES = ("news", "interview", "voyage")
DEVELOPMENT_GENRE = "whow"
BETAS = (1e-3, 1e-2, 0.1, 1.0, 10.0)
PUBLISHED = {"NB": 70.09, "SVM": 75.19, "MaxEnt": 72.39, "EM-NB": 67.59, "S-MCL": 72.24}
PUBLISHED |= {"Hybrid": 75.11, "make_tagger": None}  # type: ignore[dict-item]


def load(genre: str) -> tuple[list, list]:
    """A genre's sentences, with the paper's untyped tags."""
    sentences, tags = load_tagged("gum", genre)
    return sentences, [[tag[0] for tag in row] for row in skda.convert_tags(tags, "IOB2")]


def make_model(method: str, beta: float) -> Any:
    if method == "make_tagger":
        return skda.make_tagger()
    classifier = {
        "NB": MultinomialNB(),
        "SVM": LinearSVC(random_state=0),
        "MaxEnt": skda.MCLClassifier(beta=0),
        "EM-NB": skda.EMNaiveBayes(),
        "S-MCL": skda.MCLClassifier(beta=beta),
        "Hybrid": skda.DensityRatioWeighter(skda.MCLClassifier(beta=beta)),
    }[method]
    steps = [("features", skda.TokenFeatures()), ("tagger", skda.TokenwiseTagger(classifier))]
    return skda.DomainPipeline(steps)


@cached
def accuracy(method: str, source: str, target: str, beta: float = 0.0) -> float:
    """As in the paper, the unlabelled text is the test text."""
    sentences, tags = load(target)
    X, y, _ = skda.stack_domains(source=load(source), unlabeled=sentences)
    return 100 * skda.token_accuracy(tags, make_model(method, beta).fit(X, y).predict(sentences))


def best_beta(method: str) -> float:
    """Chosen on a fourth genre, which the table does not use."""
    return max(BETAS, key=lambda b: sum(accuracy(method, s, DEVELOPMENT_GENRE, b) for s in GENRES))


def main() -> None:
    betas = {method: best_beta(method) for method in ("S-MCL", "Hybrid")}
    pairs = list(permutations(GENRES, 2))
    scores = np.array(
        [[accuracy(m, *pair, betas.get(m, 0.0)) for m in PUBLISHED] for pair in pairs]
    )
    rows = [[" → ".join(pair), *row] for pair, row in zip(pairs, scores, strict=True)]
    rows += [["mean", *scores.mean(axis=0)], ["paper, on ACE 2005", *PUBLISHED.values()]]
    print_table(f"Token accuracy, with beta {betas}", ["pair", *PUBLISHED], rows)


if __name__ == "__main__":
    main()
