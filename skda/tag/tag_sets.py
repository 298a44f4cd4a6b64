"""Two domains' tag sets: how far they agree, and the scheme in which both are learnt."""

from collections.abc import Iterable, Sequence

import numpy as np

from skda.corpus import (
    SCHEMES_WITH_ENDS,
    Corpus,
    are_span_tags,
    detect_scheme,
    find_spans,
    index_of,
    look_up,
    object_array,
    plain_tag,
    rewrite_tags,
    split_tag,
)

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


def show_every_length(label_sets: list[Corpus]) -> bool:
    """Whether all but each set's rarest span types occur one token long and at least three long.

    A tagger cannot use a BIOES tag that it never saw, whereas IOB2's two tags spell any length.
    The target's tagger has the source's tags too, so the source may show a type for it.
    """
    complete: set[str] = set()
    for spans in map(find_spans, label_sets):
        types, lengths = object_array(spans.types)[spans.kinds], spans.ends - spans.starts
        complete |= set(types[lengths == 1]) & set(types[lengths >= 3])
        if sum(map(complete.__contains__, types)) < 0.98 * len(types):
            return False
    return True


def working_tags(label_sets: list[Corpus]) -> tuple[list[str | None], list[Corpus]]:
    """The scheme to predict in for each label set, and the sets in the one scheme to learn."""
    schemes = [detect_scheme(tags) for tags in label_sets]
    written = [*schemes[:-1], schemes[0] if label_sets[-1].words == ["O"] else schemes[-1]]
    # Next to an unknown tag, a change of scheme would lose a known one.
    working = written[-1]
    if working not in (None, *SCHEMES_WITH_ENDS) and all(
        (tags.ids >= 0).all() for tags in label_sets
    ):
        pairs = zip(label_sets, schemes, strict=True)
        spanned = [rewrite_tags(tags, "IOB2") for tags, scheme in pairs if scheme]
        working = "BIOES" if show_every_length(spanned) else "IOB2"
    return written, [
        rewrite_tags(tags, working or scheme) if scheme else tags
        for tags, scheme in zip(label_sets, schemes, strict=True)
    ]


def written_tags(learned: Iterable, scheme: str | None) -> list:
    """The tags that a model of the learnt ones can predict in the user's scheme."""
    tags = {plain_tag(tag, scheme) for tag in learned}
    if scheme == "IOB1":
        tags |= {"B" + tag[1:] for tag in tags if tag != "O"}
    return sorted(tags, key=str)


def written_marginals(marginals: np.ndarray, learned: Sequence, scheme: str | None) -> np.ndarray:
    """Marginals of the learnt tags as those of ``written_tags``; IOB1's ``I-`` includes ``B-``."""
    written = index_of(written_tags(learned, scheme))
    columns = look_up([plain_tag(tag, scheme) for tag in learned], written)
    return marginals @ np.eye(len(written), dtype=np.float32)[columns]


def tags_of_kinds(tags: list, kinds: set) -> list:
    """Those of some tags whose kind is listed."""
    own = kinds_of(Corpus(tags, np.arange(len(tags)), np.array([0, len(tags)])))
    return [tag for tag, kind in zip(tags, own[0], strict=True) if kind in kinds]
