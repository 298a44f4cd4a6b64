"""Having transformers read a checkpoint, without running its code."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
import transformers
from transformers.utils import logging

from skda._progress import progress
from skda.pretrained import Checkpoint, explained

# Settings with which a configuration could ask for code from elsewhere.
_UNSAFE_SETTING = re.compile("^_|implementation|auto_map|quantization|custom")


def load(checkpoint: Checkpoint, kind: str = "AutoModelForMaskedLM") -> tuple[Any, Any, bool]:
    """The model with a kind of head, its tokeniser, and whether that head was trained."""
    name = checkpoint.name
    with explained(name), quietly():
        settings = checkpoint.settings("config.json")
        if settings.get("model_type") == "mra":
            raise ValueError("its attention is a kernel from the hub, and no code is fetched.")
        if settings.get("model_type") == "big_bird":
            # It would switch to this for good at its first short text.
            settings["attention_type"] = "original_full"
        options = {"config": safe_config(settings), "trust_remote_code": False}
        options["revision"] = checkpoint.commit
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **options)
        model, report = getattr(transformers, kind).from_pretrained(
            name, dtype=torch.float32, output_loading_info=True, **options
        )
        try_out(model.base_model)
    missing, prefix = report["missing_keys"], f"{model.base_model_prefix}."
    if any(key.startswith(prefix) and "pooler" not in key for key in missing):
        raise ValueError(f"The encoder {name!r} lacks some of its weights.")
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError(f"The encoder {name!r} has no tokeniser file, such as tokenizer.json.")
    return model, tokenizer, not missing


def safe_config(settings: dict) -> Any:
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


@torch.no_grad()
def try_out(encoder: Any) -> None:
    """Have an encoder read a few pieces, without dropout, so that it draws no random numbers."""
    seen, training = torch.tensor([[1] * 7 + [0]], device=encoder.device), encoder.training
    try:
        encoder.eval()(input_ids=seen, attention_mask=seen)
    finally:
        encoder.train(training)


@contextmanager
def quietly() -> Iterator[None]:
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
