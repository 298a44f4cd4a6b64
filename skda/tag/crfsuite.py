"""CRFsuite's other training algorithms, with the weights read back."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from skda.corpus.coded import Corpus
from skda.tag.design import Design
from skda.tag.training import Weights

ALGORITHMS = ("l2sgd", "ap", "pa", "arow")


def train_with_crfsuite(design: Design, tags: Corpus, **options: Any) -> Weights:
    """Train ``sklearn_crfsuite.CRF(**options)`` on complete tags."""
    from sklearn_crfsuite import CRF

    # CRFsuite's dump cannot spell every name, so it sees only numbers.
    matrix = design.matrix()
    names, values = matrix.indices.astype(str).tolist(), matrix.data.tolist()
    bounds = matrix.indptr.tolist()
    sentences = (
        [dict(zip(names[a:b], values[a:b], strict=True)) for a, b in pairwise(bounds[i : j + 1])]
        for i, j in pairwise(design.offsets.tolist())
    )
    peer = CRF(**options).fit(sentences, tags.split(tags.ids.astype(str)))
    try:
        n_tags = len(tags.words)
        states = _matrix(peer.state_features_, (design.n_attributes, n_tags))
        return Weights(states, _matrix(peer.transition_features_, (n_tags, n_tags)).toarray())
    finally:
        peer.modelfile.cleanup()


def _matrix(weights: dict[tuple[str, str], float], shape: tuple[int, int]) -> sparse.csr_array:
    cells = np.array(list(weights), dtype=np.int32).reshape(-1, 2).T
    return sparse.csr_array((list(weights.values()), cells), shape=shape, dtype=np.float32)
