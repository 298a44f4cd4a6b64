"""What cannot be loaded is named, with its cause."""

import json
import sys
from copy import deepcopy

import numpy as np
import pytest
import transformers
from safetensors.numpy import load_file, save_file

import skda
from skda import FrozenEncoder
from skda.io import InputError
from skda.pretrained import Checkpoint, Network

MINI_LM = "sentence-transformers/all-MiniLM-L6-v2"


def refused(model, cause, **settings):
    with pytest.raises(ValueError, match=f"Cannot load the encoder '{model}'.*{cause}"):
        FrozenEncoder(model, **settings).fit(["to"])


@pytest.mark.parametrize(
    "module", ["huggingface_hub", "ml_dtypes", "onnx", "onnxruntime", "safetensors", "tokenizers"]
)
def test_a_missing_library_names_its_extra(module, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=rf'needs {module}\..*pip install ".\[encoder\]"'):
        FrozenEncoder(MINI_LM if module == "huggingface_hub" else folder).fit(["to"])


def test_a_model_that_is_not_there(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    refused("no-such/model", "needs a network the first time")
    refused(tmp_path / "no" / "folder", "a folder that holds one")
    refused(tmp_path, "no config.json")


def test_with_no_network_a_model_that_was_used_before_is_the_same(monkeypatch):
    online = FrozenEncoder(MINI_LM, 1).fit(["to"])
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    offline = FrozenEncoder(MINI_LM, 1).fit(["to"])
    assert (offline.commit_, offline.subwords_.pooling) == (online.commit_, "mean")


@pytest.fixture
def cached(folder, tmp_path, monkeypatch):
    """A model in the hub's cache, which knows that it has no modules.json, with no network."""
    hub, commit = tmp_path / "hub" / "models--some--model", "a" * 40
    (hub / ".no_exist" / commit).mkdir(parents=True)
    (hub / ".no_exist" / commit / "modules.json").touch()
    (hub / "snapshots").mkdir()
    folder.rename(hub / "snapshots" / commit)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(hub.parent))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    return Checkpoint("some/model", commit)


def test_a_download_that_broke_off_is_not_taken_for_a_model_without_weights(cached):
    cached.path("model.safetensors").unlink()
    refused(cached.name, "could not be downloaded", revision=cached.commit)


def test_the_hub_is_not_asked_what_its_cache_knows(cached, monkeypatch):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    assert cached.path("modules.json") is None
    assert cached.path("config.json").is_file()


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_file_that_is_cut_short_or_missing(file, folder):
    (folder / file).write_bytes((folder / file).read_bytes()[:-99])
    refused(folder, f"{file} is damaged")
    (folder / file).unlink()
    refused(folder, f"(no|neither) {file}")


def test_a_sharded_checkpoint(bert, folder):
    (folder / "model.safetensors").unlink()
    transformers.AutoModel.from_pretrained(bert).save_pretrained(folder, max_shard_size="40KB")
    refused(folder, "several files.*max_shard_size")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model_type": "deberta-v2"}, "architecture is deberta-v2.*roberta"),
        ({"hidden_act": "relu"}, "hidden_act is relu"),
        ({"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ({"num_hidden_layers": 9}, "lacks the weights encoder.layer.3"),
        ({"num_attention_heads": 5}, "do not fit"),
    ],
)
def test_a_configuration_that_it_cannot_run(settings, cause, folder):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | settings))
    refused(folder, cause)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("encoder.layer.0.output.dense.bias", lambda w: w[:20], "do not fit"),
        ("encoder.layer.0.output.dense.weight", lambda w: w * np.nan, "NaN"),
    ],
)
def test_weights_that_do_not_fit(name, change, cause, folder):
    weights = load_file(folder / "model.safetensors")
    weights[f"bert.{name}"] = change(weights[f"bert.{name}"])
    save_file(weights, folder / "model.safetensors")
    refused(folder, cause)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"layers": 4}, "has 3 layers"),
        ({"layers": -1}, "layers"),
        ({"precision": "int4"}, "precision must be"),
        ({"pooling": "sum"}, "pooling must be"),
        ({"revision": "main"}, "is a folder"),
        ({"prompt": "to " * 9, "max_length": 12}, "Raise max_length"),
    ],
)
def test_a_wrong_setting(settings, message, bert):
    with pytest.raises(ValueError, match=message):
        FrozenEncoder(bert, **settings).fit(["to"])


@pytest.mark.parametrize(
    "change",
    [
        lambda network: network.layers[0].pop("up_bias"),
        lambda network: network.layers[0].update(x=np.zeros(3, dtype=np.float32)),
        lambda network: network.layers[1].update(mix_weight=np.zeros((32, 9), dtype=np.int8)),
        lambda network: network.layers[1].update(mix_scale=np.full(32, np.nan, dtype=np.float32)),
        lambda network: network.layers[1].update(mix_bias=np.zeros(32)),
        lambda network: vars(network).update(n_heads="2> (q)"),
        lambda network: vars(network).update(table_scales=network.table_scales[:5]),
    ],
)
def test_a_model_file_whose_weights_were_altered(change, bert, tmp_path):
    skda.save(FrozenEncoder(bert).fit(["to"]), tmp_path / "model")
    encoder = skda.load(tmp_path / "model")
    change(encoder.network_)
    skda.save(encoder, tmp_path / "altered")
    with pytest.raises(InputError, match=r"do not fit|NaN"):
        skda.load(tmp_path / "altered")


@pytest.mark.parametrize("layers", [0, 1])
@pytest.mark.parametrize("part", ["table", "positions"])
def test_a_tokeniser_or_window_that_is_too_large_for_the_weights(part, layers, bert):
    encoder = deepcopy(FrozenEncoder(bert, layers).fit(["to"]))
    setattr(encoder.network_, part, getattr(encoder.network_, part)[:20])
    with pytest.raises(ValueError, match="more pieces than its weights"):
        encoder.transform(["zoo"])


def test_a_model_file_cannot_pose_as_another_in_the_cache(bert, tmp_path, monkeypatch):
    other, encoder = (FrozenEncoder(bert, layers).fit(["to"]) for layers in (1, 2))
    state = encoder.network_.__getstate__() | {"checksum": other.network_.checksum}
    with monkeypatch.context() as patch:
        patch.setattr(Network, "__getstate__", lambda _: state)
        skda.save(encoder, tmp_path / "model")
    assert skda.load(tmp_path / "model").network_.checksum == encoder.network_.checksum
