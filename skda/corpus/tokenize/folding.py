"""One spelling for words that look the same, or differ only in case."""

import unicodedata

from skda.corpus.tokenize.rules import compiled


def normalize_word(word: str) -> str:
    """A token as models see it: accents composed, and nothing invisible among its letters.

    Joiners stay, since Persian and Indic spelling depends on them.

    Examples
    --------
    >>> normalize_word("Qui\\u00adto") == "Quito"
    True
    """
    if word.isascii():
        return word
    if not word.isprintable() and word[0].isalnum():
        word = compiled(r"[\p{Default_Ignorable_Code_Point}--[\u200c\u200d]]").sub("", word) or word
    return unicodedata.normalize("NFC", word)


def fold_case(text: str) -> str:
    """A caseless key, in any language: Turkish's four letters i, ı, İ and I all give i.

    Examples
    --------
    >>> fold_case("İYİ KIRIK Straße") == fold_case("iyi kırık STRASSE")
    True
    """
    if text.isascii():
        return text.lower()
    return normalize_word(text).casefold().replace("i\u0307", "i").replace("\u0131", "i")
