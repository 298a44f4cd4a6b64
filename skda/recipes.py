"""The best defaults, as ordinary compositions."""

from typing import Any

import skda  # its names load on use, so a classifier does not wait for the taggers' imports
from skda.domains import DomainPipeline

__all__ = ["make_classifier", "make_paper_classifier", "make_tagger"]

_ENCODED_RAW_TOKENS = 60_000  # under a minute of a base encoder on two cores


def make_classifier(
    *,
    encoder: Any = None,
    encoder_layers: int | None = None,
    class_weight: Any = None,
    target_prior: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> DomainPipeline:
    """The best default for classifying raw text in a new domain, unfitted.

    It self-trains a linear SVM of word and character n-grams on the unlabelled rows, and works
    without any. A 2-D ``y`` of 0 and 1 makes it a multi-label classifier.
    The steps are named ``words`` and ``classifier``.

    Parameters
    ----------
    encoder : str, path-like or FrozenEncoder, optional
        ``"auto"``, a name on the Hugging Face hub or a folder. That encoder's vector for each text
        is a feature too: more accurate, and able to cross languages, but slower.
    encoder_layers : int, optional
        How many of its layers run, from 0 for its table of embeddings alone.
    class_weight : dict or "balanced", optional
        The cost of missing each class.
    target_prior : dict or array-like of shape (n_classes,), optional
        Each class's share of the target. Give it where you know it; otherwise it is estimated.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        Threads; every core by default.

    Examples
    --------
    >>> texts = ["a great story", "a dull story", "great knife", "dull knife"]
    >>> model = make_classifier().fit(texts, ["positive", "negative", None, None])
    >>> model.predict(["a great pan"]).tolist()
    ['positive']
    """
    words = skda.TextVectorizer(
        (1, 3),
        min_df="auto",
        max_features=500_000,
        binary=True,
        punctuation=True,
        opening=6,
        prefix=5,
        characters=5,
        by_length=True,
        hide_rare=True,
        encoder=_frozen(encoder, encoder_layers, n_jobs),
    )
    classifier = skda.SelfTrainer(
        skda.NaiveBayesSVM(),
        target_prior=target_prior,
        class_weight=class_weight,
        random_state=random_state,
        n_jobs=n_jobs,
    )
    return DomainPipeline([("words", words), ("classifier", classifier)])


def make_paper_classifier(
    alpha: float = 1.0, beta: float = 0.1, sigma: float = 0.2
) -> DomainPipeline:
    """Liu and Zhao's hybrid model over the words of raw text, unfitted.

    The steps are named ``words`` and ``classifier``; see ``MCLClassifier`` for the parameters.

    References
    ----------
    Kang Liu and Jun Zhao. "Domain Adaptation in NLP based on Hybrid Generative and Discriminative
    Model".

    Examples
    --------
    >>> model = make_paper_classifier().fit(["great", "dull", "great knife"], [1, 0, None])
    >>> model.predict(["a great pan"]).tolist()
    [1]
    """
    classifier = skda.DensityRatioWeighter(skda.MCLClassifier(alpha, beta, sigma))
    words = skda.TextVectorizer(binary=True, hide_rare=True)
    return DomainPipeline([("words", words), ("classifier", classifier)])


def make_tagger(
    *,
    encoder: Any = None,
    encoder_layers: int | None = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> DomainPipeline:
    """The best default for token lists, unfitted.

    It uses whatever it is given of source labels, target labels and raw text. The step
    ``features`` learns clusters, vectors and usual letter case from all rows; the step
    ``tagger`` is an ``AdaptiveTagger``.

    Parameters
    ----------
    encoder : str, path-like or FrozenEncoder, optional
        ``"auto"``, a name on the Hugging Face hub or a folder. That encoder's states, frozen, are
        features too: more accurate, above all with few labels, but slower.
    encoder_layers : int, optional
        How many of its layers run, from 0 for its table of embeddings alone. Two thirds by default.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        Threads; every core by default.

    Examples
    --------
    >>> sentences = [["Ada", "left", "Oslo"], ["Ben", "left", "Lima"]]
    >>> model = make_tagger().fit(sentences, [["B-PER", "O", "B-LOC"], None])
    >>> model.predict([["Ben", "left", "Lima"]])[0]
    ['B-PER', 'O', 'B-LOC']
    """
    frozen = _frozen(encoder, encoder_layers, n_jobs)
    features = skda.TokenFeatures(
        skda.BrownClusters(1000, min_count="auto", normalize="spelling", n_jobs=n_jobs),
        skda.WordVectors("svd", vector_size=100, normalize="spelling", random_state=random_state),
        encoder=frozen,
        affix_length=5,
        dense_vectors=2.0,
        usual_case=True,
        extended=True,
        hide_rare=True,
    )
    crf = skda.CRFTagger(
        c2=0.5, margin=3.0, tol=0.02, all_possible_states="frequent", n_jobs=n_jobs
    )
    tagger = skda.AdaptiveTagger(crf, random_state=random_state)
    if frozen is not None and frozen.layers != 0:
        tagger.set_params(max_raw_tokens=_ENCODED_RAW_TOKENS)
    return DomainPipeline([("features", features), ("tagger", tagger)])


def _frozen(encoder: Any, layers: int | None, n_jobs: int | None) -> Any:
    if encoder is None and layers is not None:
        raise ValueError('encoder_layers needs an encoder. Add encoder="auto", or name one.')
    return None if encoder is None else skda.FrozenEncoder.of(encoder, layers=layers, n_jobs=n_jobs)
