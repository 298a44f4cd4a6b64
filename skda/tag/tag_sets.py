"""How far a source's tags mean what a target's do."""

import numpy as np

from skda.corpus.coded import Corpus, index_of, look_up
from skda.corpus.spans import are_span_tags, find_spans, split_tag

_EVIDENCE = 5  # tokens
_OUTSIDE = "O"


def kinds_of(tags: Corpus) -> Corpus:
    """Span tags without their prefixes; other tags as they are."""
    if not are_span_tags(tags.words):
        return tags
    return tags.rename(tag if tag == _OUTSIDE else split_tag(tag)[1] for tag in tags.words)


def shared_kinds(guessed: Corpus, target: Corpus) -> set:
    """The source's kinds of tag that hold in the target; none if the two sets mostly differ.

    ``guessed`` is a source tagger's output on the target's labelled sentences. A kind holds
    unless those show it to mean something else. One that they merely lack holds too, so long as
    they use no kind of their own: a few sentences cannot show every tag.
    """
    guessed, target = kinds_of(guessed), kinds_of(target)
    known = target.ids >= 0
    table = np.zeros((len(guessed.words), len(target.words)), dtype=int)
    np.add.at(table, (guessed.ids[known], target.ids[known]), 1)
    informative = np.array([kind != _OUTSIDE for kind in target.words])
    is_subset = set(target.words) <= set(guessed.words)
    shared = set()
    same = look_up(guessed.words, index_of(target.words))
    for kind, counts, own in zip(guessed.words, table, same, strict=True):
        if own < 0:
            holds = is_subset and counts.sum() < _EVIDENCE
        else:
            holds = counts[informative].max(initial=0) < max(_EVIDENCE, 2 * counts[own])
        if holds:
            shared.add(kind)
    totals = table.sum(axis=0) * informative
    covered = totals[[kind in shared for kind in target.words]].sum()
    return shared if 2 * covered >= totals.sum() else set()


def shows_every_length(tags: Corpus) -> bool:
    """Whether all but the rarest span types occur one token long and at least three long.

    A tagger cannot use a BIOES tag that it never saw, whereas IOB2's two tags spell any length.
    """
    spans = find_spans(tags)
    lengths = spans.ends - spans.starts
    complete = np.intersect1d(spans.kinds[lengths == 1], spans.kinds[lengths >= 3])
    return bool(np.isin(spans.kinds, complete).sum() >= 0.98 * len(lengths))


def only_kinds(tags: Corpus, kinds: set) -> Corpus:
    """The same tags, but unknown where their kind is not listed."""
    own = kinds_of(tags)
    kept = own.translate(np.array([kind in kinds for kind in own.words])) == 1
    return Corpus(tags.words, np.where(kept, tags.ids, -1).astype(np.int32), tags.offsets)
