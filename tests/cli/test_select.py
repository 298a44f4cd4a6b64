"""``skda select``: its file goes back in as ``--target``, and no guess passes for a label."""

import csv
import json
import re
import warnings

import openpyxl
import pandas as pd
import pytest

import skda
from skda.io import (
    GUESS_KEY,
    InputError,
    InputWarning,
    read_annotated,
    read_conll,
    read_labeled,
    read_texts,
)

READERS = {
    "csv": pd.read_csv,
    "tsv": lambda path: pd.read_csv(path, sep="\t"),
    "xlsx": pd.read_excel,
    "parquet": pd.read_parquet,
    "json": pd.read_json,
    "jsonl": lambda path: pd.read_json(path, lines=True),
}
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "tsv": lambda frame, path: frame.to_csv(path, index=False, sep="\t"),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}
RAW = list(dict.fromkeys(read_texts("data/kitchen.txt")))[:30]


@pytest.fixture
def pool(file):
    rows = "".join(f'00{n},"{text}",{n}.50\n' for n, text in enumerate(RAW))
    return file("pool.csv", f"id,body,price\n{rows}")


@pytest.fixture(scope="module")
def several(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("several")
    rows = [
        {"text": text, "labels": ["long"] * (n % 2) + ["any"] * (n % 3 > 0)}
        for n, text in enumerate(RAW)
    ]
    (folder / "s.json").write_text(json.dumps(rows))
    run("train", "classifier", folder / "s.json", "--multi-label", "-o", folder / "s.skda")
    return folder / "s.skda"


@pytest.fixture(scope="module")
def recognizer(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "news.skda"
    run("train", "tagger", "data/news.jsonl", "--method", "crf", "-o", path)
    return path


def test_rows_come_back_as_they_were(run, classifier, pool):
    header, *rows = csv.reader(run("select", classifier, pool, "-n", 5).stdout.splitlines())
    assert header == ["id", "body", "price", "prediction", "confidence", "label"]
    given = list(csv.reader(pool.read_text().splitlines()))
    predicted = list(csv.reader(run("predict", classifier, pool).stdout.splitlines()))
    assert len(rows) == 5
    assert all(row[:3] in given and row[:4] in predicted and row[5] == "" for row in rows)


@pytest.mark.parametrize("form", READERS)
def test_only_the_labels_that_are_filled_in_count(run, classifier, pool, tmp_path, form):
    run("select", classifier, pool, "-n", 6, "-o", out := tmp_path / f"out.{form}")
    train = "train", "classifier", "data/books.csv", "--target", out, "-o", tmp_path / "m.skda"
    assert "a model's guess" in run(*train, status=2).stderr
    frame = READERS[form](out)
    frame["label"] = labels = ["negative", None, "positive", "positive", None, None]
    WRITERS[form](frame, out)
    assert read_labeled(out) == (frame["body"].tolist(), labels)
    assert "positive (2), negative (1), and 3 with no label" in run(*train).stderr
    again = run("select", classifier, pool, "-n", 100, "--labeled", out).stdout
    assert {row[1] for row in csv.reader(again.splitlines()[1:])} == set(RAW) - set(frame["body"])


@pytest.mark.parametrize("form", READERS)
def test_a_row_left_alone_is_not_one_with_none_of_the_labels(run, several, pool, tmp_path, form):
    run("select", several, pool, "-n", 4, "-o", out := tmp_path / f"out.{form}")
    assert read_labeled(out, multi_label=True)[1] == [None] * 4
    frame = READERS[form](out)
    cells = [["any", "long"], []] if "json" in form or form == "parquet" else ["any,long", None]
    frame["label"] = [
        *cells,
        *frame["label"].astype(object).where(frame["label"].notna(), None)[2:],
    ]
    WRITERS[form](frame, out)
    assert read_labeled(out, multi_label=True)[1] == [["any", "long"], [], None, None]


def test_classes_for_annotation_tools(run, classifier, pool, file):
    tasks = json.loads(run("select", classifier, pool, "-n", 3, "--format", "label-studio").stdout)
    tasks[1]["annotations"] = [{"result": tasks[1]["predictions"][0]["result"]}]
    (guess,) = tasks[1]["predictions"][0]["result"][0]["value"]["choices"]
    texts = [task["data"]["body"] for task in tasks]
    export = file("export.json", json.dumps(tasks))
    assert read_labeled(export) == (texts, [None, guess, None])
    again = json.loads(run("select", classifier, export).stdout)
    assert {task["data"]["body"] for task in again} == {texts[0], texts[2]}
    lines = run("select", classifier, pool, "-n", 3, "--format", "doccano").stdout
    lines = lines.replace('"label": []', '"label": ["negative"]', 1)
    assert read_labeled(file("all.jsonl", lines)) == (texts, ["negative", None, None])


@pytest.mark.parametrize("column", ["label", "sentiment"])
def test_labelled_rows_of_the_pool_are_skipped(run, classifier, file, column):
    rows = "".join(f'"{text}",{"positive" * (n > 2)}\n' for n, text in enumerate(RAW))
    result = run("select", classifier, file("pool.csv", f"text,{column}\n{rows}"))
    header, *rows = csv.reader(result.stdout.splitlines())
    assert header == ["text", column, "prediction", "confidence"]
    assert {row[0] for row in rows} == set(RAW[:3]) and "only 3 rows" in result.stderr


def test_any_pool_gives_a_table_with_its_texts_and_a_header(run, classifier, file, tmp_path):
    (tmp_path / "folder").mkdir()
    for n, text in enumerate(RAW[:4]):
        file(f"folder/{n}.txt", text)
    bare = file("bare.tsv", "".join(f"{n}\t{text}\n" for n, text in enumerate(RAW[:4])))
    for pool in (tmp_path / "folder", bare, file("lines.txt", "\n\n".join(RAW[:4]))):
        run("select", classifier, pool, "-o", out := tmp_path / f"{pool.stem}.csv")
        texts, labels = read_labeled(out)
        assert (sorted(texts), labels) == (sorted(RAW[:4]), [None] * 4)


def test_a_random_sample_follows_its_seed(run, classifier, pool):
    draws = [run("select", classifier, pool, "-n", 5, "--random", "--seed", s) for s in (1, 1, 2)]
    assert draws[0].stdout == draws[1].stdout != draws[2].stdout
    assert "never to train" in draws[0].stderr


def test_mistakes(run, classifier, pool, tmp_path):
    assert (
        "brat marks spans" in run("select", classifier, pool, "--format", "brat", status=2).stderr
    )
    assert "every row is" in run("select", classifier, pool, "--skip", pool, status=2).stderr
    assert "already reads" in run("select", classifier, pool, "-o", pool, status=2).stderr


@pytest.mark.parametrize("column", ["label", "prediction", "body", "annotator"])
def test_work_in_any_column_of_a_classifiers_file_is_kept(run, classifier, pool, tmp_path, column):
    command = "select", classifier, pool, "-n", 2, "-o", (out := tmp_path / "out.csv")
    run(*command)
    out.write_text(work := pd.read_csv(out).assign(**{column: "mine"}).to_csv(index=False))
    assert "exists" in run(*command, status=2).stderr
    assert out.read_text() == work


def test_a_taggers_file_is_kept_where_only_a_token_was_edited(run, tagger, pool, tmp_path):
    command = "select", tagger, pool, "-o", (out := tmp_path / "out.csv")
    run(*command, "-n", 2)
    out.write_text(work := re.sub("(?m)^[^#].*(,O?)$", r"mended\1", out.read_text(), count=1))
    assert "exists" in run(*command, status=2).stderr
    assert out.read_text() == work and "mended" in work


def retype(path, row):
    """Change the type of the spans in one row of a file, as an editor would."""

    def changed(text):
        return re.sub(r"\b(PER|LOC|ORG)\b", "NEW", text)

    if path.is_dir():
        ann = sorted(path.glob("*.ann"))[row]
        ann.write_text(changed(ann.read_text()))
    elif path.suffix == ".parquet":
        frame = pd.read_parquet(path)
        frame["entities"][row][0]["type"] = "NEW"
        frame.to_parquet(path)
    elif path.suffix == ".xlsx":
        book, n_marks = openpyxl.load_workbook(path), 0
        for token, tag in book.active.iter_rows(max_col=2):
            n_marks += GUESS_KEY in (token.value or "")
            tag.value = changed(tag.value) if tag.value and n_marks == row + 1 else tag.value
        book.save(path)
    else:
        parts = re.split("(?m)^(?=# skda_guess|{)", path.read_text())
        parts[row + 1] = changed(parts[row + 1])
        path.write_text("".join(parts))


FORMS = ["conll", "conllu", *READERS, "label-studio", "doccano", "brat"]
NAMED = [f'=Ana Vidal said "{word}" in Lima, 😀 #{n}' for n, word in enumerate("abcde")]


@pytest.mark.parametrize("kind", ["tagger", "recognizer"])
@pytest.mark.parametrize("form", FORMS)
def test_spans_count_as_far_as_the_last_correction(run, request, file, tmp_path, kind, form):
    model, pool = request.getfixturevalue(kind), file("pool.txt", "\n".join(NAMED))
    is_tool = form in FORMS[-3:]
    out = tmp_path / ("out" if is_tool else f"out.{form}")
    run("select", model, pool, "-n", 4, "-o", out, *["--format", form] * is_tool)
    with pytest.raises(InputError, match="only the model's guesses"):
        read_annotated(out)
    retype(out, 1)
    with pytest.warns(InputWarning) as caught:
        texts, spans = read_annotated(out)
    assert re.search("first 2 rows as checked, 1 with .* The 2 after", str(caught[0].message))
    assert {"".join(text.split()) for text in texts} < {text.replace(" ", "") for text in NAMED}
    assert spans[0] and "NEW" in {kind for _, _, kind in spans[1]} and spans[2:] == [None, None]
    left = run("select", model, pool, "--skip", out, "--format", "jsonl").stdout
    assert len(left.splitlines()) == 1
    if kind == "tagger":
        train = "train", "tagger", "data/news.conll", "--method", "crf", "--target", out
        assert "NEW" in run(*train, "-o", tmp_path / "m.skda").stderr


@pytest.mark.parametrize("form", ["conll", "conllu", "csv"])
def test_a_tables_other_cells_go_above_its_tokens(run, tagger, file, tmp_path, form):
    pool = file("pool.csv", 'order no,text,note,empty\n007,Ana left Lima,"a,\nb",\n')
    run("select", tagger, pool, "-o", out := tmp_path / f"out.{form}")
    assert "# order_no = 007" in out.read_text() and "# note = a, b" in out.read_text()
    out.write_text(re.sub("# skda.*\n", "", out.read_text()))
    assert read_conll(out)[0] == [["Ana", "left", "Lima"]]


def test_a_row_without_its_mark_is_checked(run, tagger, file):
    text = run("select", tagger, "data/chat.txt", "-n", 3).stdout
    start = text.rindex(f"# {GUESS_KEY}")
    accepted = file("a.conll", text[:start] + text[start:].partition("\n")[2])
    with pytest.warns(InputWarning, match="first 3 rows as checked, 2 with the model's guess.$"):
        assert all(map(all, read_conll(accepted)[1]))


def test_label_studios_annotations_need_no_correction(run, recognizer, file):
    made = run("select", recognizer, "data/chat.txt", "-n", 3, "--format", "label-studio")
    tasks = json.loads(made.stdout)
    tasks[1]["annotations"] = tasks[1]["predictions"]
    export = file("export.json", json.dumps(tasks))
    with warnings.catch_warnings(action="error"):
        assert [row is None for row in read_annotated(export)[1]] == [True, False, True]
    again = json.loads(run("select", recognizer, export).stdout)
    assert {task["data"]["text"] for task in again} == {t["data"]["text"] for t in tasks[::2]}


@pytest.mark.parametrize("header", ["", "word\tpos\tner\n"])
def test_a_pool_of_columns_keeps_them_and_its_tagged_sentences_are_skipped(
    run, tagger, file, header
):
    lines = "Ana\tNNP\tB-PER\nran\tVBD\tO\n\nto\tTO\t_\nLima\tNNP\t_\n\n#\tSYM\t_\nOslo\tNNP\t_\n"
    text = run("select", tagger, file("pool.conll", header + lines)).stdout
    assert "Ana" not in text and "to\tTO\t_\tO\n" in text
    sentences, tags = read_conll(file("out.conll", re.sub("# skda.*\n", "", text)))
    assert sorted(sentences) == [["#", "Oslo"], ["to", "Lima"]] and all(map(all, tags))
    with pytest.raises(InputError, match="only the model's guesses"):
        read_conll(file("out.conll", text))


def test_a_document_is_skipped_by_its_sentences(run, recognizer, file, tmp_path):
    pool = file("pool.txt", "Ana left Lima. Ben stayed in Oslo.\nIt rained in Lima. Ana ran.\n")
    run("select", recognizer, pool, "-n", 1, "-o", out := tmp_path / "out.conll")
    assert out.read_text().count(GUESS_KEY) == 2
    assert len(run("select", recognizer, pool, "--skip", out).stdout.splitlines()) == 1


@pytest.mark.parametrize("form", ["conll", "conllu", "jsonl", "xlsx"])
def test_parts_of_speech(run, file, tmp_path, form):
    source, model = file("pos.conll", "dogs\tNOUN\nrun\tVERB\n\n" * 3), tmp_path / "pos.skda"
    run("train", "tagger", source, "--method", "crf", "-o", model)
    run(
        "select",
        model,
        file("pool.txt", "cats run\ndogs sit\n"),
        "-o",
        out := tmp_path / f"o.{form}",
    )
    assert "only the model's guesses" in run("evaluate", model, out, status=2).stderr
    if form != "xlsx":
        out.write_text(out.read_text().replace("VERB", "NOUN", 1))
        assert json.loads(run("evaluate", model, out, "--json").stdout)["accuracy"] == 0.5


def test_each_batch_is_another_target(run, file, tmp_path):
    model = tmp_path / "m.skda"
    batches = [
        file(f"{n}.csv", f"text,label\nsome text,new{n}\nso good,positive\n") for n in (1, 2)
    ]
    given = "--target", batches[0], "--target", batches[1], "-o", model
    run("train", "classifier", "data/books.csv", *given)
    assert {"new1", "new2"} < set(skda.load(model).classes_)
    first = file("1.conll", "Ana\tB-ONE\nran\tO\n")
    for second in (
        file("2.conll", "Ben\tB-TWO\n"),
        file("2.jsonl", '{"text": "Ben", "label": [[0, 3, "TWO"]]}'),
    ):
        run(
            "train", "tagger", "--target", first, "--target", second, "--method", "crf", "-o", model
        )
        assert {name[-3:] for name in skda.load(model).classes_} >= {"ONE", "TWO"}


def test_marks_survive_a_spreadsheets_spaces_and_moved_columns(run, tagger, file, tmp_path):
    labels = file("a.csv", 'text,label\nit broke,"a,b"\nit leaks, ? \nit is fine,？\n')
    assert read_labeled(labels, multi_label=True)[1] == [["a", "b"], None, None]
    rows = csv.reader(
        run(
            "select", tagger, file("p.txt", "Ana Vidal left"), "--format", "csv"
        ).stdout.splitlines()
    )
    moved = "".join(f"{tag}, {token}\n" for token, tag in rows)
    with pytest.raises(InputError, match="only the model's guesses"):
        read_conll(file("b.csv", moved))
