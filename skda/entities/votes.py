"""One set of labels for raw text, from the votes of several teachers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.frozen import FrozenEstimator

from skda.corpus import Corpus, Spans, encode_tags, select_rows, span_positions, write_spans
from skda.entities.candidates import likely_spans_in
from skda.entities.expansion import expanded
from skda.entities.rescoring import span_codes
from skda.entities.segmented import (
    Segmented,
    checked_spans,
    disjoint,
    joined_spans,
    take_spans,
    token_spans,
)
from skda.tag import NgramDenoiser, WordListTagger

_ACCEPTED, _DOUBTED = 0.5, 0.25


class Vote(NamedTuple):
    """A teacher's spans, and its belief in each. It is against any other span of their types."""

    spans: Spans
    chances: np.ndarray


def thawed(teacher: Any) -> Any:
    return teacher.estimator if isinstance(teacher, FrozenEstimator) else teacher


def merged_lists(teachers: Sequence) -> WordListTagger | None:
    """All the word lists among some teachers."""
    names: dict[str, list[str]] = {}
    for teacher in map(thawed, teachers):
        if isinstance(teacher, WordListTagger):
            for kind, listed in teacher.fit().names.items():
                names.setdefault(kind, []).extend(listed)
    return WordListTagger(names) if names else None


def ask(teacher: Any, documents: Segmented, rows: np.ndarray) -> Vote:
    """A model's or a function's vote on some sentences; spans count tokens of those alone."""
    teacher = thawed(teacher)
    takes_documents = getattr(teacher, "takes_documents", False)
    if hasattr(teacher, "predict") and not takes_documents:
        return Vote(*likely_spans_in(teacher, documents.sentences[rows].compact()))
    if not (takes_documents or callable(teacher)):
        raise ValueError(
            "A teacher is a WordListTagger, a fitted tagger or EntityRecognizer, or a function "
            f"from a text to its spans; not a {type(teacher).__name__}."
        )
    asked = np.unique(documents.sentence_documents()[rows]).tolist()
    texts = [documents.texts[row] for row in asked]
    found: list = [()] * len(documents.texts)
    answers = teacher.predict(texts) if takes_documents else map(teacher, texts)
    for row, text, answer in zip(asked, texts, answers, strict=True):
        found[row] = checked_spans(answer, text, row)
    spans = within(token_spans(documents.tokens, found)[0], documents.sentences, rows)
    return Vote(spans, np.ones(len(spans.starts)))


def within(spans: Spans, sentences: Corpus, rows: np.ndarray) -> Spans:
    """The spans inside some sentences, counted in the tokens of just those."""
    positions = select_rows(sentences.offsets, rows)[0]
    starts, ends = np.searchsorted(positions, [spans.starts, spans.ends])
    is_whole = (ends - starts == spans.ends - spans.starts) & (starts < ends)
    return take_spans(spans._replace(starts=starts, ends=ends), is_whole)


def ask_lists(lists: WordListTagger, sentences: Corpus, rows: np.ndarray, known: set) -> Vote:
    """The listed names in some sentences, and names like them where no model knows the type."""
    listed = _in_usual_case(sentences, lists.find(sentences))
    wanted = [at for at, kind in enumerate(listed.types) if kind not in known]
    sure, doubtful = (within(part, sentences, rows) for part in expanded(sentences, listed, wanted))
    doubtful = take_spans(doubtful, ~np.isin(span_codes(doubtful), span_codes(sure)))
    chances = np.repeat([1, _DOUBTED], [len(sure.starts), len(doubtful.starts)])
    return Vote(joined_spans([sure, doubtful]), chances)


def _in_usual_case(sentences: Corpus, listed: Spans) -> Spans:
    """Where a type's names mostly have a capital, "will" is not "Will"."""
    words = sentences.ids[listed.starts]
    is_lower = np.array([sentences.words[word].islower() for word in words], dtype=bool)
    # Distinct words are counted, so that one common word does not decide.
    first = np.unique(words, return_index=True)[1]
    n_words, n_lower = (
        np.bincount(listed.kinds[first], weights, len(listed.types))
        for weights in (None, is_lower[first])
    )
    return take_spans(listed, ~(is_lower & (4 * n_lower <= n_words)[listed.kinds]))


def agreed_tags(sentences: Corpus, votes: list[Vote], listed: Vote | None) -> Corpus:
    """The spans that half of those who know their type believe in, as denoised tags.

    A list votes only for what it finds. Tokens in a span that falls just short stay unknown.
    """
    given = votes + ([] if listed is None else [listed])
    pooled = joined_spans([vote.spans for vote in given])
    chances = np.concatenate([vote.chances for vote in given])
    places, groups = np.unique(np.column_stack(pooled[:3]), axis=0, return_inverse=True)
    spans = Spans(*places.T, pooled.types)  # type: ignore[call-arg]
    n_knowing = np.array([sum(kind in v.spans.types for v in votes) for kind in spans.types], int)
    n_voters = n_knowing[spans.kinds]
    n_voters[groups[sum(len(vote.chances) for vote in votes) :]] += 1
    shares = np.bincount(groups, chances, len(places)) / n_voters
    accepted = take_spans(spans, shares >= _ACCEPTED)
    lengths = accepted.ends - accepted.starts
    accepted = take_spans(
        accepted, disjoint(accepted, shares[shares >= _ACCEPTED] + 1e-6 * lengths)
    )
    unknown = np.zeros(len(sentences.ids), dtype=bool)
    unknown[span_positions(take_spans(spans, shares >= _DOUBTED))] = True
    unknown[span_positions(accepted)] = False
    tags = write_spans(accepted, sentences.offsets, "IOB2", unknown)
    if not len(accepted.starts):
        return tags
    return encode_tags(NgramDenoiser().fit(sentences, list(tags)).labels_)
