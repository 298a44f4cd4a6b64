"""Documents with both their tags and their entities, from a recogniser or from any tagger."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from skda.corpus import (
    Corpus,
    Spans,
    are_span_tags,
    encode_tags,
    find_spans,
    index_of,
    line_starts,
    look_up,
    span_positions,
    write_spans,
)
from skda.entities.candidates import likely_spans_in
from skda.entities.rescoring import default_weights, span_codes, with_cues
from skda.entities.segmented import Segmented, flat_spans, take_spans, token_spans, with_types
from skda.io import limits


class Tagged(NamedTuple):
    """Documents, their sentences' tags and, if they were asked for, their entities."""

    documents: Segmented
    tags: Corpus
    entities: Sequence | None

    def tag_lists(self) -> list[list]:
        """Each document's tags."""
        return list(Corpus(self.tags.words, self.tags.ids, self.documents.offsets))


def split_lines(tokenizer: Any, texts: Sequence[str]) -> Segmented:
    """Texts as a tagger of sentences reads them: a line is a sentence, unless it is wrapped."""
    breaks = list(map(line_starts, texts))
    return Segmented.of(texts, tokenizer.locate(texts), breaks, limits.SENTENCE_TOKENS)


def with_spans(documents: Segmented, rows: Sequence) -> Tagged:
    """Documents tagged with some spans of characters; of those that overlap, the longest."""
    spans = flat_spans(token_spans(documents.tokens, [row or () for row in rows])[0])
    documents = documents.joined_at(spans)
    return Tagged(documents, write_spans(spans, documents.sentences.offsets, "IOB2"), rows)


def with_tags(tagger: Any, documents: Segmented, least_score: float | None) -> Tagged:
    """A tagger's tags. Given a least score, also the entities that reach it; the rest are O."""
    sentences = documents.sentences
    tags = encode_tags(tagger.predict(list(sentences)) if len(sentences) else [])
    if least_score is None or not are_span_tags([*tags.words, *getattr(tagger, "classes_", ())]):
        return Tagged(documents, tags, None)
    spans = find_spans(tags)
    scores = _scores(tagger, documents, spans)
    if (is_doubtful := scores < least_score).any():
        ids = tags.ids.copy()
        ids[span_positions(take_spans(spans, is_doubtful))] = len(tags.words)
        tags = Corpus([*tags.words, "O"], ids, tags.offsets)
    entities = documents.entities(take_spans(spans, ~is_doubtful), scores[~is_doubtful])
    return Tagged(documents, tags, entities)


def _scores(tagger: Any, documents: Segmented, spans: Spans) -> np.ndarray:
    candidates = with_cues(documents, *likely_spans_in(tagger, documents.sentences))
    wanted = span_codes(with_types(spans, candidates.spans.types)).tolist()
    places = look_up(wanted, index_of(span_codes(candidates.spans).tolist()))
    return np.append(candidates.scores(default_weights()), 0)[places]
