"""The default text classifier."""

from skda.classify import MCLClassifier, TextVectorizer
from skda.domains import DomainPipeline


def make_classifier() -> DomainPipeline:
    """An unfitted classifier of raw text."""
    words = TextVectorizer((1, 2), binary=True)
    return DomainPipeline([("words", words), ("classifier", MCLClassifier(beta=0))])
