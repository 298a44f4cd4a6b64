import json

import pytest

from skda.io import read_annotated, read_conll

TEXT = "Marta Brandt arrived in Quito on Monday."
FOUND = [(0, 12, "PER"), (24, 29, "LOC")]


@pytest.fixture(scope="module")
def recognizer(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "news.skda"
    run("train", "tagger", "data/news.jsonl", "--method", "crf", "-o", path)
    return path


@pytest.fixture(params=["recognizer", "tagger"])
def model(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def entities(run):
    def predict(model, text, *options):
        record = json.dumps({"text": text})
        return json.loads(run("predict", model, "-", *options, input=record).stdout)["entities"]

    return predict


def places(entities):
    return [(entity["start"], entity["end"], entity["type"]) for entity in entities]


def test_entities_have_scores_by_which_they_can_be_left_out(run, model, entities):
    text = TEXT.replace("Quito", "Tartu")
    found = entities(model, text)
    assert places(found) == FOUND
    known, new = (entity["score"] for entity in found)
    assert 0.5 < new < known < 1
    assert places(entities(model, text, "--min-confidence", (new + known) / 2)) == FOUND[:1]
    assert "B-" not in run("predict", model, "-", "--min-confidence", 1, input=TEXT).stdout


def test_lists_and_invisible_characters(model, entities):
    assert not any("\n" in e["text"] for e in entities(model, "Altamar Group\nLima\nLondon"))
    found = entities(
        model, "Marta Brandt \u200farrived in \ufe0f \u200bQui\u00adto\u200e on Monday."
    )
    assert [entity["text"] for entity in found] == ["Marta Brandt", "Qui\u00adto"]


@pytest.mark.parametrize("form", ["label-studio", "doccano", "brat", "jsonl"])
def test_predictions_read_back_and_score_100(run, model, file, tmp_path, form):
    text = f"😀\r\n{TEXT}"
    source = file("in.jsonl", json.dumps({"id": 7, "text": text}))
    run("predict", model, source, "--format", form, "-o", tmp_path / "out")
    assert read_annotated(tmp_path / "out") == ([text], [[(a + 3, b + 3, k) for a, b, k in FOUND]])
    assert json.loads(run("evaluate", model, tmp_path / "out", "--json").stdout)["f1"] == 1


def test_either_kind_of_model_on_either_kind_of_file(run, recognizer, tagger):
    for file in ("data/news.jsonl", "data/news.conll"):
        scores = run("evaluate", recognizer, file, "--against", tagger, "--json").stdout
        assert min(json.loads(scores)["f1"], json.loads(scores)["comparison"]["f1"]["other"]) > 0.9
    assert "span F1" in run("evaluate", recognizer, "data/news.jsonl").stdout


def test_conllu_from_raw_text_reads_back(run, model, tmp_path):
    run("predict", model, "-", "-o", tmp_path / "x.conllu", input=f"{TEXT}\n")
    lines = (tmp_path / "x.conllu").read_text().splitlines()
    assert lines[1] == f"# text = {TEXT}"
    assert lines[8] == "7\tMonday\t_\t_\t_\t_\t_\t_\t_\tNE=O|SpaceAfter=No"
    assert read_conll(tmp_path / "x.conllu")[1] == [["B-PER", "I-PER", "O", "O", "B-LOC", *"OOO"]]


def test_entities_beside_a_treebanks_tags_and_declared_columns(run, tagger, file, tmp_path):
    rows = [f"{n}\t{word}\t_\tX\t_\t_\t_\t_\t_\t_\n" for n, word in enumerate(TEXT.split(), 1)]
    run("predict", tagger, file("a.conllu", "".join(rows)), "-o", tmp_path / "b.conllu")
    assert read_conll(tmp_path / "b.conllu")[1][0][0] == "X"
    assert read_conll(tmp_path / "b.conllu", "ne")[1][0][0] == "B-PER"
    assert json.loads(run("evaluate", tagger, tmp_path / "b.conllu", "--json").stdout)["f1"] == 1
    plus = file(
        "c.conllup", "# global.columns = ID UPOS FORM LEMMA\n# text = Lima\n1\tX\tLima\tl\n"
    )
    assert read_conll(plus) == ([["Lima"]], [["X"]])
    tagged = file("d.conllup", run("predict", tagger, plus).stdout)
    assert read_conll(tagged) == ([["Lima"]], [["B-LOC"]])


def test_an_export_as_the_target_and_numbered_tags(run, file, entities, tmp_path):
    record = json.dumps({"tokens": ["Omar", "likes", "Oslo"], "tags": [1, 0, 2]}) + "\n"
    source, model = file("hf.json", record * 3), tmp_path / "m.skda"
    assert "--tag-names" in run("train", "tagger", source, "-o", model, status=2).stderr
    names = ["--tag-names", "O,B-PER,B-LOC"]
    run("train", "tagger", source, *names, "--target", "data/news.jsonl", "-o", model)
    assert places(entities(model, TEXT)) == FOUND
    assert json.loads(run("predict", model, source).stdout.splitlines()[0])["tags"][2] == "B-LOC"


def test_word_lists_and_teachers(run, tagger, file, entities, tmp_path):
    model, days = tmp_path / "m.skda", file("days.txt", "Monday\r\n\r\n friday \r\n")
    run("train", "tagger", "--word-list", f"DAY={days}", "-o", model)
    assert places(entities(model, TEXT)) == [(33, 39, "DAY")]
    options = ["--word-list", f"DAY={days}", "--teacher", tagger, "--unlabeled", "data/news.jsonl"]
    run("train", "tagger", *options, "-o", model)
    assert places(entities(model, TEXT)) == [*FOUND, (33, 39, "DAY")]


def test_a_teacher_of_parts_of_speech(run, file, tmp_path):
    teacher, student = tmp_path / "t.skda", tmp_path / "s.skda"
    run("train", "tagger", file("pos.conll", "Rome\tNAME\nfell\tVERB\n"), "-o", teacher)
    run(
        "train",
        "tagger",
        "--teacher",
        teacher,
        "--unlabeled",
        file("r.txt", "Rome fell"),
        "-o",
        student,
    )
    assert run("predict", student, "-", input="Rome fell").stdout == "Rome\tNAME\nfell\tVERB\n\n"


def test_tokenized_is_remembered_and_thai_is_split_like_the_labels(run, file, tmp_path):
    labeled = file("th.conll", "วันนี้\tO\nสมชาย\tB-PER\nไป\tO\n\n" * 3)
    run("train", "tagger", labeled, "-o", tmp_path / "a")
    assert run("predict", tmp_path / "a", "-", input="วันนี้สมชายไป").stdout.split()[:4] == [
        *("วันนี้", "O", "สมชาย", "B-PER")
    ]
    run("train", "tagger", labeled, "--tokenized", "-o", tmp_path / "b")
    assert run("predict", tmp_path / "b", "-", input="a,b c.").stdout.split()[::2] == ["a,b", "c."]


def test_denoise_mends_an_export_and_keeps_the_rest(run, file, tmp_path):
    good = {"text": "So we saw Rome today.", "label": [[10, 14, "LOC"]]}
    nested = {"text": "New York City", "label": [[0, 8, "LOC"], [0, 13, "LOC"]]}
    records = [*[good] * 9, good | {"label": [], "id": "x"}, nested, {"text": "Raw"}]
    noisy = file("noisy.jsonl", "\n".join(map(json.dumps, records)))
    clean, changes = tmp_path / "clean.jsonl", tmp_path / "changes.tsv"
    run("denoise", noisy, "--threshold", 0.6, "--changes", changes, "-o", clean)
    expected = [*[[(10, 14, "LOC")]] * 10, [(0, 8, "LOC"), (0, 13, "LOC")], None]
    assert read_annotated(clean)[1] == expected
    assert changes.read_text().splitlines()[1].startswith("x\t10\t14\tRome\tO\tLOC")


def test_report_and_project(run, recognizer, tmp_path):
    run(
        "report",
        "data/news.jsonl",
        "data/chat.txt",
        "--model",
        recognizer,
        "-o",
        tmp_path / "r.html",
    )
    assert "PER" in (tmp_path / "r.html").read_text()
    run("project", recognizer, "data/parallel.en", "data/parallel.es", "-o", tmp_path / "es")
    scores = run("evaluate", tmp_path / "es", "data/spanish-test.conll", "--json").stdout
    assert json.loads(scores)["f1"] > 0.8


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "something to learn from"),
        (["--word-list", "data/places.txt"], "TYPE=FILE"),
        (["--teacher", "x.skda"], "needs --unlabeled"),
        (["--teacher", "data/x", "--unlabeled", "data/chat.txt"], "Check the path"),
        (
            ["--word-list", "X=data/places.txt", "--unlabeled", "data/kitchen.txt"],
            "nothing to learn",
        ),
    ],
)
def test_mistakes(run, tmp_path, arguments, message):
    assert message in run("train", "tagger", *arguments, "-o", tmp_path / "m", status=2).stderr
