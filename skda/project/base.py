"""What the cross-language taggers share."""

from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import check_is_fitted

from skda.corpus.coded import Corpus, object_array
from skda.corpus.spans import rewrite_tags, split_tag
from skda.tag import CRFTagger
from skda.tag.base import TaggerMixin
from skda.tag.container import SentenceFeatures

_PREFIXES = {"IO": "I", "IOB1": "BI", "IOB2": "BI", "BIOES": "BEIS"}


class CrossLanguageTagger(TaggerMixin, BaseEstimator):
    """A CRF for target sentences, which learns in IOB2 and answers in the source's scheme."""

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

    def __getstate__(self) -> dict[str, Any]:
        """Once fitted, what is saved is what prediction needs: no source tagger, and no text."""
        state = {
            k: v for k, v in super().__getstate__().items() if k not in ("_projected", "labels_")
        }
        return state | {"source_tagger": None} if "crf_" in state else state

    def __reduce__(self) -> tuple:
        """Unlike a model file, a pickle or a copy keeps every parameter, and so can be refitted."""
        return type(self), (), self.__getstate__() | {"source_tagger": self.source_tagger}

    def _decode(self, X: Any, fixed_tags: Corpus | None = None) -> np.ndarray:
        features = self._features(X)
        tags = self.crf_.predict_coded(features, fixed_tags)
        if self.scheme_ not in (None, "IOB2"):
            tags = rewrite_tags(tags, str(self.scheme_))
        return object_array(list(tags))

    def _features(self, X: Any) -> SentenceFeatures:
        check_is_fitted(self, "crf_")
        return self._describe(Corpus.from_sentences(X).without_columns())

    def _describe(self, text: Corpus) -> SentenceFeatures:
        raise NotImplementedError

    def _fit_crf(self, features: SentenceFeatures, tags: Corpus, scheme: str | None) -> None:
        crf = self.crf or CRFTagger(c2=2.0, max_iter=40, tol=0.01, n_jobs=self.n_jobs)
        if self.crf is None and scheme is not None:
            crf.set_params(c2=1.0, margin=3.0, all_possible_states="frequent")
        self.crf_, self.scheme_ = clone(crf).fit(features, tags), scheme
        names = set(self.crf_.classes_)
        if scheme is not None:
            types = {split_tag(tag)[1] for tag in names - {"O"}}
            names = {"O", *(f"{p}-{t}".rstrip("-") for t in types for p in _PREFIXES[scheme])}
        self.classes_ = object_array(sorted(names, key=str))
