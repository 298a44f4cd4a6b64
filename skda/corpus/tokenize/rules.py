"""What a token is, in terms of Unicode's character properties."""

import re
from functools import cache
from typing import Any

HAN = r"\p{Han}"
KANA = r"\p{Hiragana}\p{Katakana}ーｰﾞﾟ"
# Line_Break=SA is Thai, Lao, Khmer, Burmese and their kin, which put no space between words.
_UNSPACED = rf"{HAN}{KANA}〆\p{{Line_Break=SA}}"
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}\p{Cc}"
_JOINERS = "\u200c\u200d"

UNSPACED_RUN = rf"[{_UNSPACED}][{_UNSPACED}\p{{M}}{_JOINERS}]*"
_LETTER = rf"[[\p{{L}}\p{{N}}_\p{{M}}]--[{_UNSPACED}{_INVISIBLE}]]"
# A soft hyphen or a direction mark does not cut a word; nor does the dot of Catalan's l·l.
_WITHIN = r"(?:[\p{Default_Ignorable_Code_Point}--\u200b]+|(?<=\p{L})[·״])"
_WORD = rf"{_LETTER}+(?:{_WITHIN}{_LETTER}+)*"
_URL = rf'(?:https?://|www\.)[^\s<>"{_UNSPACED}{_INVISIBLE}\u3000-\u303f]*(?:{_LETTER}|/)'
_EMAIL = rf"[{_LETTER}.+\-]{{1,64}}+@[{_LETTER}\-]{{1,63}}(?:\.[{_LETTER}\-]{{1,63}})+"
_EMOTICON = r"(?<!\w)(?:[<>]?[:;=]['\-]?(?:[)(]+|[\]\[DPpOo/\\|*])|[(][:;]|<3+|[\-^]_+[\-^])(?!\w)"
_PLACEHOLDER = r"<[A-Za-z_]{1,20}>|\{\{[A-Za-z_]{1,20}\}\}"
_HTML_ENTITY = r"&#?[A-Za-z0-9]{2,6};"
_INITIALS = rf"(?:[\p{{L}}--[{_UNSPACED}]]\p{{M}}*\.){{2,16}}(?!\w)"
_NUMBER = r"\d+(?:[.,:]\d+)+"
_PUNCTUATION = r"\.{2,}|[!?]+|-{2,}|``|''"
_GRAPHEME = rf"(?![\s{_INVISIBLE}])\X"
_TAIL = rf"[[\p{{M}}--[{_INVISIBLE}]]{_JOINERS}]*"

CLITIC = r"(?i:n['’]t|['’](?:s|m|d|re|ve|ll))"


@cache
def compiled(pattern: str) -> Any:
    """A pattern, which may use set operations. None is compiled on import, as that is slow."""
    import regex

    return regex.compile(pattern, regex.VERSION1)


@cache
def token_pattern(joiners: str | None) -> Any:
    """Finds tokens in which ``joiners`` stay; with ``None``, only addresses and numbers do."""
    part = f"(?:{_NUMBER}|{_WORD})"
    kinds = [part]
    if joiners is not None:
        joined = f"{part}(?:(?!{_HTML_ENTITY})[{re.escape(joiners)}]{part})*"
        kinds = [_EMOTICON, _PLACEHOLDER, _INITIALS, f"^{CLITIC}$", f"[@#]{_WORD}", joined]
    kinds = [UNSPACED_RUN, _URL, _EMAIL, _HTML_ENTITY, *kinds, _PUNCTUATION, _GRAPHEME]
    return compiled(f"(?:{'|'.join(kinds)}){_TAIL}")


# What the finest rules come to in ASCII that holds no address, where re is three times as quick.
PLAIN_TOKEN = re.compile(rf"{_NUMBER}|\w+|{_PUNCTUATION}|[!-~]")
MAY_BE_ADDRESS = re.compile(r"[@&]|://|www\.")
