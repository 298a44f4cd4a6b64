"""Word alignment, and taggers for a language that has translations but no labels."""

from skda.project.align.aligner import WordAligner
from skda.project.align.pairs import LinkError, Links, Pairs
from skda.project.align.symmetrize import SYMMETRIZATIONS
from skda.project.characters import tags_by_character
from skda.project.projection import ProjectionTagger
from skda.project.tag_projection import project_tags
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
