"""A Hugging Face encoder's shape and tokeniser, in a form that a model file can hold."""

import json
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np
import torch
import transformers
from tokenizers import Tokenizer

from skda._caches import CachesMixin
from skda.corpus import offsets_from
from skda.neural.transformer.checkpoint import Checkpoint, quietly, safe_config

_TEXTS_AT_ONCE = 1000
_SURROGATES = re.compile("[\ud800-\udfff]")


class Pretrained(CachesMixin):
    """All of a pretrained encoder but its weights.

    Attributes
    ----------
    name : str
    commit : str or None
        On the hub; ``None`` for a folder.
    prompt : str
        What stands before the text in each window.
    pooling : {"mean", "cls", "max"} or None
        How a sentence encoder makes a window one vector.
    window : int
        The most pieces that it reads at once, its own marks and prompt aside.
    before, after : list of int
        The marks and prompt around each window.
    """

    config_json: str
    tokenizer_json: str | None
    tokenizer_files: dict[str, bytes]  # of a tokeniser that is written in Python
    padding: int
    unknown: int
    marks: list[int]
    n_unpooled: int  # the first pieces of a window, where the prompt does not count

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
        self.tokenizer_files = {} if compiled else checkpoint.tokenizer_files(tokenizer)
        marked = tokenizer("a", return_special_tokens_mask=True)
        text = np.flatnonzero(np.equal(marked["special_tokens_mask"], 0))
        self.before, self.after = (
            marked["input_ids"][: text[0]],
            marked["input_ids"][text[-1] + 1 :],
        )
        self.padding, self.mask = tokenizer.pad_token_id or 0, tokenizer.mask_token_id
        self.unknown = self.padding if tokenizer.unk_token_id is None else tokenizer.unk_token_id
        self.n_pieces, self.marks = tokenizer.vocab_size, list(tokenizer.all_special_ids)
        # RoBERTa's family spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", max_length + 2) - 2
        longest = min(max_length, tokenizer.model_max_length, positions)
        self.window = longest - len(self.before) - len(self.after)
        self.prompt, self.n_unpooled = "", 0
        self.pooling: str | None = None

    def read_documents(self, prompt: str, pooling: str | None, pools_prompt: bool) -> None:
        """Read whole texts, as a sentence encoder was trained to."""
        (pieces,) = self._encode([prompt.rstrip(" ")])  # the space goes with the next word
        if len(pieces) > self.window // 2:
            raise ValueError(f"The prompt {prompt!r} fills most of a window. Raise max_length.")
        self.prompt, self.pooling = prompt, pooling
        self.before, self.window = self.before + pieces, self.window - len(pieces)
        self.n_unpooled = len(self.before) if pieces and not pools_prompt else 0

    def build(self) -> Any:
        """The encoder, with random weights. It needs no network and no cache."""
        config = safe_config(json.loads(self.config_json))
        return without_pooler(
            transformers.AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)
        )

    def split(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """All texts' pieces, and each text's offset. A text has at least one."""
        parts = [np.zeros(0, dtype=np.int32)]
        lengths: list[int] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            # The space makes a word's pieces those that it has inside a sentence.
            batch = [" " + _SURROGATES.sub("", t) for t in texts[start : start + _TEXTS_AT_ONCE]]
            rows = [pieces or [self.unknown] for pieces in self._encode(batch)]
            parts.append(np.fromiter(chain.from_iterable(rows), dtype=np.int32))
            lengths += map(len, rows)
        ids = np.concatenate(parts)
        ids[np.isin(ids, self.marks)] = self.unknown  # a Unigram model spells "<pad>" as the mark
        return ids, offsets_from(lengths)

    @cached_property
    def _encode(self) -> Callable[[list[str]], list[list[int]]]:
        """Gives each text's pieces, without marks. A user's "[SEP]" is text."""
        if self.tokenizer_json is None:
            options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
            tokenizer = self._python_tokenizer()
            return lambda texts: tokenizer(texts, **options)["input_ids"]
        compiled = Tokenizer.from_str(self.tokenizer_json)
        compiled.no_padding()
        compiled.no_truncation()
        compiled.encode_special_tokens = True
        return lambda texts: [
            found.ids for found in compiled.encode_batch_fast(texts, add_special_tokens=False)
        ]

    def _python_tokenizer(self) -> Any:
        with TemporaryDirectory() as folder:
            for name, content in self.tokenizer_files.items():
                Path(folder, Path(name).name).write_bytes(content)
            config = safe_config(json.loads(self.config_json))
            with quietly():
                return transformers.AutoTokenizer.from_pretrained(
                    folder, config=config, trust_remote_code=False
                )


def without_pooler(encoder: Any) -> Any:
    """Its weights are never used, and a masked language model's checkpoint has none."""
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = torch.nn.Identity()
    return encoder
