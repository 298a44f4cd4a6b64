"""Tag schemes, and the spans that tags stand for."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from skda.corpus.coded import UNKNOWN, Corpus, index_of, look_up, object_array, offsets_from
from skda.corpus.tags import encode_tags, is_missing

# Each scheme's prefixes for a span's first, inner and last token, and for a span of one token.
# IOB1 also has B, for a span that touches another of its type.
_SPELLINGS = {
    "IO": "IIII",
    "IOB1": "IIII",
    "IOB2": "BIIB",
    "BIOES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
}
SCHEMES = tuple(_SPELLINGS)
SCHEMES_WITH_ENDS = ("BIOES", "BILOU", "BMES")
_O, _B, _I, _E, _S, _UNKNOWN = range(6)
_ROLES = {"O": _O, "B": _B, "I": _I, "M": _I, "E": _E, "L": _E, "S": _S, "U": _S}
_TYPED = tuple(f"{prefix}-" for prefix in _ROLES if prefix != "O")


class Spans(NamedTuple):
    """Spans in order, over a corpus's flat positions; ``kinds`` are places in ``types``."""

    starts: np.ndarray
    ends: np.ndarray
    kinds: np.ndarray
    types: list[str]


def split_tag(tag: str) -> tuple[str, str]:
    """A span tag's prefix and type: ``B-Gene-product`` gives ``B`` and ``Gene-product``."""
    return tag[0], tag[2:]


def plain_tag(tag: str, scheme: str | None) -> str:
    """What a tag becomes in a scheme that says no more than its own, after no like span."""
    if scheme is None or tag == "O":
        return tag
    return _SPELLINGS[scheme][_ROLES[tag[0]] - _B] + tag[1:]


def prefixes_of(scheme: str) -> set[str]:
    """The letters with which a scheme's tags begin, other than ``O``."""
    return set(_SPELLINGS[scheme] + "B" * (scheme == "IOB1"))


def are_span_tags(tags: Sequence) -> bool:
    """Whether a tag set marks spans. Parts of speech that include ``O`` or ``S`` do not."""
    if _are_untyped(tags):
        return "B" in tags and ("I" in tags or "E" in tags or {"L", "U"} <= set(tags))
    typed = [tag for tag in tags if tag not in ("O", "B", "I")]
    return all(isinstance(tag, str) and tag.startswith(_TYPED) for tag in typed)


def _are_untyped(tags: Sequence) -> bool:
    return any(set(tags) <= {"O", *_SPELLINGS[scheme]} for scheme in SCHEMES_WITH_ENDS)


class _Tokens:
    """Each token's prefix and type, beside those of its neighbours in the sentence."""

    def __init__(self, tags: Corpus) -> None:
        if not (are_span_tags(tags.words) or _are_untyped(tags.words)):
            raise ValueError(
                f"Span tags look like O, B-PER or I-PER, but these include {tags.words[:8]}. "
                "For parts of speech, use token accuracy."
            )
        parts = [split_tag(tag) for tag in tags.words]
        self.types = sorted({kind for prefix, kind in parts if prefix != "O"})
        prefixes = [_ROLES[prefix] for prefix, _ in parts]
        self.prefix = np.array([*prefixes, _UNKNOWN], dtype=np.int8)[tags.ids]
        self.inside = (self.prefix != _O) & (self.prefix != _UNKNOWN)
        kinds = tags.translate(look_up([kind for _, kind in parts], index_of(self.types)))
        self.kind = np.where(self.inside, kinds, UNKNOWN)
        first = sentence_starts(tags.offsets)
        self.previous = np.where(first, _O, np.roll(self.prefix, 1))
        self.after_same_type = self.inside & ~first & (self.kind == np.roll(self.kind, 1))
        self.continues = (
            self.after_same_type
            & ((self.prefix == _I) | (self.prefix == _E))
            & ((self.previous == _B) | (self.previous == _I))
        )


def sentence_starts(offsets: np.ndarray) -> np.ndarray:
    """Whether each token is the first of its sentence."""
    first = np.zeros(offsets[-1] + 1, dtype=bool)
    first[offsets] = True
    return first[:-1]


def _before_unknown(tags: Corpus) -> np.ndarray:
    return np.roll((tags.ids == UNKNOWN) & ~sentence_starts(tags.offsets), -1)


def check_span_spelling(tags: Sequence) -> None:
    """Refuse a mistyped tag among span tags, which would make them all count as plain tags."""
    names = [tag for tag in tags if isinstance(tag, str)]
    if not any(tag[:2] == "B-" or tag[:2] == "I-" for tag in names):
        return
    for tag in names:
        meant = "O" if tag.strip() == "0" else tag.strip()[:1].upper() + tag.strip()[1:]
        if meant != tag and (meant == "O" or meant.startswith(_TYPED)):
            raise ValueError(f"The tag {tag!r} stands among span tags. Write it as {meant!r}.")


def without_stray_tags(tags: Corpus, scheme: str | None) -> Corpus:
    """The tags, with those respelled whose prefix belongs to another scheme."""
    if scheme is None:
        return tags
    own = prefixes_of(scheme)
    return encode_tags(tags.rename(t if t[0] in own else plain_tag(t, scheme) for t in tags.words))


def detect_scheme(tags: Corpus) -> str | None:
    """The scheme that coded tags follow, or ``None`` where they mark no spans."""
    if not are_span_tags(tags.words):
        return None
    prefixes = [split_tag(tag)[0] for tag in tags.words]
    # Real files hold a few ill-formed spans, so the majority decides.
    tokens = _Tokens(tags)
    closed = np.isin(tokens.prefix, (_E, _S))
    unclosed = tokens.inside & ~closed & ~np.roll(tokens.continues, -1) & ~_before_unknown(tags)
    if closed.sum() > unclosed.sum():
        counts = tags.counts()
        return max(SCHEMES_WITH_ENDS, key=lambda s: counts @ np.isin(prefixes, [*_SPELLINGS[s]]))
    if "B" not in prefixes:
        return "IO"
    opening = tokens.prefix[tokens.inside & ~tokens.after_same_type & (tokens.previous != _UNKNOWN)]
    return "IOB1" if np.sum(opening == _I) > np.sum(opening == _B) else "IOB2"


def find_spans(tags: Corpus, strict_scheme: str | None = None) -> Spans:
    """Read spans as conlleval does or, given a scheme, only those well formed in it."""
    tokens = _Tokens(tags)
    starts = np.flatnonzero(tokens.inside & ~tokens.continues)
    ends = np.flatnonzero(tokens.inside & ~np.roll(tokens.continues, -1)) + 1
    if strict_scheme is not None:
        _check_scheme(strict_scheme)
        first, last = tokens.prefix[starts], tokens.prefix[ends - 1]
        if strict_scheme == "IOB1":
            # As in seqeval: a needless B is dropped, and a B of another type ends no lone B.
            clashes = (tokens.prefix == _B) & (tokens.previous == _B) & ~tokens.after_same_type
            starts = starts + ((first == _B) & ~tokens.after_same_type[starts])
            well_formed = (starts < ends) & ~np.append(clashes, False)[ends]
        elif strict_scheme in SCHEMES_WITH_ENDS:
            well_formed = (first == _S) | ((first == _B) & (last == _E))
        else:
            well_formed = first == (_B if strict_scheme == "IOB2" else _I)
        starts, ends = starts[well_formed], ends[well_formed]
    return Spans(starts, ends, tokens.kind[starts], tokens.types)


def span_positions(spans: Spans) -> np.ndarray:
    """The flat position of every token inside a span, in order."""
    lengths = spans.ends - spans.starts
    before = offsets_from(lengths)
    return np.repeat(spans.starts - before[:-1], lengths) + np.arange(before[-1])


def write_spans(
    spans: Spans, offsets: np.ndarray, scheme: str, unknown: np.ndarray | None = None
) -> Corpus:
    """Tags for spans that do not overlap; tokens under the mask ``unknown`` get none."""
    _check_scheme(scheme)
    kind = np.zeros(offsets[-1], dtype=np.int32)
    prefix = np.zeros(offsets[-1], dtype=np.int32)
    positions = span_positions(spans)
    kind[positions] = np.repeat(spans.kinds, spans.ends - spans.starts)
    prefix[positions] = _I
    if scheme == "IOB1":
        touching = (np.roll(prefix, 1) == _I) & (np.roll(kind, 1) == kind)
        touching &= ~sentence_starts(offsets)
        prefix[spans.starts[touching[spans.starts]]] = _B
    elif scheme != "IO":
        prefix[spans.starts] = _B
    letters = _SPELLINGS["BIOES"]
    if scheme in SCHEMES_WITH_ENDS:
        letters = _SPELLINGS[scheme]
        prefix[spans.ends - 1] = np.where(spans.ends - spans.starts == 1, _S, _E)
    names = ["O"] + [f"{p}-{name}" if name else p for name in spans.types for p in letters]
    ids = 4 * kind + prefix
    if unknown is not None:
        ids[unknown] = UNKNOWN
    return encode_tags(Corpus(names, ids, offsets))


def rewrite_tags(tags: Corpus, scheme: str) -> Corpus:
    """The same spans in another scheme.

    Partly known tags stay as they are in their own scheme. In another, a tag becomes unknown
    where its new prefix depends on an unknown neighbour.
    """
    unknown = tags.ids == UNKNOWN
    if unknown.any() and scheme != "IO":
        own = detect_scheme(tags)
        if own == scheme or (own in SCHEMES_WITH_ENDS and scheme in SCHEMES_WITH_ENDS):
            return encode_tags(without_stray_tags(tags, scheme))
        tokens = _Tokens(tags)
        if scheme != "IOB1":
            unknown |= (tokens.previous == _UNKNOWN) & np.isin(tokens.prefix, (_I, _E))
        if scheme in SCHEMES_WITH_ENDS:
            unknown |= _before_unknown(tags) & np.isin(tokens.prefix, (_B, _I))
    return write_spans(find_spans(tags), tags.offsets, scheme, unknown)


def convert_tags(y: Any, scheme: str) -> np.ndarray:
    """Rewrite span tags in another scheme, mending ill-formed spans as conlleval reads them.

    Parameters
    ----------
    y : sequence of tag lists
        In any scheme. Unlabelled sentences and unknown tags stay ``None``.
    scheme : {"IO", "IOB1", "IOB2", "BIOES", "BILOU", "BMES"}

    Returns
    -------
    ndarray of object, shape (n_sentences,)

    Examples
    --------
    >>> convert_tags([["I-PER", "I-PER", "O", "I-LOC"]], "BIOES")[0]
    ['B-PER', 'E-PER', 'O', 'S-LOC']
    """
    rows = list(y)
    converted = rewrite_tags(encode_tags(rows), scheme)
    pairs = zip(rows, converted, strict=True)
    return object_array([None if is_missing(old) else new for old, new in pairs])


def allowed_transitions(tags: Sequence, scheme: str | None) -> np.ndarray:
    """Which tag may follow which; the last row is a sentence's start, the last column its end."""
    allowed = np.ones((len(tags) + 1, len(tags) + 1), dtype=bool)
    if scheme in (None, "IO"):
        return allowed
    letters, kind = np.array([*map(split_tag, tags), ("O", "")]).T
    prefix = look_up(letters, _ROLES)
    is_open = np.isin(prefix, (_B, _I))[:, None]
    extends = is_open & (kind[:, None] == kind)
    if scheme == "IOB1":
        return extends | (prefix != _B)
    if scheme == "IOB2":
        return extends | (prefix != _I)
    return np.where(np.isin(prefix, (_I, _E)), extends, ~is_open)


def _check_scheme(scheme: str) -> None:
    if scheme not in SCHEMES:
        raise ValueError(f"The tag scheme must be one of {', '.join(SCHEMES)}, not {scheme!r}.")
