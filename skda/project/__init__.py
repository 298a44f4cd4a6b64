"""Word alignment, and taggers for a language that has translations but no labels."""

from skda.project.aligner import WordAligner
from skda.project.carry import project_tags
from skda.project.characters import tags_by_character
from skda.project.pairs import LinkError, Links, Pairs
from skda.project.symmetrize import SYMMETRIZATIONS

__all__ = [
    "SYMMETRIZATIONS",
    "LinkError",
    "Links",
    "Pairs",
    "WordAligner",
    "project_tags",
    "tags_by_character",
]
