"""Which encoder ``"auto"`` stands for."""

import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from skda.domains import check_same_length, has_label, take_rows

ENGLISH, MULTILINGUAL = "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"
# By whether it is for whole texts, and whether they are English.
DEFAULTS = {
    (False, True): ENGLISH,
    (False, False): MULTILINGUAL,
    (True, True): "intfloat/e5-small-v2",
    (True, False): "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_MOST_ROWS, _MOST_LETTERS = 1000, 500
_ENGLISH_WORD = re.compile("the|and|of|to|with|that|this|you|it|for|are|not|have|be")
# Other languages' commonest words, where they are spelt in English's letters.
_FOREIGN_WORD = re.compile(
    "de|la|el|que|en|los|las|una|por|para|pero|muy|con|es|le|les|et|est|une|des|du|pas|je|il|di"
    "|che|non|um|uma|der|und|das|ist|nicht|ich|ein|eine|mit|zu|het|een|niet|och|att|det|og|ikke"
    "|er|nie|jest|se|na|ve|bir|bu|yang|dan|ja|ei"
)
_MOST_FOREIGN = 0.1  # of the rows; up to 0.02 of an English corpus's look it


def is_english(texts: Iterable[str]) -> bool:
    """Whether English's commonest words are a twentieth of all, and few texts are foreign."""
    rows = [re.findall(r"\w+", text.lower()) for text in texts]
    counts = [sum(bool(_ENGLISH_WORD.fullmatch(word)) for word in words) for words in rows]
    n_foreign = sum(map(_is_foreign, rows, counts, strict=True))
    return 20 * sum(counts) > sum(map(len, rows)) and n_foreign <= _MOST_FOREIGN * len(rows)


def _is_foreign(words: list[str], n_english: int) -> bool:
    """Whether a text has more foreign words than English ones, or is mostly in other letters."""
    in_other_letters = [word for word in words if not word.isascii()]
    foreign = {*in_other_letters, *filter(_FOREIGN_WORD.fullmatch, words)}
    n_letters = sum(map(len, words))
    return len(foreign) > max(n_english, 1) or 2 * sum(map(len, in_other_letters)) > n_letters


def reads_as_english(rows: Any, y: Any, sample_domain: Any) -> bool:
    """Whether each domain's texts, or token lists, are English."""
    domains = np.zeros(len(rows)) if y is None else has_label(y)
    domains = domains if sample_domain is None else np.asarray(sample_domain)
    check_same_length(rows, domains)
    for domain in np.unique(domains):
        own = np.flatnonzero(domains == domain)
        sample = take_rows(rows, own[:: len(own) // _MOST_ROWS + 1])
        texts = [(row if isinstance(row, str) else " ".join(row))[:_MOST_LETTERS] for row in sample]
        if not is_english(texts):
            return False
    return True
