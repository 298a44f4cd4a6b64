import numpy as np
import pytest

from skda.corpus.coded import Corpus, offsets_from
from skda.corpus.spans import SCHEMES, rewrite_tags
from skda.tag.respelling import tag_lists


@pytest.mark.parametrize("scheme", SCHEMES)
@pytest.mark.parametrize("n_types", [1, 3, 20])
def test_any_tags_come_out_as_if_their_spans_were_read(scheme, n_types):
    rng = np.random.default_rng(n_types)
    names = ["O", *(f"{prefix}-T{kind}" for kind in range(n_types) for prefix in "BIES")]
    offsets = offsets_from(rng.integers(0, 7, 300))
    tags = Corpus(names, rng.integers(0, len(names), offsets[-1], dtype=np.int32), offsets)
    assert tag_lists(tags, scheme).tolist() == list(rewrite_tags(tags, scheme))


def test_no_sentences_give_no_lists():
    nothing = Corpus(["B-X", "I-X", "O"], np.empty(0, dtype=np.int32), offsets_from([]))
    assert tag_lists(nothing, "IOB2").shape == (0,)
