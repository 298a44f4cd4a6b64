"""A Hugging Face encoder's shape and tokeniser, in a form that a model file can hold."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from typing import Any

import joblib
import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from transformers.utils import logging

from skda._caches import CachesMixin
from skda._progress import progress
from skda.corpus import offsets_from

_TEXTS_AT_ONCE = 1000
_SURROGATES = re.compile("[\ud800-\udfff]")
# Settings with which a configuration could ask for code from elsewhere.
_UNSAFE_SETTING = re.compile("^_|implementation|auto_map|quantization|custom")


class Pretrained(CachesMixin):
    """All of a pretrained encoder but its weights.

    Attributes
    ----------
    name : str
    window : int
        The most pieces that it reads at once, its own marks aside.
    before, after : list of int
        The marks around each window.
    """

    def __init__(self, name: str, encoder: Any, tokenizer: Any, max_length: int) -> None:
        self.name, config = name, encoder.config
        self.checksum = joblib.hash(
            [w.detach().flatten()[:64].numpy() for w in encoder.parameters()]
        )
        self.config_json = config.to_json_string(use_diff=False)
        self.tokenizer_json = tokenizer.backend_tokenizer.to_str()
        marked = tokenizer("a", return_special_tokens_mask=True)
        text = np.flatnonzero(np.equal(marked["special_tokens_mask"], 0))
        self.before, self.after = (
            marked["input_ids"][: text[0]],
            marked["input_ids"][text[-1] + 1 :],
        )
        self.padding, self.mask = tokenizer.pad_token_id or 0, tokenizer.mask_token_id
        self.unknown = tokenizer.unk_token_id or self.padding
        self.n_pieces, self.marks = tokenizer.vocab_size, list(tokenizer.all_special_ids)
        # RoBERTa's family spends two of its positions on padding.
        positions = getattr(config, "max_position_embeddings", max_length + 2) - 2
        longest = min(max_length, tokenizer.model_max_length, positions)
        self.window = longest - len(self.before) - len(self.after)

    def build(self) -> Any:
        """The encoder, with random weights. It needs no network and no cache."""
        config = _safe_config(json.loads(self.config_json))
        return _without_pooler(
            transformers.AutoModel.from_config(config, trust_remote_code=False, dtype=torch.float32)
        )

    def split(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """All texts' pieces, and each text's offset. A text has at least one."""
        parts = [np.zeros(0, dtype=np.int32)]
        lengths: list[int] = []
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            # The space makes a word's pieces those that it has inside a sentence.
            batch = [" " + _SURROGATES.sub("", t) for t in texts[start : start + _TEXTS_AT_ONCE]]
            found = self._tokenizer.encode_batch_fast(batch, add_special_tokens=False)
            rows = [encoding.ids or [self.unknown] for encoding in found]
            parts.append(np.fromiter(chain.from_iterable(rows), dtype=np.int32))
            lengths += map(len, rows)
        ids = np.concatenate(parts)
        ids[np.isin(ids, self.marks)] = self.unknown  # a Unigram model spells "<pad>" as the mark
        return ids, offsets_from(lengths)

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        tokenizer = Tokenizer.from_str(self.tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a user's "[SEP]" is text
        return tokenizer


def load_pretrained(model: Any, max_length: int) -> tuple[Pretrained, Any, Any]:
    """A description, the encoder, and its masked language model if the checkpoint has one."""
    name = os.fspath(model)
    try:
        with _quietly():
            settings = transformers.PreTrainedConfig.get_config_dict(name)[0]
            config = _safe_config(settings)
            tokenizer = transformers.AutoTokenizer.from_pretrained(
                name, config=config, trust_remote_code=False
            )
            masked, report = transformers.AutoModelForMaskedLM.from_pretrained(
                name,
                config=config,
                trust_remote_code=False,
                dtype=torch.float32,
                output_loading_info=True,
            )
    except (OSError, ValueError, RuntimeError) as error:
        raise ValueError(
            f"Cannot load the encoder {name!r}. Give the name of a model on the Hugging Face hub, "
            "which needs a network the first time, or a folder that holds one. "
            f"The cause: {str(error).partition(chr(10))[0]}"
        ) from None
    missing = set(report["missing_keys"])
    if any(
        key.startswith(f"{masked.base_model_prefix}.") and "pooler" not in key for key in missing
    ):
        raise ValueError(f"The encoder {name!r} lacks some of its weights.")
    if not hasattr(tokenizer, "backend_tokenizer") or len(tokenizer) <= len(
        tokenizer.all_special_ids
    ):
        raise ValueError(f"The encoder {name!r} has no tokeniser file, such as tokenizer.json.")
    description = Pretrained(name, masked.base_model, tokenizer, max_length)
    can_mask = not missing and description.mask is not None
    return description, _without_pooler(masked.base_model), masked if can_mask else None


def _safe_config(settings: dict) -> Any:
    """A configuration of one of transformers' own encoders."""
    settings = {key: value for key, value in settings.items() if not _UNSAFE_SETTING.search(key)}
    kind = settings.pop("model_type", None)
    if kind not in transformers.CONFIG_MAPPING:
        raise ValueError(
            "it has no config.json of a built-in architecture, and no code is fetched."
        )
    config = transformers.AutoConfig.for_model(kind, **settings)
    if config.is_encoder_decoder or type(config) not in transformers.MODEL_FOR_MASKED_LM_MAPPING:
        raise ValueError(f"{kind} is not an encoder like BERT or RoBERTa.")
    return config


def _without_pooler(encoder: Any) -> Any:
    if hasattr(encoder, "pooler"):
        encoder.pooler = None
    return encoder


@contextmanager
def _quietly() -> Iterator[None]:
    """Without transformers' report on unused weights, and with bars only if skda shows its own."""
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if bars and progress("").disable:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()
