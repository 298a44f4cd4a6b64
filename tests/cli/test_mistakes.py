import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals")


def message_of(result):
    """The one line that a mistake ends with."""
    assert result.stdout == ""
    assert result.stderr.count("Error:") == 1
    return result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "no documents"),
        ("text,label\none text,\nand another,\n", "no row has a label"),
        ("text,label\none text,a\nand another,A\n", "two classes"),
        ("text,label\none text,a\ntwo, texts,b\n", "line 3"),
    ],
)
def test_bad_training_files(run, file, tmp_path, content, expected):
    path = file("bad.csv", content)
    message = message_of(run("train", "classifier", path, "-o", tmp_path / "m", status=2))
    assert str(path) in message
    assert expected in message
    assert not (tmp_path / "m").exists()


def test_a_missing_file_and_swapped_arguments(run, classifier):
    assert "nothing.txt: No such" in message_of(run("predict", classifier, "nothing.txt", status=2))
    swapped = run("predict", "data/kitchen.txt", classifier, status=2)
    assert "kitchen.txt: this is not a skda model" in message_of(swapped)


def test_files_that_would_pass_for_sentences(run):
    assert "a token a line" in message_of(run("cluster", "data/news.conll", status=2))
    assert "both sides" in message_of(run("align", *["data/parallel.en"] * 2, status=2))


def test_swapped_sides_of_parallel_text(run, tagger, tmp_path):
    sides = "data/parallel.es", "data/parallel.en"
    result = run("project", tagger, *sides, "-o", tmp_path / "m", status=2)
    assert "look swapped" in message_of(result)
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    "command",
    [
        "train classifier IN",
        "train tagger data/news.conll --unlabeled IN",
        "predict IN data/chat.txt",
        "predict model IN",
        "cluster IN",
        "align data/parallel.en IN",
        "project model data/parallel.en data/parallel.es --links IN",
        "denoise IN",
        "report data/books.csv IN",
    ],
)
def test_an_output_that_is_an_input_is_refused(run, file, command):
    path = file("precious", "precious")
    arguments = [path if word == "IN" else word for word in command.split()]
    assert "already reads" in message_of(run(*arguments, "-o", path, status=2))
    assert path.read_text() == "precious"


def test_a_fault_far_into_the_input_leaves_the_earlier_output(run, classifier, file):
    table = file("in.csv", "id,text\n" + "1,fine\n" * 30_000 + "2,one,too many\n")
    output = file("out.csv", "earlier")
    assert "line 30002" in message_of(run("predict", classifier, table, "-o", output, status=2))
    assert output.read_text() == "earlier"


def test_labels_that_the_model_does_not_have(run, classifier, file):
    other = file("other.csv", "text,label\nsome text,spam\n")
    assert "--label-column" in message_of(run("evaluate", classifier, other, status=2))


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_in_mid_write_leaves_the_earlier_output_alone(classifier, file, stop):
    output, stop = file("out.txt", "earlier"), getattr(signal, stop)
    with subprocess.Popen(
        [sys.executable, "-m", "skda", "predict", classifier, "-", "-o", output],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"A sturdy kettle.\n" * 40_000)
        process.stdin.flush()
        while len(list(output.parent.iterdir())) < 2 and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(stop)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 128 + stop
    assert [path.read_text() for path in output.parent.iterdir()] == ["earlier"]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_named(run, classifier):
    result = run("predict", classifier, "data/kitchen.txt", "-o", "/dev/full", status=2)
    assert "/dev/full: No space left" in message_of(result)


@pytest.mark.parametrize("odd", [1, 2])
def test_clashing_labels_name_their_own_file_and_source(run, file, tmp_path, odd):
    labels = [("0", "1") if at == odd else ("ham", "spam") for at in range(3)]
    files = [
        file(f"{n}.csv", "text,label\nhi you,{}\nwin it,{}\n".format(*two))
        for n, two in enumerate(labels)
    ]
    for given in (files, files[: odd + 1]):
        error = run("train", "classifier", *given, "-o", tmp_path / "m.skda", status=2).stderr
        assert f"{odd}.csv: Source {odd + 1} has the labels ['0', '1']" in error
