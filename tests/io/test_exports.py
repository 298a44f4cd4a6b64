import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skda.io import InputError, InputWarning, read_annotated, write_annotated

TEXT = "Ana flew to Lima"
ANA, LIMA = (0, 3, "PER"), (12, 16, "LOC")
pytestmark = pytest.mark.filterwarnings("ignore::skda.io.InputWarning")


@pytest.fixture
def read(tmp_path):
    def read(*records, **options):
        path = tmp_path / "export.jsonl"
        path.write_text("\n".join(json.dumps(r, ensure_ascii=False) for r in records), "utf-8")
        return read_annotated(path, **options)

    return read


def dicts(*spans):
    return [{"start": start, "end": end, "label": kind} for start, end, kind in spans]


def values(*spans, text=TEXT):
    return [{"start": a, "end": b, "text": text[a:b], "labels": [kind]} for a, b, kind in spans]


def annotation(*spans, **fields):
    return {"result": [{"type": "labels", "value": value} for value in values(*spans)]} | fields


@pytest.mark.parametrize(
    "record",
    [
        {"id": 1, "text": TEXT, "label": [ANA, LIMA], "Comments": []},
        {"id": 1, "data": TEXT, "label": [LIMA, ANA]},
        {
            "text": TEXT,
            "entities": [
                {"start_offset": a, "end_offset": b, "label": k} for a, b, k in (ANA, LIMA)
            ],
            "relations": [],
        },
        {"text": TEXT, "spans": dicts(ANA, LIMA), "tokens": [{"start": 0}], "answer": "accept"},
        {"text": TEXT, "ents": dicts(ANA, LIMA), "sents": [{"start": 0, "end": 16}]},
        {"text": TEXT, "spans": {"sc": dicts(ANA, LIMA)}},
        [TEXT, {"entities": [ANA, LIMA]}],
        [{"data": {"url": "x" * 50, "body": TEXT}, "annotations": [annotation(ANA, LIMA)]}],
        [{"id": 1, "text": TEXT, "who": values(ANA), "where": values(LIMA), "annotator": 1}],
        {"tokens": TEXT.split(), "ner_tags": ["B-PER", "O", "O", "B-LOC"]},
    ],
)
def test_each_tools_shape(read, record):
    assert read(record) == ([TEXT], [[ANA, LIMA]])


def test_label_studio_tasks_that_were_cancelled_skipped_or_done_twice(read):
    def task(*annotations, **fields):
        return {"data": {"text": TEXT}, "annotations": annotations} | fields

    with pytest.warns(InputWarning, match="left out 2 cancelled.*annotator's spans in 1 texts"):
        _, spans = read(
            [
                task(annotation(was_cancelled=True)),
                task(annotation(ANA), annotation(was_cancelled=True)),
                task(predictions=[annotation(ANA)]),
                task(annotation()),
                task(annotation(ANA, LIMA), annotation(ANA, LIMA), annotation(ANA)),
                task(annotation(LIMA, ground_truth=True), annotation(ANA), annotation(ANA)),
            ]
        )
    assert spans == [[ANA], None, [], [ANA, LIMA], [LIMA]]


def test_prodigy_answers(read):
    def record(task, *spans, **fields):
        return {
            "text": TEXT,
            "_input_hash": task,
            "spans": dicts(*spans),
            "answer": "accept",
        } | fields

    with pytest.warns(InputWarning, match="left out 2 rejected or ignored"):
        _, spans = read(
            record(1, ANA, answer="reject"),
            record(2, ANA, answer="ignore"),
            record(3, ANA),
            record(3, LIMA),
            {"text": TEXT, "answer": "accept"},
            record(4, ANA, _view_id="ner"),
            record(5, ANA, _annotator_id="a"),
            record(5, LIMA, _annotator_id="b"),
        )
    assert spans == [[ANA, LIMA], [], None, [LIMA]]


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("😀😀 to Lima now", (8, 12)),
        ("😀😀 to Lima now", (6, 10)),
        ("a\r\nb\r\nto Lima now", (7, 11)),
        ("to Lima now", (3, 8)),
        ("to Lima now", ("3", "7")),
        ("Jose\u0301 to Lima now", (8, 12)),
        ("Jose\u0301 to Lima now", (9, 13)),
    ],
)
def test_offsets_however_they_were_counted(read, text, given):
    start = text.index("Lima")
    assert read({"text": text, "label": [[*given, "LOC"]]})[1] == [[(start, start + 4, "LOC")]]


def test_integer_tags_need_their_names(read, tmp_path):
    record = {"tokens": TEXT.split(), "tags": [1, 0, 0, 2]}
    with pytest.raises(InputError, match=r"label\.json"):
        read(record)
    assert read(record, tag_names=["O", "B-PER", "B-LOC"])[1] == [[ANA, LIMA]]
    (tmp_path / "label.json").write_text('{"B-LOC": 2, "O": 0, "B-PER": 1}')
    assert read(record)[1] == [[ANA, LIMA]]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "label": [[12, 99, "LOC"]]}, "line 2: the span 12-99 is not within"),
        ({"text": TEXT, "label": [[0, 3, "PER"], "x"]}, "line 2: 'x' is no span"),
        ({"label": [ANA]}, "line 2: the record has no text"),
        ({"text": TEXT, "label": [{"start": "/p", "end": "/p", "label": "X"}]}, "HTML"),
        ({"text": TEXT, "label": [dicts(ANA)[0] | {"text": "Bob"}]}, "should be 'Bob'"),
    ],
)
def test_faults_name_their_line(read, record, message):
    with pytest.raises(InputError, match=message):
        read({"text": TEXT, "label": [ANA]}, record)


def test_a_classifiers_export_is_refused(read):
    with pytest.raises(InputError, match="no spans"):
        read({"text": TEXT, "label": ["travel"]})


def test_brat(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"Hi.\r\nNew\r\nYork and left or right eye")
    (tmp_path / "a.ann").write_text(
        "T1\tLOC 5 8;10 14\tNew York\nT2\tPART 19 23;33 36\tleft eye\nT3\tPART 27 36\tright eye\n"
        "#1\tAnnotatorNotes T1\tbig\n"
    )
    (tmp_path / "b.txt").write_text("Not looked at")
    with pytest.warns(InputWarning, match="1 broken spans"):
        _, spans = read_annotated(tmp_path)
    assert spans == [[(5, 14, "LOC"), (19, 36, "PART"), (27, 36, "PART")], None]
    (tmp_path / "a.txt").unlink()
    with pytest.raises(InputError, match=r"a\.txt, beside it"):
        read_annotated(tmp_path / "a.ann")


WORDS = st.lists(
    st.sampled_from(["Ana", "e\u0301", "😀", "北京", "x.y", "\\"]), min_size=3, max_size=8
)


@pytest.mark.parametrize("form", ["label-studio", "doccano", "brat"])
@settings(derandomize=True, deadline=None, max_examples=25)
@given(words=WORDS, gap=st.sampled_from([" ", "\r\n", "\n", " \t"]))
def test_what_is_written_reads_back(tmp_path_factory, form, words, gap):
    text = gap.join(words)
    spans = [[(len(words[0] + gap), len(gap.join(words[:3])), "X")], []]
    path = tmp_path_factory.mktemp("out") / "out"
    write_annotated(path, [text, text], spans, form)
    assert read_annotated(path) == ([text, text], spans)


def test_doccano_gets_utf16_offsets_and_brat_keeps_a_full_folder(tmp_path):
    write_annotated(tmp_path / "d.jsonl", ["😀 Ana"], [[(2, 5, "PER")]], "doccano")
    assert json.loads((tmp_path / "d.jsonl").read_bytes())["label"] == [[3, 6, "PER"]]
    with pytest.raises(InputError, match="new or empty folder"):
        write_annotated(tmp_path, ["Ana"], [[]], "brat")
