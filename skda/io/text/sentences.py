"""Lines of text as token lists."""

import unicodedata
from collections.abc import Iterator, Sequence
from sys import intern
from typing import Any

from skda.io.text import limits
from skda.io.text.errors import NO_TEXT, FilePath, InputError
from skda.io.text.lines import iter_lines


def split_on_spaces(line: str) -> list[str]:
    """Tokens as other aligners count them: a no-break space parts none."""
    return list(map(intern, filter(None, line.replace("\t", " ").replace("\n", " ").split(" "))))


def check_sentence_length(n_tokens: int, path: FilePath, line: int) -> None:
    """Refuse a sentence of too many tokens."""
    if n_tokens > limits.SENTENCE_TOKENS:
        raise InputError(
            path,
            f"the sentence is past the limit of {limits.SENTENCE_TOKENS:,} tokens. Raw text needs "
            "a line for each sentence, and CoNLL an empty line after each.",
            line,
        )


def tokenize_lines(
    lines: Sequence[str], tokenizer: Any, path: FilePath, first_line: int = 1
) -> list[list[str]]:
    """Split each line with a ``Tokenizer``, or on spaces if it is ``None``."""
    sentences = list(
        map(split_on_spaces, lines) if tokenizer is None else tokenizer.transform(lines)
    )
    for number, tokens in enumerate(sentences, first_line):
        check_sentence_length(len(tokens), path, number)
    return sentences


def iter_token_lists(path: FilePath, encoding: str | None = None) -> Iterator[list[str]]:
    """The sentences of a tokenised file, one at a time, without the empty ones."""
    is_empty = True
    for number, line in enumerate(iter_lines(path, encoding=encoding), 1):
        if tokens := split_on_spaces(unicodedata.normalize("NFC", line)):
            check_sentence_length(len(tokens), path, number)
            is_empty = False
            yield tokens
    if is_empty:
        raise InputError(path, NO_TEXT)
