"""A frozen pretrained encoder as features. It runs on onnxruntime, and needs no torch."""

from skda.pretrained.architectures import Tensors
from skda.pretrained.checkpoint import POOLINGS, Checkpoint, explained
from skda.pretrained.choice import ENGLISH, MULTILINGUAL, reads_as_english
from skda.pretrained.encoder import FrozenEncoder, TokenStates
from skda.pretrained.exported import Exported
from skda.pretrained.network import Network
from skda.pretrained.pieces import Pieces, Windows
from skda.pretrained.standardize import Axes
from skda.pretrained.subwords import Subwords

__all__ = [
    "ENGLISH",
    "MULTILINGUAL",
    "POOLINGS",
    "Axes",
    "Checkpoint",
    "Exported",
    "FrozenEncoder",
    "Network",
    "Pieces",
    "Subwords",
    "Tensors",
    "TokenStates",
    "Windows",
    "explained",
    "reads_as_english",
]
