import json
import shutil

import pytest


@pytest.fixture
def data_of(run, tmp_path):
    def data_of(*arguments):
        run("report", *arguments, "-o", tmp_path / "found.json")
        return json.loads((tmp_path / "found.json").read_text("utf-8"))

    return data_of


def test_a_sample_is_scored_as_evaluate_scores_it(run, data_of, classifier):
    test = "data/kitchen-test.csv"
    found = data_of("data/books.csv", "data/kitchen.txt", "--model", classifier, "--sample", test)
    real = json.loads(run("evaluate", classifier, test, "--json").stdout)
    assert found["main_score"]["value"] == pytest.approx(real["accuracy"], abs=1e-6)
    assert found["measured"]["n_rows"] == real["rows"]
    assert found["track_record"]["is_for_this_model"]


def test_mistakes_name_their_file(run, tmp_path):
    files = "report", "data/books.csv", "data/kitchen.txt"
    assert "Use .html or .json" in run(*files, "-o", tmp_path / "a.txt", status=2).stderr
    copy = shutil.copy(files[1], tmp_path / "copy.csv")
    told = run(*files, "--sample", copy, "-o", tmp_path / "a.html", status=2).stderr
    assert "copy.csv: Most of the sample" in told
    assert list(tmp_path.iterdir()) == [copy]


def test_several_labels_a_row(data_of, file):
    rows = 'late parcel {0},late\nprice {0},price\nlate price {0},"late,price"\nhi {0},\n'
    labeled = file("a.csv", "text,label\n" + "".join(map(rows.format, range(9))))
    sample = file("b.csv", "text,label\n" + "".join(map(rows.format, "abcd")))
    found = data_of(labeled, sample, "--multi-label", "--sample", sample)
    assert (found["task"], found["main_score"]["value"]) == ("labels", 1)
    assert [each["label"] for each in found["measured"]["scores"]["classes"]] == ["late", "price"]


@pytest.mark.parametrize("labeled", ["data/news.conll", "data/news.jsonl"])
def test_suggested_sentences_are_as_the_user_wrote_them(data_of, file, labeled):
    lines = [f"Didn't Ada  see (#{n}) in Oslo,Norway?" for n in range(12)]
    raw = file("raw.txt", "\n".join(lines) + "\n")
    found = data_of(labeled, raw, "--input-format", "lines", "--sample", "data/chat-test.conll")
    assert {each["text"] for each in found["to_label"]} == set(lines)
    assert found["task"] == "spans" and found["measured"]["scores"]["f1"]["value"] > 0
