"""A Hugging Face encoder's shape and tokeniser, in a form that a model file can hold."""

import json
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import torch
import transformers

from skda.neural.transformer.checkpoint import quietly, safe_config
from skda.pretrained import Checkpoint, FrozenEncoder, Network, Subwords, Tensors

_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
_FOR_READING = (*Subwords.__annotations__, "prompt", "pooling", "window", "before", "after")


class Pretrained(Subwords):
    """All of a pretrained encoder but its weights.

    Attributes
    ----------
    name : str
    commit : str or None
        On the hub; ``None`` for a folder.
    prompt, pooling, window, before, after
        As for :class:`skda.pretrained.Subwords`.
    """

    config_json: str
    tokenizer_files: dict[str, bytes]  # of a tokeniser that is written in Python
    padding: int

    def __init__(
        self, checkpoint: Checkpoint, encoder: Any, tokenizer: Any, max_length: int
    ) -> None:
        (self.name, self.commit), config = checkpoint, encoder.config
        self.checksum = joblib.hash(
            [w.detach().flatten()[:64].numpy() for w in encoder.parameters()]
        )
        self.config_json = config.to_json_string(use_diff=False)
        compiled = getattr(tokenizer, "backend_tokenizer", None)
        self.tokenizer_json = compiled and compiled.to_str()
        self.tokenizer_files = {} if compiled else _tokenizer_files(checkpoint, tokenizer)
        self.padding, self.mask = tokenizer.pad_token_id or 0, tokenizer.mask_token_id
        self.unknown = self.padding if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        self.n_pieces, self.marks = tokenizer.vocab_size, list(tokenizer.all_special_ids)
        # RoBERTa's family spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", max_length + 2) - 2
        longest = min(max_length, tokenizer.model_max_length, positions)
        marked = tokenizer("a", return_special_tokens_mask=True)
        self._frame(marked["input_ids"], marked["special_tokens_mask"], longest)

    def build(self) -> Any:
        """The encoder, with random weights. It needs no network and no cache."""
        config = safe_config(json.loads(self.config_json))
        return without_pooler(
            transformers.AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)
        )

    def exported(self, weights: dict[str, np.ndarray]) -> FrozenEncoder:
        """The whole encoder in float32, given the state of any network that holds it."""
        config = json.loads(self.config_json)
        try:
            if self.tokenizer_json is None:
                raise ValueError("its tokeniser is written in Python.")
            network = Network.of(config, Tensors(weights, weights.__getitem__))
        except ValueError as error:
            raise NotImplementedError(f"{self.name!r} needs torch, as {error}") from None
        encoder = FrozenEncoder(self.name, revision=self.commit, precision="float32")
        depth = len(network.layers)
        longest = self.window + len(self.before) + len(self.after)
        settings = {name: getattr(self, name) for name in ("prompt", "pooling")}
        encoder.set_params(layers=depth, max_length=longest, **settings)
        encoder.name_, encoder.commit_, encoder.layers_ = self.name, self.commit, depth
        encoder.network_, encoder.subwords_ = network, Subwords()
        vars(encoder.subwords_).update({name: getattr(self, name) for name in _FOR_READING})
        return encoder.set_params(whole_texts=True)

    def _new_encode(self) -> Callable[[list[str]], list[list[int]]]:
        if self.tokenizer_json is not None:
            return super()._new_encode()
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        tokenizer = self._python_tokenizer()
        return lambda texts: tokenizer(texts, **options)["input_ids"]

    def _python_tokenizer(self) -> Any:
        with TemporaryDirectory() as folder:
            for name, content in self.tokenizer_files.items():
                Path(folder, Path(name).name).write_bytes(content)
            config = safe_config(json.loads(self.config_json))
            with quietly():
                return transformers.AutoTokenizer.from_pretrained(
                    folder, config=config, trust_remote_code=False
                )


def _tokenizer_files(checkpoint: Checkpoint, tokenizer: Any) -> dict[str, bytes]:
    """Those that it was read from, since ``save_pretrained`` garbles BERTweet's merges."""
    names = [*tokenizer.vocab_files_names.values(), *_TOKENIZER_SETTINGS]
    return {name: path.read_bytes() for name in names if (path := checkpoint.path(name))}


def without_pooler(encoder: Any) -> Any:
    """Its weights are never used, and a masked language model's checkpoint has none."""
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = torch.nn.Identity()
    return encoder
