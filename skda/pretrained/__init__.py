"""A frozen pretrained encoder as features. It runs on onnxruntime, and needs no torch."""

from skda.pretrained.checkpoint import POOLINGS, Checkpoint, explained
from skda.pretrained.choice import ENGLISH, MULTILINGUAL, is_english
from skda.pretrained.encoder import FrozenEncoder, TokenStates
from skda.pretrained.network import Network
from skda.pretrained.pieces import Pieces, Windows
from skda.pretrained.subwords import Subwords

__all__ = [
    "ENGLISH",
    "MULTILINGUAL",
    "POOLINGS",
    "Checkpoint",
    "FrozenEncoder",
    "Network",
    "Pieces",
    "Subwords",
    "TokenStates",
    "Windows",
    "explained",
    "is_english",
]
