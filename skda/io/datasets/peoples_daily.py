"""People's Daily of January 1998, with its Peking University tags made universal."""

from collections.abc import Collection, Iterator

from skda.io.datasets.sources import check_choice, corpus_lines

_ENTITY_TYPES = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
_PKU_TAGS = {
    "ADJ": "a ad Ag b Bg z",
    "ADP": "p f",
    "ADV": "d Dg vd",
    "CCONJ": "c",
    "INTJ": "e o",
    "NOUN": "n Ng na an vn vvn t Tg s q j",
    "NUM": "m Mg",
    "PART": "u y Yg h k",
    "PRON": "r Rg",
    "PROPN": "nr ns nt nz",
    "PUNCT": "w",
    "VERB": "v Vg i l",
    "X": "nx",
}
_UNIVERSAL = {tag: upos for upos, tags in _PKU_TAGS.items() for tag in tags.split()}
_SENTENCE_ENDS = {"。", "！", "？"}
_CLOSERS = {"”", "’", "』", "」", "）", "》"}
_HALF_WIDTH = {
    code + 0xFEE0: code for code in range(128) if chr(code).isalnum() or chr(code) in ".%"
}

Token = tuple[str, str, str]
"""A word, its PKU tag and its IOB2 entity tag."""


def _parse_paragraph(items: list[str]) -> list[Token]:
    tokens: list[Token] = []
    opened, after_surname = 0, False
    for item in items:
        word, _, tags = item.rpartition("/")
        tag, _, compound = tags.partition("]")
        if word.startswith("[") and len(word) > 1:
            word, opened, after_surname = word[1:], len(tokens), False
        if tag == "nr" and after_surname and len(word) <= 2:
            tokens[-1] = (tokens[-1][0] + word, tag, "B-PER")
            after_surname = False
        else:
            kind = _ENTITY_TYPES.get(tag)
            tokens.append((word.translate(_HALF_WIDTH), tag, f"B-{kind}" if kind else "O"))
            after_surname = tag == "nr" and len(word) <= 2
        if kind := _ENTITY_TYPES.get(compound):
            for at in range(opened, len(tokens)):
                tokens[at] = (*tokens[at][:2], f"{'B' if at == opened else 'I'}-{kind}")
    return tokens


def _sentences(tokens: list[Token]) -> Iterator[list[Token]]:
    start, ended = 0, False
    for at, (word, _, entity) in enumerate(tokens):
        if ended and word not in _CLOSERS | _SENTENCE_ENDS and not entity.startswith("I-"):
            yield tokens[start:at]
            start, ended = at, False
        ended = ended or word in _SENTENCE_ENDS
    if tokens:
        yield tokens[start:]


def load_peoples_daily(
    layer: str = "ner", days: Collection[int] = range(1, 32)
) -> tuple[list[list[str]], list[list[str]]]:
    """Sentences of People's Daily, January 1998, and their tags.

    Paragraphs are cut after 。！？. A surname and the given name after it become one token, and
    full-width digits and letters become ASCII, as they are in other Chinese text.

    Parameters
    ----------
    layer : {"ner", "upos", "pku"}, default="ner"
        IOB2 tags for PER, LOC and ORG, where a bracketed compound is one entity; universal parts
        of speech, mapped tag by tag and so with no AUX, DET, SCONJ or SYM; or the corpus's own.
    days : collection of int, default=all
        Days of the month, 1 to 31.
    """
    check_choice("layer", layer, ("ner", "upos", "pku"))
    sentences, tags = [], []
    for line in corpus_lines("peoples-daily-1998/199801.txt"):
        if line.strip() and int(line[6:8]) in days:
            for sentence in _sentences(_parse_paragraph(line.split()[1:])):
                words, pku, entities = map(list, zip(*sentence, strict=True))
                sentences.append(words)
                universal = [_UNIVERSAL[tag] for tag in pku]
                tags.append({"ner": entities, "upos": universal, "pku": pku}[layer])
    return sentences, tags
