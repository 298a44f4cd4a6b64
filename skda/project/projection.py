"""A tagger for a language that has translations but no labels."""

from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.utils import check_random_state, check_scalar

from skda.corpus import (
    UNKNOWN,
    Corpus,
    find_spans,
    rewrite_tags,
    sample_rows,
    span_positions,
    write_spans,
)
from skda.domains import TARGET, fit_inner
from skda.pretrained import MULTILINGUAL, FrozenEncoder
from skda.project import casing
from skda.project.base import CrossLanguageTagger
from skda.project.bitext import Bitext, read_bitext
from skda.project.function_words import between_like_tokens, with_function_words
from skda.project.glossing import dictionary, gloss, joiners, without_fragments
from skda.project.sampling import most_telling
from skda.project.source_tags import tag_with, without_doubts
from skda.project.tag_projection import Ends, project_span_numbers, project_token_tags, whole
from skda.tag import NgramDenoiser, SentenceFeatures, Surface, TokenFeatures, fit_representation
from skda.words import WordVectors, clusters_to_suit

Tagged = tuple[Corpus, Corpus]
_SHARED_NAMES = 0.25
_MOST_RESTYLED = 0.2
_ENCODED_SHARE = 8


class ProjectionTagger(CrossLanguageTagger):
    """Learn to tag a language from its translations and a tagger for the source language.

    The source side is tagged, and the tags are carried over word links, mended by the votes of
    like n-grams, and learnt by a CRF with cluster features.

    Parameters
    ----------
    source_tagger : tagger, default=None
        Takes source token lists. Wrap a fitted one in ``FrozenEstimator``; any other is cloned
        and fitted on the labelled source text, unless like ``neural.PretrainedTagger`` it needs
        no fitting. Not needed if ``y`` tags every pair. A fitted model's file leaves it out.
    aligner : WordAligner, default=None
        Cloned and fitted, unless ``fit`` is given links. By default it links one to one.
    clusters : BrownClusters, default=None
        Of target words; cloned and fitted unless frozen. By default up to 1,000.
    denoiser : NgramDenoiser, "auto" or None, default="auto"
        Uses ``clusters`` unless it has its own. "auto" leaves projected spans as they are where
        the two languages spell names alike.
    crf : CRFTagger, default=None
    learner : tagger, default=None
        Takes the place of that CRF and its features: any tagger of token lists that accepts
        unknown tags, such as ``neural.EncoderTagger``.
    encoder : str, path-like or FrozenEncoder, default=None
        A multilingual encoder, or "auto", whose states are features of the CRF too. It then
        learns from ``labeled`` as it is, and from an eighth of ``max_tokens`` each of the pairs
        and of the raw text, since encoding is slow. Given ``labeled``, a projected tag counts
        only where a CRF of those labels agrees.
    self_training : bool or "auto", default="auto"
        Whether to learn from raw target text too, beyond its clusters. For spans, where the two
        languages spell names alike, the source tagger tags its word-for-word translation.
        Otherwise a first model tags it: with "auto" only for spans and the CRF.
    max_tokens : int, default=400_000
        All the pairs are aligned and vote, but the CRF learns from a sample of this size that
        favours rare names or words. Raw and labelled text may each add half as much.
    random_state : int, RandomState or None, default=0
    n_jobs : int, default=None
        Threads; by default every core. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of object, shape (n_pairs,), optional
        The mended tags of the pairs' target side, completed by the CRF. Not saved.
    features_ : TokenFeatures
    crf_ : CRFTagger, optional
        Or ``learner_``, where a learner is given.
    classes_ : ndarray of shape (n_tags,)
    surface_ : dict of str to float, optional
        How the raw text is written where the pairs are not, such as ``{"lower case": 1.0}``.
        The training text is rewritten to match.

    References
    ----------
    Yu Mo and Zhao Tiejun (2015). "Noise Removing based on N-gram Representations and its
    Applications to Cross-Lingual Projection".

    Examples
    --------
    >>> from sklearn.pipeline import make_pipeline
    >>> from skda import CRFTagger, TokenFeatures
    >>> english = make_pipeline(TokenFeatures(), CRFTagger())
    >>> labeled = [["in", "London"], ["at", "home"]], [["O", "B-LOC"], ["O", "O"]]
    >>> pairs = [(["in", "London"], ["en", "Londres"]), (["at", "home"], ["en", "casa"])] * 20
    >>> ProjectionTagger(english).fit(pairs, labeled=labeled).predict([["en", "Londres"]])[0]
    ['O', 'B-LOC']
    """

    def __init__(
        self,
        source_tagger: Any = None,
        *,
        aligner: Any = None,
        clusters: Any = None,
        denoiser: Any = "auto",
        crf: Any = None,
        learner: Any = None,
        encoder: Any = None,
        self_training: bool | str = "auto",
        max_tokens: int = 400_000,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.source_tagger = source_tagger
        self.aligner = aligner
        self.clusters = clusters
        self.denoiser = denoiser
        self.crf = crf
        self.learner = learner
        self.encoder = encoder
        self.self_training = self_training
        self.max_tokens = max_tokens
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        links: Any = None,
        labeled: tuple | None = None,
        unlabeled: Any = None,
    ) -> Self:
        """Learn from sentence pairs.

        Parameters
        ----------
        X : sequence of (source tokens, target tokens)
            A row with no source side is raw target text.
        y : sequence of tag lists, default=None
            Source tags, for the rows that have some; ``None`` for the others.
        links : sequence, default=None
            Any aligner's links, as for ``project_tags``.
        labeled : (sentences, tags), default=None
            More labelled source text. Where the languages spell names alike, its word-for-word
            translation is learnt from too.
        unlabeled : sequence of token lists, default=None
            More raw target text, best from the domain to be tagged.
        """
        self._check_parameters()
        for name in ("crf_", "learner_", "classes_", "labels_"):
            self.__dict__.pop(name, None)
        rng = check_random_state(self.random_state)
        bitext = read_bitext(self, X, y, links, labeled, unlabeled)
        target, raw = bitext.target, bitext.raw
        text = Corpus.concatenate([target[bitext.source.lengths > 0], raw])
        clusters = fit_representation(
            self.clusters or projection_clusters(text), text, hide_rare=True
        )
        features = _features_for(bitext, FrozenEstimator(clusters), rng)
        self.features_ = features.set_params(encoder=self._multilingual_encoder()).fit(text)

        tags = _project(bitext)
        surface = Surface.learn(target, tags, raw)
        self.surface_ = surface.summary()
        if self.encoder is not None:
            return self._fit_with_encoder(bitext, tags, surface, rng)

        can_gloss = bitext.scheme is not None and _spell_names_alike(bitext)
        uses_raw = bool(self.self_training) and len(raw.ids) > 0
        glosses_raw = uses_raw and can_gloss and bitext.source_tagger is not None
        # The source tagger would find no names in text without its capitals.
        glosses_raw &= sum(surface.styles.values()) < _MOST_RESTYLED
        raw_tags = _tag_in_translation(bitext, tags) if glosses_raw else None
        # Where names cross over unchanged their links are sound, and votes mend nothing.
        if not (can_gloss and self.denoiser == "auto"):
            tags, raw_tags = self._denoise(bitext, tags, raw_tags)
        training_data = [most_telling(target, tags, self.max_tokens, rng)]
        if can_gloss and bitext.labels.words:
            training_data.append(
                most_telling(*_translate_labeled(bitext), self.max_tokens // 2, rng)
            )
        training_data = [surface.rewrite(*part, rng, copies=1)[:2] for part in training_data]
        is_worth_it = bitext.scheme is not None and self.learner is None
        if uses_raw and not glosses_raw and (is_worth_it or self.self_training != "auto"):
            self._learn(bitext, training_data, rng)
            raw_tags = self._denoise(bitext, tags, self._own_tags(raw))[1]
        if raw_tags is not None:
            training_data.append(most_telling(raw, raw_tags, self.max_tokens // 2, rng))
        self._learn(bitext, training_data, rng)
        self._projected = target, tags
        return self

    @cached_property
    def labels_(self) -> np.ndarray:
        if not hasattr(self, "_projected"):
            raise AttributeError("labels_ is there after fit, but is not saved with the model.")
        return self._decode(*self._projected)

    def predict_marginals(self, X: Any) -> np.ndarray:
        """For each sentence, a list of each token's ``{tag: probability}``; span tags in IOB2."""
        if not hasattr(self, "learner_"):
            return super().predict_marginals(X)
        return self.learner_.predict_marginals(X)

    def _multilingual_encoder(self) -> FrozenEncoder | None:
        if self.encoder is None:
            return None
        encoder = FrozenEncoder.of(self.encoder, n_jobs=self.n_jobs)
        return encoder.set_params(model=MULTILINGUAL) if encoder.model == "auto" else encoder

    def _fit_with_encoder(
        self, bitext: Bitext, tags: Corpus, surface: Surface, rng: np.random.RandomState
    ) -> Self:
        """The encoder reads both languages, so nothing needs translating word for word."""
        tags, n_tokens = self._denoise(bitext, tags, None)[0], self.max_tokens // _ENCODED_SHARE
        parts = [most_telling(bitext.target, tags, n_tokens, rng)]
        if bitext.labels.words:
            parts.append(most_telling(bitext.labeled, bitext.labels, self.max_tokens // 2, rng))
        parts = [surface.rewrite(*part, rng, copies=1)[:2] for part in parts]
        if parts[1:]:  # then the encoder alone is right more often than the links are
            self._learn(bitext, parts[1:], rng)
            parts[0] = parts[0][0], _agreed(parts[0][1], self._best_tags(parts[0][0]))
        self._learn(bitext, parts, rng)
        if self.self_training and len(bitext.raw.ids):
            raw = bitext.raw
            raw = raw[sample_rows(np.arange(len(raw)), raw.lengths, n_tokens, rng)].compact()
            self._learn(bitext, [*parts, (raw, self._own_tags(raw))], rng)
        self._projected = bitext.target, tags
        return self

    def _best_tags(self, text: Corpus, fixed_tags: Corpus | None = None) -> Corpus:
        if not hasattr(self, "learner_"):
            return super()._best_tags(text, fixed_tags)
        tags = tag_with(self.learner_, text.without_columns())
        if fixed_tags is None:
            return tags
        both = Corpus.concatenate([fixed_tags, tags])
        ids = np.where(fixed_tags.ids >= 0, *np.split(both.ids, 2))
        tags = Corpus(both.words, ids, text.offsets)
        return rewrite_tags(tags, "IOB2") if self.scheme_ else tags

    def _own_tags(self, text: Corpus) -> Corpus:
        tags = self._best_tags(text)
        model = getattr(self, "learner_", None) or make_pipeline(self.features_, self.crf_)
        return without_doubts(model, text, tags)

    def _describe(self, text: Corpus) -> SentenceFeatures:
        return self.features_.transform(text)

    def _denoise(
        self, bitext: Bitext, tags: Corpus, raw_tags: Corpus | None
    ) -> tuple[Corpus, Corpus | None]:
        """Mend the target side's tags, together with the raw text's if it has any."""
        if self.denoiser is None:
            return tags, raw_tags
        is_auto = isinstance(self.denoiser, str)
        denoiser = (
            projection_denoiser(bitext.scheme is not None) if is_auto else clone(self.denoiser)
        )
        denoiser.set_params(
            clusters=denoiser.clusters or self.features_.clusters, n_jobs=self.n_jobs
        )
        if raw_tags is None:
            return denoiser.fit(bitext.target, tags).coded_labels_, None
        text = Corpus.concatenate([bitext.target, bitext.raw])
        mended = denoiser.fit(text, Corpus.concatenate([tags, raw_tags])).coded_labels_
        return mended[: len(tags)], mended[len(tags) :]

    def _check_parameters(self) -> None:
        check_scalar(self.max_tokens, "max_tokens", Integral, min_val=1)
        if self.learner is not None and self.crf is not None:
            raise ValueError("A learner takes the place of crf. Give only one of them.")
        if self.learner is not None and self.encoder is not None:
            raise ValueError("The encoder is for the CRF. With a learner, give it to the learner.")
        if self.denoiser not in ("auto", None) and not isinstance(self.denoiser, NgramDenoiser):
            raise ValueError(
                f'denoiser must be "auto", None or an NgramDenoiser, not {self.denoiser!r}.'
            )
        if self.self_training not in ("auto", True, False):
            raise ValueError(f'self_training must be "auto" or a bool, not {self.self_training!r}.')

    def _learn(
        self, bitext: Bitext, training_data: list[Tagged], rng: np.random.RandomState
    ) -> None:
        texts, tags = zip(*training_data, strict=True)
        text = Corpus.concatenate([part.compact() for part in texts])
        text, labels = casing.with_headlines(text, Corpus.concatenate(tags), rng)
        if self.learner is None:
            self._fit_crf(self._describe(text), labels, bitext.scheme)
            return
        X, y = [*text, *bitext.raw], [*labels, *[None] * len(bitext.raw)]
        self.learner_ = fit_inner(self.learner, X, y, np.full(len(X), TARGET))
        self._name_tags(set(self.learner_.classes_), bitext.scheme)


def projection_clusters(text: Corpus) -> Any:
    """Unfitted clusters that ignore case, so that a headline's words have theirs."""
    return clusters_to_suit(text).set_params(normalize="spelling", min_count="auto")


def projection_denoiser(spans: bool) -> NgramDenoiser:
    """Settings for projected labels. A span that is outvoted is in doubt, not surely wrong."""
    if spans:
        return NgramDenoiser(threshold=0.7, action="unknown")
    return NgramDenoiser(threshold=0.5, fill_unknown=True, other_words=0.15)


def _features_for(bitext: Bitext, clusters: Any, rng: np.random.RandomState) -> TokenFeatures:
    """Vectors and longer compounds find more names, but do nothing for parts of speech."""
    if bitext.scheme is None:
        return TokenFeatures(clusters, usual_case=True, hide_rare=True)
    seed = rng.randint(2**31 - 1)
    vectors = WordVectors("svd", vector_size=100, normalize="spelling", random_state=seed)
    return TokenFeatures(
        clusters,
        vectors,
        affix_length=5,
        dense_vectors=2.0,
        usual_case=True,
        extended=True,
        hide_rare=True,
    )


def _agreed(tags: Corpus, others: Corpus) -> Corpus:
    """Tags that are unknown wherever some others differ."""
    both = Corpus.concatenate([tags, others])
    ours, theirs = np.split(both.ids, 2)
    return Corpus(both.words, np.where(ours == theirs, ours, np.int32(UNKNOWN)), tags.offsets)


def _project(bitext: Bitext) -> Corpus:
    source, target, tags, ends = bitext[:4]
    if bitext.scheme is None:
        ends = between_like_tokens(source, target, ends)
        projected = project_token_tags(tags, ends, target.offsets)
        projected = with_function_words(source, target, ends, projected)
        return casing.without_false_names(source, tags, target, projected)
    source_spans = find_spans(tags)
    spans, unknown = whole(source_spans, project_span_numbers(tags, ends, len(target.ids)))
    doubtful = casing.unmatched_capitals(source, target, ends)
    doubtful[span_positions(spans)] = False
    spans = casing.names_only(source, source_spans, target, spans, ends)
    return write_spans(spans, target.offsets, "IOB2", unknown | doubtful)


def _spell_names_alike(bitext: Bitext) -> bool:
    """Whether names often cross over unchanged, as word-for-word translation needs."""
    in_span = np.zeros(len(bitext.source.ids), dtype=bool)
    in_span[span_positions(find_spans(bitext.tags))] = True
    copied = casing.copied(bitext.source, bitext.target, bitext.ends)[in_span[bitext.ends.source]]
    return bool(copied.sum() > _SHARED_NAMES * len(copied))


def _in_target_case(source: Corpus, target: Corpus, tags: Corpus) -> Corpus:
    """Span tags that were given to source words, for their word-for-word translation."""
    spans, places = find_spans(tags), np.arange(len(tags.ids))
    names = casing.names_only(source, spans, target, spans, Ends(places, places))
    return write_spans(names, tags.offsets, "IOB2", tags.ids < 0)


def _translate_labeled(bitext: Bitext) -> Tagged:
    text = gloss(bitext.labeled, dictionary(bitext.source, bitext.target, *bitext.ends))
    return text, _in_target_case(bitext.labeled, text, bitext.labels)


def _tag_in_translation(bitext: Bitext, projected: Corpus) -> Corpus:
    text = gloss(bitext.raw, dictionary(bitext.target, bitext.source, *bitext.ends[::-1]))
    tags = without_doubts(bitext.source_tagger, text, tag_with(bitext.source_tagger, text))
    tags = _in_target_case(text, bitext.raw, tags)
    return without_fragments(bitext.raw, tags, joiners(bitext.target, projected))
