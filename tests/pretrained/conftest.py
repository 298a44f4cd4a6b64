import shutil
from functools import cache

import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from skda.pretrained import Network

WORDS = "to today went flew moved great dull Ada Ben Oslo Lima"
LETTERS = "abcdefghijklmnopqrstuvwxyz"
MARKS = {f"{name}_token": f"[{name.upper()}]" for name in ("cls", "pad", "sep", "unk", "mask")}
PIECES = [*MARKS.values(), *WORDS.split(), *LETTERS, *(f"##{letter}" for letter in LETTERS)]


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Makes the folder of a three-layer encoder of some architecture, all its weights random."""

    @cache
    def make(kind):
        ids = {piece: at for at, piece in enumerate(PIECES)}
        splitter = Tokenizer(models.WordPiece(ids, unk_token="[UNK]"))
        splitter.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        splitter.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 0))
        sizes = {"hidden_size": 32, "num_attention_heads": 2, "num_hidden_layers": 3}
        sizes |= {"hidden_dim" if kind == "distilbert" else "intermediate_size": 48}
        sizes |= {"embedding_size": 32} if kind == "electra" else {}
        config = transformers.AutoConfig.for_model(
            kind, vocab_size=len(PIECES), max_position_embeddings=200, pad_token_id=1, **sizes
        )
        with torch.random.fork_rng():
            torch.manual_seed(0)
            model = transformers.AutoModelForMaskedLM.from_config(config)
            for name, weight in model.named_parameters():
                weight.data += torch.randn_like(weight) * (1 if "relative" in name else 0.15)
        folder = tmp_path_factory.mktemp(kind)
        model.save_pretrained(folder)
        tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, **MARKS)
        tokenizer.save_pretrained(folder)
        return folder

    torch.set_num_threads(1)
    return make


@pytest.fixture
def bert(tiny):
    return tiny("bert")


@pytest.fixture
def folder(bert, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(bert, tmp_path / "encoder")


@pytest.fixture(autouse=True)
def states_file(tmp_path, monkeypatch):
    monkeypatch.setenv("SKDA_STATES", str(tmp_path / "states"))
    return tmp_path / "states"


@pytest.fixture
def encoded(monkeypatch):
    """Each window that a network has run on."""
    windows, states = [], Network.states

    def noted(network, pieces):
        windows.extend(map(tuple, pieces.tolist()))
        return states(network, pieces)

    monkeypatch.setattr(Network, "states", noted)
    return windows
