"""Pretrained encoders: reading them, their stages, and the classifier."""

import json
import shutil
from string import ascii_letters

import numpy as np
import pytest
import torch
import transformers
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV

import skda
from skda.corpus import Corpus
from skda.neural import EncoderClassifier, EncoderTagger
from skda.neural.training.hardware import seeded
from skda.neural.transformer import base as encoder_base
from skda.pretrained import Checkpoint

MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"


@pytest.fixture
def reviews():
    rng = np.random.default_rng(0)
    words = rng.choice(["great", "dull"], size=60).tolist()
    texts = [" ".join(rng.permutation([word, "to", "today", "Oslo"])) for word in words]
    return texts, [{"great": 1, "dull": -1}[word] for word in words]


@pytest.fixture
def classifier(tiny_bert):
    return EncoderClassifier(tiny_bert, max_epochs=4, learning_rate=2e-3, device="cpu")


def stages(model):
    return list(dict.fromkeys(epoch["stage"] for epoch in model.history_))


def test_word_vectors_are_the_means_of_what_transformers_computes(tiny_bert):
    sentence = ["Ada", "flew", "to", "Rio"]
    model = EncoderTagger(
        tiny_bert, learning_rate=1e-30, max_epochs=1, precision="float32", device="cpu"
    )
    model.fit([sentence], [["A", "B", "A", "B"]])
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_bert)
    inputs = tokenizer(sentence, is_split_into_words=True, return_tensors="pt")
    with torch.no_grad():
        states = transformers.AutoModel.from_pretrained(tiny_bert)(**inputs).last_hidden_state[0]
        found = model.network_(model._prepare(Corpus.from_sentences([sentence])), np.arange(1))
    owners = np.array(inputs.word_ids())
    assert (owners == 3).sum() == 3
    torch.testing.assert_close(found, torch.stack([states[owners == i].mean(0) for i in range(4)]))


def test_a_sentence_longer_than_the_window_is_tagged_throughout(small, tagged_text):
    X, y = ([sum(rows[i : i + 9], []) for i in range(0, 180, 9)] for rows in tagged_text(180))  # noqa: RUF017
    model = small("encoder").fit(X, y)
    assert min(map(len, X)) > 2 * model.pretrained_.window
    assert model.score([X[0] * 30], [y[0] * 30]) > 0.9


def test_the_stages_follow_the_data_and_the_switches(small, rows):
    X, y, domains = rows
    model = small("encoder", max_epochs=1)
    assert stages(model.fit(X, y)) == ["masked language model", "source", "self-training"]
    domains = np.where(np.arange(len(X)) < 20, domains, -1)
    assert stages(model.fit(X, y, sample_domain=domains))[1:] == ["source", "target"]
    assert stages(model.set_params(masked_lm=False, self_training=False).fit(X, y)) == ["source"]


def test_the_masked_loss_is_the_one_that_transformers_computes(tiny_bert):
    model = EncoderTagger(tiny_bert, precision="float32", max_epochs=1, device="cpu").fit(
        [["to"]], [["O"]]
    )
    network = model._load(Checkpoint.find(tiny_bert, None))().eval()
    masked, shown = network.helpers["masked"], {}
    masked.register_forward_pre_hook(lambda _, __, inputs: shown.update(inputs), with_kwargs=True)
    sentence = ["Ada", "went", "to", "Oslo"] * 3
    text = model._prepare(Corpus.from_sentences([sentence, sentence[:5]]))
    with seeded(4, torch.device("cpu")):
        loss = network.masked_loss(text, np.arange(2))["masked words"] / len(text.ids)
    truth = torch.full_like(shown["input_ids"], -100)
    truth[0, 1:13], truth[1, 1:6] = torch.from_numpy(text.ids).split([12, 5])
    changed = (shown["input_ids"] != truth) & (truth >= 0)
    assert 1 < changed.sum() < 8
    torch.testing.assert_close(loss, masked(**shown, labels=truth.where(changed, -100)).loss)


def test_a_frozen_tagger_is_the_crf_over_a_frozen_encoder(small, rows, tmp_path, monkeypatch):
    X, y, _ = rows
    monkeypatch.setattr(encoder_base, "load", None)  # transformers reads nothing
    model = small("encoder", frozen=True).fit(X, y)
    assert model.pretrained_.name == str(model.model)
    assert model.frozen_["tagger"].crf_.state_coef_.any()
    assert model.frozen_["tagger"].strategy_ == "self-training"
    assert skda.neural.without_torch(model) is model.frozen_
    assert not hasattr(model, "network_")
    skda.save(model, tmp_path / "model")
    loaded = skda.load(tmp_path / "model")
    assert loaded.score(X, y) == 1
    assert loaded.predict_marginals(X[:1])[0][0]["B-PER"] > 0.5
    assert model.set_params(self_training=False).fit(X, y).frozen_["tagger"].strategy_ == "plain"


@pytest.mark.parametrize("settings", [{}, {"frozen": True}, {"precision": "bfloat16"}])
def test_the_classifier_learns_and_reloads_alone(classifier, reviews, tmp_path, settings):
    texts, labels = reviews
    folder = shutil.copytree(classifier.model, tmp_path / "encoder")
    classifier.set_params(model=folder, **settings).fit(texts, [*labels[:40], *[None] * 20])
    assert is_classifier(classifier)
    assert stages(classifier)[-2:] == ([] if classifier.frozen else ["source", "self-training"])
    assert classifier.predict(texts).tolist() == labels
    assert classifier.predict([]).shape == (0,)
    odd = ["", "\ud800 [SEP]", "to " * 999]
    skda.save(classifier, tmp_path / "model")
    shutil.rmtree(folder)
    chances = skda.load(tmp_path / "model").predict_proba(odd)
    np.testing.assert_array_equal(chances, classifier.predict_proba(odd))
    np.testing.assert_allclose(chances.sum(axis=1), 1)


def test_a_frozen_classifier_is_the_self_trainer_over_a_frozen_encoder(classifier, reviews):
    rng = np.random.default_rng(0)
    texts = [" ".join([text, *rng.choice([*ascii_letters], 6)]) for text in reviews[0]]
    labels = [*reviews[1][:30], *[None] * 30]
    model = classifier.set_params(frozen=True).fit(texts, labels)
    trainer = skda.neural.without_torch(model)["classifier"]
    assert trainer.estimator_.vector_coef_.any()
    assert any(trainer.labels_[30:])
    model.set_params(self_training=False).fit(texts, labels)
    assert not any(model.frozen_["classifier"].labels_[30:])


def test_the_classifiers_automatic_rate(classifier, reviews):
    classifier.set_params(max_epochs=1)
    automatic, named = (
        clone(classifier).set_params(learning_rate=given).fit(*reviews) for given in ("auto", 2e-5)
    )
    np.testing.assert_array_equal(*(m.predict_proba(reviews[0]) for m in (automatic, named)))


def test_prediction_reads_the_middle_of_a_long_text(classifier, reviews):
    classifier.fit(*reviews)
    texts = [
        "to today Oslo " * 20 + f"{word} " * 9 + "to today " * 20 for word in ("great", "dull")
    ]
    great, dull = classifier.predict_proba(texts)[:, 1]
    assert great > dull


def test_the_classifier_takes_weights_and_runs_in_a_search(classifier, reviews):
    texts, labels = reviews
    flipped = [-label for label in labels]
    weighted = clone(classifier).fit(texts * 2, labels + flipped, [1] * 60 + [20] * 60)
    assert weighted.score(texts, flipped) == 1
    X, y, domains = skda.stack_domains(source=reviews, unlabeled=texts[:5])
    search = GridSearchCV(classifier, {"learning_rate": [1e-9, 2e-3]}, cv=skda.DomainSplit(2))
    assert search.set_params(refit=False).fit(X, y, sample_domain=domains).best_index_ == 1


def test_a_hub_model_brings_what_it_knows():
    model = EncoderClassifier(MINI_LM, frozen=True)
    model.fit(["a cat", "a dog", "the horse", "a car", "a bus", "the train"], [*"AAAVVV"])
    assert model.predict(["a rabbit", "a truck"]).tolist() == ["A", "V"]
    # Target labels that are all of one class must not make it forget the other.
    model.set_params(frozen=False, max_epochs=8, learning_rate=1e-4, device="cpu").fit(
        ["a cat", "the horse", "a car", "the train", "a dog"], [*"AAVVA"], None, [1] * 4 + [-1]
    )
    assert model.predict(["a rabbit", "a truck"]).tolist() == ["A", "V"]


def test_a_model_that_cannot_be_loaded_is_named(reviews, tiny_bert, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    transformers.GPT2Config().save_pretrained(tmp_path / "decoder")
    shutil.copytree(tiny_bert, tmp_path / "bare", ignore=shutil.ignore_patterns("tok*"))
    for name in ("no-such/model", tmp_path / "no" / "folder", tmp_path, tmp_path / "decoder"):
        with pytest.raises(ValueError, match=f"Cannot load the encoder '{name}'"):
            EncoderClassifier(name).fit(*reviews)
    with pytest.raises(ValueError, match="tokenizer"):
        EncoderClassifier(tmp_path / "bare").fit(*reviews)


@pytest.mark.parametrize("kind", ["bert", "own"])
def test_code_that_comes_with_a_model_is_never_run(classifier, reviews, tmp_path, kind):
    folder = shutil.copytree(classifier.model, tmp_path / "encoder")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    classes = dict.fromkeys(["AutoConfig", "AutoModel", "AutoModelForMaskedLM"], "own.Own")
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps(config | {"auto_map": classes, "model_type": kind})
    )
    classifier.set_params(model=folder, max_epochs=1)
    if kind == "own":
        with pytest.raises(ValueError, match="no code is fetched"):
            classifier.fit(*reviews)
    else:
        assert "own.Own" not in classifier.fit(*reviews).pretrained_.config_json
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (["the knife is sharp and light"], encoder_base.ENGLISH),
        (["el cuchillo es ligero y corta bien"], encoder_base.MULTILINGUAL),
        (["这把刀很锋利"], encoder_base.MULTILINGUAL),
        ([], encoder_base.MULTILINGUAL),
    ],
)
def test_auto_takes_the_english_model_for_english_alone(raw, expected, monkeypatch):
    def refuse(model, _):
        raise LookupError(model)

    monkeypatch.setattr(encoder_base.Checkpoint, "find", refuse)
    texts = ["the story is great", "it is dull", *raw]
    with pytest.raises(LookupError, match=expected):
        EncoderClassifier().fit(texts, [1, 0, *[None] * len(raw)])
    with pytest.raises(LookupError, match=expected):
        EncoderTagger().fit([t.split() for t in texts], [[*"ABCD"], [*"ABC"], *[None] * len(raw)])
