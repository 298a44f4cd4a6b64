"""What all taggers share."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.utils import Tags

from skda.corpus import (
    Corpus,
    are_span_tags,
    check_span_spelling,
    encode_tags,
    object_array,
    row_totals,
    sentence_weights,
)
from skda.domains import DomainAwareMixin, in_target
from skda.io import limits
from skda.metrics import tagging_score
from skda.tag.features.container import SentenceFeatures


class TaggerMixin(DomainAwareMixin):
    """``score`` for an estimator with ``predict`` and ``classes_``. List it first."""

    classes_: np.ndarray
    predict: Any

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Span F1 for span tags, else token accuracy, over the tokens whose tag is known."""
        return tagging_score(y, self.predict(X), self.classes_.tolist(), sample_weight)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.target_tags.required = True
        tags.input_tags.two_d_array = False
        return tags


class MarginalsMixin(TaggerMixin):
    """``predict_marginals`` for a tagger with ``marginal_matrix``."""

    marginal_matrix: Any

    def predict_marginals(self, X: Any, *arguments: Any, **options: Any) -> np.ndarray:
        """For each sentence, a list of each token's ``{tag: probability}``.

        Further arguments are those of ``marginal_matrix``.
        """
        features = SentenceFeatures.of(X)
        marginals = self.marginal_matrix(features, *arguments, **options)
        return marginal_dicts(features.corpus, self.classes_.tolist(), marginals)


def marginal_dicts(text: Corpus, tags: list, marginals: np.ndarray) -> np.ndarray:
    """For each sentence, a list of each token's ``{tag: probability}``."""
    return text.split(object_array([dict(zip(tags, p, strict=True)) for p in marginals.tolist()]))


class FitOnlyMixin:
    """Leaves out of a fitted model's file the parameters that only ``fit`` reads."""

    _fit_only: tuple[str, ...]

    def __getstate__(self) -> dict[str, Any]:
        state: Any = super().__getstate__()
        return state | dict.fromkeys(self._fit_only) if hasattr(self, "classes_") else state

    def __reduce__(self) -> tuple:
        """Unlike a model file, a pickle or a copy keeps every parameter, and so can be refitted."""
        kept = {name: getattr(self, name) for name in self._fit_only}
        return _blank, (type(self),), self.__getstate__() | kept


def _blank(kind: type) -> Any:
    return object.__new__(kind)


def checked_tags(y: Any, lengths: np.ndarray) -> Corpus:
    """A ``fit``'s tag lists, coded, unless they look like a mistake."""
    tags = encode_tags(y, lengths)
    check_span_spelling(tags.words)
    if tags.words and "O" not in tags.words and are_span_tags(tags.words):
        known = row_totals(tags.offsets, tags.ids >= 0)
        if tags.lengths[known > 0].sum() > 1.25 * known.sum():
            raise ValueError(
                "No token is tagged O, so every token would become an entity: an unknown tag (_ or "
                "None) may be any. Tag the tokens outside entities O, in some sentences at least."
            )
    if len(tags.words) > limits.LABELS:
        raise ValueError(
            f"There are {len(tags.words):,} distinct tags, and the limit is "
            f"{limits.LABELS:,}. Check that y holds tags and not words."
        )
    return tags


class Examples(NamedTuple):
    """Sentences, their tags and their weights."""

    features: SentenceFeatures
    tags: Corpus
    weights: np.ndarray

    @classmethod
    def checked(cls, X: Any, y: Any, sample_weight: Any) -> Examples:
        """A ``fit``'s arguments, if there is something to learn from them."""
        features = SentenceFeatures.of(X)
        tags = checked_tags(y, features.corpus.lengths)
        examples = cls(features, tags, sentence_weights(sample_weight, len(tags)))
        if not examples.usable().any():
            raise ValueError(
                "No sentence has a known tag and a weight above zero: there is nothing to learn."
            )
        return examples

    def with_known_tags(self) -> np.ndarray:
        return row_totals(self.tags.offsets, self.tags.ids >= 0) > 0

    def usable(self) -> np.ndarray:
        """Which sentences have a weight and a known tag."""
        return self.with_known_tags() & (self.weights > 0)

    def by_domain(self, sample_domain: Any) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        """Which sentences are the target's, and the usable ones of each domain that has some.

        The source is 0 and the target 1.
        """
        known = self.with_known_tags()
        target = ~known if sample_domain is None else in_target(sample_domain, len(known))
        usable = self.usable()
        groups = (np.flatnonzero(usable & side) for side in (~target, target))
        return target, {domain: rows for domain, rows in enumerate(groups) if len(rows)}

    def take(self, rows: np.ndarray) -> Examples:
        """The sentences under a mask."""
        if rows.all():
            return self
        return Examples(self.features[rows], self.tags[rows].compact(), self.weights[rows])
