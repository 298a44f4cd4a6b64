import numpy as np
import pytest
from seqeval import scheme as schemes
from seqeval.metrics import classification_report

from skda import convert_tags, span_f1, span_report, token_accuracy

PEER_SCHEMES = {"IOB2": schemes.IOB2, "BIOES": schemes.IOBES, "IOB1": schemes.IOB1}


def noisy_tags(seed, prefixes):
    rng = np.random.default_rng(seed)
    tags = ["O", "O"] + [f"{p}-{kind}" for p in prefixes for kind in ("A", "Gene-product")]
    true = [rng.choice(tags, size=rng.integers(1, 9)).tolist() for _ in range(200)]
    return true, [[t if rng.random() < 0.8 else str(rng.choice(tags)) for t in s] for s in true]


def assert_same_report(ours, theirs):
    assert ours.keys() == theirs.keys()
    for name in ours:
        assert ours[name] == pytest.approx(theirs[name])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("prefixes", ["I", "BI", "BIES"])
def test_lenient_report_equals_seqeval(seed, prefixes):
    true, found = noisy_tags(seed, prefixes)
    assert_same_report(
        span_report(true, found), classification_report(true, found, output_dict=True)
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scheme", PEER_SCHEMES)
def test_strict_report_equals_seqeval(seed, scheme):
    true, found = noisy_tags(seed, "BIES" if scheme == "BIOES" else "BI")
    peer = classification_report(
        true, found, output_dict=True, mode="strict", scheme=PEER_SCHEMES[scheme]
    )
    assert_same_report(span_report(true, found, mode="strict", scheme=scheme), peer)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("prefixes", ["BILU", "BMES"])
def test_other_letters_are_scored_as_seqeval_scores_bioes(seed, prefixes):
    peer = classification_report(*noisy_tags(seed, "BIES"), output_dict=True)
    assert_same_report(span_report(*noisy_tags(seed, prefixes)), peer)


def test_strict_bilou_equals_seqeval_and_well_formed_tags_score_alike_in_both_modes():
    sides = noisy_tags(0, "BILU")
    strict = {"output_dict": True, "mode": "strict", "scheme": schemes.BILOU}
    assert_same_report(span_report(*sides, mode="strict"), classification_report(*sides, **strict))
    sides = [convert_tags(side, "BILOU").tolist() for side in sides]
    assert_same_report(span_report(*sides), classification_report(*sides, **strict))


@pytest.mark.parametrize("scheme", PEER_SCHEMES)
def test_converting_keeps_the_spans(scheme):
    tags = noisy_tags(0, "BIES")[0]
    converted = convert_tags(tags, scheme)
    assert span_f1(tags, converted) == 1
    assert convert_tags(converted, "IOB2").tolist() == convert_tags(tags, "IOB2").tolist()


def test_converting_forgets_prefixes_that_hang_on_an_unknown_tag():
    tags = [["B-A", "I-A", None, "O", "B-A"], None]
    assert convert_tags(tags, "BIOES").tolist() == [["B-A", None, None, "O", "S-A"], None]


def test_unlabelled_rows_and_unknown_tags_are_not_scored():
    true = [["B-A", "O", None], None, ["B-A"]]
    found = [["B-A", "O", "B-A"], ["B-A"], ["O"]]
    assert span_f1(true, found) == pytest.approx(2 / 3)
    assert span_f1(true, found, sample_weight=[1, 1, 0]) == 1
    assert token_accuracy(true, found, sample_weight=[1, 5, 2]) == 0.5


def test_no_spans_on_either_side_scores_zero():
    assert span_f1([["O"]], [["O"]]) == 0


def test_parts_of_speech_are_not_taken_for_spans():
    with pytest.raises(ValueError, match="token accuracy"):
        span_f1([["NN", "IN"]], [["NN", "IN"]])


def test_unequal_lengths_are_refused():
    with pytest.raises(ValueError, match="Sentence 0"):
        token_accuracy([["a"]], [["a", "b"]])
