"""Word alignment, and taggers for a language that has translations but no labels."""

from skda.project.aligner import WordAligner
from skda.project.carry import project_tags
from skda.project.characters import tags_by_character
from skda.project.pairs import LinkError, Links, Pairs
from skda.project.projection import ProjectionTagger
from skda.project.symmetrize import SYMMETRIZATIONS
from skda.project.transfer import ClusterTransferTagger

__all__ = [
    "SYMMETRIZATIONS",
    "ClusterTransferTagger",
    "LinkError",
    "Links",
    "Pairs",
    "ProjectionTagger",
    "WordAligner",
    "project_tags",
    "tags_by_character",
]
