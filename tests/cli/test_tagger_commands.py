import json
from pathlib import Path

import pytest

import skda
from skda.io import read_conll, read_lines, read_links

TEST = "data/chat-test.conll"
PARALLEL = ("data/parallel.en", "data/parallel.es")


def score(run, model, path):
    return json.loads(run("evaluate", model, path, "--json").stdout)


def test_evaluate_gives_the_models_span_f1(run, tagger):
    result = score(run, tagger, TEST)
    assert result["f1"] == pytest.approx(skda.load(tagger).score(*read_conll(TEST)))
    assert set(result["per_class"]) == {"LOC", "ORG", "PER"}


def test_raw_text_gives_tokens_and_tags_and_keeps_empty_lines(run, tagger):
    printed = run("predict", tagger, "-", input="Prices rose in Oslo.\n\nyesterday\n").stdout
    assert printed == "Prices\tO\nrose\tO\nin\tO\nOslo\tB-LOC\n.\tO\n\n\nyesterday\tO\n\n"


def test_entities_have_offsets_into_the_text_as_it_was(run, tagger):
    text = " The cafe\u0301 said that  Ana   Vidal arrived in Lima."
    table = f"id,text\n7,{text}\n8,\n"
    lines = run("predict", tagger, "-", "--format", "jsonl", input=table).stdout.splitlines()
    first, second = map(json.loads, lines)
    found = [(text[e["start"] : e["end"]], e["text"], e["type"]) for e in first["entities"]]
    assert found == [("Ana   Vidal", "Ana   Vidal", "PER"), ("Lima", "Lima", "LOC")]
    assert (first["id"], second["id"], second["entities"]) == ("7", "8", [])


def test_columns_come_back_with_one_more(run, tagger):
    columns = "-DOCSTART- X\n\nPrices NNS\nrose VBD\nin IN\nOslo NNP\n\n. .\n"
    expected = "-DOCSTART- X\n\nPrices NNS O\nrose VBD O\nin IN O\nOslo NNP B-LOC\n\n. . O\n\n"
    assert run("predict", tagger, "-", input=columns).stdout == expected


def test_conllu_stays_conllu(run, file, tmp_path):
    def conllu(*tags):
        rows = zip(["dogs", "bark"], tags, strict=True)
        body = "".join(f"{n}\t{w}\t_\t{t}" + "\t_" * 6 + "\n" for n, (w, t) in enumerate(rows, 1))
        return f"# text = dogs bark\n{body}\n"

    train = file("train", conllu("NOUN", "VERB") * 5)
    run("train", "tagger", train, "--method", "crf", "-o", tmp_path / "m")
    assert run("predict", tmp_path / "m", "-", input=conllu("_", "_")).stdout == conllu(
        "NOUN", "VERB"
    )


def test_raw_text_is_split_as_the_targets_labelled_text_is(run, file, tmp_path):
    source, target = file("s", "do V\nn't R\n\n" * 3), file("t", "don't VERB\ngo VERB\n! X\n\n" * 3)
    for options, tokens in (([], ["do", "n't"]), (["--target", target], ["don't"])):
        run("train", "tagger", source, *options, "-o", tmp_path / "m")
        printed = run("predict", tmp_path / "m", "-", "--format", "jsonl", input="don't").stdout
        assert json.loads(printed)["tokens"] == tokens


def test_cluster(run):
    text = "the cat ran\nthe dog ran\na cat sat\na dog sat\n" * 5 + "rare\n"
    printed = run("cluster", "-", "--clusters", 3, "--min-count", 2, input=text).stdout
    rows = {word: (bits, count) for bits, word, count in map(str.split, printed.splitlines())}
    assert set(rows) == {"the", "a", "cat", "dog", "ran", "sat"}
    assert rows["cat"] == rows["dog"] != rows["the"]
    assert rows["cat"][1] == "10"
    assert "10000" in run("cluster", "-", "--clusters", 10**6, input=text, status=2).stderr


def test_align_then_project_with_those_links(run, tagger, tmp_path):
    run("align", *PARALLEL, "-o", tmp_path / "links")
    pairs = [(a.split(), b.split()) for a, b in zip(*map(read_lines, PARALLEL), strict=True)]
    assert read_links(tmp_path / "links") == list(skda.WordAligner().fit_transform(pairs))
    outputs = ["-o", tmp_path / "m", "--tagged-output", tmp_path / "tagged"]
    run("project", tagger, *PARALLEL, "--links", tmp_path / "links", *outputs)
    assert read_conll(tmp_path / "tagged")[0] == [target for _, target in pairs]


def test_project(run, tagger, tmp_path):
    more = ["--unlabeled", PARALLEL[1], "--labeled", "data/news.conll"]
    run("project", tagger, *PARALLEL, *more, "-o", tmp_path / "m")
    assert score(run, tmp_path / "m", "data/spanish-test.conll")["f1"] > 0.8


@pytest.mark.parametrize(
    ("links", "expected"),
    [("0-0\n0-7\n", "links, line 2: "), ("1-1 2-2\n1-1 2-2\n", "1-based"), ("0-0\n", "1 lines")],
)
def test_bad_links_name_the_line_and_cause(run, tagger, file, tmp_path, links, expected):
    sides = file("a", "a b\nc d\n"), file("b", "x y\nz w\n")
    options = ["--links", file("links", links), "-o", tmp_path / "m"]
    assert expected in run("project", tagger, *sides, *options, status=2).stderr


def test_denoise_changes_only_tags_and_lists_each_change(run, file, tmp_path):
    clean = "# note = kept\nthe 1 DET\ndog 2 NOUN\nran 3 VERB\n\n" * 60
    noisy = file("noisy", clean.replace("ran 3 VERB", "ran 3 NOUN", 2))
    options = ["--threshold", 0.6, "--changes", tmp_path / "changes.jsonl"]
    assert run("denoise", noisy, *options).stdout == clean
    changes = list(map(json.loads, read_lines(tmp_path / "changes.jsonl")))
    listed = [[change[key] for key in ("line", "text", "old", "new")] for change in changes]
    assert listed == [[4, "ran", "NOUN", "VERB"], [9, "ran", "NOUN", "VERB"]]
    assert run("denoise", noisy, *options, "--mark-unknown").stdout.count("ran 3 _") == 2
    run("train", "tagger", noisy, "--denoise", "-o", tmp_path / "m")
    assert score(run, tmp_path / "m", file("clean", clean))["accuracy"] == 1


def test_report_knows_tagged_sentences_by_their_look(run, file):
    labeled = file("labeled.txt", Path("data/news.conll").read_text(encoding="utf-8"))
    assert (
        "120 labelled source sentences" in run("report", labeled, "data/chat.txt", "-o", "-").stdout
    )
