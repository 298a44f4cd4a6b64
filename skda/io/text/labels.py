"""One spelling for labels that people typed in several."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any

from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, warn

SPAN_TAG = re.compile(r"O|[BIESLUM][-_].+", re.IGNORECASE)
# A column of whole numbers with an empty cell is often saved as 1.0, 2.0.
_IDLE_ENDING = re.compile(r"-?\d+\.0+|[\w ]{3,}\.")
_SUFFIXED = re.compile(r"^(.+)[-_]([BIESLU])$")
_DECIMAL = re.compile(r"-?\d+\.\d+")
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))


def label_key(label: Any) -> str:
    """What two spellings of one label or header have in common."""
    text = unicodedata.normalize("NFKC", str(label)).translate(_INVISIBLE)
    key = " ".join(text.casefold().replace("i\u0307", "i").split()).removeprefix("__label__")
    return key.partition(".")[0] if _IDLE_ENDING.fullmatch(key) else key


def common_spellings(counts: Mapping[Any, int]) -> dict:
    """Map each label to the most frequent of those that differ from it in case or spacing."""
    best: dict = {}
    for label, _ in Counter(counts).most_common():
        best.setdefault(label_key(label), label)
    return {label: best[label_key(label)] for label in counts}


def refuse_doubtful(counts: Mapping[str, int], spelling: Mapping[str, str], path: FilePath) -> None:
    """Refuse to merge what may be distinct codes: ``IT`` and ``it``, or ``250`` and ``250.0``."""
    changed = [label for label in counts if spelling[label] != label]
    # Numbers that a program wrote have one length of zeros, and a careless typist slips anywhere.
    decimals = [label.partition(".")[2] for label in counts if _DECIMAL.fullmatch(label)]
    has_codes = len(set(map(len, decimals))) > 1
    is_careless = len(counts) == 2 or any(len(y) > 2 and not _DECIMAL.fullmatch(y) for y in changed)
    for label in changed:
        usual = spelling[label]
        is_number = _DECIMAL.fullmatch(label) or _DECIMAL.fullmatch(usual)
        is_frequent = 4 * counts[label] >= counts[usual] and usual in (label.upper(), label.lower())
        if has_codes if is_number else is_frequent and not is_careless:
            raise InputError(
                path,
                f"the labels {usual!r} and {label!r} may be one class or two. Give --exact-labels "
                "to keep every spelling apart, or --merge-labels.",
            )


def common_tag_spellings(counts: Mapping[str, int]) -> dict[str, str]:
    """The same for tags. A span's tag is spelled as ``B-PER``, and its type one way."""
    prefixed = {tag: _SUFFIXED.sub(r"\2-\1", tag) for tag in counts}
    if all(map(SPAN_TAG.fullmatch, counts)) or "O" not in counts:
        prefixed = {tag: tag for tag in counts}
    if len(counts) > 1 and all(map(SPAN_TAG.fullmatch, prefixed.values())):
        types: Counter = Counter()
        for tag, count in counts.items():
            types[prefixed[tag][2:]] += count
        spelling = common_spellings(types)
        return {
            tag: f"{new[0].upper()}-{spelling[new[2:]]}".removesuffix("-")
            for tag, new in prefixed.items()
        }
    # Tag sets of single letters tell ``n`` from ``N``.
    return {tag: new if len(tag) > 1 else tag for tag, new in common_spellings(counts).items()}


def stray_tag(counts: Mapping[str, int]) -> str | None:
    """A plain tag among span tags, which would turn them all into plain ones."""
    plain = [tag for tag in counts if not SPAN_TAG.fullmatch(tag) and tag not in ("B", "I")]
    n_spans = sum(n for tag, n in counts.items() if tag[1:] and SPAN_TAG.fullmatch(tag))
    # A zero for every O is as common as O would be.
    n_plain = sum(counts[tag] for tag in plain if tag != "0")
    return plain[0] if plain and n_spans > n_plain else None


def check_spellings(spelling: Mapping, path: FilePath, option: str, remedy: str = "") -> bool:
    """Refuse too many labels, warn of those that are respelled, and say whether any is."""
    if len(set(spelling.values())) > limits.LABELS:
        problem = f"it is past the limit of {limits.LABELS:,} distinct labels. Is {option} right?"
        raise InputError(path, problem)
    changes = [f"{old!r} as {new!r}" for old, new in spelling.items() if old != new]
    if changes:
        more = f" and {len(changes) - 5} more" if len(changes) > 5 else ""
        warn(path, f"read {', '.join(changes[:5])}{more}.{remedy}")
    return bool(changes)
