"""Mending noisy tags by the votes of like n-grams."""

from functools import cached_property
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, MetaEstimatorMixin
from sklearn.utils import check_scalar
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from skda._caches import CachesMixin
from skda._checks import check_finite
from skda._threads import thread_map
from skda.corpus import (
    UNKNOWN,
    Corpus,
    detect_scheme,
    encode_tags,
    find_spans,
    object_array,
    sentence_starts,
    sentence_weights,
    with_rows,
    write_spans,
)
from skda.domains import call_inner, fit_inner, inner_has, row_roles
from skda.metrics import tagging_score
from skda.tag.base import TaggerMixin, checked_tags
from skda.tag.denoise.changes import Change, list_changes, record_changes
from skda.tag.denoise.codes import lower_forced_capitals, path_codes, token_shapes, vector_codes
from skda.tag.denoise.noise import suited_threshold
from skda.tag.denoise.spans import decide_spans, type_labels
from skda.tag.denoise.tokens import Rules, decide_tokens
from skda.tag.denoise.votes import Poll, Voters
from skda.tag.features.token_features import fit_representation
from skda.words import clusters_to_suit

_ACTIONS = ("relabel", "unknown")
_VOTES = ("pooled", "paper")


class NgramDenoiser(TaggerMixin, CachesMixin, MetaEstimatorMixin, BaseEstimator):
    """Mend noisy tags by the votes of tokens in like n-grams, then fit a tagger on them.

    A token never votes for itself. Where tags mark spans, the votes decide each span's extent
    and then its type, and the result is well formed in the scheme that came in. Unlabelled
    rows serve as raw text for the clusters and vectors.

    Parameters
    ----------
    estimator : tagger, default=None
        Takes token lists; a clone is fitted on ``labels_``.
    clusters : BrownClusters, default=None
        Cloned and fitted on all rows, unless frozen. With neither clusters nor vectors, up to
        1,000 clusters are fitted, fewer on a small corpus.
    vectors : WordVectors, default=None
        Likewise; a second representation, or the only one.
    n : int, default=3
        The n-gram's length, 1 to 7.
    k : int, default=30
        How many neighbours vote.
    threshold : float or "auto", default="auto"
        The share of the votes that another label must exceed. "auto" goes from 1 down to 0.5
        as the labels look noisier, so that clean labels are left nearly alone.
    action : {"relabel", "unknown"}, default="relabel"
        Whether an outvoted tag becomes the winner, or ``None``.
    fill_unknown : bool, default=False
        Whether unknown tags in labelled sentences take a winning label too.
    other_words : float, default=0.33
        What the votes of other words weigh, where ``k`` votes of the token's own word weigh 1.
        Raise it where a word tends to be wrong every time.
    exact : bool, default=False
        Whether only identical n-grams vote, with no clusters or vectors: a baseline.
    vote : {"pooled", "paper"}, default="pooled"
        "paper" is Yu and Zhao's vote alone: each token's tag is decided by its ``k`` nearest
        n-grams of clusters, with no ballots by word, shape or spelling and no rules for spans.
    n_jobs : int, default=None
        Threads; by default every core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of object, shape (n_sentences,)
        The mended tag lists; ``None`` for an unlabelled row.
    changes_ : list of Change
        Named tuples of ``sentence, start, end, text, old, new, votes, neighbours``.
    threshold_ : float
        The threshold used; the lower one, if source and target rows have their own.
    estimator_ : tagger, optional

    References
    ----------
    Yu Mo and Zhao Tiejun (2015). "Noise Removing based on N-gram Representations and its
    Applications to Cross-Lingual Projection".

    Examples
    --------
    >>> X = [["we", "saw", "Rome", "today"]] * 9
    >>> y = [["O", "O", "B-LOC", "O"]] * 8 + [["O", "O", "O", "O"]]
    >>> denoiser = NgramDenoiser(threshold=0.6).fit(X, y)
    >>> denoiser.labels_[8]
    ['O', 'O', 'B-LOC', 'O']
    >>> denoiser.changes_[0][:6]
    (8, 2, 3, 'Rome', 'O', 'LOC')
    """

    def __init__(
        self,
        estimator: Any = None,
        clusters: Any = None,
        vectors: Any = None,
        *,
        n: int = 3,
        k: int = 30,
        threshold: float | str = "auto",
        action: str = "relabel",
        fill_unknown: bool = False,
        other_words: float = 0.33,
        exact: bool = False,
        vote: str = "pooled",
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.clusters = clusters
        self.vectors = vectors
        self.n = n
        self.k = k
        self.threshold = threshold
        self.action = action
        self.fill_unknown = fill_unknown
        self.other_words = other_words
        self.exact = exact
        self.vote = vote
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> Self:
        """Mend the tags, then fit the estimator, if any.

        Parameters
        ----------
        X : sequence of token lists
        y : sequence of tag lists
            ``None`` for an unknown tag, or for a sentence without tags.
        sample_weight : array-like of shape (n_sentences,), default=None
            Weighs a sentence's votes, and is passed on.
        sample_domain : array-like of shape (n_sentences,), default=None
            Is passed on. Source and target rows are mended apart, as their tag sets may differ.
        """
        self._check_parameters()
        rows = X if isinstance(X, str) or hasattr(X, "__len__") else list(X)
        text = Corpus.from_sentences(rows).without_columns()
        tags = checked_tags(y, text.lengths)
        if not tags.words:
            raise ValueError("No sentence has a known tag: there is nothing to denoise.")
        weights = sentence_weights(sample_weight, len(text))
        roles = row_roles(y, sample_domain)
        models = self._fit_representations(text)
        parts = [np.flatnonzero(roles.labeled & (roles.target == side)) for side in (False, True)]
        parts = [part for part in parts if np.any(tags[part].ids != UNKNOWN)]
        mended = [
            self._mend(text[p].compact(), encode_tags(tags[p]), weights[p], models) for p in parts
        ]
        self.coded_labels_ = with_rows(
            tags, np.concatenate(parts), Corpus.concatenate([new for new, _, _ in mended])
        )
        self.labeled_rows_ = roles.labeled
        self.change_records_ = [
            record | {"sentences": part[record["sentences"]]}
            for part, (_, record, _) in zip(parts, mended, strict=True)
        ]
        self.threshold_ = min(threshold for _, _, threshold in mended)
        self._clear_caches()
        if self.estimator is not None:
            self.estimator_ = fit_inner(
                self.estimator, rows, self.labels_, sample_domain, sample_weight=sample_weight
            )
        return self

    @cached_property
    def labels_(self) -> np.ndarray:
        check_is_fitted(self, "coded_labels_")
        labels = object_array(list(self.coded_labels_))
        labels[~self.labeled_rows_] = None
        return labels

    @cached_property
    def changes_(self) -> list[Change]:
        check_is_fitted(self, "change_records_")
        changes = [change for record in self.change_records_ for change in list_changes(record)]
        return sorted(changes, key=lambda change: change[:2])

    @property
    def classes_(self) -> np.ndarray:  # type: ignore[override]
        own = object_array(self.coded_labels_.words)
        return (
            own if self.estimator is None else np.asarray(getattr(self.estimator_, "classes_", own))
        )

    @available_if(inner_has("predict"))
    def predict(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """The estimator's tag list for each sentence."""
        check_is_fitted(self, "estimator_")
        return call_inner(self.estimator_, "predict", X, sample_domain)

    @available_if(inner_has("predict"))
    def score(self, X: Any, y: Any, sample_weight: Any = None, sample_domain: Any = None) -> float:  # type: ignore[override]
        """Span F1 for span tags, else token accuracy, over the tokens whose tag is known."""
        predicted = self.predict(X, sample_domain)
        return tagging_score(y, predicted, list(self.classes_), sample_weight)

    @available_if(inner_has("predict"))
    def predict_marginals(self, X: Any, sample_domain: Any = None) -> np.ndarray:
        """For each sentence, a list of each token's ``{tag: probability}``."""
        check_is_fitted(self, "estimator_")
        return call_inner(self.estimator_, "predict_marginals", X, sample_domain)

    def _fit_representations(self, text: Corpus) -> tuple[Any, Any]:
        if self.exact:
            return None, None
        clusters = self.clusters
        if clusters is None and self.vectors is None:
            clusters = clusters_to_suit(text)
        return fit_representation(clusters, text), fit_representation(self.vectors, text)

    def _mend(
        self, text: Corpus, tags: Corpus, weights: np.ndarray, models: tuple[Any, Any]
    ) -> tuple[Corpus, dict[str, Any], float]:
        """One domain's new tags, the record of its changes, and its threshold."""
        corpus, shapes, pooled = text, token_shapes(text), self.vote == "pooled"
        if pooled:
            corpus, shapes = lower_forced_capitals(text, shapes)
        clusters, vectors = models
        codes = [] if vectors is None else [vector_codes(vectors.vectors_of(corpus.words))]
        codes += [] if clusters is None else [path_codes(clusters.paths_of(corpus.words))]
        scheme, unknown = detect_scheme(tags), tags.ids == UNKNOWN
        labels, names, spans = tags.ids, tags.words, None
        if scheme is not None and pooled:
            spans = find_spans(tags)
            labels, names = type_labels(spans, unknown), ["O", *spans.types]
        # Weights are relative, so that k stays a number of neighbours.
        relative = weights / (weights[weights > 0].mean() if weights.any() else 1)
        votes = np.repeat(relative.astype(np.float32), text.lengths)
        with thread_map(self.n_jobs) as run:
            voters = Voters(corpus, shapes, labels, votes, len(names))
            poll = Poll(voters, codes, self.n, self.k, self.other_words, run, pooled)
            threshold = (
                suited_threshold(poll, spans) if self.threshold == "auto" else self.threshold
            )
            rules = Rules(float(threshold), self.action == "relabel", self.fill_unknown)
            if spans is None or scheme is None:
                outcome, breaks = decide_tokens(poll, rules), None
                new = Corpus(names, outcome.labels, text.offsets)
                if scheme is not None:
                    new = write_spans(find_spans(new), text.offsets, scheme, new.ids == UNKNOWN)
            else:
                spans, outcome = decide_spans(poll, spans, rules)
                new = write_spans(spans, text.offsets, scheme, outcome.labels == UNKNOWN)
                new = _keep_open_ends(tags, new, outcome.labels == labels)
                breaks = sentence_starts(text.offsets)
                breaks[spans.starts] = True
        return new, record_changes(poll, text, outcome, names, breaks), rules.threshold

    def _check_parameters(self) -> None:
        check_scalar(self.n, "n", Integral, min_val=1, max_val=7)
        check_scalar(self.k, "k", Integral, min_val=1)
        check_finite(self.other_words, "other_words", at_most=1000)
        is_share = isinstance(self.threshold, Real) and 0 <= self.threshold <= 1  # type: ignore[operator]
        if not is_share and self.threshold != "auto":
            raise ValueError(f'threshold must be "auto" or from 0 to 1, not {self.threshold!r}.')
        if self.vote not in _VOTES:
            raise ValueError(f"vote must be one of {_VOTES}, not {self.vote!r}.")
        if self.action not in _ACTIONS:
            raise ValueError(f"action must be one of {_ACTIONS}, not {self.action!r}.")


def _keep_open_ends(old: Corpus, new: Corpus, unchanged: np.ndarray) -> Corpus:
    """Beside an unknown tag a span may go on, so an unchanged tag there keeps its prefix."""
    unknown, first = (old.ids == UNKNOWN) & unchanged, sentence_starts(old.offsets)
    before, after = np.roll(unknown, 1) & ~first, np.roll(unknown & ~first, -1)
    settled = unchanged & np.roll(unchanged, 1) & np.roll(unchanged, -1)
    both = Corpus.concatenate([old, new])
    ids = np.where(settled & (before | after), *np.split(both.ids, 2))
    return Corpus(both.words, ids, old.offsets)
