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


def is_english(texts: Iterable[str]) -> bool:
    """Whether English's commonest words make up a twentieth of some text."""
    words = re.findall(r"\w+", " ".join(texts).lower())
    return 20 * sum(bool(_ENGLISH_WORD.fullmatch(word)) for word in words) > len(words)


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
