import csv
import io
import json
import math
import tracemalloc
from importlib import import_module

import openpyxl
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

import skda
from skda.io import read_labeled, read_texts
from skda.report import shift_report

GOOD, BAD = "I love it. Highly recommended.", "Very disappointing. Do not waste your money."
TEST = "data/kitchen-test.csv"


def rows_of(text, **dialect):
    return list(csv.reader(io.StringIO(text), **dialect))


def test_the_command_line_trains_the_model_that_python_does(run, classifier):
    X, y, domain = skda.stack_domains(
        source=read_labeled("data/books.csv"), unlabeled=read_texts("data/kitchen.txt")
    )
    texts = read_texts(TEST)
    expected = skda.make_classifier().fit(X, y, sample_domain=domain).predict_proba(texts)
    printed = rows_of(run("predict", classifier, TEST, "--probabilities").stdout)
    assert printed[0] == ["text", "label", "prediction", "p_negative", "p_positive"]
    assert [float(row[4]) for row in printed[1:]] == pytest.approx(expected[:, 1], abs=1e-6)


def test_rows_with_no_label_are_target_text(run, classifier, file, tmp_path):
    with open("data/books.csv", encoding="utf-8") as books:
        rows = books.read() + "".join(f'"{text}",\n' for text in read_texts("data/kitchen.txt"))
    run("train", "classifier", file("all.csv", rows), "-o", tmp_path / "m")
    assert (tmp_path / "m").read_bytes() == classifier.read_bytes()


def test_the_papers_method_with_target_labels_spelled_otherwise(run, file, tmp_path):
    target = file("target.csv", "text,label\nIt leaks,NEGATIVE\nSturdy,Positive\n")
    options = ["--target", target, "--source-unlabeled", "data/books.csv", "--method", "mcl"]
    run("train", "classifier", "data/books.csv", *options, "-o", tmp_path / "m")
    model = skda.load(tmp_path / "m")
    assert isinstance(model[-1].estimator_, skda.MCLClassifier)
    assert model.predict([GOOD, BAD]).tolist() == model.classes_.tolist()[::-1]


def test_lines_give_a_label_a_line(run, classifier):
    result = run("predict", classifier, "-", input=f"{GOOD}\n\n{BAD}")
    assert result.stdout == "positive\n\nnegative\n"


def test_a_table_keeps_its_rows_columns_and_delimiter(run, classifier):
    table = f'id;Text;prediction\n007;"{GOOD}\nYes";=1+1\n8;;x\n-9;{BAD};NA\n'
    assert rows_of(run("predict", classifier, "-", input=table).stdout, delimiter=";") == [
        ["id", "Text", "prediction", "prediction_2"],
        ["007", f"{GOOD}\nYes", "'=1+1", "positive"],
        ["8", "", "x", ""],
        ["-9", BAD, "NA", "negative"],
    ]


def test_json_keeps_each_records_own_keys(run, classifier, file):
    records = [{"text": GOOD, "meta": {"n": [1, None]}}, {"text": BAD, "id": 2}]
    expected = [records[0] | {"prediction": "positive"}, records[1] | {"prediction": "negative"}]
    lines = run("predict", classifier, "-", input="\n".join(map(json.dumps, records))).stdout
    assert list(map(json.loads, lines.splitlines())) == expected
    array = run("predict", classifier, file("a.json", json.dumps(records))).stdout
    assert json.loads(array) == expected


def test_the_outputs_name_chooses_its_form(run, classifier, tmp_path):
    run("predict", classifier, "-", "-o", tmp_path / "out.xlsx", input=f"={GOOD}")
    values = list(openpyxl.load_workbook(tmp_path / "out.xlsx", data_only=True).active.values)
    assert values == [("text", "prediction"), (f"={GOOD}", "positive")]


def test_memory_does_not_grow_with_the_file(run, classifier, file, tmp_path, monkeypatch):
    monkeypatch.setattr(import_module("skda.cli.batches"), "_BATCH_CHARACTERS", 50_000)
    peaks = []
    for n_rows in (1500, 6000):
        path = file("big.csv", "text,note\n" + f"{GOOD},{'x' * 1000}\n" * n_rows)
        tracemalloc.start()
        run("predict", classifier, path, "-o", tmp_path / "out.csv")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert (tmp_path / "out.csv").read_text().count("positive\n") == n_rows
    assert peaks[1] < peaks[0] + 1e6


def test_evaluate(run, classifier):
    texts, labels = read_labeled(TEST)
    result = json.loads(run("evaluate", classifier, TEST, "--json", "--against", classifier).stdout)
    assert result["accuracy"] == pytest.approx(skda.load(classifier).score(texts, labels))
    assert result["comparison"]["f1"]["p_value"] == 1
    printed = run("evaluate", classifier, TEST).stdout
    assert f"{100 * result['f1']:.2f}" in printed
    assert "true \\ predicted  negative  positive" in printed


def test_evaluate_matches_a_files_labels_to_numeric_classes(run, file, tmp_path):
    model = make_pipeline(CountVectorizer(), MultinomialNB()).fit([GOOD, BAD], [1.0, -1.0])
    skda.save(model, tmp_path / "m")
    test = file("t.csv", f"text,label\n{GOOD},1\n{BAD},-1\n{BAD},\n{GOOD},5\n")
    result = run("evaluate", tmp_path / "m", test, "--json")
    assert json.loads(result.stdout)["accuracy"] == pytest.approx(2 / 3)
    assert "new to the model" in result.stderr


def test_a_known_class_mix(run, tmp_path):
    train = [
        "train",
        "classifier",
        "data/books.csv",
        "-o",
        tmp_path / "m",
        "--class-mix",
        "Positive=1",
    ]
    assert "once for each class" in run(*train, status=2).stderr
    run(*train, "--class-mix", "negative=3")
    assert skda.load(tmp_path / "m")[-1].target_prior == {"positive": 0.25, "negative": 0.75}


def test_report(run, classifier):
    page = run("report", "data/books.csv", "data/kitchen.txt", "--model", classifier, "-o", "-")
    assert "160 labelled source texts and 300 target texts" in page.stdout


def test_explanations_add_up_to_the_log_odds(run, classifier):
    printed = run("predict", classifier, "-", "--explain", "--probabilities", input=BAD).stdout
    _, (label, chance, _, explanation) = rows_of(printed, delimiter="\t")
    odds = math.exp(sum(float(term.split()[-1]) for term in explanation.split("; ")))
    assert label == "negative" and "(other terms)" in explanation
    assert odds / (1 + odds) == pytest.approx(float(chance), abs=0.01)


def test_several_labels_a_row(run, file, tmp_path):
    rows = 'late parcel,late\nwrong price,price\n"late, and a wrong price","late,price"\nhello,\n'
    labeled, model = file("tickets.csv", "text,label\n" + rows * 5), tmp_path / "model"
    assert "--multi-label" in run("train", "classifier", labeled, "-o", model, status=2).stderr
    run("train", "classifier", labeled, "--multi-label", "-o", model)
    texts = "late parcel and wrong price\nhello\n"
    assert run("predict", model, "-", input=texts).stdout == "late,price\n\n"
    printed = run("predict", model, "-", "--format", "jsonl", "--explain", input=texts).stdout
    assert [json.loads(row)["prediction"] for row in printed.splitlines()] == [
        ["late", "price"],
        [],
    ]
    test = file("test.csv", 'text,label\nlate parcel,"late,price"\nhello,\nwrong price,price\n')
    result = json.loads(run("evaluate", model, test, "--json").stdout)
    assert (result["accuracy"], result["f1"]) == pytest.approx((2 / 3, 0.8))
    assert "micro F1" in run("evaluate", model, test).stdout
    report = ["report", labeled, "data/kitchen.txt", "--model", model, "-o", tmp_path / "a.html"]
    run(*report)
    assert "micro F1" in (tmp_path / "a.html").read_text("utf-8")
    with pytest.raises(ValueError, match="multi-label"):
        shift_report(read_labeled("data/books.csv"), ["late parcel"] * 50, skda.load(model))


def test_a_label_that_one_file_lacks_is_unknown_there(run, file, tmp_path):
    both = file("a.csv", "text,label\n" + "late parcel,late\nwrong price,price\nhello,\n" * 5)
    one = file("b.csv", "text,label\n" + "late parcel,late\nwrong price,\nhello,\n" * 40)
    run("train", "classifier", both, one, "--multi-label", "-o", tmp_path / "model")
    assert run("predict", tmp_path / "model", "-", input="wrong price\n").stdout == "price\n"


def test_several_sources_must_name_their_classes_alike(run, file, tmp_path):
    train = ["train", "classifier", "data/books.csv", "-o", tmp_path / "model"]
    run(*train, file("films.csv", f"text,label\n{GOOD},Positive\n{BAD},Negative\n"))
    assert skda.load(tmp_path / "model").classes_.tolist() == ["negative", "positive"]
    numbered = file("toys.csv", f"text,label\n{GOOD},1\n{BAD},0\n")
    assert "name them alike" in run(*train, "--target", numbered, status=2).stderr
