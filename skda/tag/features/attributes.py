"""The numbering of a tagger's attributes."""

from functools import cached_property, reduce
from itertools import chain, compress, repeat
from typing import Any

import numpy as np

from skda.corpus import UNKNOWN, Corpus, digest, encode, index_of, look_up, offsets_from
from skda.tag.features.attribute_matrix import ONES, AttributeMatrix, Entries
from skda.tag.features.compounds import (
    CompoundTable,
    compound_keys,
    context_ids,
    find_compounds,
    find_keys,
    list_contexts,
)
from skda.tag.features.container import BOUNDARY, SentenceFeatures, Template, template_name
from skda.tag.features.letters import Affixes
from skda.tag.features.properties import Column, one_by_one
from skda.tag.features.shared_text import SharedText, is_text
from skda.tag.features.token_attributes import TokenAttributes

_NUMBER = ""  # the one value of a numeric property
_MANY_WORDS = 200  # for fewer, affixes are found sooner as strings than as arrays
_Words = tuple[np.ndarray, np.ndarray]  # each word's value ids, and amounts, by property


class _DigestIds(dict[str, int]):
    """Values' ids, where a file has kept only the digests of some."""

    def __missing__(self, value: str | None) -> int:
        return UNKNOWN if value is None else self.get(digest(value), UNKNOWN)


class AttributeIndex:
    """Numbers the attributes of training features, and finds them again in new features.

    The order is: every value of each one-slot template, the value pairs that each compound
    template has met, then the attributes that came with their own names.
    """

    singles: list[Template]
    compounds: list[Template]
    values: dict[str, list[str]]  # by property
    keys: list[np.ndarray]  # by compound: the pairs of value ids, packed
    token_attributes: list[str]  # those that came with their own names
    shared_text: SharedText | None = None  # where the features hide rare text; never saved
    has_digests: bool = False

    def learn(self, features: SentenceFeatures) -> AttributeMatrix:
        """Number the attributes of these features, and return their matrix."""
        corpus, columns = features.described(keep=False)
        self.singles = [t for t in features.templates if len(t) == 1]
        self.singles.sort(key=lambda template: template[0][1])
        self.compounds = [t for t in features.templates if len(t) == 2]
        self.values = {
            name: [value for value in dict.fromkeys(column) if value is not None]
            if not isinstance(column, np.ndarray)
            else [_NUMBER]
            for name, column in one_by_one(columns).items()
        }
        if "word" in self.values:
            self.values["word"] = list(dict.fromkeys([*self.values["word"], BOUNDARY]))
        words, contexts = self._code_words(columns, corpus), self._contexts(corpus)
        self.keys = [compound_keys(contexts, words[0], slots) for slots in self._compound_slots]
        self.shared_text = shared = getattr(features.describer, "shared_text_", None)
        if shared is not None:
            self.keys = [*map(shared.shared_keys, self.compounds, self.keys, repeat(self.values))]
        used = (compress(part.names, _is_used(part)) for part in features.token_attributes)
        self.token_attributes = list(dict.fromkeys(chain.from_iterable(used)))
        return self._assemble(corpus, words, contexts, features.token_attributes)

    def united(self, other: AttributeIndex) -> tuple[AttributeIndex, np.ndarray, np.ndarray]:
        """The union of two indexes with the same templates, and their attributes' places in it."""
        both, new_ids = AttributeIndex(), {}
        both.singles, both.compounds, both.values, both.keys = self.singles, self.compounds, {}, []
        both.shared_text = self.shared_text
        for name, values in self.values.items():
            both.values[name], ids = encode(chain(values, other.values[name]))
            new_ids[name] = ids[len(values) :].astype(np.int64)
        blocks = [(len(self.values[name]), new_ids[name]) for ((name, _),) in self.singles]
        for slots, own, keys in zip(self.compounds, self.keys, other.keys, strict=True):
            first, second = (new_ids[name] for name, _ in slots)
            keys = first[keys >> 32] << 32 | second[keys % 2**32]
            order = np.argsort(own)
            places = np.append(order, -1)[np.searchsorted(own[order], keys)]
            is_new = np.append(own, -1)[places] != keys
            places[is_new] = len(own) + np.arange(is_new.sum())
            both.keys.append(np.append(own, keys[is_new]))
            blocks.append((len(own), places))
        both.token_attributes, ids = encode(chain(self.token_attributes, other.token_attributes))
        blocks.append((len(self.token_attributes), ids[len(self.token_attributes) :]))
        starts = offsets_from([max(n, places.max(initial=-1) + 1) for n, places in blocks])
        moved = [
            (at + np.arange(n), at + ids) for at, (n, ids) in zip(starts, blocks, strict=False)
        ]
        of_self, of_other = map(np.concatenate, zip(*moved, strict=True))
        return both, of_self, of_other

    def for_file(self) -> tuple[AttributeIndex, np.ndarray]:
        """A copy that has digests for rare text and is sorted, and its attributes' places here."""
        saved, new_ids, orders = AttributeIndex(), {}, {}
        saved.singles, saved.compounds, saved.values = self.singles, self.compounds, {}
        saved.has_digests = self.has_digests or self.shared_text is not None
        hidden = self.values if self.shared_text is None else self.shared_text.hidden(self.values)
        for name, values in hidden.items():
            saved.values[name], orders[name] = _sorted(values)
            new_ids[name] = np.argsort(orders[name])
        blocks, saved.keys = [orders[name] for ((name, _),) in self.singles], []
        for ((first, _), (second, _)), keys in zip(self.compounds, self.keys, strict=True):
            keys = new_ids[first][keys >> 32] << 32 | new_ids[second][keys % 2**32]
            blocks.append(np.argsort(keys))
            saved.keys.append(keys[blocks[-1]])
        saved.token_attributes, order = _sorted(self.token_attributes)
        blocks.append(order)
        starts = offsets_from(list(map(len, blocks)))
        return saved, np.concatenate(list(map(np.add, starts[:-1], blocks, strict=True)))

    def matrix(self, features: SentenceFeatures) -> AttributeMatrix:
        """The known attributes of some features."""
        if features.templates != self.singles + self.compounds:
            return self._matrix_by_name(features)
        corpus, columns = features.described()
        return self._assemble(
            corpus,
            self._code_words(columns, corpus),
            self._contexts(corpus),
            features.token_attributes,
        )

    def names(self) -> list[str]:
        """Every attribute's name, as CRFsuite would spell it."""
        names = []
        for template in self.singles:
            name, values = template_name(template), self.values[template[0][0]]
            names += [name] if values == [_NUMBER] else [f"{name}:{value}" for value in values]
        for template, keys in zip(self.compounds, self.keys, strict=True):
            name, (first, second) = template_name(template), (self.values[p] for p, _ in template)
            names += [f"{name}:{first[key >> 32]}|{second[key % 2**32]}" for key in keys.tolist()]
        return names + self.token_attributes

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in AttributeIndex.__annotations__}

    def _saved_state(self) -> dict[str, Any]:
        return self.__getstate__() | {"shared_text": None}

    @cached_property
    def _value_ids(self) -> dict[str, dict]:
        return {
            name: (_DigestIds if self.has_digests and is_text(name) else dict)(index_of(values))
            for name, values in self.values.items()
        }

    @cached_property
    def _affix_tables(self) -> dict[str, CompoundTable]:
        return {}

    @cached_property
    def _places(self) -> dict[str, int]:
        return index_of(self.values)

    @cached_property
    def _offsets(self) -> list[int]:
        return sorted({offset for template in self.singles for _, offset in template})

    def _slots(self, templates: list[Template]) -> list:
        """Templates as places among the properties and the offsets."""
        properties, offsets = self._places, index_of(self._offsets)
        return [[(properties[name], offsets[offset]) for name, offset in t] for t in templates]

    @cached_property
    def _compound_slots(self) -> np.ndarray:
        return np.array(self._slots(self.compounds), dtype=np.int64).reshape(-1, 2, 2)

    @cached_property
    def _single_slots(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each one-slot template's property and first attribute, and where each offset's begin."""
        properties, offsets = np.array(self._slots(self.singles), dtype=int).reshape(-1, 2).T
        sizes = np.array([len(values) for values in self.values.values()], dtype=int)[properties]
        starts = np.searchsorted(offsets, np.arange(len(self._offsets) + 1))
        return properties.copy(), offsets_from(sizes).astype(np.int32), starts

    @cached_property
    def _table(self) -> CompoundTable:
        return CompoundTable.build(self.keys, first_attribute=self._single_slots[1][-1])

    @cached_property
    def _token_attribute_ids(self) -> dict[str, int]:
        first = int(self._table.first_attributes[-1])
        return dict(
            zip(
                self.token_attributes, range(first, first + len(self.token_attributes)), strict=True
            )
        )

    @cached_property
    def _all_ids(self) -> dict[str, int]:
        return index_of(self.names())

    def __len__(self) -> int:
        return int(self._table.first_attributes[-1]) + len(self.token_attributes)

    def _contexts(self, corpus: Corpus) -> np.ndarray:
        offsets = np.array(self._offsets, dtype=np.int64)
        return context_ids(corpus.ids, corpus.offsets, offsets, len(corpus.words))

    def _code_words(self, columns: dict[str, Column], corpus: Corpus) -> _Words:
        """A row for each word, and a last one for what lies beyond a sentence."""
        shape = (len(corpus.words) + 1, len(self.values))
        codes, amounts = np.full(shape, UNKNOWN, dtype=np.int32), np.ones(shape, dtype=np.float32)
        # Strings are coded together, since a call of numpy for each column would slow short texts.
        places, coded = [], []
        for name, column in columns.items():
            if isinstance(column, Affixes) and len(column) >= _MANY_WORDS:
                codes[:-1, self._places[name]] = self._code_affixes(name, column)
            elif not isinstance(column, np.ndarray):
                places.append(self._places[name])
                ids = self._value_ids[name]
                coded.append(
                    map(ids.get, column, repeat(UNKNOWN))
                    if type(ids) is dict
                    else map(ids.__getitem__, column)
                )
            elif _NUMBER in self._value_ids[first := name.format(0) if column.ndim > 1 else name]:
                numbers = column if column.ndim > 1 else column[:, None]
                own = slice(self._places[first], self._places[first] + numbers.shape[1])
                codes[:-1, own], amounts[:-1, own] = np.where(numbers, 0, UNKNOWN), numbers
        found = np.fromiter(chain.from_iterable(coded), np.int32, len(places) * len(corpus.words))
        codes.T[places, :-1] = found.reshape(len(places), len(corpus.words))
        if "word" in self.values:
            codes[-1, self._places["word"]] = self._value_ids["word"][BOUNDARY]
        return codes, amounts

    def _code_affixes(self, name: str, column: Affixes) -> np.ndarray:
        if name not in self._affix_tables:
            self._affix_tables[name] = CompoundTable.build([column.keys_of(self.values[name])], 0)
        codes = find_keys(column.keys, self._affix_tables[name], 0)
        if self.has_digests:
            missed, ids = np.flatnonzero(codes < 0), self._value_ids[name]
            codes[missed] = [ids[column[word]] for word in missed.tolist()]
        return codes

    def _assemble(
        self,
        corpus: Corpus,
        words: _Words,
        contexts: np.ndarray,
        token_attributes: tuple[TokenAttributes, ...],
    ) -> AttributeMatrix:
        parts = [_known_entries(part, self._token_attribute_ids) for part in token_attributes]
        if self.compounds or not parts:
            bounds, found = find_compounds(contexts, words[0], self._compound_slots, self._table)
            parts.append(Entries(bounds, found, ONES))
        own = reduce(Entries.hstack, parts)
        return AttributeMatrix(
            len(self), corpus.offsets, contexts, self._context_entries(*words), own
        )

    def _context_entries(self, codes: np.ndarray, amounts: np.ndarray) -> Entries:
        properties, first_attributes, starts = self._single_slots
        most = len(codes) * len(properties)
        room = Entries(
            np.zeros(len(codes) * len(self._offsets) + 1, dtype=np.int64),
            np.empty(most, dtype=np.int32),
            ONES if (amounts == 1).all() else np.empty(most, dtype=np.float32),
        )
        n = list_contexts(codes, amounts, properties, first_attributes, starts, room)
        return Entries(room.bounds, room.attributes[:n], room.values[:n])

    def _matrix_by_name(self, features: SentenceFeatures) -> AttributeMatrix:
        """For features in another form than the training ones, such as dicts for a container."""
        spelled = features if features.describer is None else SentenceFeatures.of(list(features))
        own = reduce(
            Entries.hstack, (_known_entries(n, self._all_ids) for n in spelled.token_attributes)
        )
        no_contexts = np.empty((len(spelled.corpus.ids), 0), dtype=np.int32)
        nothing = Entries(np.zeros(1, dtype=np.int64), np.empty(0, dtype=np.int32), ONES)
        return AttributeMatrix(len(self), spelled.corpus.offsets, no_contexts, nothing, own)


def _sorted(names: list[str]) -> tuple[list[str], np.ndarray]:
    order = sorted(range(len(names)), key=names.__getitem__)
    return sorted(names), np.array(order, dtype=np.int64)


def _is_used(part: TokenAttributes) -> np.ndarray:
    used = np.zeros(len(part.names), dtype=bool)
    used[part.entries.attributes] = True
    return used


def _known_entries(part: TokenAttributes, ids: dict[str, int]) -> Entries:
    bounds, attributes, values = part.entries
    attributes = look_up(part.names, ids)[attributes]
    if (known := attributes >= 0).all():
        return Entries(bounds, attributes, values)
    values = values[known] if len(values) else ONES
    return Entries(offsets_from(known)[bounds], attributes[known], values)
