"""Direct transfer through word clusters that two languages share."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.utils import check_random_state, check_scalar

from skda.corpus import Corpus, digest, encode, shared_words
from skda.project.base import CrossLanguageTagger
from skda.project.bitext import read_bitext
from skda.project.casing import in_lower_case
from skda.project.glossing import best_partners
from skda.project.sampling import most_telling
from skda.tag import SentenceFeatures, TokenFeatures, fit_representation, shapes
from skda.words import clusters_to_suit

_CASED_SHARE = 0.2
_PATH_LENGTHS = (6, 10, None)


class ClusterTransferTagger(CrossLanguageTagger):
    """Täckström et al.'s direct transfer, the baseline for ``ProjectionTagger``.

    Each target word takes the cluster of the source words that it is most often linked to, or
    else that of the source word spelled like it. A CRF that sees only clusters and word shapes
    is trained on source text and applied to the target.

    Parameters
    ----------
    source_tagger : tagger, default=None
        As for ``ProjectionTagger``. The CRF learns from its tags for the pairs' source side,
        unless ``fit`` is given labelled source text.
    aligner : WordAligner, default=None
    clusters : BrownClusters, default=None
        Of source words; cloned and fitted unless frozen.
    crf : CRFTagger, default=None
    max_tokens : int, default=400_000
        The most tokens that the CRF is trained on.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None

    Attributes
    ----------
    paths_ : dict of str to str
        Each target word's path in the source clusters.
    uses_shapes_ : bool
        False where the target script has no letter case.
    crf_ : CRFTagger
    classes_ : ndarray of shape (n_tags,)

    References
    ----------
    Täckström, McDonald and Uszkoreit (2012). "Cross-lingual Word Clusters for Direct Transfer of
    Linguistic Structure". NAACL.

    Examples
    --------
    >>> pairs = [(["dogs", "run"], ["perros", "corren"]), (["run"], ["corren"])] * 20
    >>> tagger = ClusterTransferTagger().fit(pairs, [["NOUN", "VERB"], ["VERB"]] * 20)
    >>> tagger.predict([["perros", "corren"]])[0]
    ['NOUN', 'VERB']
    """

    def __init__(
        self,
        source_tagger: Any = None,
        *,
        aligner: Any = None,
        clusters: Any = None,
        crf: Any = None,
        max_tokens: int = 400_000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.source_tagger = source_tagger
        self.aligner = aligner
        self.clusters = clusters
        self.crf = crf
        self.max_tokens = max_tokens
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: Any = None, *, links: Any = None, labeled: tuple | None = None
    ) -> Self:
        """Learn from pairs of token lists; the arguments are ``ProjectionTagger.fit``'s."""
        check_scalar(self.max_tokens, "max_tokens", Integral, min_val=1)
        bitext = read_bitext(self, X, y, links, labeled, None, needs_tags=False)
        source, target, ends = bitext.source, bitext.target, bitext.ends
        text = Corpus.concatenate([source, bitext.labeled])
        clusters = fit_representation(self.clusters or clusters_to_suit(text), text)
        paths, cluster_of = encode(clusters.paths_of(source.words))
        linked = target.ids[ends.target], cluster_of[source.ids[ends.source]]
        best, times = best_partners(*linked, (len(target.words), len(paths)))
        source_paths = dict(zip(text.words, clusters.paths_of(text.words), strict=True))
        self.paths_ = source_paths | {
            target.words[word]: paths[best[word]] for word in np.flatnonzero(times).tolist()
        }
        self._rare = self.paths_.keys() - shared_words(text) - set(shared_words(target))
        tagged = (bitext.labeled, bitext.labels) if bitext.labels.words else (source, bitext.tags)
        text, tags = most_telling(*tagged, self.max_tokens, check_random_state(self.random_state))
        # A tagger that has learnt to trust capitals finds no names in a script without them.
        self.uses_shapes_ = bool(in_lower_case(target).mean() > _CASED_SHARE)
        described = self._without_words(text.compact(), source_paths)
        self.features_ = TokenFeatures(affix_length=0).fit(described)
        self._fit_crf(self.features_.transform(described), tags, bitext.scheme)
        return self

    def _saved_state(self) -> dict[str, Any]:
        state = self.__getstate__()
        if (rare := state.pop("_rare", None)) is not None:
            paths = ((digest(w) if w in rare else w, path) for w, path in self.paths_.items())
            state["paths_"] = dict(sorted(paths))
        return state

    def _describe(self, text: Corpus) -> SentenceFeatures:
        return self.features_.transform(self._without_words(text, self.paths_))

    def _without_words(self, text: Corpus, paths: dict[str, str]) -> Corpus:
        """Each token as its shape, with its cluster at several depths as extra columns."""
        forms = shapes(text.words) if self.uses_shapes_ else [""] * len(text.words)
        found = (paths[w] if w in paths else paths.get(digest(w), "") for w in text.words)
        return text.rename(
            (form, *(path[:length] for length in _PATH_LENGTHS))
            for path, form in zip(found, forms, strict=True)
        )
