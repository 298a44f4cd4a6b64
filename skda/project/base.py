"""What the cross-language taggers share."""

from collections.abc import Collection
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from skda.corpus import (
    Corpus,
    index_of,
    look_up,
    object_array,
    prefixes_of,
    rewrite_tags,
    split_tag,
)
from skda.tag import CRFTagger, FitOnlyMixin, SentenceFeatures, TaggerMixin


class CrossLanguageTagger(FitOnlyMixin, TaggerMixin, BaseEstimator):
    """A CRF for target sentences, which learns in IOB2 and answers in the source's scheme."""

    _fit_only = ("source_tagger",)
    source_tagger: Any
    crf: Any
    n_jobs: int | None
    crf_: CRFTagger
    scheme_: str | None

    def predict(self, X: Any) -> np.ndarray:
        """A tag list for each target-language token list, in a 1-D object array."""
        return self._decode(X)

    def predict_marginals(self, X: Any) -> np.ndarray:
        """For each sentence, a list of each token's ``{tag: probability}``; span tags in IOB2."""
        features = self._features(X)
        return self.crf_.predict_marginals(features)

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Span F1 or token accuracy on tagged target sentences, which are not ``fit``'s pairs."""
        if y is None or _holds_pairs(X):
            raise ValueError(
                f"{type(self).__name__} is fitted on sentence pairs, but scored on tagged target "
                "sentences. Give a search scoring=lambda model, *_: model.score(sentences, tags) "
                "and cv=ShuffleSplit(1, test_size=1)."
            )
        return super().score(X, y, sample_weight)

    def __getstate__(self) -> dict[str, Any]:
        """Prediction needs none of the training text."""
        return {
            k: v for k, v in super().__getstate__().items() if k not in ("_projected", "labels_")
        }

    def _decode(self, X: Any, fixed_tags: Corpus | None = None) -> np.ndarray:
        check_is_fitted(self, "classes_")
        tags = self._best_tags(Corpus.from_sentences(X), fixed_tags)
        if self.scheme_ not in (None, "IOB2"):
            tags = rewrite_tags(tags, str(self.scheme_))
        return object_array(list(tags))

    def _best_tags(self, text: Corpus, fixed_tags: Corpus | None = None) -> Corpus:
        if fixed_tags is not None:
            learned = self.crf_.classes_.tolist()
            places = fixed_tags.translate(look_up(fixed_tags.words, index_of(learned)))
            fixed_tags = Corpus(learned, places, fixed_tags.offsets)
        return self.crf_.predict_coded(self._features(text), fixed_tags)

    def _features(self, X: Any) -> SentenceFeatures:
        check_is_fitted(self, "crf_")
        return self._describe(Corpus.from_sentences(X).without_columns())

    def _describe(self, text: Corpus) -> SentenceFeatures:
        raise NotImplementedError

    def _fit_crf(self, features: SentenceFeatures, tags: Corpus, scheme: str | None) -> None:
        crf = self.crf or CRFTagger(c2=2.0, max_iter=40, tol=0.01, n_jobs=self.n_jobs)
        if self.crf is None and scheme is not None:
            crf.set_params(margin=3.0, all_possible_states="frequent")
        self.crf_ = clone(crf).fit(features, tags)
        self._name_tags(set(self.crf_.classes_), scheme)

    def _name_tags(self, names: set, scheme: str | None) -> None:
        self.scheme_ = scheme
        if scheme is not None:
            types = {split_tag(tag)[1] for tag in names - {"O"}}
            names = {"O", *(f"{p}-{t}".rstrip("-") for t in types for p in prefixes_of(scheme))}
        self.classes_ = object_array(sorted(names, key=str))


def _holds_pairs(X: Any) -> bool:
    first = next(iter(X), None) if isinstance(X, Collection) else None
    return isinstance(first, tuple | list) and any(isinstance(side, list) for side in first)
