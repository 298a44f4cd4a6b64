"""Training a tagger on documents' sentences, and the second pass on what it says of them."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from skda.corpus import (
    Spans,
    find_spans,
    object_array,
    sample_rows,
    select_rows,
    with_rows,
    write_spans,
)
from skda.domains import Roles, domain_signs, fit_inner, take_rows, takes_parameter
from skda.entities.candidates import as_input, described, likely_spans, span_types
from skda.entities.rescoring import default_weights, fit_weights, span_codes, with_cues
from skda.entities.segmented import (
    Segmented,
    disjoint,
    joined_spans,
    take_spans,
    with_types,
)
from skda.entities.votes import agreed_tags, ask, ask_lists, merged_lists, thawed, within
from skda.tag import WordListTagger

_MOST_TAUGHT_TOKENS = 500_000
_TAUGHT_WEIGHT = 0.3  # beside a sentence that a person labelled
_FEWEST_SPANS, _ENOUGH_SPANS = 30, 3000  # for the second pass
_FEWEST_DOCUMENTS = 12  # for folds of whole documents


class Training:
    """Documents' sentences, and each one's tags, domain and weight."""

    def __init__(
        self, documents: Segmented, gold: Spans, roles: Roles, weights: np.ndarray, seed: Any
    ) -> None:
        self.documents, self.gold, self.seed = documents.joined_at(gold), gold, seed
        self.sentences, rows = self.documents.sentences, self.documents.sentence_documents()
        self.is_gold, self.in_target = roles.labeled[rows], roles.target[rows]
        self.is_labeled, self.weights = self.is_gold.copy(), weights[rows].astype(float)
        self.tags = write_spans(gold, self.sentences.offsets, "IOB2")

    def fit(self, tagger: Any) -> Any:
        """A clone of a tagger, fitted on all sentences."""
        if not len(find_spans(self.tags).starts):
            raise ValueError(
                "No document has a span: there is nothing to learn. Annotate some, or give "
                "teachers that find some in the raw text."
            )
        X = as_input(tagger, self.sentences)
        return self._fit(tagger, X, np.arange(len(self.sentences)))

    def _fit(self, tagger: Any, X: Any, rows: np.ndarray) -> Any:
        tags = object_array(list(self.tags[rows]))
        tags[~self.is_labeled[rows]] = None
        weights = self.weights[rows]
        is_weighted = (weights != 1).any() and takes_parameter(tagger, "sample_weight")
        domains = domain_signs(self.in_target[rows])
        return fit_inner(tagger, X, tags, domains, sample_weight=weights if is_weighted else None)

    def types_of(self, tagger: Any) -> list[str]:
        return span_types(getattr(tagger, "classes_", self.tags.words))

    def teach(self, teachers: Sequence, tagger: Any) -> int:
        """Label raw target sentences by vote; returns the number of spans that this adds.

        Annotations vote too, through a tagger trained on them. Where a teacher brings a type that
        they lack, its spans are added to them.
        """
        raw = np.flatnonzero(~self.is_gold & self.in_target & (self.weights > 0))
        lengths, rng = self.sentences.lengths, check_random_state(self.seed)
        raw = sample_rows(raw, lengths, _MOST_TAUGHT_TOKENS, rng)
        models = [t for t in teachers if not isinstance(thawed(t), WordListTagger)]
        lists, has_gold = merged_lists(teachers), bool(len(self.gold.starts))
        if not len(raw):
            if models or not has_gold:
                raise ValueError(
                    "The teachers have nothing to label. Give raw text, labelled None."
                )
            return 0
        rows = np.union1d(raw, np.flatnonzero(self.is_gold))
        if has_gold:
            models.append(self.fit(tagger))
        votes = [ask(model, self.documents, rows) for model in models]
        known = {kind for vote in votes for kind in vote.spans.types}
        listed = lists and ask_lists(lists, self.sentences, rows, known)
        sentences = self.sentences[rows].compact()
        taught = agreed_tags(sentences, votes, listed)
        is_raw = ~self.is_gold[rows]
        mixed = self._beside_gold(find_spans(taught), rows)
        tags = with_rows(
            write_spans(mixed, sentences.offsets, "IOB2"), np.flatnonzero(is_raw), taught[is_raw]
        )
        self.tags = with_rows(self.tags, rows, tags)
        self.is_labeled[raw] = True
        if has_gold:
            self.weights[raw] *= _TAUGHT_WEIGHT
            # Labelled target rows would outrank the source's, which a person labelled.
            self.in_target[raw] = self.in_target[self.is_gold].any()
        return len(find_spans(self.tags).starts) - len(self.gold.starts)

    def _beside_gold(self, taught: Spans, rows: np.ndarray) -> Spans:
        """The annotated spans of some sentences, and the taught ones of other types."""
        gold = within(self.gold, self.sentences, rows)
        is_new = np.array([kind not in gold.types for kind in taught.types], dtype=bool)
        both = joined_spans([gold, take_spans(taught, is_new[taught.kinds])])
        return take_spans(both, disjoint(both, -np.arange(len(both.starts))))

    def second_pass(self, tagger: Any, n_folds: int | None) -> np.ndarray:
        """Its weights, from held-out predictions; with ``None``, from the tagger's as it is."""
        is_judged = self.is_gold & (self.weights > 0)
        if (is_judged & self.in_target).any():
            is_judged &= self.in_target
        judged = np.flatnonzero(is_judged)
        n_spans = len(within(self.gold, self.sentences, judged).starts)
        if n_folds in (0, 1) or n_spans < _FEWEST_SPANS or len(judged) < 2:
            return default_weights()
        held, parts, chances = zip(*self._held_out(tagger, judged, n_folds), strict=True)
        spans, cues = with_cues(self.documents, joined_spans(parts), np.concatenate(chances))
        is_right = np.isin(span_codes(spans), span_codes(with_types(self.gold, spans.types)))
        is_known = np.isin(spans.starts, np.concatenate(held))
        is_known &= np.isin(spans.types, self.gold.types)[spans.kinds]
        return fit_weights(cues[is_known], is_right[is_known])

    def _held_out(self, tagger: Any, judged: np.ndarray, n_folds: int | None) -> Iterator[tuple]:
        """Each fold's tokens, its likely spans and their chances, until there are enough."""
        rows = np.flatnonzero(self.is_labeled)
        last, X = described(tagger, self.sentences[rows].compact())
        units = np.unique(self.documents.sentence_documents()[judged], return_inverse=True)[1]
        if units[-1] < _FEWEST_DOCUMENTS:
            units = np.arange(len(judged)) * _FEWEST_DOCUMENTS // len(judged)  # runs of sentences
        folds, n_spans = units % (n_folds or 1), 0
        for fold in np.unique(folds):
            is_held = np.isin(rows, judged[folds == fold])
            model = last
            if n_folds and not is_held.all():
                model = self._fit(last, take_rows(X, ~is_held), rows[~is_held])
            positions, offsets = select_rows(self.sentences.offsets, rows[is_held])
            spans, chances = likely_spans(model, take_rows(X, is_held), offsets)
            starts, ends = positions[spans.starts], positions[spans.ends - 1] + 1
            yield positions, spans._replace(starts=starts, ends=ends), chances
            n_spans += int(np.isin(self.gold.starts, positions).sum())
            if n_spans >= _ENOUGH_SPANS:
                return
