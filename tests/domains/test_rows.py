import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import accuracy_score

from skda.corpus import Corpus
from skda.domains import row_roles, stack_domains, take_rows


@pytest.mark.parametrize(
    "y",
    [
        ["a", None, "nan"],
        ["a", float("nan"), "b"],
        [-1, pd.NA, 1],
        np.array([0, np.nan, -1], dtype=np.float32),
        pd.Series([1, None, 2], dtype="Int64"),
        pd.Series(["a", None, "b"]),
        pd.Series(["a", None, "b"], dtype="category"),
        [[], None, [None, "O"]],
    ],
)
def test_every_kind_of_missing_label_marks_a_target_row(y):
    roles = row_roles(y)
    assert roles.labeled.tolist() == [True, False, True]
    assert roles.target.tolist() == [False, True, False]


@pytest.mark.parametrize("kind", [list, np.array, Corpus.from_sentences])
def test_tag_lists_of_one_length_stay_rows(kind):
    assert row_roles(kind([["O", "O"], ["B", "O"], ["B", "I"]])).labeled.tolist() == [True] * 3


def test_sample_domain_overrides_the_labels():
    assert row_roles(["a", None, "b"], [0, 2, -2]).target.tolist() == [False, False, True]


@pytest.mark.parametrize("domains", [[1], ["source", "target"], [True, False], [1, np.nan]])
def test_bad_domains_are_refused(domains):
    with pytest.raises(ValueError, match="sample_domain"):
        row_roles(["a", None], domains)


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame, sparse.coo_matrix])
def test_matrices_stack_and_slice(kind):
    X, y, domains = stack_domains(
        source=(kind([[1, 0], [2, 0]]), [True, False]),
        target=(kind([[3, 0]]), [True]),
        unlabeled=kind([[4, 0]]),
        source_unlabeled=kind([[5, 0]]),
    )
    assert sparse.csr_matrix(take_rows(X, domains < 0)).toarray().tolist() == [[3, 0], [4, 0]]
    np.testing.assert_array_equal(y, [1, 0, 1, np.nan, np.nan])


@pytest.mark.parametrize("kind", [list, Corpus.from_sentences])
def test_sentences_stack(kind):
    X, y, _ = stack_domains(
        source=(kind([["a", "b"]]), [["X", None]]), unlabeled=kind([["c", "d"]])
    )
    assert list(X) == [["a", "b"], ["c", "d"]]
    assert y.tolist() == [["X", None], None]


def test_stock_metrics_accept_stacked_integer_labels():
    _, y, _ = stack_domains(source=(["a", "b"], [-1, 1]), unlabeled=iter(["c"]))
    assert accuracy_score(y[:2], [-1, 1]) == 1


def test_large_integers_keep_their_value():
    labels = [2**60, 2**60 + 1]
    assert stack_domains(source=(["a", "b"], labels), unlabeled=["c"])[1].tolist() == [
        *labels,
        None,
    ]


def test_stacking_leaves_the_callers_labels_alone():
    labels = np.array(["x", np.nan], dtype=object)
    assert stack_domains(source=(["a", "b"], labels))[1].tolist() == ["x", None]
    assert labels[1] is np.nan


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"source": (["a", "b"], [1])}, "2 rows but 1 labels"),
        ({"source": ["a", "b"]}, "pair"),
        ({"source": (["a"], [1]), "unlabeled": "one text"}, "not one string"),
    ],
)
def test_bad_parts_are_refused(arguments, message):
    with pytest.raises(ValueError, match=message):
        stack_domains(**arguments)


def test_a_one_column_frame_holds_class_labels():
    frame = pd.DataFrame({"label": ["a", None, "b"]})
    assert row_roles(frame).labeled.tolist() == [True, False, True]
    assert stack_domains(source=(["x", "y", "z"], frame))[1].tolist() == ["a", None, "b"]


def test_a_dict_is_not_taken_for_its_keys():
    with pytest.raises(ValueError, match="dict"):
        stack_domains(source=(["x"], ["a"]), unlabeled={"text": ["y", "z"]})


def test_a_list_of_sources_numbers_them():
    X, y, domains = stack_domains(
        source=[(["a", "b"], [1, 2]), (["c", "d"], [2, 1])], unlabeled=["e"]
    )
    assert (X.tolist(), y[:4].tolist()) == (list("abcde"), [1, 2, 2, 1])
    assert domains.tolist() == [1, 1, 2, 2, -1]


@pytest.mark.parametrize("outer", [list, tuple])
@pytest.mark.parametrize("second", [["Ben", "."], ["Ben", "left", "."]])
def test_two_tagged_sentences_are_one_source(outer, second):
    X, y = [["Ada", "."], second], [["NNP", "."], ["NNP", "VBD", "."][-len(second) :]]
    for inner in (list, tuple) if outer is tuple or len(second) > 2 else (list,):
        rows, tags, domains = stack_domains(source=outer([inner(X), inner(y)]))
        assert (rows.tolist(), tags.tolist(), domains.tolist()) == (X, y, [1, 1])


@pytest.mark.parametrize("texts", [["a", "b"], ["a b", "c d"]])
def test_two_sources_of_one_size_may_be_lists(texts):
    domains = stack_domains(source=[[texts, ["x", "y"]], [texts, ["y", "x"]]])[2]
    assert domains.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize("kind", [list, np.array, pd.DataFrame, sparse.csr_matrix])
def test_several_labels_a_row_keep_their_shape(kind):
    _, y, _ = stack_domains(source=(["a", "b"], kind([[1, 0], [1, 1]])), unlabeled=["c"])
    np.testing.assert_array_equal(y, [[1, 0], [1, 1], [np.nan, np.nan]])
    assert row_roles(y).labeled.tolist() == [True, True, False]


def test_numbers_for_tokens_stay_tag_lists():
    _, y, _ = stack_domains(source=([["a", "b"]] * 3, [[0, 1]] * 3), unlabeled=[["c"]])
    assert y.tolist() == [[0, 1]] * 3 + [None]
