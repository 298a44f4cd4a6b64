"""Word representations learnt from raw text."""

from skda.words.brown import BrownClusters

__all__ = ["BrownClusters"]
