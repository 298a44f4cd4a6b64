import numpy as np
import pytest
import torch
import transformers
from click.testing import CliRunner
from sklearn.frozen import FrozenEstimator

import skda
from skda.cli import main
from skda.neural import EncoderTagger, PretrainedTagger

TAGS = ["O", "B-PER", "I-PER"]


@pytest.fixture(scope="module")
def checkpoint(tiny_bert, tmp_path_factory):
    folder = tmp_path_factory.mktemp("ner")
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = transformers.BertForTokenClassification.from_pretrained(
            tiny_bert, id2label=dict(enumerate(TAGS))
        )
    model.classifier.weight.data *= 10
    model.save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(tiny_bert).save_pretrained(folder)
    return folder


def test_a_word_gets_what_transformers_gives_its_first_piece(checkpoint):
    words = ["Ada", "fled", "to", "Oslo"]
    inputs = transformers.AutoTokenizer.from_pretrained(checkpoint)(
        words, is_split_into_words=True, return_tensors="pt"
    )
    model = transformers.AutoModelForTokenClassification.from_pretrained(checkpoint)
    firsts = [inputs.word_ids().index(at) for at in range(len(words))]
    expected = model(**inputs).logits[0, firsts].softmax(dim=1).detach()
    found = PretrainedTagger(checkpoint).marginal_matrix([[], ["Ben"] * 40, words])
    np.testing.assert_allclose(found[40:], expected, atol=0.02)


def test_it_teaches_is_saved_and_is_a_projections_source(checkpoint, tmp_path):
    teacher, words = PretrainedTagger(checkpoint), ["Ada", "went", "to", "Oslo", "today"]
    tags = teacher.predict([words])[0]
    assert "B-PER" in tags
    skda.save(teacher, tmp_path / "model")
    assert skda.load(tmp_path / "model").predict([words])[0] == tags
    student = skda.EntityRecognizer(teachers=[teacher]).fit([" ".join(words)] * 5)
    assert student.classes_.tolist() == ["PER"]
    projected = skda.ProjectionTagger(FrozenEstimator(teacher)).fit([(words, words)] * 5)
    assert "B-PER" in projected.classes_


def test_a_head_is_neither_made_up_nor_dropped_in_silence(tiny_bert, checkpoint):
    with pytest.raises(ValueError, match="no head that tags tokens"):
        PretrainedTagger(tiny_bert).fit()
    with pytest.warns(UserWarning, match="PretrainedTagger"):
        EncoderTagger(checkpoint, frozen=True, max_epochs=1).fit([["Ada"]], [["B-PER"]])


def test_a_network_can_be_inside_a_recognizer(small):
    texts = ["Ada went to Oslo. Ben moved today."] * 20
    spans = [[(0, 3, "PER"), (12, 16, "LOC"), (18, 21, "PER")]] * 20
    model = skda.EntityRecognizer(small("encoder", max_epochs=20), cv=0).fit(texts, spans)
    assert model.score(texts, spans) == 1


def test_it_tags_alike_without_torch(checkpoint, tmp_path):
    teacher, X = PretrainedTagger(checkpoint), [["Ada", "fled", "x" * 30], [], ["Ben", "to"] * 20]
    skda.save(skda.neural.without_torch(teacher), tmp_path / "model")
    exported = skda.load(tmp_path / "model")
    assert exported.classes_.tolist() == TAGS
    np.testing.assert_allclose(exported.marginal_matrix(X), teacher.marginal_matrix(X), atol=0.02)
    assert exported.predict(X[:2]).tolist() == teacher.predict(X[:2]).tolist()


@pytest.mark.parametrize("many", [100, 10**6])
def test_commands_run_a_checkpoint_in_int8_on_much_text(many, checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr("skda.cli.training._MANY_WORDS", many)
    monkeypatch.setattr("skda.neural.transformer.token_classifier.choose_device", lambda _: "cpu")
    used, marginals = [], PretrainedTagger.marginal_matrix
    monkeypatch.setattr(
        PretrainedTagger, "marginal_matrix", lambda *given: used.append(1) or marginals(*given)
    )
    raw, pairs = tmp_path / "raw.txt", tmp_path / "pairs.txt"
    raw.write_text("Ada went to Oslo today\n" * 90)
    pairs.write_text("Ada went to Oslo today ||| Ada fue a Oslo hoy\n" * 90)
    teach = ["train", "tagger", "--teacher", checkpoint, "--unlabeled", raw]
    for command in (teach, ["project", checkpoint, pairs]):
        used.clear()
        result = CliRunner().invoke(main, list(map(str, [*command, "-o", tmp_path / "model"])))
        assert result.exit_code == 0, result.stderr
        assert bool(used) == (many > 450)
