"""The text that the projection experiments and benchmarks learn from, and are scored on."""

from collections.abc import Iterator
from typing import Any

from skda.corpus import Corpus, Tokenizer
from skda.io import read_conll
from skda.io.datasets import load_parallel, load_peoples_daily, load_raw, load_tagged
from skda.io.datasets.sources import corpus_file, corpus_lines
from skda.metrics import span_f1, token_accuracy
from skda.project import Pairs, tags_by_character

LANGUAGES = {"es": "Spanish", "nl": "Dutch", "zh": "Chinese"}
# These have little parallel text, no raw text and only a test set.
NEW_LANGUAGES = {"de": "German", "hi": "Hindi", "tr": "Turkish", "th": "Thai", "ja": "Japanese"}
_NTREX = {"de": "deu", "hi": "hin", "tr": "tur", "th": "tha", "ja": "jpn"}
_TEST_SETS = {code: f"languages/{code}_pud-ud-test.conllu" for code in ("hi", "tr", "th")} | {
    "de": "languages/de_pud-ud-test.iob2",
    "ja": "languages/ja_gsd-ud-test.conllu",
}
_PARALLEL = {
    "es": ["news", "news-commentary.tok"],
    "nl": ["news", "opus-idioms"],
    "zh": ["news", "news-commentary", "wikipedia-postedit.tok"],
}
_WIKIPEDIA = {"es": "es-wikipedia.tok", "nl": "nl-wikipedia.tok", "zh": "zh-wikipedia"}
_TREEBANKS = {"es": "ud-es_gsd", "nl": "ud-nl_alpino", "zh": "ud-zh_gsdsimp"}
_DAYS = {"train": range(1, 21), "dev": range(21, 23), "test": range(23, 32)}
# Universal Dependencies' tags that Petrov et al.'s twelve, which the paper uses, do not tell apart.
_COARSE = {"PROPN": "NOUN", "AUX": "VERB", "SCONJ": "CCONJ", "SYM": "PUNCT", "INTJ": "X"}


def parallel_text(language: str, n_pairs: int = 200_000) -> Pairs:
    """English sentences and their translations, news first."""
    english: list[str] = []
    translated: list[str] = []
    for source, target in _parallel_parts(language):
        english += source
        translated += target
    return Pairs(tokenized(english[:n_pairs]), tokenized(translated[:n_pairs]))


def _parallel_parts(language: str) -> Iterator[tuple[list[str], list[str]]]:
    if language in NEW_LANGUAGES:
        for name in ["ntrex", *[f"wmt.en-{language}"] * (language in ("de", "tr"))]:
            stem = f"languages/{name}"
            yield corpus_lines(f"{stem}.eng"), corpus_lines(f"{stem}.{_NTREX[language]}")
    for name in _PARALLEL.get(language, ()):
        source, target = load_parallel(language, name)
        if language == "zh" and name.endswith(".tok"):
            # One segmenter must cut all the text.
            target = [_rejoined(line) for line in target]
        yield source, target


def raw_text(language: str) -> Corpus:
    """Wikipedia, and the text of the entity corpus's training part without its labels."""
    if language in NEW_LANGUAGES:
        return Corpus.from_sentences([])
    if language == "zh":
        news = tokenized(list(map("".join, load_peoples_daily(days=_DAYS["train"])[0])))
    else:
        news = Corpus.from_sentences(load_tagged(f"conll2002-{language}", "train")[0])
    return Corpus.concatenate([news, tokenized(load_raw(_WIKIPEDIA[language]))])


def entity_f1(tagger: Any, language: str, split: str) -> float:
    """Span F1. Chinese is segmented anew and scored by character offsets, without MISC."""
    if language in NEW_LANGUAGES:
        X, y = _test_set(language)
        return 100 * span_f1(y, _without_misc(tagger.predict(X)))
    if language != "zh":
        X, y = load_tagged(f"conll2002-{language}", split)
        return 100 * span_f1(y, tagger.predict(X))
    X, y = load_peoples_daily(days=_DAYS[split])
    segmented = list(tokenized(list(map("".join, X))))
    found = _without_misc(tagger.predict(segmented))
    return 100 * span_f1(tags_by_character(X, y), tags_by_character(segmented, found))


def _test_set(language: str) -> tuple[list, list]:
    return read_conll(corpus_file(_TEST_SETS[language]))


def _without_misc(tags: Any) -> list[list[str]]:
    return [["O" if tag.endswith("MISC") else tag for tag in row] for row in tags]


def pos_accuracies(tagger: Any, language: str, split: str) -> tuple[float, float]:
    """Accuracy on a treebank's own tokens, over 17 tags and over 12."""
    if language in NEW_LANGUAGES:
        X, y = _test_set(language)
    else:
        X, y = load_tagged(_TREEBANKS[language], split)
    found = tagger.predict(X)
    coarse = ([[_COARSE.get(tag, tag) for tag in row] for row in rows] for rows in (y, found))
    return 100 * token_accuracy(y, found), 100 * token_accuracy(*coarse)


def pos_accuracy_from_raw_text(tagger: Any, language: str) -> float:
    """Accuracy by character, where the treebank's sentences are split as the pairs were."""
    path = _TEST_SETS[language]
    X, y = _test_set(language)
    split = tokenized([line[9:] for line in corpus_lines(path) if line.startswith("# text = ")])
    gold = tags_by_character([["".join(word.split()) for word in row] for row in X], y)
    return 100 * token_accuracy(gold, tags_by_character(split, tagger.predict(split)))


def tokenized(lines: list[str]) -> Corpus:
    """Lines split by the default rules."""
    return Corpus.from_sentences(Tokenizer().fit(lines).transform(lines))


def _rejoined(line: str) -> str:
    return "".join(f" {word} " if word.isascii() else word for word in line.split())
