"""What the classification experiments share: the Amazon pairs and the unadapted baseline."""

from collections.abc import Sequence
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import skda
from experiments.harness import named
from skda.io.datasets import AMAZON_DOMAINS, load_amazon, load_amazon_unlabeled

PAIRS = list(permutations(AMAZON_DOMAINS, 2))


class Labeled(NamedTuple):
    """Texts and their labels."""

    texts: np.ndarray
    labels: np.ndarray

    @classmethod
    def of(cls, texts: Sequence[str], labels: Sequence[str]) -> Self:
        return cls(np.array(texts, dtype=object), np.array(labels, dtype=object))

    def take(self, rows: Any) -> Labeled:
        return Labeled(self.texts[rows], self.labels[rows])


@cache
def reviews(domain: str) -> Labeled:
    """A domain's 2,000 labelled reviews, in a fixed random order."""
    labeled = Labeled.of(*load_amazon(domain))
    return labeled.take(np.random.default_rng(0).permutation(len(labeled.texts)))


@cache
def pool(domain: str) -> list[str]:
    """A domain's raw reviews."""
    return load_amazon_unlabeled(domain)


def spliced(texts: Any, n_texts: int) -> list[str]:
    """Distinct texts, each the first half of one given text and the second half of another."""
    pairs = np.random.default_rng(0).integers(len(texts), size=(n_texts, 2)).tolist()
    return [texts[a][: len(texts[a]) // 2] + texts[b][len(texts[b]) // 2 :] for a, b in pairs]


def pair_name(source: str, target: str) -> str:
    return f"{source[0]}-{target[0]}".upper()


def adapt(model: Any, source: Labeled, raw: Any, target: Labeled | None = None) -> Any:
    """Fit on a labelled source and raw target text."""
    X, y, sample_domain = skda.stack_domains(source=source, target=target, unlabeled=raw)
    return model.fit(X, y, sample_domain=sample_domain)


def baseline_accuracies(source: Labeled, test: Labeled, analyzer: str = "word") -> list[float]:
    """Unadapted TF-IDF logistic regression on 1-2 grams, at C = 1 and C = 10, in percent."""
    words = TfidfVectorizer(analyzer=analyzer, ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    X, X_test = words.fit_transform(source.texts), words.transform(test.texts)
    # Weighing every row by C is the same, and scikit-learn has renamed that parameter.
    models = (LogisticRegression(max_iter=1000).fit(X, source.labels, C) for C in (1, 10))
    return [100 * model.score(X_test, test.labels) for model in models]


def calibration_error(model: Any, test: Labeled) -> float:
    """The mean gap between confidence and accuracy over ten equal groups of rows, in points."""
    probabilities = model.predict_proba(test.texts)
    confidence = probabilities.max(axis=1)
    gaps = confidence - (model.classes_[probabilities.argmax(axis=1)] == test.labels)
    groups = np.array_split(gaps[np.argsort(confidence)], 10)
    return 100 * float(np.mean([abs(group.mean()) for group in groups]))


def with_mean(names: Sequence[str], rows: Any) -> list[list]:
    """Table rows, and a last one of their means."""
    table = np.array(rows, dtype=float)
    table = np.vstack([table, table.mean(axis=0)])
    return named([*names, "Mean"], table.tolist())
