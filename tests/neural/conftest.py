import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from skda.neural import AdversarialTagger, EncoderTagger, ParameterGenerationTagger

SMALL = {"device": "cpu"} | {
    "hidden_size": 16,
    "char_filters": 4,
    "vectors": None,
    "clusters": None,
    "dropout": 0.0,
}
QUICK = {
    "max_epochs": 3,
    "learning_rate": 0.01,
    "averaging": 0.3,
    "word_dropout": 0.01,
    "crf": True,
}


@pytest.fixture(autouse=True, scope="session")
def one_torch_thread():
    torch.set_num_threads(1)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """A folder that holds a one-layer BERT with random weights and a window of 16."""
    letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
    words = ["went", "flew", "moved", "to", "today", "Ada", "Ben", "Oslo", "Lima", "great", "dull"]
    marks = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    pieces = [*marks.values(), *words, *letters, *(f"##{letter}" for letter in letters)]
    splitter = Tokenizer(models.WordPiece({p: i for i, p in enumerate(pieces)}, unk_token="[UNK]"))
    splitter.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    splitter.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
        max_position_embeddings=18,
    )
    folder = tmp_path_factory.mktemp("bert")
    transformers.PreTrainedTokenizerFast(tokenizer_object=splitter, **marks).save_pretrained(folder)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.BertForMaskedLM(config).save_pretrained(folder)
    return folder


@pytest.fixture
def small(tiny_bert):
    """Makes a tagger of each kind that learns the toy grammar in a moment."""

    def make(kind, **settings):
        if kind == "encoder":
            return EncoderTagger(
                tiny_bert, **{"max_epochs": 4, "device": "cpu", "learning_rate": 3e-3} | settings
            )
        if kind == "tpann":
            own = {"decoder_size": 16, "reversal": 0.1}
            return AdversarialTagger(**SMALL | QUICK | own | settings)
        return ParameterGenerationTagger(**SMALL | QUICK | settings)

    return make


@pytest.fixture(params=["tpann", "pgn", "encoder"])
def tagger(request, small):
    return small(request.param)


@pytest.fixture
def rows(tagged_text):
    from skda import stack_domains

    raw = tagged_text(20, seed=1, names="Zoe Yan")[0]
    return stack_domains(source=tagged_text(40), unlabeled=[*raw, []])
