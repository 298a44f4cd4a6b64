"""Sequence taggers and their features."""

from skda.tag.adaptive import AdaptiveTagger
from skda.tag.base import Examples, FitOnlyMixin, TaggerMixin, marginal_dicts
from skda.tag.crf.lattice import Chain, backward, exponentiate, forward, make_chain, viterbi
from skda.tag.crf.likelihood import Scratch, expect, observe
from skda.tag.crf.tagger import CRFTagger
from skda.tag.denoise.codes import MARK, ODD_CAPITAL, token_shapes
from skda.tag.denoise.denoiser import NgramDenoiser
from skda.tag.denoise.spans import over_spans, trim, wordings
from skda.tag.exported import ExportedTagger, ExportedTokenClassifier, TokenClassifierMixin
from skda.tag.features.attributes import AttributeIndex
from skda.tag.features.container import SentenceFeatures
from skda.tag.features.properties import shapes
from skda.tag.features.token_features import TokenFeatures, fit_representation
from skda.tag.respelling import tag_lists
from skda.tag.surface.matching import Surface, like_target
from skda.tag.tag_sets import working_tags, written_marginals, written_tags
from skda.tag.teaching import TaughtTagger
from skda.tag.tokenwise import TokenwiseTagger
from skda.tag.word_lists import WordListTagger

__all__ = [
    "MARK",
    "ODD_CAPITAL",
    "AdaptiveTagger",
    "AttributeIndex",
    "CRFTagger",
    "Chain",
    "Examples",
    "ExportedTagger",
    "ExportedTokenClassifier",
    "FitOnlyMixin",
    "NgramDenoiser",
    "Scratch",
    "SentenceFeatures",
    "Surface",
    "TaggerMixin",
    "TaughtTagger",
    "TokenClassifierMixin",
    "TokenFeatures",
    "TokenwiseTagger",
    "WordListTagger",
    "backward",
    "expect",
    "exponentiate",
    "fit_representation",
    "forward",
    "like_target",
    "make_chain",
    "marginal_dicts",
    "observe",
    "over_spans",
    "shapes",
    "tag_lists",
    "token_shapes",
    "trim",
    "viterbi",
    "wordings",
    "working_tags",
    "written_marginals",
    "written_tags",
]
