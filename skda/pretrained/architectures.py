"""Where the checkpoints of BERT's family keep each weight."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple, Self

import numpy as np


class Architecture(NamedTuple):
    """Names in a checkpoint: of a layer, and of the parts inside it."""

    layer: str
    parts: dict[str, str]
    skips_positions: bool = False  # RoBERTa counts them from after its padding's id


_BERT_PARTS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "norm1": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "norm2": "output.LayerNorm",
}
_DISTIL_PARTS = {
    "query": "attention.q_lin",
    "key": "attention.k_lin",
    "value": "attention.v_lin",
    "mix": "attention.out_lin",
    "norm1": "sa_layer_norm",
    "up": "ffn.lin1",
    "down": "ffn.lin2",
    "norm2": "output_layer_norm",
}
_MPNET_PARTS = _BERT_PARTS | {
    "query": "attention.attn.q",
    "key": "attention.attn.k",
    "value": "attention.attn.v",
    "mix": "attention.attn.o",
    "norm1": "attention.LayerNorm",
}
_BERT = Architecture("encoder.layer", _BERT_PARTS)
_ROBERTA = _BERT._replace(skips_positions=True)
ARCHITECTURES = {
    "bert": _BERT,
    "camembert": _ROBERTA,
    "distilbert": Architecture("transformer.layer", _DISTIL_PARTS),
    "electra": _BERT,
    "mpnet": _ROBERTA._replace(parts=_MPNET_PARTS),
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
}


class Shape(NamedTuple):
    """What a config.json says of a network."""

    architecture: Architecture
    n_layers: int
    n_heads: int
    epsilon: float
    first_position: int

    @classmethod
    def of(cls, config: dict) -> Self:
        if not config:
            raise ValueError("it has no config.json.")
        if (kind := config.get("model_type")) not in ARCHITECTURES:
            raise ValueError(
                f"its architecture is {kind}, and a frozen encoder's must be one of "
                f"{', '.join(ARCHITECTURES)}. Others can be fine-tuned, and then run on torch."
            )
        usual = {
            "hidden_act": "gelu",
            "activation": "gelu",
            "position_embedding_type": "absolute",
            "is_decoder": False,
            "embedding_size": config.get("hidden_size"),
        }
        for name, value in usual.items():
            if config.get(name) not in (None, value):
                raise ValueError(f"its {name} is {config[name]}, and must be {value}.")
        architecture = ARCHITECTURES[kind]
        return cls(
            architecture,
            config.get("num_hidden_layers") or config.get("n_layers", 12),
            config.get("num_attention_heads") or config.get("n_heads", 12),
            config.get("layer_norm_eps", 1e-12),
            config.get("pad_token_id", 1) + 1 if architecture.skips_positions else 0,
        )


class Tensors:
    """A checkpoint's weights, by their names in a bare encoder of today."""

    def __init__(self, names: Iterable[str], read: Callable[[str], np.ndarray]) -> None:
        self._read, self._stored = read, {_plain(name): name for name in names}

    def __contains__(self, name: str) -> bool:
        return name in self._stored

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self:
            raise ValueError(f"it lacks the weights {name}.")
        return self._read(self._stored[name]).astype(np.float32, copy=False)


def _plain(name: str) -> str:
    name = re.sub(r"^\w+\.(?=(embeddings|encoder|transformer)\.)", "", name)
    return name.replace("Norm.gamma", "Norm.weight").replace("Norm.beta", "Norm.bias")
