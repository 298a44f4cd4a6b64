"""The record of what a denoiser changed, and why."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from skda.corpus import UNKNOWN, Corpus, Spans, object_array, offsets_from, rows_at, span_positions
from skda.tag.denoise.tokens import Outcome
from skda.tag.denoise.votes import Poll

_STEPS_TO_NEIGHBOURS = np.array([-1, 0, -2, 1])


class Change(NamedTuple):
    """Tokens ``start:end`` of a sentence, whose label went from ``old`` to ``new``.

    A label is a tag or, where tags mark spans, a type or ``"O"``; ``None`` is unknown. ``votes``
    has each label's share, and ``neighbours`` some nearby n-grams that carry the winning one.
    """

    sentence: int
    start: int
    end: int
    text: str
    old: Any
    new: Any
    votes: dict[Any, float]
    neighbours: list[str]


def record_changes(
    poll: Poll, text: Corpus, outcome: Outcome, names: list, breaks: np.ndarray | None
) -> dict[str, Any]:
    """The changes as arrays, which cost little until someone reads them.

    Adjacent tokens with the same change are one, except at ``breaks``; without it, never.
    """
    old, new = poll.voters.labels, outcome.labels
    changed = np.flatnonzero(old != new)
    opens = np.ones(len(changed), dtype=bool)
    if breaks is not None:
        opens = breaks[changed] | (old[changed] != old[changed - 1])
        opens |= new[changed] != new[changed - 1]
    runs = np.flatnonzero(opens)
    starts, lengths = changed[runs], np.diff(runs, append=len(changed))
    votes = np.add.reduceat(outcome.votes, runs) / lengths[:, None]
    winners = np.where(new[starts] == UNKNOWN, votes.argmax(axis=1), new[starts])
    rows = rows_at(text.offsets, starts)
    neighbours = _supporters(poll, starts, winners).ravel()
    homes = rows_at(text.offsets, neighbours)
    first = np.maximum(neighbours + min([0, *poll.offsets]), text.offsets[homes])
    last = np.minimum(neighbours + max([0, *poll.offsets]) + 1, text.offsets[homes + 1])
    return {
        "names": names,
        "sentences": rows,
        "starts": starts - text.offsets[rows],
        "texts": _excerpts(text, starts, starts + lengths),
        "old": old[starts],
        "new": new[starts],
        "votes": votes.astype(np.float16),
        "neighbours": _excerpts(text, first, np.where(neighbours < 0, first, last)),
    }


def list_changes(record: dict[str, Any]) -> list[Change]:
    """Read a record."""
    names = [*record["names"], None]
    n_grams = np.array(list(map(" ".join, record["neighbours"])), dtype=object)
    columns = zip(
        *(record[name].tolist() for name in ("sentences", "starts", "old", "new")),
        _largest_first(record["names"], record["votes"]),
        record["texts"],
        n_grams.reshape(-1, len(_STEPS_TO_NEIGHBOURS)).tolist(),
        strict=True,
    )
    return [
        Change(
            row,
            start,
            start + len(words),
            " ".join(words),
            names[old],
            names[new],
            votes,
            [n_gram for n_gram in dict.fromkeys(near) if n_gram],
        )
        for row, start, old, new, votes, words, near in columns
    ]


def _largest_first(names: list, votes: np.ndarray) -> list[dict[Any, float]]:
    percents = np.rint(votes.astype(np.float32) * 100).astype(np.int64)
    rows, labels = np.nonzero(percents)
    found = percents[rows, labels]
    order = np.argsort(rows * 101 - found, kind="stable")
    items = zip(
        object_array(names)[labels[order]].tolist(), (found[order] / 100).tolist(), strict=True
    )
    return [dict(islice(items, n)) for n in np.count_nonzero(percents, axis=1).tolist()]


def _supporters(poll: Poll, tokens: np.ndarray, winners: np.ndarray) -> np.ndarray:
    """For each token, the nearest ones in key order that carry its winning label, or -1."""
    order = poll.in_context.found.order
    ranks = np.empty(len(order), dtype=np.int64)
    ranks[order] = np.arange(len(order))
    by_label = np.sort(poll.voters.labels.astype(np.int64) * len(order) + ranks)
    at = np.searchsorted(by_label, winners.astype(np.int64) * len(order) + ranks[tokens])
    near = by_label[(at[:, None] + _STEPS_TO_NEIGHBOURS).clip(0, len(order) - 1)]
    labels, near_ranks = np.divmod(near, len(order))
    return np.where(labels == winners[:, None], order[near_ranks], -1)


def _excerpts(text: Corpus, starts: np.ndarray, ends: np.ndarray) -> Corpus:
    positions = span_positions(Spans(starts, ends, starts, []))
    return Corpus(text.words, text.ids[positions], offsets_from(ends - starts)).compact()
