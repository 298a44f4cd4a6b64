"""Pairs of tagged corpora on which the default tagger is developed and scored.

A part of a corpus is named ``corpus/split``, with ``/1`` or ``/2`` for its first or second half,
or ``/odd`` or ``/even`` for every other sentence.
"""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, Self

import skda
from skda.corpus import are_span_tags
from skda.io.datasets import load_raw, load_tagged
from skda.metrics import tagging_score

Tagged = tuple[list, list]

_NAMES = {"PER": "PER", "LOC": "LOC", "ORG": "ORG"}
_WNUT = {"person": "PER", "location": "LOC", "corporation": "ORG", "group": "ORG"}
_GUM = {"person": "PER", "place": "LOC", "organization": "ORG"}
_BIO = {kind: kind for kind in ("Gene_or_gene_product", "Simple_chemical", "Cellular_component")}
_TYPES = {"names": _NAMES, "wnut": _NAMES | _WNUT, "gum": _GUM, "bio": _BIO}


class Pair(NamedTuple):
    """A source, and the target's text to learn from and to score on."""

    source: str
    target: str | None  # its first ``n_labeled`` sentences keep their tags; the rest are raw text
    test: str
    dev: str | None = None  # None swaps the halves
    raw: tuple[str, ...] = ()  # further raw corpora
    types: str | None = None  # the span types that count, and their names
    layer: str | None = None  # of the target
    style: str | None = None  # how the target is rewritten
    n_labeled: int = 0
    same_tags: bool = True
    with_rest: bool = True  # whether the target's other sentences are given

    def for_development(self) -> Self:
        if self.dev is None:
            return self._replace(target=self.test, test=str(self.target))
        return self._replace(test=self.dev)


def _halves(source: str, target: str, **options: Any) -> Pair:
    return Pair(source, f"{target}/1", f"{target}/2", **options)


def _splits(source: str, target: str, **options: Any) -> Pair:
    return Pair(source, f"{target}/train", f"{target}/test", f"{target}/dev", **options)


NEWS, JOURNAL, WEB = "conll2003/train", "conll2000/train", "ewt/train"
WIKI = "wikigold/all"
AS_WRITTEN = {
    "news → Wikipedia": _halves(NEWS, WIKI),
    "news → technology news": _halves(NEWS, "scitech/test"),
    "news → social media": _splits(NEWS, "wnut17", types="wnut"),
    "news → parliament": _halves(NEWS, "europarl-ner/en"),
    "news → parliament, Spanish": _halves("conll2002-es/train", "europarl-ner/es"),
    "Wikipedia → news": _splits(WIKI, "conll2003"),
    "pathways → cancer genetics": _splits("bionlp13pc/train", "bionlp13cg", types="bio"),
    "cancer genetics → pathways": _splits("bionlp13cg/train", "bionlp13pc", types="bio"),
    "GUM news → travel guides": _halves("gum/news", "gum/voyage"),
    "newspaper → tweets, POS": _splits(JOURNAL, "ritter", raw=("tweets_wnut17",)),
    "newspaper → chat, POS": _halves(JOURNAL, "nps_chat/all"),
    "newspaper → web, POS": _splits(JOURNAL, "ewt", layer="xpos"),
    "web → tweets, POS": _splits(WEB, "tweebank"),
    "tweets → web, POS": _splits("tweebank/train", "ewt"),
}
SURFACES = {
    **{
        f"news → all of Wikipedia, raw and scored, {style}": Pair(NEWS, WIKI, WIKI, style=style)
        for style in ("lower case", "capitals")
    },
    **{
        f"news → Wikipedia, {style}": _halves(NEWS, WIKI, style=style)
        for style in ("lower case", "capitals", "title case", "sentence case", "a third lower")
    },
    "news → Wikipedia, as speech": _halves(NEWS, WIKI, style="speech"),
    "web → news as speech, POS": _halves(WEB, "ud-en_pud/test", style="speech"),
    "web → news with <num>, POS": _halves(WEB, "ud-en_pud/test", style="placeholders"),
    "Spanish news, capitals without accents": _splits(
        "conll2002-es/dev", "conll2002-es", style="database"
    )._replace(dev="europarl-ner/es"),
}
WITH_LABELS = {
    "news → 200 of GUM, types renamed": _halves(NEWS, "gum/interview", types="gum", n_labeled=200),
    "news → 200 of GUM news, renamed": _halves(NEWS, "gum/news", types="gum", n_labeled=200),
    "news → 50 of Wikipedia": _halves(NEWS, WIKI, n_labeled=50),
    "news → 500 of Wikipedia": _halves(NEWS, WIKI, n_labeled=500),
    "news → 200 of social media": _splits(NEWS, "wnut17", types="wnut", n_labeled=200),
    "news → 200 of pathways": _splits(NEWS, "bionlp13pc", n_labeled=200, same_tags=False),
    "pathways → 200 of cancer genetics": _splits("bionlp13pc/train", "bionlp13cg", n_labeled=200),
    "newspaper → 20 tweets, POS": _splits(JOURNAL, "ritter", n_labeled=20),
    "newspaper → 100 of ARK's tweets, POS": _splits(JOURNAL, "ark", n_labeled=100, same_tags=False),
    "web → 200 tweets, POS": _splits(WEB, "tweebank", n_labeled=200),
}
TWEETS = tuple(f"tweets_{n}" for n in ("tweeteval", "semeval", "crisislex", "wnut17", "sarcasm"))
TECH, SCITECH, ALL = ("tech_bbc", "tech_agnews"), "scitech/test", 10**6
PUBLISHED = {
    "Ritter": _splits(JOURNAL, "ritter", raw=TWEETS, n_labeled=ALL),
    "Ritter, 20 tweets, no raw text": _splits(JOURNAL, "ritter", n_labeled=20, with_rest=False),
    "BioNLP13PC": _splits(NEWS, "bionlp13pc", raw=("bio_mtl",), n_labeled=ALL, same_tags=False),
    "BioNLP13CG": _splits(NEWS, "bionlp13cg", raw=("bio_mtl",), n_labeled=ALL, same_tags=False),
    "SciTech": Pair(NEWS, None, SCITECH, raw=TECH),
    "SciTech, alternate sentences raw and scored": Pair(NEWS, f"{SCITECH}/odd", f"{SCITECH}/even"),
    "SciTech, tweets as raw text too": Pair(NEWS, None, SCITECH, raw=TECH + TWEETS),
    "SciTech, its own text as raw text too": Pair(NEWS, SCITECH, SCITECH, raw=TECH),
}

_UNACCENTED = str.maketrans("ÁÉÍÓÚÜÑ", "AEIOUUN")
# Each gives a word's new form, or "" to drop it, from the word, its place and its sentence's.
_STYLES: dict[str, Callable[[str, int, int], str]] = {
    "lower case": lambda word, *_: word.lower(),
    "capitals": lambda word, *_: word.upper(),
    "title case": lambda word, *_: word.capitalize(),
    "sentence case": lambda word, place, _: word.lower() if place else word.capitalize(),
    "a third lower": lambda word, _, row: word if row % 3 else word.lower(),
    "speech": lambda word, *_: word.lower() if any(map(str.isalnum, word)) else "",
    "placeholders": lambda word, *_: "<num>" if word[0].isdigit() else word,
    "database": lambda word, *_: word.upper().translate(_UNACCENTED),
}


@cache
def _part(name: str, layer: str | None) -> Tagged:
    corpus, split, *half = name.split("/")
    X, y = load_tagged(corpus, split, layer)
    if are_span_tags(list({tag for tags in y for tag in tags})):
        y = list(skda.convert_tags(y, "IOB2"))
    parts = {"1": slice(len(X) // 2), "2": slice(len(X) // 2, None)}
    parts |= {"odd": slice(0, None, 2), "even": slice(1, None, 2)}
    rows = parts[half[0]] if half else slice(None)
    return X[rows], y[rows]


def _renamed(y: Any, types: dict[str, str]) -> list:
    return [[t[:2] + types[t[2:]] if t[2:] in types else "O" for t in tags] for tags in y]


def _target(pair: Pair, name: str) -> Tagged:
    X, y = _part(name, pair.layer)
    if pair.types:
        y = _renamed(y, _TYPES[pair.types])
    if pair.style is None:
        return X, y
    respell = _STYLES[pair.style]
    X = [[respell(word, i, row) for i, word in enumerate(words)] for row, words in enumerate(X)]
    y = [[t for w, t in zip(*both, strict=True) if w] for both in zip(X, y, strict=True)]
    return [list(filter(None, words)) for words in X], y


@cache
def raw_text(names: tuple[str, ...], like: str) -> list:
    """Raw sentences, tokenised like a part of a corpus."""
    lines = [line for name in names for line in load_raw(name)]
    if names == ("bio_mtl",):
        return [line.split() for line in lines]
    return list(skda.Tokenizer().fit(_part(like, None)[0]).transform(lines))


def rows_of(pair: Pair) -> dict[str, Any]:
    """The arguments of ``stack_domains``."""
    parts: dict[str, Any] = {"source": _part(pair.source, None)}
    X, y = _target(pair, pair.target) if pair.target else ([], [])
    if pair.n_labeled:
        parts["target"] = X[: pair.n_labeled], y[: pair.n_labeled]
    like = pair.target if pair.target and pair.target != pair.test else pair.source
    more = raw_text(pair.raw, like) if pair.raw else []
    parts["unlabeled"] = more + X[pair.n_labeled :] * pair.with_rest
    return parts


def score(model: Any, pair: Pair) -> float:
    """Span F1 or token accuracy on the pair's test part."""
    X, y = _target(pair, pair.test)
    predicted = model.predict(X)
    if pair.types:
        kinds = _TYPES[pair.types].values()
        predicted = _renamed(skda.convert_tags(predicted, "IOB2"), {kind: kind for kind in kinds})
    return 100 * tagging_score(y, predicted, model.classes_.tolist())
