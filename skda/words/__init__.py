"""Word representations learnt from raw text."""

from skda.words.brown import BrownClusters
from skda.words.vectors import WordVectors

__all__ = ["BrownClusters", "WordVectors"]
