"""Tokenising, integer-coded corpora, tag schemes and spans."""

from skda.corpus.coded import Corpus
from skda.corpus.spans import convert_tags
from skda.corpus.tokenizer import Tokenizer

__all__ = ["Corpus", "Tokenizer", "convert_tags"]
