"""The files of a model on the Hugging Face hub or in a folder."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from skda._extras import import_extra

POOLINGS = ("mean", "cls", "max")
# E5's prompt is in its model card alone.
_E5 = re.compile(r"\be5-(small|base|large)(?!-instruct)")


class Checkpoint(NamedTuple):
    """A model's name or folder, and for the hub's the commit from which every file is read."""

    name: str
    commit: str | None

    @classmethod
    def find(cls, model: Any, revision: str | None) -> Self:
        name = os.fspath(model)
        if os.path.isdir(name):
            if revision is not None:
                raise ValueError(f"revision is for a model on the hub, but {name!r} is a folder.")
            return cls(name, None)
        with explained(name):
            file = _hub().hf_hub_download(name, "config.json", revision=revision)
        return cls(name, Path(file).parent.name)  # the cache's snapshots/COMMIT/

    def path(self, file: str, needed: bool = False) -> Path | None:
        """Where one of its files lies on this machine, if it has that file.

        With no network, one that was never downloaded counts as absent, unless it is needed.
        """
        if self.commit is None:
            return path if (path := Path(self.name, file)).is_file() else None
        hub = _hub()
        # The cache knows which files a commit lacks, too.
        if known := hub.try_to_load_from_cache(self.name, file, revision=self.commit):
            return Path(known) if isinstance(known, str) else None
        try:
            return Path(hub.hf_hub_download(self.name, file, revision=self.commit))
        except hub.errors.EntryNotFoundError as error:
            if needed and isinstance(error, hub.errors.LocalEntryNotFoundError):
                raise ValueError(f"its {file} could not be downloaded.") from None
            return None

    def changed(self) -> float:
        """When a folder's files were last written; 0 for a commit, which never changes."""
        files = () if self.commit else Path(self.name).iterdir()
        return max((file.stat().st_mtime for file in files), default=0)

    def settings(self, file: str) -> Any:
        """A JSON file's content; an empty dict if there is none."""
        try:
            return json.loads(path.read_bytes()) if (path := self.path(file)) else {}
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise ValueError(f"its {file} is damaged: {error}") from None

    def prompt(self) -> str:
        """What a sentence encoder expects before a text that is to be classified."""
        settings = self.settings("config_sentence_transformers.json")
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
        for module in self.settings("modules.json"):
            if module["type"].endswith("Pooling"):
                settings = self.settings(f"{module['path']}/config.json")
                chosen = [key for key, value in settings.items() if value is True]
                words = re.findall("[a-z]+", f"{settings.get('pooling_mode')} {chosen}")
                pooling = next((word for word in words if word in POOLINGS), None)
                return pooling, settings.get("include_prompt", True)
        return None, True


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn a failure to read a model into one message."""
    try:
        yield
    except (OSError, ValueError, RuntimeError, TypeError) as error:
        raise ValueError(
            f"Cannot load the encoder {name!r}. Give the name of a model on the Hugging Face hub, "
            "which needs a network the first time, or a folder that holds one. "
            f"The cause: {str(error).partition(chr(10))[0]}"
        ) from None


def _hub() -> Any:
    return import_extra("huggingface_hub", "encoder", "An encoder from the hub")
