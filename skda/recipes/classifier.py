"""The default text classifier, and the published one."""

from typing import Any

from skda.classify import (
    DensityRatioWeighter,
    MCLClassifier,
    NaiveBayesRidge,
    SelfTrainer,
    TextVectorizer,
)
from skda.domains import DomainPipeline


def make_classifier(
    *,
    class_weight: Any = None,
    target_prior: Any = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> DomainPipeline:
    """The best default for classifying raw text in a new domain, unfitted.

    It self-trains a linear model of 1- to 3-grams on the unlabelled rows, and works without any.
    The steps are named ``words`` and ``classifier``.

    Parameters
    ----------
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
    words = TextVectorizer(
        (1, 3),
        min_df="auto",
        max_features=500_000,
        binary=True,
        punctuation=True,
        opening=6,
        prefix=5,
    )
    classifier = SelfTrainer(
        NaiveBayesRidge(),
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

    Examples
    --------
    >>> model = make_paper_classifier().fit(["great", "dull", "great knife"], [1, 0, None])
    >>> model.predict(["a great pan"]).tolist()
    [1]
    """
    classifier = DensityRatioWeighter(MCLClassifier(alpha, beta, sigma))
    return DomainPipeline([("words", TextVectorizer(binary=True)), ("classifier", classifier)])
