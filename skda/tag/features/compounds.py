"""Each token's contexts, and the compound attributes that join two of them.

``codes[word, property]`` is a value id or -1, and a slot is (property, place among the offsets).
"""

from typing import NamedTuple

import numpy as np

from skda._kernels import inline_kernel, inner_kernel, kernel, lean_kernel
from skda.corpus import offsets_from
from skda.tag.features.attribute_matrix import Entries

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class CompoundTable(NamedTuple):
    """An open-addressing hash table from a compound's key to its place in ``keys``."""

    keys: np.ndarray
    first_attributes: np.ndarray  # of each template, then the end
    buckets: np.ndarray
    shift: np.uint64

    @classmethod
    def build(cls, keys: list[np.ndarray], first_attribute: int) -> CompoundTable:
        starts = offsets_from([len(own) for own in keys])
        bits = int(3 * starts[-1] + 1).bit_length()
        table = cls(
            np.concatenate([np.empty(0, dtype=np.int64), *keys]),
            starts + first_attribute,
            np.full(2**bits, -1, dtype=np.int32),
            np.uint64(64 - bits),
        )
        _fill(table, starts)
        return table


@inline_kernel
def _home(key: int, template: int, shift: np.uint64) -> np.int64:
    return np.int64(
        (np.uint64(key) + (np.uint64(template) << np.uint64(56))) * _GOLDEN_RATIO >> shift
    )


@kernel
def _fill(table: CompoundTable, starts: np.ndarray) -> None:
    keys, _, buckets, shift = table
    for template in range(len(starts) - 1):
        for place in range(starts[template], starts[template + 1]):
            bucket = _home(keys[place], template, shift)
            while buckets[bucket] >= 0:
                bucket = (bucket + 1) & (len(buckets) - 1)
            buckets[bucket] = place


@kernel
def context_ids(
    ids: np.ndarray, sentences: np.ndarray, offsets: np.ndarray, n_words: int
) -> np.ndarray:
    """word × n_offsets + the offset's place; the word ``n_words`` lies beyond the sentence."""
    contexts = np.empty((len(ids), len(offsets)), dtype=np.int32)
    for sentence in range(len(sentences) - 1):
        first, end = sentences[sentence], sentences[sentence + 1]
        for token in range(first, end):
            for place in range(len(offsets)):
                other = token + offsets[place]
                word = ids[other] if first <= other < end else n_words
                contexts[token, place] = word * len(offsets) + place
    return contexts


@lean_kernel
def list_contexts(
    codes: np.ndarray,
    amounts: np.ndarray,
    properties: np.ndarray,
    first_attributes: np.ndarray,
    starts: np.ndarray,
    out: Entries,
) -> int:
    """Write each context's known attributes, and return their number.

    The one-slot templates of the offset at ``place`` are those from ``starts[place]``.
    """
    bounds, attributes, values = out
    n, n_offsets = 0, len(starts) - 1
    for word in range(len(codes)):
        for place in range(n_offsets):
            for template in range(starts[place], starts[place + 1]):
                code = codes[word, properties[template]]
                attributes[n] = first_attributes[template] + code
                if len(values):
                    values[n] = amounts[word, properties[template]]
                n += code >= 0
            bounds[word * n_offsets + place + 1] = n
    return n


@inner_kernel
def _keys(contexts: np.ndarray, codes: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """Two value ids packed in one number, which is negative if either is missing."""
    keys, n_offsets = np.empty(len(contexts), dtype=np.int64), np.uint32(contexts.shape[1])
    for token in range(len(contexts)):
        first = codes[np.uint32(contexts[token, slots[0, 1]]) // n_offsets, slots[0, 0]]
        second = codes[np.uint32(contexts[token, slots[1, 1]]) // n_offsets, slots[1, 0]]
        keys[token] = np.int64(first) << 32 | np.int64(second)
    return keys


@kernel
def compound_keys(contexts: np.ndarray, codes: np.ndarray, slots: np.ndarray) -> np.ndarray:
    """One template's distinct keys, in order of appearance.

    Most occur once, so a pass over the corpus then reads their weights in order.
    """
    keys, n_keys, bits = _keys(contexts, codes, slots), 0, 1
    while 1 << bits < 2 * len(keys):
        bits += 1
    buckets = np.empty(1 << bits, dtype=np.int32)
    for bucket in range(len(buckets)):  # np.full takes long to compile
        buckets[bucket] = -1
    for key in keys:
        bucket = _home(key, 0, np.uint64(64 - bits))
        while buckets[bucket] >= 0 and keys[buckets[bucket]] != key:
            bucket = (bucket + 1) & (len(buckets) - 1)
        if key >= 0 and buckets[bucket] < 0:
            buckets[bucket], keys[n_keys] = n_keys, key
            n_keys += 1
    return keys[:n_keys].copy()


@kernel
def find_keys(wanted: np.ndarray, table: CompoundTable, template: int) -> np.ndarray:
    """The attribute of each of one template's keys, or -1."""
    keys, first_attributes, buckets, shift = table
    found, base = np.empty(len(wanted), dtype=np.int32), first_attributes[0]
    start, end = first_attributes[template] - base, first_attributes[template + 1] - base
    # Two passes, so that the first one's misses of the cache overlap in time.
    for i in range(len(wanted)):
        found[i] = buckets[np.uint64(_home(wanted[i], template, shift))]
    for i in range(len(wanted)):
        key, place = wanted[i], found[i]
        bucket = _home(key, template, shift)
        while place >= 0 and not (keys[np.uint32(place)] == key and start <= place < end):
            bucket = (bucket + 1) & (len(buckets) - 1)
            place = buckets[bucket]
        found[i] = base + place if place >= 0 else -1
    return found


@kernel
def find_compounds(
    contexts: np.ndarray, codes: np.ndarray, slots: np.ndarray, table: CompoundTable
) -> tuple[np.ndarray, np.ndarray]:
    """The bounds and attributes of each token's known compounds."""
    n_tokens, n_templates = len(contexts), len(slots)
    found = np.empty(n_tokens * n_templates, dtype=np.int32)
    for template in range(n_templates):
        own = find_keys(_keys(contexts, codes, slots[template]), table, template)
        for token in range(n_tokens):
            found[token * n_templates + template] = own[token]
    bounds, n_found = np.empty(n_tokens + 1, dtype=np.int64), 0
    bounds[0] = 0
    for token in range(n_tokens):
        for at in range(token * n_templates, (token + 1) * n_templates):
            found[n_found] = found[at]
            n_found += found[at] >= 0
        bounds[token + 1] = n_found
    return bounds, found[:n_found]
