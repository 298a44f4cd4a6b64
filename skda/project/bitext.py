"""What a cross-language tagger learns from: tagged source text, linked to its translation."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import get_tags

from skda.corpus import (
    UNKNOWN,
    Corpus,
    detect_scheme,
    encode_tags,
    object_array,
    rewrite_tags,
    with_rows,
)
from skda.domains import fit_inner, has_label
from skda.project.align.aligner import WordAligner
from skda.project.align.pairs import Links, Pairs
from skda.project.casing import capitalises_nouns
from skda.project.sides import check_sides, words_learnt_by
from skda.project.source_tags import tag_with, without_doubts
from skda.project.tag_projection import Ends


class Bitext(NamedTuple):
    """Span tags are in IOB2 here, and ``scheme`` is the one that they came in.

    ``labeled`` is source text with the user's own tags, and ``raw`` is untranslated target text.
    """

    source: Corpus
    target: Corpus
    tags: Corpus
    ends: Ends
    labeled: Corpus
    labels: Corpus
    raw: Corpus
    scheme: str | None
    source_tagger: Any


def read_bitext(
    model: Any,
    X: Any,
    y: Any,
    links: Any,
    labeled: tuple | None,
    unlabeled: Any,
    needs_tags: bool = True,
) -> Bitext:
    """Check the arguments of a model's ``fit``, then tag and align whatever is not given.

    Without ``needs_tags``, the pairs are left untagged if there is labelled source text.
    """
    pairs = Pairs.from_pairs(X)
    translated = (pairs.source.lengths > 0) & (pairs.target.lengths > 0)
    if not translated.any():
        raise ValueError("No pair has tokens on both sides, so there is nothing to project.")
    ends = None if links is None else Ends(*Links.from_lists(links).positions(pairs))
    if ends is not None and not len(ends.source):
        raise ValueError("The links are empty. Leave them out to have the pairs aligned.")
    raw = Corpus.from_sentences(() if unlabeled is None else unlabeled).without_columns()
    target = pairs.target.without_columns()
    raw = Corpus.concatenate([target[pairs.source.lengths == 0].compact(), raw])

    given = np.zeros(len(pairs), dtype=bool) if y is None else has_label(y)
    tags = encode_tags([None] * len(pairs) if y is None else y, pairs.source.lengths)
    text = Corpus.from_sentences(() if labeled is None else labeled[0])
    labels = encode_tags(() if labeled is None else labeled[1], text.lengths)
    text = Corpus.concatenate([pairs.source[given].compact(), text])
    labels = encode_tags(Corpus.concatenate([tags[given], labels]))

    untagged = np.flatnonzero(translated & ~given)
    to_tag = pairs[untagged]
    check_sides(to_tag, text.without_columns().words, "the labelled text")

    needs_tags = needs_tags or not labels.words
    tagger = _fit_source_tagger(model.source_tagger, text, labels) if needs_tags else None
    if needs_tags and untagged.size:
        if tagger is None:
            raise ValueError(f"Pair {untagged[0]} has no tags in y, so a source_tagger is needed.")
        check_sides(to_tag, words_learnt_by(tagger), "the source tagger")
        tags = with_rows(tags, untagged, tag_with(tagger, to_tag.source))
    if ends is None:
        aligner = model.aligner or WordAligner(
            "one-to-one", random_state=model.random_state, n_jobs=model.n_jobs
        )
        ends = Ends(*_align(clone(aligner).fit(pairs), pairs).positions(pairs))
    if not np.any((tags.ids[ends.source] != UNKNOWN) | (not needs_tags)):
        raise ValueError(
            "No tagged word could be linked. Check that row by row the pairs translate each other."
        )
    scheme = _common_scheme(tags if needs_tags else labels, labels)
    if scheme is not None:
        tags, labels = rewrite_tags(tags, "IOB2"), rewrite_tags(labels, "IOB2")
    source, text = pairs.source.without_columns(), text.without_columns()
    # The doubtful names are the rare ones, which must be learnt if capitals do not show them.
    if scheme and needs_tags and untagged.size and not capitalises_nouns(source, target, ends):
        tags = with_rows(tags, untagged, without_doubts(tagger, to_tag.source, tags[untagged]))
    return Bitext(source, target, tags, ends, text, labels, raw, scheme, tagger)


def _common_scheme(tags: Corpus, labels: Corpus) -> str | None:
    if tags.words == ["O"]:
        raise ValueError(
            "Every source word is tagged O, so there is nothing to project. "
            "Check that the source side comes first, in the source tagger's language."
        )
    scheme = detect_scheme(tags)
    if set(labels.words) - {"O"} and (scheme is None) != (detect_scheme(labels) is None):
        raise ValueError(
            f"The labelled text has tags such as {labels.words[:3]}, but the source tagger "
            f"gives {tags.words[:3]}. Both must be of one task."
        )
    return scheme


def _fit_source_tagger(tagger: Any, text: Corpus, labels: Corpus) -> Any:
    if tagger is None or isinstance(tagger, FrozenEstimator):
        return tagger
    if hasattr(tagger, "__sklearn_tags__") and not get_tags(tagger).requires_fit:
        return tagger
    if not labels.words:
        raise ValueError(
            "source_tagger is cloned and fitted, but there are no tags to fit it on. Pass "
            "labeled=(sentences, tags), or wrap a fitted tagger in sklearn.frozen.FrozenEstimator."
        )
    return fit_inner(tagger, object_array(list(text)), object_array(list(labels)))


def _align(aligner: Any, pairs: Pairs) -> Links:
    if hasattr(aligner, "align"):
        return aligner.align(pairs)
    return Links.from_lists(aligner.transform(list(pairs)))
