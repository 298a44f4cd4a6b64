"""Named entity recognition in whole documents, from annotations and from weak supervision."""

from skda.entities.functions import FunctionTagger
from skda.entities.recognizer import EntityRecognizer
from skda.entities.segmented import Entity

__all__ = ["Entity", "EntityRecognizer", "FunctionTagger"]
