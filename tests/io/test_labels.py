import json

import pytest

from skda.io import (
    Documents,
    InputError,
    InputWarning,
    Layout,
    Source,
    read_labeled,
    write_extended,
)

TEXTS = ["what a lovely gift", "I did not expect that", "it is a table", "what a day it was"]
LABELS = [["joy", "surprise"], ["surprise"], [], ["joy"]]


def rows(*cells, header="text,labels", delimiter=","):
    lines = [f"{text}{delimiter}{cell}" for text, cell in zip(TEXTS, cells, strict=True)]
    return "\n".join([header, *lines])


def records(key, values):
    return "\n".join(json.dumps({"text": t, key: v}) for t, v in zip(TEXTS, values, strict=True))


FORMS = {
    "commas.csv": rows('"joy,surprise"', "surprise", "", "joy"),
    "spaced.csv": rows('"joy, surprise, joy,"', " surprise", " ", "joy"),
    "bars.csv": rows("joy|surprise", "surprise", "", "joy"),
    "no-header.tsv": rows("joy,surprise", "surprise", "", "joy", header="", delimiter="\t"),
    "pandas.csv": rows("\"['joy', 'surprise']\"", "['surprise']", "[]", "['joy']"),
    "numpy.csv": rows("['joy' 'surprise']", "['surprise']", "[]", "['joy']"),
    "columns.csv": rows("1,1,7", "0,1,8", "0,0,9", "1.0,0,6", header="text,joy,surprise,id"),
    "crosses.csv": rows("x,X", ",x", ",", "x,", header="text,joy,surprise"),
    "labels.jsonl": records("labels", LABELS),
    "label.jsonl": records("label", [LABELS[0], "surprise", [], "joy"]),
    "cats.jsonl": records("cats", [{k: k in row for k in LABELS[0]} for row in LABELS]),
}


@pytest.fixture
def file(tmp_path):
    def write(content, name="f.csv"):
        (tmp_path / name).write_text(content, encoding="utf-8")
        return tmp_path / name

    return write


@pytest.mark.parametrize("name", FORMS)
def test_several_labels_are_read_when_asked_for_and_else_refused(file, name):
    path = file(FORMS[name], name)
    assert read_labeled(path, multi_label=True) == (TEXTS, LABELS)
    with pytest.raises(InputError, match="--multi-label"):
        read_labeled(path)


def test_an_unlabelled_row_differs_from_one_with_no_label(file):
    expected = [["a"], [], None, ["b"]]
    assert read_labeled(file(records("labels", expected), "f"), multi_label=True)[1] == expected
    path = file(rows("1,0,1", "0,0,0", ",,1", "0,1,0", header="text,a,b,seen"))
    assert read_labeled(path, label_column=["a", "b"], multi_label=True)[1] == expected


@pytest.mark.parametrize("n", [5, 300])
def test_a_stray_value_among_zeros_and_ones_is_named(file, n):
    path = file("text,a,b,c\n" + "some text,0,1,0\n" * n + "more text,2,0,0\n")
    with pytest.raises(InputError, match=f"line {n + 2}: .*'2' for the label 'a'"):
        read_labeled(path, multi_label=True)


@pytest.mark.parametrize(
    "classes",
    [
        ["Arts, Culture", "Arts", "Sport", "Arts, Culture"],
        ["Paris, France", "Lyon, France", "Rome", "France"],
        ["bill, late", "bill, wrong", "parcel, late", "parcel, wrong"],
    ],
)
def test_a_class_may_have_a_comma_in_its_name(file, classes):
    assert read_labeled(file(rows(*map(json.dumps, classes))))[1] == classes


def test_exact_labels_are_never_split(file):
    assert read_labeled(file(FORMS["commas.csv"]), exact_labels=True)[1][0] == "joy,surprise"


@pytest.mark.parametrize("form", ["csv", "tsv", "jsonl", "xlsx"])
def test_predicted_lists_are_read_back(file, tmp_path, form):
    predicted = [["joy", "surprise"], ["a, b", "c"], [], ["+"]]
    table = Documents(Source(file(FORMS["commas.csv"])), Layout(), labeled=False).table
    results = [(row, [labels]) for row, labels in zip(table.rows, predicted[:3], strict=False)]
    write_extended(path := tmp_path / f"out.{form}", form, table, ["prediction"], results)
    assert read_labeled(path, "text", "prediction", multi_label=True)[1] == predicted[:3]
    assert form != "tsv" or "\tjoy,surprise\n" in path.read_text()


@pytest.mark.parametrize(
    ("labels", "merged"),
    [
        (["IT", "it", "IT", "US"], ["IT", "IT", "IT", "US"]),
        (["250", "250.0", "250.00", "250.0"], ["250.0"] * 4),
        (["250", "250.0", "250.01", "250"], ["250", "250", "250.01", "250"]),
    ],
)
def test_labels_that_may_be_distinct_codes_are_not_merged_unasked(file, labels, merged):
    path = file(rows(*labels))
    with pytest.raises(InputError, match=r"one class or two.*--exact-labels"):
        read_labeled(path)
    assert read_labeled(path, exact_labels=True)[1] == labels
    with pytest.warns(InputWarning):
        assert read_labeled(path, exact_labels=False)[1] == merged


def test_slips_of_case_merge(file):
    with pytest.warns(InputWarning, match="--exact-labels"):
        assert read_labeled(file(rows("yes", "YES", "no", "NO")))[1] == ["yes", "yes", "no", "no"]
