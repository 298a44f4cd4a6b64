"""What occurs in more than one row of a tagger's text, and so may be read in its model file."""

from collections.abc import Callable
from string import digits
from typing import NamedTuple, Self

import numpy as np

from skda.corpus import Corpus, digest, index_of, look_up, shared_pairs, shared_words
from skda.tag.features import properties
from skda.tag.features.container import BOUNDARY, Template

_TEXTS, _AFFIXES = ("word", "column"), ("prefix", "suffix")
_FEW_TOKENS = 200_000  # in less text a cluster is often one word, so its pairs spell text too


class SharedText(NamedTuple):
    """For each property that spells text, the values and the pairs that several rows have."""

    ids: dict[str, dict]
    values: dict[str, set]
    pairs: dict[tuple[str, str, int], np.ndarray]

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        templates: list[Template],
        describe: Callable[[list], dict],
        spell: Callable[[list], dict],
    ) -> Self:
        """``spell`` gives just the properties that are text, and ``describe`` all of them."""
        columns = (describe if len(corpus.ids) <= _FEW_TOKENS else spell)(corpus.words)
        texts = {
            name: corpus.rename(column)
            for name, column in columns.items()
            if name.rstrip(digits) in (*_TEXTS, "cluster", "group")
        }
        kinds = {_kind(template) for template in templates if len(template) == 2}
        return cls(
            {name: index_of(text.words) for name, text in texts.items()},
            {name: set(shared_words(text)) for name, text in texts.items()},
            {
                (first, second, gap): shared_pairs(texts[first], texts[second], gap)
                for first, second, gap in kinds
                if first in texts and second in texts
            },
        )

    def shared_keys(self, template: Template, keys: np.ndarray, values: dict) -> np.ndarray:
        """A compound's keys without the pairs of only one row, which would chain into that row."""
        if (kind := _kind(template)) not in self.pairs:
            return keys
        ids = {name: look_up(values[name], self.ids[name]).astype(np.int64) for name in kind[:2]}
        first, second = ids[kind[0]][keys >> 32], ids[kind[1]][keys % 2**32]
        pairs, known = first << 32 | second, np.append(self.pairs[kind], np.iinfo(np.int64).max)
        kept = known[np.searchsorted(known, pairs)] == pairs
        for name, own in zip(kind[:2], (keys >> 32, keys % 2**32), strict=True):
            if name == "word":
                kept |= own == values[name].index(BOUNDARY)
        return keys[kept]

    def hidden(self, values: dict[str, list[str]]) -> dict[str, list[str]]:
        """Each property's values, with digests for text that is not part of a shared word."""
        words = [word for word in values["word"] if word in self.values["word"]]
        longest = sum(name.startswith("prefix") for name in values)
        readable = {name: set(own) for name, own in properties.affixes(words, longest).items()}
        readable |= self.values | {"word": {*words, BOUNDARY}}
        return {
            name: [v if v in readable[name] else digest(v) for v in own]
            if is_text(name) and name in readable
            else own
            for name, own in values.items()
        }


def is_text(name: str) -> bool:
    """Whether a property's values are words, or parts of them."""
    return name.rstrip(digits) in (*_TEXTS, *_AFFIXES)


def _kind(template: Template) -> tuple[str, str, int]:
    (first, start), (second, end) = template
    return first, second, end - start
