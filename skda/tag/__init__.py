"""Sequence taggers, their features and their metrics."""

from skda._lazy import on_first_use
from skda.tag.adaptive import AdaptiveTagger
from skda.tag.attributes import AttributeIndex
from skda.tag.crf import CRFTagger
from skda.tag.denoiser import NgramDenoiser
from skda.tag.features import TokenFeatures
from skda.tag.metrics import span_f1, span_report, token_accuracy
from skda.tag.teaching import TaughtTagger
from skda.tag.tokenwise import TokenwiseTagger

__getattr__ = on_first_use(
    __name__, dict.fromkeys(["span_f1_scorer", "token_accuracy_scorer"], "scorers")
)

__all__ = [
    "AdaptiveTagger",
    "AttributeIndex",
    "CRFTagger",
    "NgramDenoiser",
    "TaughtTagger",
    "TokenFeatures",
    "TokenwiseTagger",
    "span_f1",
    "span_f1_scorer",
    "span_report",
    "token_accuracy",
    "token_accuracy_scorer",
]
