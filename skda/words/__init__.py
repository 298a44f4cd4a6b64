"""Word representations learnt from raw text."""

from skda.words.brown import BrownClusters, clusters_to_suit
from skda.words.rare import fit_without_rare
from skda.words.vectors import WordVectors

__all__ = ["BrownClusters", "WordVectors", "clusters_to_suit", "fit_without_rare"]
