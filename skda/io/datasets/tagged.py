"""Corpora of tagged sentences in CoNLL columns or CoNLL-U."""

from skda.io.annotations.conll import read_conll
from skda.io.datasets.sources import check_choice, corpus_file

_THREE = ("train", "dev", "test")
_CONLL_TASK = {"train": "train", "dev": "testa", "test": "testb"}
_RITTER_TRAIN_SIZE = 551  # the file goes on to repeat its last 11 tweets


def _splits(pattern: str, *splits: str, **renamed: str) -> dict[str, str]:
    names = {split: split for split in splits} | renamed
    return {split: pattern.format(name) for split, name in names.items()}


TAGGED_CORPORA = {
    "conll2003": _splits("conll2003/eng.{}", **_CONLL_TASK),
    "conll2002-es": _splits("conll2002/esp.{}", **_CONLL_TASK),
    "conll2002-nl": _splits("conll2002/ned.{}", **_CONLL_TASK),
    "bionlp13pc": _splits("bionlp13pc/{}.tsv", "train", "test", dev="devel"),
    "bionlp13cg": _splits("bionlp13cg/{}.tsv", "train", "test", dev="devel"),
    "scitech": {"test": "scitech/tech_test", "test2020": "scitech/tech.test.2020"},
    "gum": _splits("gum/{}.tsv", "news", "interview", "voyage", "whow"),
    "wikigold": {"all": "wikigold/wikigold.conll.txt"},
    "noisy": _splits("noisy/wikigold-{}.tsv", *_THREE),
    "wnut17": _splits(
        "wnut17/{}",
        train="wnut17train.conll",
        dev="emerging.dev.conll",
        test="emerging.test.annotated",
    ),
    "europarl-ner": _splits("europarl-ner/{}.conll", "en", "es"),
    "msra": {"test": "msra-ner/test.char.bio"},
    "uner-zh_gsdsimp": _splits("uner-xling/zh_gsdsimp-ud-{}.iob2", *_THREE),
    "uner-en_pud": {"test": "uner-xling/en_pud-ud-test.iob2"},
    "uner-zh_pud": {"test": "uner-xling/zh_pud-ud-test.iob2"},
    "conll2000": _splits("conll2000/{}.txt", "train", "test"),
    "nps_chat": {"all": "nps_chat/posts.tsv"},
    "ritter": _splits("ritter/{}", *_THREE),
    "ark": _splits("ark/oct27.{}", *_THREE) | {"daily547": "ark/daily547.conll"},
    "tweebank": _splits("tweebank/en-ud-tweet-{}.conllu", *_THREE),
    "ewt": _splits("ewt/en_ewt-ud-{}.conllu", *_THREE),
    **{
        f"ud-{name}": _splits(f"ud-xling/{name}-ud-{{}}.conllu", "dev", "test")
        for name in ("zh_gsdsimp", "es_gsd", "nl_alpino")
    },
    **{
        f"ud-{name}": {"test": f"ud-xling/{name}-ud-test.conllu"}
        for name in ("en_pud", "es_pud", "zh_pud")
    },
}
# The first layer is the default.
_LAYERS: dict[str, dict[str, int | str]] = {
    "conll2003": {"ner": 4, "pos": 2, "chunk": 3},
    "conll2002-es": {"ner": 3, "pos": 2},
    "conll2002-nl": {"ner": 3, "pos": 2},
    "conll2000": {"pos": 2, "chunk": 3},
    "ewt": {"upos": "upos", "xpos": "xpos"},
    "noisy": {"clean": "clean", "distant": "distant"},
}


def load_tagged(corpus: str, split: str, layer: str | None = None) -> tuple[list, list]:
    """The sentences and tags of a public corpus, in the corpus's own tag scheme.

    Parameters
    ----------
    corpus, split : str
        A key of ``TAGGED_CORPORA``, and a key of its value: mostly "train", "dev" or "test".
    layer : str, default=None
        Which tags, where there are several; the first is the default. conll2003: "ner", "pos",
        "chunk". conll2002: "ner", "pos". conll2000: "pos", "chunk". ewt: "upos", "xpos".
        noisy: "clean", and for "train" also "distant".

    Returns
    -------
    sentences, tags : lists of lists of str
        GUM's files give bare entity types; they come back as IO tags, such as ``I-person``.
    """
    check_choice("corpus", corpus, TAGGED_CORPORA)
    check_choice("split", split, TAGGED_CORPORA[corpus])
    layers = _LAYERS.get(corpus, {})
    if layer is not None:
        check_choice("layer", layer, layers)
    column = layers.get(layer or next(iter(layers), ""))
    path = corpus_file(TAGGED_CORPORA[corpus][split])
    sentences, tags = read_conll(path, column, encoding="utf-8")
    if (corpus, split) == ("ritter", "train"):
        return sentences[:_RITTER_TRAIN_SIZE], tags[:_RITTER_TRAIN_SIZE]
    if corpus == "gum":
        tags = [[tag if tag == "O" else f"I-{tag}" for tag in row] for row in tags]
    return sentences, tags
