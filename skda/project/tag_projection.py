"""Carrying tags over word links."""

from typing import Any, NamedTuple

import numpy as np

from skda.corpus import (
    UNKNOWN,
    Corpus,
    Spans,
    detect_scheme,
    encode_tags,
    find_spans,
    object_array,
    offsets_from,
    span_positions,
    write_spans,
)
from skda.project.align.pairs import Links, Pairs

_LONGEST_GAP = 4
_OUTSIDE = -2


class Ends(NamedTuple):
    """Each link's position among all the source tokens, and among all the target tokens."""

    source: np.ndarray
    target: np.ndarray


def project_tags(pairs: Any, tags: Any, links: Any, *, whole_spans: bool = True) -> np.ndarray:
    """Give target tokens the tags of the source tokens that they are linked to.

    A tag is ``None`` where a token has no link, or links that disagree.

    Parameters
    ----------
    pairs : sequence of (source tokens, target tokens)
    tags : sequence of tag lists
        The source sentences' tags. Span tags come back in the same scheme.
    links : sequence
        For each pair a list of ``(i, j)``, or a string such as ``"0-0 2-1"``: source position
        first, counting from 0.
    whole_spans : bool, default=True
        Whether a span covers everything from its first linked target token to its last. It is
        unknown if that takes in a token linked elsewhere, or more than 4 without links.
        Otherwise each token takes its own link's type. Other tags always go token by token.

    Returns
    -------
    ndarray of object, shape (n_pairs,)
        A tag list for each target sentence.

    Examples
    --------
    >>> pair = (["World", "Cup", "ends"], ["la", "Copa", "del", "Mundo", "acaba"])
    >>> project_tags([pair], [["B-MISC", "I-MISC", "O"]], ["0-3 1-1 2-4"])[0]
    [None, 'B-MISC', 'I-MISC', 'I-MISC', 'O']
    """
    pairs = Pairs.from_pairs(pairs)
    coded = encode_tags(tags, pairs.source.lengths)
    ends = Ends(*Links.from_lists(links).positions(pairs))
    scheme = detect_scheme(coded)
    if scheme is None:
        return object_array(list(project_token_tags(coded, ends, pairs.target.offsets)))
    owners = project_span_numbers(coded, ends, len(pairs.target.ids))
    spans = find_spans(coded)
    projected, unknown = (whole if whole_spans else piecewise)(spans, owners)
    return object_array(list(write_spans(projected, pairs.target.offsets, scheme, unknown)))


def agreed(values: np.ndarray, ends: Ends, n_target: int) -> np.ndarray:
    """For each target token, the value that all its linked source tokens have, or -1."""
    offered = values[ends.source]
    result = np.full(n_target, UNKNOWN, dtype=values.dtype)
    result[ends.target] = offered
    result[ends.target[result[ends.target] != offered]] = UNKNOWN
    return result


def project_token_tags(tags: Corpus, ends: Ends, offsets: np.ndarray) -> Corpus:
    """Target tags, token by token."""
    return encode_tags(Corpus(tags.words, agreed(tags.ids, ends, offsets[-1]), offsets))


def project_span_numbers(tags: Corpus, ends: Ends, n_target: int) -> np.ndarray:
    """The number of the source span that each target token is linked to; -2 for O, -1 unknown."""
    spans = find_spans(tags)
    owners = np.where(tags.ids == UNKNOWN, UNKNOWN, _OUTSIDE)
    owners[span_positions(spans)] = np.repeat(
        np.arange(len(spans.starts)), spans.ends - spans.starts
    )
    return agreed(owners, ends, n_target)


def piecewise(spans: Spans, owners: np.ndarray) -> tuple[Spans, np.ndarray]:
    """A target span for each run of tokens with one owner, and the mask of unknown tokens."""
    edges = np.diff(owners, prepend=UNKNOWN, append=UNKNOWN) != 0
    starts = np.flatnonzero(edges[:-1] & (owners >= 0))
    ends = np.flatnonzero(edges[1:] & (owners >= 0)) + 1
    return Spans(starts, ends, spans.kinds[owners[starts]], spans.types), owners == UNKNOWN


def whole(spans: Spans, owners: np.ndarray) -> tuple[Spans, np.ndarray]:
    """One target span for each source span that holds together, and the unknown tokens."""
    inside = np.flatnonzero(owners >= 0)
    numbers, first, n_own = np.unique(owners[inside], return_index=True, return_counts=True)
    last = np.zeros(len(spans.starts), dtype=np.int64)
    np.maximum.at(last, owners[inside], inside)
    starts, ends = inside[first], last[numbers] + 1
    linked_before = offsets_from(owners != UNKNOWN)
    sound = linked_before[ends] - linked_before[starts] == n_own
    sound &= ends - starts - n_own <= _LONGEST_GAP
    kept = np.flatnonzero(sound)[np.argsort(starts[sound])]
    projected = Spans(starts[kept], ends[kept], spans.kinds[numbers[kept]], spans.types)
    unknown = owners != _OUTSIDE
    unknown[span_positions(projected)] = False
    return projected, unknown
