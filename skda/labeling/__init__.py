"""Active learning: which rows of a pool are most worth labelling."""

from skda.labeling.selection import select_for_labeling

__all__ = ["select_for_labeling"]
