import numpy as np
import pytest
from seqeval.metrics import f1_score
from seqeval.scheme import BILOU
from sklearn.pipeline import make_pipeline

import skda
from skda import convert_tags
from skda.corpus.spans import detect_scheme
from skda.corpus.tags import encode_tags
from skda.io import read_conll

SPELLED = {
    "IOB1": "I-A I-A I-A B-A O I-B I-B",
    "IOB2": "B-A I-A I-A B-A O B-B I-B",
    "BIOES": "B-A I-A E-A S-A O B-B E-B",
    "BILOU": "B-A I-A L-A U-A O B-B L-B",
    "BMES": "B-A M-A E-A S-A O B-B E-B",
}


@pytest.mark.parametrize("scheme", SPELLED)
def test_each_scheme_is_recognised_and_converts_to_every_other(scheme):
    tags = [SPELLED[scheme].split()]
    assert detect_scheme(encode_tags(tags)) == scheme
    for other, spelled in SPELLED.items():
        assert convert_tags(tags, other)[0] == spelled.split()


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [("B M E S", "BMES"), ("B L U O", "BILOU"), ("L U O S", None), ("B M", None)],
)
def test_bare_letters_are_spans_only_where_they_spell_a_scheme(tags, scheme):
    assert detect_scheme(encode_tags([tags.split()])) == scheme


def test_respelling_keeps_the_tags_beside_an_unknown_one():
    assert convert_tags([["U-A", "B-A", None, "L-A"]], "BMES")[0] == ["S-A", "B-A", None, "E-A"]


def test_strict_bilou_scores_equal_seqeval():
    rng = np.random.default_rng(0)
    names = ["O", *(f"{prefix}-{kind}" for prefix in "BILU" for kind in "AB")]
    true = rng.choice(names, (300, 6))
    found = np.where(rng.random(true.shape) < 0.8, true, rng.choice(names, true.shape)).tolist()
    peer = f1_score(true.tolist(), found, mode="strict", scheme=BILOU)
    assert skda.span_f1(true.tolist(), found, mode="strict", scheme="BILOU") == pytest.approx(peer)


@pytest.mark.parametrize("scheme", ["BILOU", "BMES"])
@pytest.mark.parametrize(
    "make",
    [lambda: make_pipeline(skda.TokenFeatures(), skda.CRFTagger()), skda.make_tagger],
    ids=["crf", "default"],
)
def test_a_tagger_does_in_any_spelling_what_it_does_in_bioes(make, scheme):
    (X, y), (X_test, y_test) = read_conll("data/news.conll"), read_conll("data/chat-test.conll")
    X, y = [*X, ["New", "York", "City"]], [*y, ["B-LOC", "I-LOC", "I-LOC"]]
    usual, other = (make().fit(X, convert_tags(y, name)) for name in ("BIOES", scheme))
    predicted = other.predict(X_test)
    assert predicted.tolist() == convert_tags(usual.predict(X_test), scheme).tolist()
    assert {tag for row in other.predict(X) for tag in row} <= set(other.classes_)
    assert other.score(X_test, convert_tags(y_test, scheme)) == skda.span_f1(y_test, predicted)


def test_a_bilou_column_is_found_among_others(tmp_path):
    (tmp_path / "f").write_text("Ana U-PER NNP\nran O VBD\n")
    assert read_conll(tmp_path / "f")[1] == [["U-PER", "O"]]
