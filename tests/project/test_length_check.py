import random

import pytest

from skda.io import read_lines
from skda.project import LinkError, Pairs, WordAligner
from skda.project.align.length_check import check_sentence_lengths

ENGLISH, SPANISH = ([s.split() for s in read_lines(f"data/parallel.{x}")] for x in ("en", "es"))


@pytest.mark.parametrize("lost", [0, 120, 190])
def test_a_lost_line_is_located_though_the_counts_are_equal(lost):
    pairs = list(zip(ENGLISH[:-1], SPANISH[:lost] + SPANISH[lost + 1 :], strict=True))
    with pytest.raises(LinkError, match="not to be translations") as caught:
        WordAligner().fit(pairs)
    assert abs(caught.value.row - lost) <= 20


def test_sides_in_another_order_are_refused():
    shuffled = random.Random(0).sample(SPANISH, len(SPANISH))
    with pytest.raises(LinkError, match="100% of the pairs"):
        WordAligner().fit(list(zip(ENGLISH, shuffled, strict=True)))


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (ENGLISH * 30, SPANISH * 29 + SPANISH[1:] + SPANISH[:1]),
        (ENGLISH + [None] * 300, SPANISH * 2),
        ([row[:1] for row in ENGLISH], [row[-1:] for row in SPANISH]),
    ],
    ids=["a short slip", "raw rows", "a word list"],
)
def test_usable_text_passes(source, target):
    assert check_sentence_lengths(Pairs.from_pairs(zip(source, target, strict=True))) is None
