"""CRFsuite's other training algorithms, with the weights read back."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from skda.corpus import Corpus
from skda.tag.crf.training import Weights
from skda.tag.features.attribute_matrix import AttributeMatrix

ALGORITHMS = ("l2sgd", "ap", "pa", "arow")


def train_with_crfsuite(matrix: AttributeMatrix, tags: Corpus, **options: Any) -> Weights:
    """Train ``sklearn_crfsuite.CRF(**options)`` on complete tags."""
    from sklearn_crfsuite import CRF

    # CRFsuite's dump cannot spell every name, so it sees only numbers.
    rows = matrix.to_csr()
    names, values = rows.indices.astype(str).tolist(), rows.data.tolist()
    bounds = rows.indptr.tolist()
    sentences = (
        [dict(zip(names[a:b], values[a:b], strict=True)) for a, b in pairwise(bounds[i : j + 1])]
        for i, j in pairwise(matrix.offsets.tolist())
    )
    peer = CRF(**options).fit(sentences, tags.split(tags.ids.astype(str)))
    try:
        n_tags = len(tags.words)
        states = _matrix(peer.state_features_, (matrix.n_attributes, n_tags))
        return Weights(states, _matrix(peer.transition_features_, (n_tags, n_tags)).toarray())
    finally:
        peer.modelfile.cleanup()


def _matrix(weights: dict[tuple[str, str], float], shape: tuple[int, int]) -> sparse.csr_array:
    cells = np.array(list(weights), dtype=np.int32).reshape(-1, 2).T
    return sparse.csr_array((list(weights.values()), cells), shape=shape, dtype=np.float32)
