"""The neural methods from the command line, and skda without their extras."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import skda
from skda.classify import ExportedClassifier
from skda.cli import main
from skda.neural.training.base import NeuralEstimator
from skda.pretrained.architectures import ARCHITECTURES
from skda.tag import ExportedTagger


@pytest.fixture(autouse=True)
def one_pass(monkeypatch):
    monkeypatch.setattr(NeuralEstimator, "_passes", lambda *_, **__: 1)


def run(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


@pytest.mark.parametrize(
    ("options", "kind"),
    [
        ("--method tpann --device cpu", "AdversarialTagger"),
        ("--method pgn --checkpoints {folder}", "ParameterGenerationTagger"),
        ("--method encoder --encoder {encoder} --frozen --teach", "TaughtTagger"),
    ],
)
def test_a_tagger_is_trained_and_evaluated(options, kind, tiny_bert, tmp_path):
    options, model = options.format(folder=tmp_path, encoder=tiny_bert).split(), tmp_path / "model"
    files = ["data/news.conll", "--unlabeled", "data/chat.txt", "-o", model]
    assert run("train", "tagger", *files, *options, "--seed", 7, "--quiet").stderr == ""
    tagger = skda.load(model)["tagger"]
    assert (type(tagger).__name__, tagger.random_state) == (kind, 7)
    scores = json.loads(run("evaluate", model, "data/chat-test.conll", "--json").stdout)
    assert scores["f1"] > 0.1


def test_a_classifier_is_trained_and_predicts(tiny_bert, tmp_path):
    options = ["--method", "encoder", "--encoder", tiny_bert, "-o", tmp_path / "model"]
    run("train", "classifier", "data/books.csv", *options)
    labels = run("predict", tmp_path / "model", "data/kitchen.txt").stdout.split()
    assert len(labels) == 300
    assert set(labels) <= {"positive", "negative"}
    assert isinstance(skda.load(tmp_path / "model"), ExportedClassifier)
    run("evaluate", tmp_path / "model", "data/kitchen-test.csv")
    files = ["data/books.csv", "data/kitchen.txt", "-o", tmp_path / "report.html"]
    run("report", *files, "--model", tmp_path / "model")


def test_a_fine_tuned_tagger_is_saved_without_torch_and_serves_every_command(tiny_bert, tmp_path):
    model, raw, out = tmp_path / "model", tmp_path / "raw.txt", ["-o", tmp_path / "other"]
    raw.write_text("".join(Path("data/chat.txt").read_text("utf-8").splitlines(True)[:50]), "utf-8")
    options = ["--method", "encoder", "--encoder", tiny_bert, "--unlabeled", raw, "-o", model]
    run("train", "tagger", "data/news.conll", *options)
    assert isinstance(skda.load(model)["tagger"], ExportedTagger)
    assert run("predict", model, raw).stdout
    assert "f1" in json.loads(run("evaluate", model, "data/chat-test.conll", "--json").stdout)
    run("report", "data/news.conll", raw, "--model", model, "-o", tmp_path / "report.html")
    run("train", "tagger", "data/news.conll", "--teacher", model, "--unlabeled", raw, *out)
    run("project", model, "data/parallel.en", "data/parallel.es", *out)


def test_another_architecture_is_saved_for_torch(tiny_bert, tmp_path, monkeypatch):
    monkeypatch.delitem(ARCHITECTURES, "bert")
    (tmp_path / "rows.csv").write_text("text,label\ngreat to Oslo,good\ndull today,bad\n")
    options = ["--method", "encoder", "--encoder", tiny_bert, "-o", tmp_path / "model"]
    assert "run on torch" in run("train", "classifier", tmp_path / "rows.csv", *options).stderr
    assert isinstance(skda.load(tmp_path / "model"), skda.neural.EncoderClassifier)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--frozen", "--frozen does not go with --method default"),
        ("--method pgn --encoder x", "--encoder does not go with --method pgn"),
        ("--method pgn --teach", "--teach needs --unlabeled"),
        ("--method pgn --device gpu", "device must be"),
        ("--method encoder --encoder ./no/such/folder", "Cannot load the encoder"),
    ],
)
def test_a_mistake_is_named(options, message, tmp_path):
    command = ["train", "tagger", "data/news.conll", "-o", tmp_path / "model", *options.split()]
    assert message in run(*command, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_without_torch_each_estimator_says_what_to_install():
    script = """
import sys
sys.modules["torch"] = None
import skda.neural
for name in ("AdversarialTagger", "ParameterGenerationTagger", "EncoderTagger"):
    try:
        getattr(skda.neural, name)
    except ImportError as error:
        print(str(error).split()[-1])
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert printed.split() == ['".[neural]"', '".[neural]"', '".[pretrained]"']
