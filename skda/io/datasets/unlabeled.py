"""Raw text, parallel text and word links made by people."""

from typing import NamedTuple

from skda.io.datasets.sources import check_choice, corpus_lines

Link = tuple[int, int]


class GoldAlignment(NamedTuple):
    """Token pairs, English first, and their 0-based links; ``possible`` includes ``sure``."""

    pairs: list[tuple[list[str], list[str]]]
    sure: list[set[Link]]
    possible: list[set[Link]]


def load_raw(name: str) -> list[str]:
    """The lines of an unlabelled corpus, such as "tweets_semeval" or "es-wikipedia.tok"."""
    return corpus_lines(f"raw/{name}.txt")


def load_parallel(language: str, name: str) -> tuple[list[str], list[str]]:
    """English lines and their translations, such as ``load_parallel("es", "news")``."""
    stem = f"parallel/en-{language}/{name}"
    return corpus_lines(f"{stem}.en"), corpus_lines(f"{stem}.{language}")


def load_alignment(language: str, split: str = "test") -> GoldAlignment:
    """Gold word links between English and another language.

    Parameters
    ----------
    language : {"es", "nl", "zh"}
        XL-WA for Spanish and Dutch; Tsinghua's set, whose English is lower case, for Chinese.
    split : {"dev", "test"}, default="test"
        Chinese has only "test".
    """
    check_choice("language", language, ("es", "nl", "zh"))
    check_choice("split", split, ("test",) if language == "zh" else ("dev", "test"))
    if language == "zh":
        return _load_tsinghua()
    rows = [line.split("\t") for line in corpus_lines(f"alignment/xlwa-en-{language}-{split}.tsv")]
    links = [{_numbers(link) for link in row[2].split()} for row in rows]
    return GoldAlignment([(row[0].split(), row[1].split()) for row in rows], links, links)


def _numbers(link: str) -> Link:
    i, j = link.replace("p", "-").split("-")
    return int(i), int(j)


def _load_tsinghua() -> GoldAlignment:
    def english_first(links: list[str]) -> set[Link]:
        return {(english - 1, chinese - 1) for chinese, english in map(_numbers, links)}

    sides = [line.split(" ||| ") for line in corpus_lines("alignment/tsinghua-zh-en.src-tgt")]
    rows = [line.split() for line in corpus_lines("alignment/tsinghua-zh-en.gold")]
    return GoldAlignment(
        [(english.split(), chinese.split()) for chinese, english in sides],
        [english_first([link for link in row if "p" not in link]) for row in rows],
        [english_first(row) for row in rows],
    )
