"""Round trips, and parsers fed with damaged files."""

import csv
import json
import random
import unicodedata
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skda import io
from skda.io.tables.delimited import iter_records
from skda.io.tables.json_records import iter_json_records
from skda.io.tables.rows import guarded
from skda.io.tables.writer import write_table

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
awkward = st.text(',;"\n\\ab é中={}[]', max_size=12).map(lambda text: f"x{text}y")
tokens = st.text("ab#_-,;.\"'1é中\xa0", min_size=1, max_size=4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@seeded
@given(
    rows=st.lists(st.tuples(awkward, st.sampled_from(["a", "NA", None])), min_size=1),
    form=st.sampled_from(["csv", "tsv", "json", "jsonl", "xlsx"]),
    packed=st.sampled_from(["", ".gz"]),
)
def test_tables(folder, rows, form, packed):
    path = folder / f"table.{form}{packed}"
    write_table(path, form, ["text", "label"], rows)
    assert list(zip(*io.read_labeled(path), strict=True)) == rows


@seeded
@given(rows=st.lists(st.lists(awkward, min_size=1)), delimiter=st.sampled_from(",;|"))
def test_records_equal_the_csv_modules(folder, rows, delimiter):
    with open(folder / "records", "w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(rows)
    lines = io.read_lines(folder / "records")
    assert [row.cells for row in iter_records(lines, delimiter, "")] == rows


@seeded
@given(records=st.lists(st.dictionaries(awkward, awkward | st.integers())), size=st.integers(1, 9))
def test_json_may_be_cut_into_pieces_anywhere(records, size):
    text = json.dumps(records, indent=1)
    pieces = [text[at : at + size] for at in range(0, len(text), size)]
    assert [record for _, record in iter_json_records(pieces, "")] == records


@seeded
@given(st.lists(st.lists(st.tuples(tokens, st.sampled_from(["NN", "$", None])), min_size=1)))
def test_conll(folder, sentences):
    sentences = [*sentences, [("end", "NN")]]
    words = [[unicodedata.normalize("NFC", word) for word, _ in row] for row in sentences]
    tags = [[tag for _, tag in row] for row in sentences]
    io.write_conll(folder / "conll", words, tags)
    assert io.read_conll(folder / "conll") == (words, tags)


@seeded
@given(st.lists(st.lists(st.tuples(st.integers(0, 999), st.integers(0, 999)))))
def test_links(folder, links):
    io.write_links(folder / "links", links)
    assert io.read_links(folder / "links", len(links)) == links


@pytest.mark.parametrize("text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", " =1", "\t1", "\r1", "＝1"])
def test_formulas_are_made_guarded(text):
    assert guarded(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1", "+1", "-1,200.5", "-1e-05", "a=b", ""])
def test_numbers_and_text_are_left_alone(text):
    assert guarded(text) == text


PIECES = [*(bytes([byte]) for byte in b'\0\t\n\r ",;#_-[]{}:1\xff\xc3'), b"\n\n", b"-DOCSTART-"]
REVIEWS = Path("data/books.csv").read_bytes()[:500]
RECORDS = json.dumps([{"text": "a b c", "label": 1}] * 3).encode()
NUMBERED = b"# a = b\n1-2\tx\t_\n1\tx\tO\n2\ty\tB-X\n\n1\tz\tO\n"


@pytest.mark.filterwarnings("ignore::skda.io.InputWarning")
@pytest.mark.parametrize(
    ("read", "name", "sample"),
    [
        (io.read_labeled, "f.csv", REVIEWS),
        (io.read_labeled, "f.tsv", b'fine\ta\n"so"\tb\nbad\ta\n'),
        (io.read_texts, "f", REVIEWS),
        (io.read_labeled, "f.json", RECORDS),
        (io.read_texts, "f.jsonl", b'{"text": {"0": "a"}, "b": {"0": 1}}'),
        (io.read_conll, "f", b"token tag\na X\n\n# X\nb Y\n"),
        (io.read_conll, "f", NUMBERED),
        (io.read_links, "f", b"0-0 1-2\n\n3-1\n"),
    ],
    ids=range(8),
)
def test_damaged_files_are_read_or_refused_clearly(folder, read, name, sample):
    rng, outcomes = random.Random(0), set()
    for _ in range(250):
        content = bytearray(sample)
        for _ in range(rng.randint(1, 5)):
            at = rng.randint(0, len(content))
            content[at : at + rng.choice([0, 0, 1, 5, 40])] = rng.choice(PIECES)
        (folder / name).write_bytes(content)
        try:
            read(folder / name)
            outcomes.add("read")
        except io.InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
