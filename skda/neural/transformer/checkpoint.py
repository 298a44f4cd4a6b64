"""Reading a checkpoint from the Hugging Face hub or a folder, without running its code."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from transformers.utils import cached_file, logging

from skda._progress import progress

POOLINGS = ("mean", "cls", "max")
# Settings with which a configuration could ask for code from elsewhere.
_UNSAFE_SETTING = re.compile("^_|implementation|auto_map|quantization|custom")
_TOKENIZER_SETTINGS = ("tokenizer_config.json", "special_tokens_map.json", "added_tokens.json")
# E5's prompt is in its model card alone.
_E5 = re.compile(r"\be5-(small|base|large)(?!-instruct)")


class Checkpoint(NamedTuple):
    """A model's name or folder, and for the hub's the commit from which every file is read."""

    name: str
    commit: str | None

    @classmethod
    def find(cls, model: Any, revision: str | None) -> "Checkpoint":
        name = os.fspath(model)
        if os.path.isdir(name):
            if revision is not None:
                raise ValueError(f"revision is for a model on the hub, but {name!r} is a folder.")
            return cls(name, None)
        with _explained(name):
            file = cached_file(name, "config.json", revision=revision)
        return cls(name, file and Path(file).parent.name)  # the cache's snapshots/COMMIT/

    def load(self, kind: str = "AutoModelForMaskedLM") -> tuple[Any, Any, bool]:
        """The model with a kind of head, its tokeniser, and whether that head was trained."""
        with _explained(self.name), quietly():
            settings = self._settings("config.json")
            if settings.get("model_type") == "mra":
                raise ValueError("its attention is a kernel from the hub, and no code is fetched.")
            if settings.get("model_type") == "big_bird":
                # It would switch to this for good at its first short text.
                settings["attention_type"] = "original_full"
            options = {"config": safe_config(settings), "trust_remote_code": False}
            options["revision"] = self.commit
            tokenizer = transformers.AutoTokenizer.from_pretrained(self.name, **options)
            masked, report = getattr(transformers, kind).from_pretrained(
                self.name, dtype=torch.float32, output_loading_info=True, **options
            )
            try_out(masked.base_model)
        missing, prefix = report["missing_keys"], f"{masked.base_model_prefix}."
        if any(key.startswith(prefix) and "pooler" not in key for key in missing):
            raise ValueError(f"The encoder {self.name!r} lacks some of its weights.")
        if len(tokenizer) <= len(tokenizer.all_special_ids):
            raise ValueError(
                f"The encoder {self.name!r} has no tokeniser file, such as tokenizer.json."
            )
        return masked, tokenizer, not missing

    def prompt(self) -> str:
        """What a sentence encoder expects before a text that is to be classified."""
        settings = self._settings("config_sentence_transformers.json")
        prompts = {name.lower(): text for name, text in (settings.get("prompts") or {}).items()}
        for name in (str(settings.get("default_prompt_name")).lower(), "classification"):
            if prompts.get(name):
                return prompts[name]
        # Where documents have a prompt too, the model has never read a text without one.
        if prompts.get("query") and (prompts.get("document") or prompts.get("passage")):
            return prompts["query"]
        return "query: " if _E5.search(self.name) or prompts.get("query") == "query: " else ""

    def pooling(self) -> tuple[str | None, bool]:
        """How a sentence encoder makes a text one vector, and whether its prompt counts in that."""
        for module in self._settings("modules.json"):
            if module["type"].endswith("Pooling"):
                settings = self._settings(f"{module['path']}/config.json")
                chosen = [key for key, value in settings.items() if value is True]
                words = re.findall("[a-z]+", f"{settings.get('pooling_mode')} {chosen}")
                pooling = next((word for word in words if word in POOLINGS), None)
                return pooling, settings.get("include_prompt", True)
        return None, True

    def tokenizer_files(self, tokenizer: Any) -> dict[str, bytes]:
        """Those that it was read from, since ``save_pretrained`` garbles BERTweet's merges."""
        names = [*tokenizer.vocab_files_names.values(), *_TOKENIZER_SETTINGS]
        return {name: content for name in names if (content := self._read(name)) is not None}

    def _settings(self, file: str) -> Any:
        return json.loads(self._read(file) or "{}")

    def _read(self, file: str) -> bytes | None:
        try:
            path = cached_file(self.name, file, revision=self.commit)
        except OSError:  # the model has no such file
            return None
        return Path(path).read_bytes() if path else None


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
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise ValueError(
            f"Cannot load the encoder {name!r}. Give the name of a model on the Hugging Face hub, "
            "which needs a network the first time, or a folder that holds one. "
            f"The cause: {str(error).partition(chr(10))[0]}"
        ) from None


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
