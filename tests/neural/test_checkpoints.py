"""Encoders of other kinds than BERT's, against what their libraries do."""

import json
import re
import shutil

import numpy as np
import pytest
import torch
import transformers

import skda
from skda.neural import EncoderClassifier, EncoderTagger
from skda.neural.training import hardware, loop
from skda.pretrained import Checkpoint

TEXTS, LABELS = ["great to Oslo", "dull today", "Ada went to great Lima today"], [1, 0, 1]
SIZES = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
QUICK = {"max_epochs": 1, "device": "cpu"}


@pytest.fixture
def folder(tiny_bert, tmp_path):
    return shutil.copytree(tiny_bert, tmp_path / "encoder")


def write(folder, name, content):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(json.dumps(content))


def rebuild(folder, kind, **settings):
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=120, num_hidden_layers=2, pad_token_id=0, **SIZES | settings
    )
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("deberta", {}),
        ("squeezebert", {"embedding_size": 32}),
        ("big_bird", {"block_size": 2, "num_random_blocks": 1}),
        ("longformer", {"attention_window": 4}),
    ],
)
def test_other_architectures_train_and_reload(kind, settings, folder, monkeypatch):
    monkeypatch.setattr("skda.neural.transformer.encoder.has_bfloat16", lambda device: True)
    rebuild(folder, kind, **settings)
    texts = [*TEXTS, "Ada went to Oslo today " * 7]
    model = EncoderClassifier(folder, **QUICK).fit(texts, [*LABELS, None])
    skda.save(model, folder / "model")
    found = skda.load(folder / "model").predict_proba(texts)
    np.testing.assert_allclose(found, model.predict_proba(texts))
    assert model.network_._uses_bfloat16 == (kind != "deberta")
    with pytest.raises(NotImplementedError, match=f"needs torch, as its architecture is {kind}"):
        skda.neural.without_torch(model)
    with pytest.raises(ValueError, match="Others can be fine-tuned"):
        model.set_params(frozen=True).fit(TEXTS, LABELS)


def test_an_unknown_piece_whose_id_is_0_is_not_padding(folder):
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    tokenizer.unk_token, tokenizer.pad_token = "[PAD]", "[UNK]"
    tokenizer.save_pretrained(folder)
    pretrained = EncoderTagger(folder, **QUICK).fit([["to"]], [["O"]]).pretrained_
    assert (pretrained.padding, pretrained.split([""])[0].tolist()) == (1, [0])


def test_a_tokeniser_written_in_python_is_used_and_saved(folder, tmp_path):
    for file in folder.glob("tok*"):
        file.unlink()
    (folder / "vocab.txt").write_text("to 9\nd@@ 9\nu@@ 9\nll 9\na 9\n")
    (folder / "bpe.codes").write_text("t o</w> 9\nl l</w> 9\n")
    config = json.loads((folder / "config.json").read_text())
    write(folder, "config.json", config | {"tokenizer_class": "BertweetTokenizer"})
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    skda.save(EncoderClassifier(folder, **QUICK).fit(TEXTS, LABELS), tmp_path / "model")
    expected = tokenizer("dull to ?")["input_ids"]
    shutil.rmtree(folder)
    with pytest.raises(NotImplementedError, match="written in Python"):
        skda.neural.without_torch(skda.load(tmp_path / "model"))
    pretrained = skda.load(tmp_path / "model").pretrained_
    found = [*pretrained.before, *pretrained.split(["dull to ?"])[0], *pretrained.after]
    assert found == expected == [0, 5, 6, 7, 4, 3, 2]


@pytest.mark.parametrize(
    ("settings", "pool"),
    [
        ({"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}, lambda x: x[0]),
        ({"pooling_mode_mean_tokens": True}, lambda x: x.mean(0)),
        ({"pooling_mode": "mean", "include_prompt": False}, lambda x: x[3:].mean(0)),
        ({"pooling_mode_max_tokens": True}, lambda x: x.amax(0)),
    ],
)
def test_a_sentence_encoders_own_prompt_and_pooling_are_followed(settings, pool, folder):
    write(folder, "modules.json", [{"path": "1", "type": "sentence_transformers.models.Pooling"}])
    write(folder, "1/config.json", settings)
    prompts = {"prompts": {"other": "Ada ", "own": "Ben flew "}, "default_prompt_name": "own"}
    write(folder, "config_sentence_transformers.json", prompts)
    model = EncoderClassifier(folder, learning_rate=1e-30, precision="float32", **QUICK).fit(
        TEXTS, LABELS
    )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
    peer = transformers.AutoModel.from_pretrained(folder)
    with torch.no_grad():
        states = [
            peer(**tokenizer(f"Ben flew {text}", return_tensors="pt"))[0][0] for text in TEXTS
        ]
        found = model.network_._embed(model.pretrained_.of_texts(TEXTS))
    torch.testing.assert_close(found, torch.stack([pool(x) for x in states]))
    plain = model.set_params(prompt="", pooling=None).fit(TEXTS, LABELS).pretrained_
    assert (plain.before, plain.pooling) == ([2], None)


@pytest.mark.parametrize(
    ("name", "prompts", "expected"),
    [
        ("multilingual-e5-base", {}, "query: "),
        ("multilingual-e5-large-instruct", {}, ""),
        ("a", {"query": "Search for: ", "document": ""}, ""),
        ("a", {"query": "q: ", "passage": "p: "}, "q: "),
        ("a", {"query": "q: ", "passage": "p: ", "Classification": "c: "}, "c: "),
    ],
)
def test_which_prompt_suits_classifying(name, prompts, expected, tmp_path):
    write(tmp_path / name, "config_sentence_transformers.json", {"prompts": prompts})
    assert Checkpoint.find(tmp_path / name, None).prompt() == expected


def test_the_hubs_commit_is_recorded_and_can_be_asked_for(folder):
    name = "sentence-transformers/all-MiniLM-L6-v2"
    commit = Checkpoint.find(name, "main").commit
    assert re.fullmatch("[0-9a-f]{40}", commit)
    model = EncoderClassifier(name, revision=commit, frozen=True).fit(TEXTS, LABELS)
    assert (model.pretrained_.commit, model.frozen_[0].encoder_.commit_) == (commit, commit)
    with pytest.raises(ValueError, match="Cannot load"):
        model.set_params(revision="no-such-branch").fit(TEXTS, LABELS)
    with pytest.raises(ValueError, match="is a folder"):
        model.set_params(model=folder).fit(TEXTS, LABELS)


def test_auto_finds_an_apple_gpu(monkeypatch):
    monkeypatch.setattr(torch.accelerator, "current_accelerator", lambda **_: torch.device("mps"))
    monkeypatch.setattr(torch.accelerator, "device_count", lambda: 1)
    assert hardware.choose_device("auto").type == "mps"


def test_training_needs_no_foreach_kernels(folder, monkeypatch):
    """Apple's GPUs have none, so torch must be left to choose."""
    for name in ("_has_foreach_support", "_device_has_foreach_support"):
        monkeypatch.setattr(loop.nn.utils.clip_grad, name, lambda *_: False)
    assert EncoderClassifier(folder, **QUICK).fit(TEXTS, LABELS).history_
