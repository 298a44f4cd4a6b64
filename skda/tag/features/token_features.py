"""Features for taggers."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.frozen import FrozenEstimator
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from skda._checks import check_finite, check_fitted, check_sizes
from skda.corpus import Corpus, fold_case, without_long_numbers
from skda.domains import DomainAwareMixin, check_same_length, has_label
from skda.pretrained import FrozenEncoder
from skda.tag.features import properties
from skda.tag.features.container import SentenceFeatures, Template
from skda.tag.features.properties import Column
from skda.tag.features.shared_text import SharedText
from skda.tag.features.token_attributes import LARGEST_VALUE, TokenAttributes
from skda.words import fit_without_rare

_NEAR = (-1, 0, 1)


class TokenFeatures(DomainAwareMixin, TransformerMixin, BaseEstimator):
    """Describe each token by its word, its neighbours and what raw text says about them.

    A token is a string, or a tuple of the word and further columns such as its part of speech.

    ==========================================  ==============  ==================
    Property                                    Offsets         Adjacent compounds
    ==========================================  ==============  ==================
    lower-cased word, shape, extra columns      the window      yes
    prefixes and suffixes                       0
    3-letter suffix, ``word_functions``         -1 to 1
    usual case, with ``usual_case``             -1 to 1
    Brown cluster                               the window      yes
    its ancestors                               -1 to 1
    each clustering of the vectors              -1 to 1         the finest
    the vector itself, with ``dense_vectors``   0
    ==========================================  ==============  ==================

    Parameters
    ----------
    clusters : BrownClusters, default=None
        Cloned and fitted on all rows, labelled or not. Pass ``FrozenEstimator(fitted)`` to
        reuse one.
    vectors : WordVectors, default=None
        Likewise.
    encoder : str, path-like or FrozenEncoder, default=None
        Its state for each token is a feature too. Only skda's CRF accepts those.
    window : int, default=2
        How many words on each side count.
    affix_length : int, default=4
        The longest prefix and suffix, in characters; 0 for none.
    path_lengths : sequence of int, default=(4, 6, 10)
        The depths of the cluster ancestors.
    dense_vectors : float, default=0.0
        If above zero, the word's vector is a feature too, scaled to this length.
    usual_case : bool, default=False
        Whether to learn from all rows how often each word is capitalised in mid-sentence.
    extended : bool, default=False
        Whether to add the full shape of a word's first eight characters, and compounds that
        skip a word or join a neighbour to the token's shape or vector cluster.
    hide_rare : bool, default=False
        Whether to keep text that occurs in only one row out of model files. Clusters, vectors
        and compounds of words then leave it out, a CRF saves only digests of it, and the digits
        of long numbers are read as zeros.
    word_lists : WordListTagger, default=None
        Its tag for each token is a feature. The lists are saved with the model.
    word_functions : dict of str to callable, default=None
        Each maps a word to a string, a number, a boolean or ``None``, and is called once
        per word type.
    token_function : callable, default=None
        ``token_function(sentence, i)`` gives a dict of further features, in sklearn-crfsuite's
        form. It is called for every token, so it costs far more than the rest.

    Attributes
    ----------
    clusters_, vectors_, encoder_ : estimator or None
    cases_ : dict or None
    folds_case_ : bool
        Whether words are case-folded, which Turkish needs, and not just lower-cased.
    n_columns_ : int
        How many extra columns are used: those that all labelled tokens have.
    templates_ : list of tuple
        The ``(property, offset)`` slots of each feature.

    Examples
    --------
    >>> features = TokenFeatures(window=1).fit_transform([["Rome", "fell"]])
    >>> features.shape
    (1,)
    >>> first = features[0][0]
    >>> first["word"], first["shape"], first["+1:word"], first["suffix2"]
    ('rome', 'Xx', 'fell', 'me')
    """

    def __init__(
        self,
        clusters: Any = None,
        vectors: Any = None,
        *,
        encoder: Any = None,
        window: int = 2,
        affix_length: int = 4,
        path_lengths: Sequence[int] = (4, 6, 10),
        dense_vectors: float = 0.0,
        usual_case: bool = False,
        extended: bool = False,
        hide_rare: bool = False,
        word_lists: Any = None,
        word_functions: Mapping[str, Callable[[str], Any]] | None = None,
        token_function: Callable[[list, int], dict] | None = None,
    ) -> None:
        self.clusters = clusters
        self.vectors = vectors
        self.encoder = encoder
        self.window = window
        self.affix_length = affix_length
        self.path_lengths = path_lengths
        self.dense_vectors = dense_vectors
        self.usual_case = usual_case
        self.extended = extended
        self.hide_rare = hide_rare
        self.word_lists = word_lists
        self.word_functions = word_functions
        self.token_function = token_function

    def fit(self, X: Any, y: Any = None, sample_domain: Any = None) -> Self:
        """Fit on all token lists; ``y`` only says which are labelled."""
        check_scalar(self.window, "window", Integral, min_val=0, max_val=10)
        check_scalar(self.affix_length, "affix_length", Integral, min_val=0, max_val=20)
        check_finite(self.dense_vectors, "dense_vectors", at_most=LARGEST_VALUE)
        check_sizes(self.path_lengths, "path_lengths")
        corpus = Corpus.from_sentences(X)
        encoder = self.encoder and FrozenEncoder.of(self.encoder)
        self.encoder_ = encoder and encoder.fit(corpus, y, sample_domain)
        self.clusters_ = fit_representation(self.clusters, corpus, self.hide_rare)
        self.vectors_ = fit_representation(self.vectors, corpus, self.hide_rare)
        self.cases_ = properties.usual_cases(corpus.without_columns()) if self.usual_case else None
        self.n_columns_, self.folds_case_ = _count_columns(corpus, y), True
        self.templates_ = self._templates()
        self.shared_text_: SharedText | None = None
        if self.hide_rare:
            self.shared_text_ = SharedText.of(corpus, self.templates_, self.describe, self._spell)
            if self.cases_:
                shared = sorted(self.cases_.keys() & self.shared_text_.values["word"])
                self.cases_ = {word: self.cases_[word] for word in shared}
        return self

    def transform(self, X: Any) -> SentenceFeatures:
        """The features of token lists, as a container that taggers read without expanding it."""
        check_fitted(self, "templates_")
        corpus = Corpus.from_sentences(X)
        if self.n_columns_ and corpus.words and isinstance(corpus.words[0], str):
            raise ValueError(
                f"The features were fitted on tokens with {self.n_columns_} extra column(s), "
                "but these are plain words. Give tuples such as (word, part of speech)."
            )
        # A copy, so that fitting again leaves earlier output as it was.
        features = SentenceFeatures(corpus, copy(self))
        if self.word_lists is not None:
            listed = TokenAttributes.from_labels(
                "list", self.word_lists.predict_coded(corpus, "BIOES")
            )
            features = features.with_attributes([listed])
        if self.token_function is None:
            return features
        dicts = [self.token_function(row, i) for row in corpus for i in range(len(row))]
        return features.with_attributes([TokenAttributes.from_tokens(dicts)])

    def fit_transform(self, X: Any, y: Any = None, sample_domain: Any = None) -> SentenceFeatures:
        """Fit and transform, coding the text just once."""
        corpus = Corpus.from_sentences(X)
        return self.fit(corpus, y, sample_domain).transform(corpus)

    def describe(self, words: list) -> dict[str, Column]:
        """Each property's value for each of some distinct tokens."""
        columns = self._spell(words)
        lowered: Any = columns.pop("word")
        if words and isinstance(words[0], tuple):
            words = [token[0] for token in words]
        columns |= {"bias": ["1"] * len(words), "word": lowered, "shape": properties.shapes(words)}
        columns |= properties.affixes(lowered, self.affix_length)
        if self.extended:
            columns["pattern"] = properties.patterns([word[:8] for word in words])
        if self.cases_ is not None:
            pairs = zip(lowered, columns["shape"], strict=True)
            columns["case"] = [self.cases_.get(word, "0") + shape[:1] for word, shape in pairs]
        if self.clusters_ is not None:
            columns |= properties.path_prefixes(self.clusters_.paths_of(words), self.path_lengths)
        if self.vectors_ is not None:
            for size, groups in self.vectors_.clusters_of(words).items():
                columns[f"group{size}"] = groups
            if self.dense_vectors:
                vectors = self.vectors_.vectors_of(words)
                lengths = np.maximum(np.linalg.norm(vectors, axis=1), 1e-12)
                columns["vector{}"] = vectors * (self.dense_vectors / lengths)[:, None]
        own = properties.users_columns(words, self.word_functions or {})
        if own and (taken := sorted(own.keys() & {*columns, *properties.one_by_one(columns)})):
            raise ValueError(f"word_functions cannot use the built-in names {taken}.")
        return columns | own

    def _spell(self, tokens: list) -> dict[str, Column]:
        """The properties that are text: the extra columns and the word."""
        words = [t[0] for t in tokens] if tokens and isinstance(tokens[0], tuple) else tokens
        lowered = list(map(fold_case if self.folds_case_ else str.lower, words))
        columns = properties.extra_columns(tokens, self.n_columns_)
        return columns | {"word": without_long_numbers(lowered) if self.hide_rare else lowered}

    def _saved_state(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "shared_text_"}

    def _templates(self) -> list[Template]:
        names = list(properties.one_by_one(self.describe([])))
        built_in = [name for name in names if name not in (self.word_functions or ())]
        wide = [n for n in built_in if n in ("word", "shape", "cluster") or n.startswith("column")]
        near = [
            n
            for n in built_in
            if n in ("suffix3", "case", "pattern") or n.startswith(("cluster", "group"))
        ]
        near += self.word_functions or ()
        templates: list[Template] = [
            ((name, offset),)
            for offset in range(-self.window, self.window + 1)
            for name in names
            if offset == 0 or name in wide or (name in near and offset in _NEAR)
        ]
        groups = [name for name in built_in if name.startswith("group")]
        pairs = [((name, i), (name, i + 1)) for name in wide + groups[-1:] for i in (-1, 0)]
        if self.extended:
            pairs += [(("word", i), ("word", j)) for i, j in ((-2, -1), (-1, 1), (1, 2))]
            for name in ["shape", *groups[len(groups) // 2 :][:1]]:
                pairs += [(("word", -1), (name, 0)), ((name, 0), ("word", 1))]
        return templates + [p for p in pairs if all(abs(offset) <= self.window for _, offset in p)]


def _count_columns(corpus: Corpus, y: Any) -> int:
    if not corpus.words or isinstance(corpus.words[0], str):
        return 0
    if y is None:
        return max(map(len, corpus.words)) - 1
    check_same_length(corpus, y)
    return min(map(len, corpus[has_label(y)].compact().words), default=1) - 1


def fit_representation(estimator: Any, corpus: Corpus, hide_rare: bool = False) -> Any:
    """A fitted clone of word clusters or vectors; the estimator itself if it is frozen."""
    if isinstance(estimator, FrozenEstimator):
        check_is_fitted(estimator.estimator)
        return estimator.estimator
    if estimator is None:
        return None
    return fit_without_rare(clone(estimator), corpus) if hide_rare else clone(estimator).fit(corpus)
