import csv
import gzip
import io
import json
import warnings
import zipfile

import openpyxl
import pytest

from skda.io import InputError, InputWarning, read_labeled, read_texts
from skda.io.text import limits

ROWS = [
    ("The café printer is broken, again; help", "hardware"),
    ('She said "no"\nto the refund', "billing"),
    ("NA", "None"),
    ("My screen flickers all day", "hardware"),
    ("Charged twice this month", "billing"),
    ("Nobody has sorted this one yet", None),
    ("The keyboard has lost a key", "hardware"),
    ("None of the others will do", "None"),
]
CLEAN = tuple(map(list, zip(*ROWS, strict=True)))
HEADER = ("text", "label")
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


@pytest.fixture
def file(tmp_path):
    def write(content, name="f.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


FORMS = {
    "commas.csv": table([HEADER, *ROWS]),
    "semicolons.csv": table([HEADER, *ROWS], delimiter=";"),
    "tabs.txt": table([HEADER, *ROWS], delimiter="\t"),
    "sep.csv": "sep=;\n" + table([HEADER, *ROWS], delimiter=";"),
    "all-quoted.csv": table([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "no-header.tsv": table(ROWS, delimiter="\t"),
    "no-header-label-first.csv": table([row[::-1] for row in ROWS]),
    "title.csv": table([["Tickets, by review"], ["Exported", "today"], [], HEADER, *ROWS]),
    "empty-rows.csv": table([HEADER, [], *ROWS[:2], ["", " "], *ROWS[2:], ["", ""]]),
    "spaces.csv": table([(" Text ", "LABEL "), *[(f" {t}", f" {y or ''} ") for t, y in ROWS]]),
    "more-columns.csv": table(
        [("Ticket", "Description", "Category"), *[(f"T-{n}", *row) for n, row in enumerate(ROWS)]]
    ),
    "joined.csv": table([HEADER, *ROWS[:3], HEADER, *ROWS[3:]]),
    "utf-16.txt": table([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "cp1252.csv.gz": gzip.compress(table([HEADER, *ROWS]).encode("cp1252")),
    "array.json": json.dumps(RECORDS, indent=2),
    "lines-with-no-suffix": "\n".join(map(json.dumps, RECORDS)),
    "listed.json": json.dumps([record | {"label": [record["label"]]} for record in RECORDS]),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "columns.json": json.dumps(dict(zip(HEADER, CLEAN, strict=True))),
    "pandas.json": json.dumps({k: dict(enumerate(v)) for k, v in zip(HEADER, CLEAN, strict=True)}),
    "book.xlsx": workbook(Notes=[["Read me"]], Data=[["Tickets"], [], HEADER, *ROWS]),
}


@pytest.mark.filterwarnings("error", "ignore:.*(read it as|left out the title)")
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_clean_result(file, name):
    path = file(FORMS[name], name)
    assert read_labeled(path) == CLEAN
    assert read_texts(path) == CLEAN[0]


@pytest.mark.filterwarnings("ignore:.*read it as")
def test_a_folder_for_each_class(tmp_path):
    files = {"bad/1.txt": "dull\r\nbook", "good/a/2.txt": "café", "good/.DS_Store": "x", "3": "new"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode("cp1252"))
    (tmp_path / "good/loop").symlink_to(tmp_path)
    assert read_labeled(tmp_path) == (["new", "dull\nbook", "café"], [None, "bad", "good"])


def test_labels_get_their_most_common_spelling(file):
    labels = ["Good", "good", "good", "GOOD.", "1", "1", "1.0", "1.5"]
    with pytest.warns(InputWarning, match="'Good' as 'good'"):
        found = read_labeled(file(table([HEADER, *[("some text", y) for y in labels]])))[1]
    assert found == ["good"] * 4 + ["1", "1", "1", "1.5"]


def test_numbers_are_the_same_labels_in_every_form(file):
    rows = [HEADER, ("a text", 0), ("more text", 1.0), ("no label", None)]
    records = '{"text": "a text", "label": 0}{"Text": "b", "label": 1.0}{"text": "c", "label": NaN}'
    assert read_labeled(file(workbook(Data=rows)))[1] == ["0", "1", None]
    assert read_labeled(file(records, "f.jsonl"))[1] == ["0", "1", None]


def test_an_unknown_header_is_recognised_and_can_be_overruled(file):
    path = file(table([("Anliegen", "Gruppe"), *[*ROWS[:2], *ROWS[3:]] * 3]))
    with pytest.warns(InputWarning, match="--no-header"):
        assert read_labeled(path)[0][0] == CLEAN[0][0]
    assert read_labeled(path, header=False)[0][0] == "Anliegen"


@pytest.mark.parametrize(
    "header", [("text", "billing"), ("Tell us what went wrong", "label"), (0, 1)]
)
def test_a_header_that_looks_like_data_is_known_over_many_rows(file, header):
    with warnings.catch_warnings(action="ignore"):
        assert read_labeled(file(table([header, *ROWS * 2])))[1] == CLEAN[1] * 2


def test_a_first_row_that_may_be_a_document_is_not_dropped(file):
    path = file(table([("Anliegen", "Gruppe"), *ROWS]))
    with pytest.raises(InputError, match=r"line 1: .*--header or --no-header"):
        read_labeled(path)
    assert read_labeled(path, header=True) == read_labeled(path, "Anliegen") == CLEAN
    with pytest.warns(InputWarning, match="--header"):
        assert read_texts(path) == ["Anliegen", *CLEAN[0]]


def test_a_label_that_is_also_a_column_name_makes_no_header(file):
    rows = [("Is it any good?", "review"), ("Buy now, cheap", "spam"), ("I liked it", "review")]
    assert read_labeled(file(table(rows)))[1] == ["review", "spam", "review"]


def test_unquoted_tsv_keeps_its_quotation_marks(file):
    rows = [('"Great" they said', "a"), ('"Never closed', "b"), ("plain", "a"), ('a 12"', "b")]
    path = file("text\tlabel\n" + "".join(f"{t}\t{y}\n" for t, y in rows), "f.tsv")
    assert list(zip(*read_labeled(path), strict=True)) == rows


def test_a_quoted_line_break_in_tsv_may_leave_as_many_tabs_on_each_line(file):
    path = file('id\ttext\tlabel\n1\t"one\nmore"\ta\n2\tplain\tb\n', "f.tsv")
    assert read_labeled(path) == (["one\nmore", "plain"], ["a", "b"])


def test_raw_lines_are_not_taken_for_a_table(file):
    lines = ["Good, cheap", "Review, then buy", '"Bad", he said', "[1] Fine, really"]
    assert read_texts(file("\n\n".join(lines), "f.txt")) == lines
    assert read_texts(file("Text\ngood, cheap\nbad, dear\n")) == ["good, cheap", "bad, dear"]


def test_table_options_reach_a_nameless_table_but_not_a_text_file(file):
    lines = "7;Good; cheap\n8;Bad; dear\n"
    assert read_texts(file(lines, "piped"), 2) == ["Good", "Bad"]
    assert read_texts(file(lines, "f.txt"), "body", delimiter=";") == lines.splitlines()


def test_columns_by_name_or_number_and_joined(file):
    path = file("subject,body,team\nHi,No power,a\n")
    assert read_labeled(path, ["Subject", "body"], 3) == (["Hi\nNo power"], ["a"])


def test_a_cell_may_be_longer_than_the_csv_modules_default(file):
    text = "word, " * 100_000 + "end"
    assert read_labeled(file(table([HEADER, (text, "a")])))[0] == [text]


def test_a_json_array_on_one_line_may_pass_the_line_limit(file, monkeypatch):
    monkeypatch.setattr(limits, "LINE_CHARACTERS", 1000)
    assert read_labeled(file(json.dumps(RECORDS * 2000), "f.json"))[0] == CLEAN[0] * 2000


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("f.csv", "", "no documents"),
        ("f.csv", "text,label\n", "no documents"),
        ("f.txt", "just one text\nand another\n", "no column of labels"),
        ("f.csv", "body,comment,label\na b c,d e f,x\n", "--text-column one of 'body', 'comment'"),
        ("f.csv", "text,topic,sentiment\na b,c,d\n", "--label-column one of 'topic', 'sentiment'"),
        ("f.csv", "id,text,label\n1,,good\n2,,bad\n", "has no text"),
        ("f.csv", "id,label\n1,a\n2,a\n3,b\n4,b\n", "which column holds the text"),
        ("f.csv", "text,label\nfine,a\nno, not fine,b\n", "line 3: the row has 3 cells"),
        ("f.csv", 'text,label\nfine,a\n"open,b\nmore,a\n', "line 3: a quoted cell"),
        ("f.jsonl", '{"text": "a", "label": 1}\n{"text": oops}\n', "line 2: .*not valid JSON"),
        ("f.jsonl", '{"text": "a", "label": ["x", "y"]}', "line 1: .*--multi-label"),
        ("f.json", '[{"text": "a", "label": 1},', "not closed"),
        ("f.json", "[" * 100_000, "nested too deeply"),
        ("f.xlsx", workbook(A=[HEADER, *ROWS], B=[HEADER, *ROWS]), "--sheet: 'A', 'B'"),
        ("f.xlsx", workbook(A=[HEADER, *ROWS])[:900], "not a readable .xlsx"),
        ("f.zip", b"PK\3\4" + bytes(26) + b"PK\5\6" + bytes(18), "zip archive, but no .xlsx"),
        ("f.xls", b"\xd0\xcf\x11\xe0 and so on", "Save it as .xlsx"),
        ("f.csv", table([HEADER, *[("a b", n) for n in range(2001)]]), None),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_faults_are_named(file, name, content, message):
    with pytest.raises(InputError, match=message or "2,000 distinct labels.*--label-column"):
        read_labeled(file(content, name))


def test_a_zip_bomb_is_refused_unread(file, monkeypatch):
    monkeypatch.setattr(limits, "FREELY_UNPACKED_BYTES", 1000)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(5_000_000))
    with pytest.raises(InputError, match="unpacks to"):
        read_labeled(file(content.getvalue()))
