"""The classification tasks under shift, their score, and the baseline that a user would write."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

from experiments.reviews import Labeled
from skda.io import read_lines
from skda.io.datasets import corpus_file

OUT_OF_SCOPE = "out_of_scope"
_SOURCE_ROWS, _HALVED_FROM = 3000, 2000


def _pairs(text: str) -> list[Any]:
    return [tuple(pair.split()) for pair in text.split(",")]


# Family, source and target.
SCORECARD = _pairs(
    """hint3_curekart train live, hint3_powerplay11 train live, banking77 train test,
    spam sms youtube, spam youtube sms, hate davidson stormfront, hate stormfront davidson,
    vader movies amazon, vader amazon tweets, vader tweets nyt, vader nyt movies,
    stars sst5 alexa, stars alexa sst5, nyt_topics 1996_2000 2002_2006,
    crisis colorado_wildfires australia_bushfire, crisis alberta_floods queensland_floods,
    crisis boston_bombings west_texas_explosion, crisis queensland_floods boston_bombings,
    xsid english german, umsab english spanish, newsgroups a b, zh_reviews book fruit,
    zh_reviews hotel computer"""
)
OTHER_PAIRS = _pairs(
    """vader amazon movies, vader tweets amazon, vader movies tweets, vader nyt tweets,
    nyt_topics 2002_2006 1996_2000, crisis australia_bushfire alberta_floods,
    crisis west_texas_explosion colorado_wildfires, xsid german english, newsgroups b a,
    zh_reviews computer book, zh_reviews fruit hotel, umsab spanish english"""
)


class Task(NamedTuple):
    """A labelled source, the raw target with the labels that no model sees, and the test."""

    source: Labeled
    raw: Labeled
    test: Labeled


@cache
def domain(family: str, name: str) -> Labeled:
    """A domain's rows, which the file holds in a fixed random order."""
    lines = read_lines(corpus_file(f"tasks/{family}/{name}.tsv"))
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    return Labeled.of(texts, labels)


def task(family: str, source: str, target: str, skew: int = 0) -> Task:
    """A large target is halved into raw text and test; a small one is both.

    With a ``skew`` of 1 or -1, the target's classes are thinned to between all and a sixth of
    their rows, in opposite orders.
    """
    rows = domain(family, target)
    is_halved = len(rows.texts) >= _HALVED_FROM
    if skew:
        random = np.random.default_rng(0)
        classes, codes = np.unique(rows.labels, return_inverse=True)
        kept = np.geomspace(1, 1 / 6, len(classes))[::skew][random.permutation(len(classes))]
        rows = rows.take(random.random(len(codes)) < kept[codes])
    raw, test = (rows.take(slice(start, None, 2)) if is_halved else rows for start in (0, 1))
    return Task(domain(family, source).take(slice(_SOURCE_ROWS)), raw, test)


def task_name(pair: Sequence[str]) -> str:
    return "{}: {} to {}".format(*pair)


def score(gold: np.ndarray, predicted: Any) -> float:
    """The mean of accuracy and macro F1 on the rows that are in scope, in percent."""
    kept = gold != OUT_OF_SCOPE
    gold, predicted = gold[kept].astype(str), np.asarray(predicted)[kept].astype(str)
    macro = f1_score(gold, predicted, labels=np.unique(gold), average="macro")
    return float(50 * (np.mean(gold == predicted) + macro))


def baseline(classifier: Any = None) -> Any:
    """A linear SVM on TF-IDF of word 1- and 2-grams and of character 2- to 5-grams."""
    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    letters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), min_df=2, sublinear_tf=True)
    return make_pipeline(make_union(words, letters), classifier or LinearSVC(C=0.5, random_state=0))
