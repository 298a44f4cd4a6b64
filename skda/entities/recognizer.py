"""Named entities in whole documents."""

import warnings
from collections.abc import Sequence
from copy import deepcopy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import Tags, check_scalar, get_tags

import skda
from skda._checks import check_finite, check_fitted, row_weights
from skda.corpus import is_missing, object_array
from skda.domains import DomainAwareMixin, check_same_length, row_roles
from skda.entities.candidates import likely_spans_in
from skda.entities.rescoring import with_cues
from skda.entities.segmented import (
    Segmented,
    checked_spans,
    disjoint,
    flat_spans,
    take_spans,
    token_spans,
)
from skda.entities.splitting import Splitter
from skda.entities.training import Training
from skda.entities.votes import merged_lists
from skda.metrics import entity_outcomes, micro_f1
from skda.tag import FitOnlyMixin


class EntityRecognizer(FitOnlyMixin, DomainAwareMixin, MetaEstimatorMixin, BaseEstimator):
    """Find named entities in whole documents, with their offsets and probabilities.

    Documents are split into sentences and tokens for a tagger. A second pass weighs each span
    that the tagger finds at all likely against what the rest of the document says of the same
    name. That pass is fitted on held-out predictions, so its scores are calibrated.

    Of annotated spans that overlap, the longest is learnt. One that ends inside a token is
    widened to it. A warning counts both kinds.

    Parameters
    ----------
    tagger : tagger, default=None
        Takes token lists; ``None`` is ``make_tagger()``. It is cloned and fitted, unless frozen.
    teachers : sequence, default=()
        Sources of weak labels for the unlabelled documents: a ``WordListTagger``, a fitted
        tagger or recogniser, or a function from a text to its spans. Their votes are pooled and
        denoised. Word lists become features too; other teachers stay out of the model's file.
    tokenizer : Tokenizer or callable, default=None
        Used as it is. By default text is split at all punctuation, and unspaced scripts into
        words or, if the spans cut across those, into characters.
    threshold : float, default=0.35
        The least score of an entity. F1 is highest somewhat below 0.5.
    cv : int, default=3
        The folds that fit the second pass, each of which trains the tagger's last step again.
        With 0, or under 30 spans, it keeps its default weights.
    random_state : int, default=0

    Attributes
    ----------
    tagger_ : tagger
    splitter_ : Splitter
    classes_ : ndarray of shape (n_types,)
        The types of entity.
    weights_ : ndarray
        Of the second pass.
    span_counts_ : dict
        How many spans were ``"given"``, ``"widened"`` and ``"left out"``, and how many the
        teachers added, ``"taught"``.

    Examples
    --------
    >>> texts = ["Ada left Oslo. Ben stayed.", "Then Ben left Lima."]
    >>> spans = [[(0, 3, "PER"), (9, 13, "LOC"), (15, 18, "PER")], [(5, 8, "PER"), (14, 18, "LOC")]]
    >>> model = EntityRecognizer().fit(texts * 3, spans * 3)
    >>> [entity[:4] for entity in model.predict(["Ben left Oslo."])[0]]
    [(0, 3, 'PER', 'Ben'), (9, 13, 'LOC', 'Oslo')]
    """

    takes_documents = True
    _fit_only = ("teachers",)

    def __init__(
        self,
        tagger: Any = None,
        *,
        teachers: Sequence = (),
        tokenizer: Any = None,
        threshold: float = 0.35,
        cv: int = 3,
        random_state: Any = 0,
    ) -> None:
        self.tagger = tagger
        self.teachers = teachers
        self.tokenizer = tokenizer
        self.threshold = threshold
        self.cv = cv
        self.random_state = random_state

    def __sklearn_clone__(self) -> EntityRecognizer:
        # Teachers and the tokeniser are used as they are, so a clone must not unfit them.
        kept = {"teachers": self.teachers, "tokenizer": self.tokenizer}
        others = {k: v for k, v in self.get_params(deep=False).items() if k not in kept}
        twin = type(self)(**{k: clone(v, safe=False) for k, v in others.items()}, **kept)
        if hasattr(self, "_metadata_request"):
            twin._metadata_request = deepcopy(self._metadata_request)
        return twin

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, sample_domain: Any = None
    ) -> Self:
        """Learn from annotated and raw documents.

        Parameters
        ----------
        X : sequence of str
        y : sequence, default=None
            For each document a list of ``(start, end, type)`` in characters, or ``None`` if it
            is raw text. An empty list says that it has no entity.
        sample_weight : array-like of shape (n_documents,), default=None
        sample_domain : array-like of shape (n_documents,), default=None
            Negative for target documents. Without it, the unlabelled ones are the target.
        """
        check_finite(self.threshold, "threshold", at_most=1)
        check_scalar(self.cv, "cv", Integral, min_val=0)
        if not isinstance(self.teachers or (), list | tuple):
            raise ValueError("teachers must be a list, even of one.")
        texts = _texts(X)
        rows = _span_lists(texts, [None] * len(texts) if y is None else y)
        roles = row_roles(rows, sample_domain)
        given = [row or () for row in rows]
        self.splitter_ = Splitter.to_suit(texts, given, self.tokenizer)
        documents = self.splitter_.split(texts)
        spans, is_exact = token_spans(documents.tokens, given)
        gold = flat_spans(spans)
        weights = row_weights(sample_weight, len(texts), "sample_weight")
        training = Training(documents, gold, roles, weights, self.random_state)

        tagger = self._unfitted_tagger()
        n_taught = 0
        if isinstance(tagger, FrozenEstimator) or not get_tags(tagger).requires_fit:
            if self.teachers:
                raise ValueError("This tagger is not trained, so it cannot have teachers.")
            self.tagger_ = tagger
            self.weights_ = training.second_pass(tagger, None if self.cv else 0)
        else:
            if self.teachers:
                n_taught = training.teach(self.teachers, tagger)
            self.tagger_ = training.fit(tagger)
            self.weights_ = training.second_pass(self.tagger_, self.cv)
        self.classes_ = object_array(training.types_of(self.tagger_))
        self.span_counts_ = {
            "given": len(is_exact),
            "widened": int((~is_exact & (spans.starts < spans.ends)).sum()),
            "left out": len(is_exact) - len(gold.starts),
            "taught": n_taught,
        }
        _warn_of_changes(self.span_counts_)
        return self

    def predict(self, X: Any) -> np.ndarray:
        """For each document, a list of ``Entity(start, end, type, text, score)`` in order."""
        check_fitted(self, "classes_")
        return self.entities_in(self.splitter_.split(_texts(X)))

    def entities_in(self, documents: Segmented) -> np.ndarray:
        """As ``predict``, for documents that ``splitter_`` has split."""
        candidates = with_cues(documents, *likely_spans_in(self.tagger_, documents.sentences))
        scores = candidates.scores(self.weights_)
        is_likely = scores >= self.threshold
        spans, scores = take_spans(candidates.spans, is_likely), scores[is_likely]
        kept = disjoint(spans, scores)
        return object_array(documents.entities(take_spans(spans, kept), scores[kept]))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """F1 over the annotated documents' own spans, which must match in type and both ends."""
        texts = _texts(X)
        rows = _span_lists(texts, y)
        known = [at for at, row in enumerate(rows) if row is not None]
        if not known:
            raise ValueError("No document is annotated, so there is nothing to score against.")
        sides = [rows[at] for at in known], list(self.predict([texts[at] for at in known]))
        weights = row_weights(sample_weight, len(texts), "sample_weight")[known]
        return float(micro_f1(weights @ entity_outcomes(sides).counts(0)))

    def _unfitted_tagger(self) -> Any:
        tagger = (
            skda.make_tagger(random_state=self.random_state) if self.tagger is None else self.tagger
        )
        tagger = clone(tagger)
        if (lists := merged_lists(self.teachers or ())) and not isinstance(tagger, FrozenEstimator):
            unset = [name for name, value in tagger.get_params().items() if value is None]
            tagger.set_params(**{name: lists for name in unset if name.endswith("word_lists")})
        return tagger

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.string = False, True
        return tags


def _texts(X: Any) -> list[str]:
    if isinstance(X, str | bytes):
        raise ValueError("X must be a list of documents, not one string.")
    if getattr(X, "ndim", 1) != 1:
        raise ValueError("X must have one string a row. Give just the column of text.")
    texts = list(X)
    for row, text in enumerate(texts):
        if not isinstance(text, str):
            raise ValueError(
                f"Each document must be a string, but row {row} is a {type(text).__name__}. "
                "For token lists, use a tagger such as make_tagger()."
            )
    return texts


def _span_lists(texts: list[str], y: Any) -> list:
    rows = list(y)
    check_same_length(texts, rows)
    return [
        None if is_missing(spans) else checked_spans(spans, text, row)
        for row, (text, spans) in enumerate(zip(texts, rows, strict=True))
    ]


def _warn_of_changes(counts: dict[str, int]) -> None:
    changes = {
        "widened": "end inside a token, and were widened to it",
        "left out": "overlap a longer one or cover no token, and were left out of training",
    }
    if told := [f"{counts[key]:,} {what}" for key, what in changes.items() if counts[key]]:
        warnings.warn(f"Of {counts['given']:,} spans, {'; '.join(told)}.", stacklevel=3)
