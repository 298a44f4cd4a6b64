"""Attributes that are spelled out token by token, as in sklearn-crfsuite's feature dicts."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain
from math import isfinite
from numbers import Real
from typing import Any, Self

import numpy as np

from skda.corpus import Corpus, encode, offsets_from, select_rows
from skda.tag.features.attribute_matrix import ONES, Entries

LARGEST_VALUE = 1e15  # its square must fit in float32


@dataclass(frozen=True, eq=False)
class TokenAttributes:
    """A row of entries for each token, whose attributes are places in ``names``."""

    names: list[str]
    entries: Entries

    @classmethod
    def from_tokens(cls, tokens: list) -> Self:
        """Read each token's dict, or list of names, as python-crfsuite does."""
        try:
            # Most items recur, so each distinct one is turned into a name and value once.
            sizes = list(map(dict.__len__, tokens))
            items, ids = encode(chain.from_iterable(map(dict.items, tokens)), sum(sizes))
            pairs = [_only_pair(key, value) for key, value in items]
        except TypeError:  # nested values, or lists in place of dicts
            rows = [list(_token_pairs(token)) for token in tokens]
            sizes = list(map(len, rows))
            pairs, ids = encode(chain.from_iterable(rows))
        names, name_ids = encode(name for name, _ in pairs)
        values = np.array([value for _, value in pairs], dtype=np.float32)
        bounds = offsets_from(sizes)
        if not values.all():  # a false flag is no attribute at all
            kept = (values != 0)[ids]
            bounds, ids = offsets_from(kept)[bounds], ids[kept]
        is_binary = np.isin(values, (0, 1)).all()
        return cls(names, Entries(bounds, name_ids[ids], ONES if is_binary else values[ids]))

    @classmethod
    def from_labels(cls, name: str, labels: Corpus) -> Self:
        """One attribute for each token's label, if it has one."""
        known = labels.ids >= 0
        names = [f"{name}:{label}" for label in labels.words]
        return cls(names, Entries(offsets_from(known), labels.ids[known], ONES))

    @classmethod
    def from_matrix(cls, names: list[str], values: np.ndarray) -> Self:
        """The cells of a tokens × names array that are not zero."""
        rows, columns = values.nonzero()
        bounds = rows.searchsorted(np.arange(len(values) + 1))
        kept = values[rows, columns].astype(np.float32)
        return cls(names, Entries(bounds, columns.astype(np.int32), kept))

    def take(self, tokens: np.ndarray) -> TokenAttributes:
        bounds, attributes, values = self.entries
        kept, bounds = select_rows(bounds, tokens)
        values = values[kept] if len(values) else ONES
        return TokenAttributes(self.names, Entries(bounds, attributes[kept], values))

    def of_token(self, token: int) -> dict[str, float]:
        bounds, attributes, values = self.entries
        found: dict[str, float] = {}
        for at in range(bounds[token], bounds[token + 1]):
            name = self.names[attributes[at]]
            found[name] = found.get(name, 0.0) + (float(values[at]) if len(values) else 1.0)
        return found


def _text(name: Any) -> str:
    """CRFsuite works on UTF-8, so bytes and the string that they spell are one attribute."""
    return name.decode(errors="surrogateescape") if isinstance(name, bytes) else str(name)


def _only_pair(key: Any, value: Any) -> tuple[str, float]:
    if isinstance(value, str | bytes):
        return f"{_text(key)}:{_text(value)}", 1.0
    if isinstance(value, tuple | frozenset):
        raise TypeError("several attributes")
    if not isinstance(value, Real | np.bool_):
        raise ValueError(f"The feature {key!r} is {value!r}; use a string, a number or a boolean.")
    if not isfinite(value) or abs(float(value)) > LARGEST_VALUE:
        raise ValueError(f"The feature {key!r} is {value}; NaN and huge values cannot be used.")
    return _text(key), float(value)


def _token_pairs(token: Any, prefix: str = "") -> Iterator[tuple[str, float]]:
    if isinstance(token, str | bytes) or not isinstance(token, Iterable):
        raise ValueError(
            f"Each token must be a dict of features, not {token!r}. "
            "To tag plain tokens, put TokenFeatures before the tagger in a Pipeline."
        )
    if not isinstance(token, Mapping):
        yield from ((f"{prefix}{_text(name)}", 1.0) for name in token)
        return
    for key, value in token.items():
        if isinstance(value, Mapping | list | tuple | set | frozenset):
            yield from _token_pairs(value, f"{prefix}{_text(key)}:")
        else:
            yield _only_pair(f"{prefix}{_text(key)}", value)
