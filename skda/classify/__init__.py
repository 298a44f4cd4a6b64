"""Text classifiers that learn from raw target text."""

from skda.classify.mcl import MCLClassifier
from skda.classify.naive_bayes import EMNaiveBayes
from skda.classify.pivots import PivotProjector
from skda.classify.ridge import NaiveBayesRidge
from skda.classify.self_training import SelfTrainer
from skda.classify.vectorizer import TextVectorizer
from skda.classify.weighter import DensityRatioWeighter, density_ratio

__all__ = [
    "DensityRatioWeighter",
    "EMNaiveBayes",
    "MCLClassifier",
    "NaiveBayesRidge",
    "PivotProjector",
    "SelfTrainer",
    "TextVectorizer",
    "density_ratio",
]
