"""Labels as they are scored: spelt as the model spells them, renamed, or ignored."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

import click

from skda.io import SPAN_TAG, InputError, label_key, quoted, warn


class Relabeling:
    """What ``--map`` and ``--ignore`` say of the labels of one file, and of the model's."""

    def __init__(self, path: str, renamed: Sequence[str], ignored: Sequence[str]) -> None:
        pairs = [(a.strip(), b.strip()) for a, _, b in (pair.partition("=") for pair in renamed)]
        if not all(map(all, pairs)) or len(dict(pairs)) < len(set(pairs)):
            raise click.BadParameter("give OLD=NEW, once for each OLD.", param_hint="--map")
        self.path, self._renamed, self._ignored = path, dict(pairs), list(ignored)
        self.name = cache(self._name)
        self.tag = cache(self._tag)

    def prepare(self, found: Collection, known: Collection, noun: str, hint: str = "") -> None:
        """Take the file's labels and the model's, and say where the two do not fit."""
        self._known = set(map(str, known))
        self._spelling = {label_key(label): str(label) for label in known}
        present = {self._spelt(label) for label in (*found, *known)}
        self._spelling = {label_key(label): label for label in present} | self._spelling
        self._known |= {str(label) for label in found if self._spelt(label) == str(label)}
        self._renamed = {self._spelt(a): self._spelt(b) for a, b in self._renamed.items()}
        self._ignored = list(map(self._spelt, self._ignored))
        named = [*self._renamed, *(set(self._ignored) - set(self._renamed.values()))]
        if unknown := [label for label in named if label not in present]:
            problem = f"neither it nor the model has {quoted(unknown[0])}, for --map or --ignore."
            raise InputError(self.path, f"{problem} The {noun} are {_some(present)}.")
        scored, own = ({self.name(label) for label in side} - {None} for side in (found, known))
        if found and not scored:
            raise InputError(self.path, f"all its {noun} are ignored. Leave out an --ignore.")
        if own and scored and not scored & own:
            problem = f"its {noun} ({_some(scored)}) are not the model's ({_some(own)})."
            raise InputError(self.path, f"{problem}{hint} Use --map if they mean the same.")
        if own and (unseen := scored - own):
            problem = f"{len(unseen)} {noun} are new to the model, and count as errors"
            warn(self.path, f"{problem}: {_some(unseen)}. See --map and --ignore.")

    def _spelt(self, label: Any) -> str:
        """A model's class may be 1.0 where the file says 1."""
        text = str(label)
        return text if text in self._known else self._spelling.get(label_key(text), text)

    def _name(self, label: Any) -> str | None:
        if label is None or self._spelt(label) in self._ignored:
            return None
        name = self._renamed.get(self._spelt(label), self._spelt(label))
        return None if name in self._ignored else name

    def _tag(self, tag: str | None) -> str | None:
        """A span tag with its type renamed; ``O`` if that is ignored."""
        if tag is None or not (kind := type_of(tag)):
            return tag and tag.upper()
        name = self.name(kind) or "O"
        return "O" if name == "O" else tag.removesuffix(kind) + name


def type_of(tag: str) -> str:
    """The type in a span tag; none for ``O``."""
    return tag[2:] if SPAN_TAG.fullmatch(tag) else ""


def _some(labels: Collection) -> str:
    return ", ".join(map(quoted, sorted(labels)[:8])) + ", ..." * (len(labels) > 8)
