"""Liu and Zhao's table 2, B/I/O token accuracy across genres, with GUM in place of ACE 2005."""

from collections.abc import Callable, Collection
from itertools import permutations, product, starmap
from typing import Any

import numpy as np
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

import skda
from experiments.harness import cached, each, launch, print_table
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


def grid(call: Callable[[Any, Any], tuple], rows: Collection, columns: Collection) -> np.ndarray:
    """The accuracy in each cell, given its arguments."""
    return np.reshape(each(accuracy, starmap(call, product(rows, columns))), (len(rows), -1))


def best_beta(method: str) -> float:
    """Chosen on a fourth genre, which the table does not use."""
    scores = grid(lambda beta, genre: (method, genre, DEVELOPMENT_GENRE, beta), BETAS, GENRES)
    return BETAS[scores.sum(axis=1).argmax()]


def main() -> None:
    betas = {method: best_beta(method) for method in ("S-MCL", "Hybrid")}
    pairs = list(permutations(GENRES, 2))
    scores = grid(lambda pair, method: (method, *pair, betas.get(method, 0.0)), pairs, PUBLISHED)
    rows = [[" → ".join(pair), *row] for pair, row in zip(pairs, scores, strict=True)]
    rows += [["mean", *scores.mean(axis=0)], ["paper, on ACE 2005", *PUBLISHED.values()]]
    print_table(f"Token accuracy, with beta {betas}", ["pair", *PUBLISHED], rows)


if __name__ == "__main__":
    launch(__spec__)
