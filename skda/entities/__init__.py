"""Named entity recognition in whole documents, from annotations and from weak supervision."""

from skda.entities.candidates import described, tag_marginals
from skda.entities.functions import FunctionTagger, SentenceTagger
from skda.entities.recognizer import EntityRecognizer
from skda.entities.segmented import Entity, Segmented
from skda.entities.splitting import Splitter
from skda.entities.tagged import Tagged, split_lines, with_spans, with_tags

__all__ = [
    "Entity",
    "EntityRecognizer",
    "FunctionTagger",
    "Segmented",
    "SentenceTagger",
    "Splitter",
    "Tagged",
    "described",
    "split_lines",
    "tag_marginals",
    "with_spans",
    "with_tags",
]
