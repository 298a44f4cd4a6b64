"""Text classifiers that learn from raw target text."""

from skda.classify.base import accuracy, read_rows
from skda.classify.explanation import explain
from skda.classify.exported import ExportedClassifier
from skda.classify.linear.mcl import MCLClassifier
from skda.classify.linear.naive_bayes import EMNaiveBayes
from skda.classify.linear.ridge import NaiveBayesRidge
from skda.classify.linear.svm import NaiveBayesSVM
from skda.classify.pivots import PivotProjector
from skda.classify.self_training.calibration import fit_calibration, offsets_for_mix
from skda.classify.self_training.self_trainer import SelfTrainer
from skda.classify.vectorize.encoded import EncodedTexts
from skda.classify.vectorize.vectorizer import TextVectorizer
from skda.classify.weighter import DensityRatioWeighter, density_ratio

__all__ = [
    "DensityRatioWeighter",
    "EMNaiveBayes",
    "EncodedTexts",
    "ExportedClassifier",
    "MCLClassifier",
    "NaiveBayesRidge",
    "NaiveBayesSVM",
    "PivotProjector",
    "SelfTrainer",
    "TextVectorizer",
    "accuracy",
    "density_ratio",
    "explain",
    "fit_calibration",
    "offsets_for_mix",
    "read_rows",
]
