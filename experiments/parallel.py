"""The parallel and raw text that the projection experiments and benchmarks learn from."""

from skda.corpus import Corpus, Tokenizer
from skda.io.datasets import load_parallel, load_raw
from skda.project import Pairs

LANGUAGES = {"es": "Spanish", "nl": "Dutch", "zh": "Chinese"}
_PARALLEL = {
    "es": ["news", "news-commentary.tok"],
    "nl": ["news", "opus-idioms"],
    "zh": ["news", "news-commentary", "wikipedia-postedit.tok"],
}
_RAW = {"es": "es-wikipedia.tok", "nl": "nl-wikipedia.tok", "zh": "zh-wikipedia"}


def parallel_text(language: str, n_pairs: int = 200_000) -> Pairs:
    """English sentences and their translations, news first."""
    english: list[str] = []
    translated: list[str] = []
    for name in _PARALLEL[language]:
        source, target = load_parallel(language, name)
        if language == "zh" and name.endswith(".tok"):
            # One segmenter must cut all the text.
            target = [_rejoined(line) for line in target]
        english += source
        translated += target
    return Pairs(_tokenized(english[:n_pairs]), _tokenized(translated[:n_pairs]))


def raw_text(language: str) -> Corpus:
    """Wikipedia text in the target language."""
    return _tokenized(load_raw(_RAW[language]))


def _rejoined(line: str) -> str:
    return "".join(f" {word} " if word.isascii() else word for word in line.split())


def _tokenized(lines: list[str]) -> Corpus:
    return Corpus.from_sentences(Tokenizer().transform(lines))
