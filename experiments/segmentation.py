"""How well raw text in each script splits into a treebank's words."""

from itertools import accumulate, pairwise

import skda
from experiments.harness import launch, print_table
from skda.io import read_conll, read_lines
from skda.io.datasets.sources import corpus_file

TREEBANKS = {
    "Thai": "languages/th_pud-ud-test.conllu",
    "Japanese": "languages/ja_gsd-ud-test.conllu",
    "Chinese": "ud-xling/zh_gsdsimp-ud-dev.conllu",
    "Hindi": "languages/hi_pud-ud-test.conllu",
}


def word_f1(gold: list, found: list) -> float:
    """F1 over words, each known by its place among the characters that are no spaces."""

    def places(sentences: list) -> set:
        return {
            (row, *place)
            for row, words in enumerate(sentences)
            for place in pairwise(accumulate((len(w.replace(" ", "")) for w in words), initial=0))
        }

    right, given = places(gold), places(found)
    return 200 * len(right & given) / (len(right) + len(given))


def scores(name: str) -> list[float]:
    path = corpus_file(name)
    words = read_conll(path)[0]
    texts = [line[9:] for line in read_lines(path) if line.startswith("# text = ")]
    half = len(words) // 2
    seen = [texts[:half], words[:20], words[:half]]
    tokenizers = (skda.Tokenizer().fit(rows) for rows in seen)
    return [word_f1(words[half:], tokenizer.transform(texts[half:])) for tokenizer in tokenizers]


def main() -> None:
    print_table(
        "Word F1 on the second half of a treebank, by what the tokeniser was fitted on",
        ["language", "raw text", "20 sentences", "the first half"],
        ([language, *scores(name)] for language, name in TREEBANKS.items()),
    )


if __name__ == "__main__":
    launch(__spec__)
