"""No reader drops a row, or part of a text, on a guess; and other columns pass through."""

import csv
import datetime
import gzip
import json
import warnings
from decimal import Decimal

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skda.io import (
    Documents,
    InputError,
    InputWarning,
    Layout,
    Source,
    read_annotated,
    read_labeled,
    read_texts,
    write_extended,
    write_table,
)
from skda.io.tables.rows import guarded, unguarded

seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
# Words that are also names of columns, as both texts and labels.
WORDS = ["Feedback", "review", "text", "label", "Topic", "id", "Great", "late", "it", "2,000", "好"]
texts = st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(" ".join)
clauses = st.tuples(texts, st.sampled_from([", ", "; ", " | ", ",", " "]), texts).map("".join)
labels = st.sampled_from(["feedback", "billing", "topic", "label", "text", "account"])
NAMES = {"feedback", "review", "text", "label", "topic", "id"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@pytest.fixture
def file(tmp_path):
    def write(content, name="f.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode())
        return tmp_path / name

    return write


def or_refused(read, path):
    with warnings.catch_warnings(action="ignore"):
        try:
            return read(path)
        except InputError:
            return None


@seeded
@given(
    first=st.tuples(st.sampled_from(["Great", "It is late", "We like it a lot"]), labels),
    rest=st.lists(st.tuples(texts | clauses, labels), min_size=2, max_size=12),
    header=st.booleans(),
    shape=st.sampled_from([(0, 1), (1, 0), (2, 0, 1), (2, 0)]),
    delimiter=st.sampled_from(",;\t"),
)
def test_every_row_of_a_table_is_read_whole_or_the_file_is_refused(
    folder, first, rest, header, shape, delimiter
):
    # A row of nothing but names, or a short first one with a name, is a header by definition.
    rows = [(text, y) for text, y in [first, *rest] if text.lower() not in NAMES or 1 not in shape]
    if not header and 1 in shape and len(first[0].split()) < 4 and first[1] in NAMES:
        rows[0] = (first[0], "praise")
    table = [("text", "label", "id")] * header + [(*row, 1000 + n) for n, row in enumerate(rows)]
    with open(folder / "f.csv", "w", encoding="utf-8", newline="") as out:
        csv.writer(out, delimiter=delimiter).writerows([row[at] for at in shape] for row in table)
    found = or_refused(read_texts, folder / "f.csv")
    assert found is not None or not header
    assert found is None or len(found) == len(rows)
    if 1 in shape and (found := or_refused(read_labeled, folder / "f.csv")):
        assert [set(pair) for pair in zip(*found, strict=True)] == list(map(set, rows))
    assert not header or 1 not in shape or found == tuple(map(list, zip(*rows, strict=True)))


@seeded
@given(
    lines=st.lists(texts | clauses, min_size=2, max_size=8, unique_by=lambda line: line[:3]),
    name=st.sampled_from(["f.csv", "f.txt"]),
)
def test_every_line_of_one_column_is_read_whole_or_the_file_is_refused(folder, lines, name):
    lines = [f"So we say {line}" for line in lines]
    (folder / name).write_text("\n".join(lines), encoding="utf-8")
    assert or_refused(read_texts, folder / name) in (lines, None)


@pytest.mark.parametrize("at", range(4))
def test_a_row_with_a_columns_name_in_it_is_no_header(file, at):
    rows = [
        "My card was declined,billing",
        "I cannot log in today,account",
        "Charged me twice over,billing",
    ]
    rows.insert(at, "The new logo is lovely,feedback")
    assert read_labeled(file("\n".join(rows)))[1] == [row.split(",")[1] for row in rows]
    rows = ["7,The lid came off today", "8,Good pan for the price", "9,It broke within a week"]
    rows.insert(at, "6,Feedback")
    assert read_texts(file("\n".join(rows))) == [row[2:] for row in rows]


def test_commas_in_one_column_of_prose_part_nothing(file):
    lines = ["Hello, my parcel is lost", "Hello, where is it now", "Well, it came at last"]
    with pytest.warns(InputWarning, match="--delimiter"):
        assert read_texts(file("\n".join(lines))) == lines
    with pytest.raises(InputError, match="column 1 may be part of the text"):
        read_texts(file("\n".join(lines).replace(", ", ",")))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "It came late again,bad\ntext,label\nIt broke at once,bad\n",
            "line 1: .*above the header",
        ),
        ("label,text\nbad,It came late\nand then it broke\n", "line 3: the row ends before"),
    ],
)
def test_a_row_out_of_place_is_named(file, content, message):
    with pytest.raises(InputError, match=message):
        read_labeled(file(content))


@pytest.mark.parametrize("name", ["f.json", "f.jsonl"])
def test_a_record_is_not_replaced_by_a_list_inside_it(file, name):
    replies = [{"text": "We are sorry"}]
    assert read_texts(file(json.dumps({"body": "It leaks", "replies": replies}), name)) == [
        "It leaks"
    ]
    assert read_texts(file(json.dumps({"n": 1, "replies": replies}), name)) == ["We are sorry"]
    path = file(json.dumps({"msg": "It leaks", "replies": replies}), name)
    assert or_refused(read_texts, path) in (["It leaks"], None)
    assert (read_texts(path, "msg"), read_texts(path, "text")) == (["It leaks"], ["We are sorry"])


def task(text, *choices, **more):
    results = [[{"from_name": "mood", "value": {"choices": [choice]}}] for choice in choices]
    annotations = [{"result": result, **more} for result in results]
    return {"id": 1, "annotations": annotations, "data": {"text": text}, "total_comments": 0}


def test_label_studios_export_of_classes(file):
    tasks = [
        task("a", "good"),
        task("b", "bad", "bad", "good"),
        task("c"),
        task("d", "bad", was_cancelled=True),
    ]
    assert read_labeled(file(json.dumps(tasks), "f.json")) == (
        list("abcd"),
        ["good", "bad", None, None],
    )
    assert read_labeled(file(json.dumps(tasks[0]), "f.json")) == (["a"], ["good"])


def test_what_prodigy_rejected_is_not_taken_for_its_label(file):
    records = [
        {"text": answer, "label": "SPAM", "answer": answer}
        for answer in ("accept", "reject", "ignore")
    ]
    assert read_labeled(file(json.dumps(records), "f.json"))[1] == ["SPAM", "not SPAM", None]


@pytest.mark.parametrize("form", ["__label__{1} {0}", "__label__{1}\t{0}", "{0} __label__{1}"])
def test_fasttexts_format(file, form):
    rows = [("well, it works", "good"), ("well, it broke", "bad")]
    path = file("\n".join(form.format(*row) for row in rows), "f.txt")
    assert list(zip(*read_labeled(path), strict=True)) == rows
    assert read_texts(path) == [text for text, _ in rows]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("f.txt", '<?xml version="1.0"?>\n<tmx version="1.4">\n</tmx>'),
        ("f", "<reviews>\n <review>Good</review>\n</reviews>"),
        ("f.txt", "T1\tPER 0 3\tAna\n"),
        ("f.html", "<p>Good</p>"),
    ],
)
def test_markup_is_not_read_as_prose(file, name, content):
    with pytest.raises(InputError, match="--input-format lines"):
        read_texts(file(content, name))


def test_a_folder_gives_each_texts_own_characters_and_no_annotations(file):
    file("T1\tPER 0 3\tAna\n", "brat/a.ann")
    path = file("\r\nAna left.\r\nSo did I.\r\n", "brat/a.txt")
    documents = Documents(Source(path.parent), Layout(), labeled=False)
    assert list(map(documents.text, documents.table.rows)) == [path.read_bytes().decode()]


@pytest.mark.parametrize("read", [read_texts, read_annotated])
def test_a_file_of_a_folder_that_cannot_be_looked_at_is_named(file, read):
    file("T1\tPER 0 3\tAna\n", "brat/a.ann")
    folder = file("Ana left.", "brat/a.txt").parent
    (folder / "b.txt").symlink_to("b.txt")  # a lack of rights would not stop the superuser
    with pytest.raises(InputError, match=r"b\.txt"):
        read(folder)


def extended(path, form):
    table = Documents(Source(path), Layout(), labeled=False).table
    out = path.with_name(f"out.{form}")
    write_extended(out, form, table, ["prediction"], ((row, ["p"]) for row in table.rows))
    return out


cells = st.text(" ,\"'\r\n=-+a1\ufeff", max_size=5).filter(
    lambda cell: "\n\ufeff" not in cell.replace("\r", "\n")
)


@seeded
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=4))
def test_csv_cells_pass_through(folder, rows):
    rows = [
        [" note", "text", "more"],
        *([f"{a}" if a[:1] != "\ufeff" else "", 'a "b", c', b] for a, b in rows),
    ]
    write_table(folder / "in.csv", "csv", rows[0], rows[1:])
    with open(extended(folder / "in.csv", "csv"), encoding="utf-8", newline="") as out:
        assert [list(map(unguarded, row[:-1])) for row in csv.reader(out)] == rows


@seeded
@given(st.text("'=+-@ \t1a", max_size=5))
def test_the_guard_against_formulas_can_be_undone(text):
    assert unguarded(guarded(text)) == text


RECORD = (
    '{"id": 1234567890123456789, "sum": 12345678901234567.89, "price": 1.10, "far": [1e400], '
    '"text": "a"'
)


def test_json_values_pass_through(file):
    path = file(f'{RECORD}}}\n{{"Text": "b", "ID": NaN}}\n', "f.jsonl")
    assert extended(path, "jsonl").read_text().splitlines() == [
        f'{RECORD}, "prediction": "p"}}',
        '{"Text": "b", "ID": null, "prediction": "p"}',
    ]
    digits = ["1234567890123456789", "12345678901234567.89", "1.10", "[1e400]"]
    assert extended(path, "csv").read_text().splitlines()[1].split(",")[:4] == digits
    sheet = openpyxl.load_workbook(extended(path, "xlsx")).active
    assert list(sheet.values)[1][:4] == (*digits[:2], 1.1, digits[3])
    record = pq.read_table(extended(path, "parquet")).to_pylist()[0]
    assert list(record.values())[:3] == [int(digits[0]), Decimal(digits[1]), 1.1]


def test_workbook_strings_are_unescaped_once(tmp_path):
    names = ["my_x0041_var", "a\rb\x01"]
    book = openpyxl.Workbook()
    for text in ("text", names[0]):
        book.active.append([text])
    book.save(tmp_path / "theirs.xlsx")
    assert read_texts(tmp_path / "theirs.xlsx") == names[:1]
    write_table(tmp_path / "ours.xlsx", "xlsx", ["text"], [[name] for name in names])
    assert read_texts(tmp_path / "ours.xlsx") == [names[0], "a\nb\x01"]


def test_parquet_keeps_its_types(tmp_path):
    when = datetime.datetime(2024, 1, 2, tzinfo=datetime.UTC)
    columns = {
        "text": ["a b", "c d"],
        "label": pa.array([1, None], "int8"),
        "at": [when, None],
        "raw": [b"\xff", b""],
    }
    pq.write_table(table := pa.table(columns), path := tmp_path / "f.parquet")
    (tmp_path / "packed").write_bytes(gzip.compress(path.read_bytes()))
    assert read_labeled(path) == read_labeled(tmp_path / "packed") == (columns["text"], ["1", None])
    assert pq.read_table(extended(path, "parquet")) == table.append_column(
        "prediction", [["p"] * 2]
    )
    for form in ("jsonl", "xlsx", "csv"):
        assert read_labeled(extended(path, form)) == read_labeled(path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="not a readable Parquet"):
        read_labeled(path)


def test_a_parquet_columns_type_fits_its_last_row_too(tmp_path):
    rows = [[None, 1, 1, []]] * 3000 + [["late", 0.5, "one", [{"a": 1}]]]
    write_table(tmp_path / "f", "parquet", list("abcd"), rows)
    found = [list(row.values()) for row in pq.read_table(tmp_path / "f").to_pylist()]
    assert (found[0], found[-1]) == ([None, 1, "1", []], rows[-1])


def test_hugging_faces_parquet_gives_its_tags_names(tmp_path):
    info = {"info": {"features": {"ner_tags": {"feature": {"names": ["O", "B-LOC"]}}}}}
    columns = {"tokens": [["To", "Lima"]], "ner_tags": [[0, 1]]}
    pq.write_table(pa.table(columns, metadata={"huggingface": json.dumps(info)}), tmp_path / "f")
    assert read_annotated(tmp_path / "f") == (["To Lima"], [[(3, 7, "LOC")]])
