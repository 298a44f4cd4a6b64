"""The default tagger."""

from typing import Any

from skda.domains import DomainPipeline
from skda.tag import AdaptiveTagger, CRFTagger, TokenFeatures
from skda.words import BrownClusters, WordVectors


def make_tagger(*, random_state: Any = 0, n_jobs: int | None = None) -> DomainPipeline:
    """The best default for token lists, unfitted.

    It uses whatever it is given of source labels, target labels and raw text. The step
    ``features`` learns clusters, vectors and usual letter case from all rows; the step
    ``tagger`` is an ``AdaptiveTagger``.

    Examples
    --------
    >>> sentences = [["Ada", "left", "Oslo"], ["Ben", "left", "Lima"]]
    >>> model = make_tagger().fit(sentences, [["B-PER", "O", "B-LOC"], None])
    >>> model.predict([["Ben", "left", "Lima"]])[0]
    ['B-PER', 'O', 'B-LOC']
    """
    features = TokenFeatures(
        BrownClusters(1000, min_count="auto", normalize="spelling"),
        WordVectors("svd", vector_size=100, normalize="spelling", random_state=random_state),
        affix_length=5,
        dense_vectors=2.0,
        usual_case=True,
        extended=True,
    )
    crf = CRFTagger(c2=0.5, margin=3.0, tol=0.02, all_possible_states="frequent", n_jobs=n_jobs)
    tagger = AdaptiveTagger(crf, random_state=random_state)
    return DomainPipeline([("features", features), ("tagger", tagger)])
