"""The neural methods from the command line, and skda without their extras."""

import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import skda
from skda.cli import main
from skda.neural.training.base import NeuralEstimator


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
