"""The rules of the tokenisers in model files of format 1, which must split as they did."""

import re
from functools import lru_cache
from typing import Any

from skda.corpus.tokenize.unspaced import dictionary_words

_HAN = "\u3400-\u9fff\uf900-\ufaff"
_HAS_HAN = re.compile(f"[{_HAN}]")
# Python's \w omits combining marks, which would cut accented, Arabic and Indic words apart.
_MARKS = "\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0e4e\u200c"
_WORD = f"(?:[^\\W{_HAN}]|[{_MARKS}])+"
_URL = r"(?:https?://|www\.)[^\s<>\"]*[\w/]"
_EMAIL = r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+"
_EMOTICON = r"(?<!\w)(?:[<>]?[:;=]['-]?(?:[)(]+|[\]\[DPpOo/\\|*])|[(][:;]|<3+|[-^]_+[-^])(?!\w)"
_ENTITY = r"&#?\w{2,6};"
_INITIALS = r"(?:[^\W\d_]\.){2,}(?!\w)"
_NUMBER = r"\d+(?:[.,:]\d+)+"
_EMOJI_TAIL = "(?:[\ufe0f\U0001f3fb-\U0001f3ff]|\u200d\\S)*"
_CLITIC = re.compile(r"(?i)(?<=\w)(?:n['’]t|['’](?:s|m|d|re|ve|ll))$")
_CLITIC_TOKEN = re.compile(r"(?i)n['’]t|['’](?:s|m|d|re|ve|ll)")


def split_chunk(tokenizer: Any, chunk: str) -> list[str]:
    """The tokens of a run between spaces."""
    if chunk.isascii() and chunk.isalnum():
        return [chunk]
    if not tokenizer.splits_characters_ and _HAS_HAN.search(chunk):
        return dictionary_words(chunk, is_chinese=True)
    tokens: list[str] = []
    for token in _token_pattern(tokenizer.joiners_).findall(chunk):
        if token == "." and tokens and tokens[-1] + "." in tokenizer.abbreviations_:
            tokens[-1] += "."
        elif tokenizer.splits_clitics_ and (clitic := _CLITIC.search(token)):
            tokens += [token[: clitic.start()], clitic.group()]
        else:
            tokens.append(token)
    return tokens


@lru_cache
def _token_pattern(joiners: str) -> re.Pattern:
    part = f"(?:{_NUMBER}|{_WORD})"
    return re.compile(
        "|".join(
            [
                _URL,
                _EMAIL,
                _EMOTICON,
                _INITIALS,
                f"^(?i:{_CLITIC_TOKEN.pattern.removeprefix('(?i)')})$",
                _ENTITY,
                f"[@#]{_WORD}",
                f"{part}(?:(?!{_ENTITY})[{re.escape(joiners)}]{part})*",
                r"\.{2,}|[!?]+|-{2,}|``|''",
                rf"\S{_EMOJI_TAIL}",
            ]
        )
    )
