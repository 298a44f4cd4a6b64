"""Which library, with which options, names the encoding of ordinary files.

Real sentences are saved in each encoding, as files of 1, 10 and 100 lines, and as 10 lines under
40 KB of ASCII. The same files choose skda's call and give its figures.
"""

import random
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import cchardet
import chardet
import chardetng_py
import charset_normalizer

from experiments.harness import print_table
from skda.io import InputWarning, read_lines
from skda.io.datasets import corpus_file, load_parallel, load_raw, load_tagged
from skda.io.text.decoding import ENCODINGS, decode_blocks

FILES_OF_A_SIZE = 25
LOANS = ["café", "naïve", "José", "Müller", "£5", "€20", "20°C", "…", "–", "“ok”", "crème", "™"]


def by_name(detect: Callable[[bytes], str | None]) -> Callable[[bytes], str]:
    return lambda data: data.decode(detect(data) or "none")


def by_chardet(**options: Any) -> Callable[[bytes], str]:
    return by_name(lambda data: chardet.detect(data, compat_names=False, **options)["encoding"])


READERS: dict[str, Callable[[bytes], str]] = {
    "skda": lambda data: "".join(decode_blocks([data], "file", None)),
    "chardet, skda's list": by_chardet(include_encodings=ENCODINGS),
    "chardet, web": by_chardet(encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True),
    "chardet": by_chardet(),
    "charset-normalizer": by_name(lambda data: charset_normalizer.detect(data)["encoding"]),
    "cchardet": by_name(lambda data: cchardet.detect(data)["encoding"]),
    "chardetng": by_name(lambda data: chardetng_py.detect(data, allow_utf8=True)),
    "chardetng, .uk": by_name(lambda data: chardetng_py.detect(data, allow_utf8=True, tld=b"uk")),
}


def ntrex(language: str) -> list[str]:
    return read_lines(corpus_file(f"languages/ntrex.{language}"), encoding="utf-8")


def kinds() -> Iterator[tuple[str, list[str], str]]:
    """Each kind of file: its name, its lines and its encoding."""
    english = [line.replace("'", "’") for line in ntrex("eng")]
    spanish, chinese = load_parallel("es", "news")[1], load_parallel("zh", "news")[1]
    traditional = ["".join(words) for words in load_tagged("ud-zh_pud", "test")[0]]
    # Big5's versions disagree on a few signs.
    traditional = [
        line for line in traditional if line.encode("big5", "replace").decode("cp950") == line
    ]
    tweets = load_raw("tweets_semeval")
    yield "English news", english, "cp1252"
    yield "English tweets", tweets, "cp1252"
    plain = filter(str.isascii, tweets)
    yield (
        "English with a loanword",
        [f"{a} {b}" for a, b in zip(plain, LOANS * 100, strict=False)],
        "cp1252",
    )
    yield "German", ntrex("deu"), "cp1252"
    yield "Spanish", spanish, "cp1252"
    yield "Dutch", load_parallel("nl", "news")[1], "cp1252"
    yield "Turkish", ntrex("tur"), "cp1254"
    yield "Thai", ntrex("tha"), "cp874"
    yield "Japanese", ntrex("jpn"), "cp932"
    yield "Chinese", chinese, "gb18030"
    yield "Chinese", traditional, "cp950"
    yield "Chinese with €", [f"{line} 5€" for line in traditional], "cp950"
    yield "Chinese with €", [f"{line} 5€" for line in chinese], "cp936"
    yield "English news", english, "utf-8"
    yield "English tweets", tweets, "utf-8"
    yield "Spanish, with a stray byte", spanish, "damaged utf-8"
    yield "English news", english, "utf-16"
    yield "English news", english, "utf-16-le"
    yield "Spanish", spanish, "mac-roman"


def saved(text: str, encoding: str) -> bytes:
    """As Windows saves it: its code page 936 has the euro at 0x80, which Python's lacks."""
    if encoding == "cp936":
        return b"\x80".join(part.encode("gbk") for part in text.split("€"))
    if encoding == "damaged utf-8":
        return text.encode() + b" It\x92s shut."
    return text.encode(encoding)


def files(lines: list[str], encoding: str) -> Iterator[tuple[str, bytes]]:
    rng, fitting = random.Random(0), []
    for line in lines:
        with suppress(UnicodeError):
            saved(line, encoding)
            fitting += [line] * (not line.isascii())
    plain = "\n".join(line for line in ntrex("eng") if line.isascii())[:40_000] + "\n"
    for above, size in (("", 1), ("", 10), ("", 100), (plain, 10)):
        for _ in range(FILES_OF_A_SIZE):
            text = above + "\n".join(rng.choices(fitting, k=size))
            yield text, saved(text, encoding)


def outcomes(read: Callable[[bytes], str], samples: list[tuple[str, bytes]]) -> str:
    """The percentages read rightly and garbled; the rest are refused."""
    right = garbled = 0
    for text, data in samples:
        with suppress(ValueError, LookupError):
            is_right = read(data).removesuffix(" It’s shut.") == text
            right, garbled = right + is_right, garbled + (not is_right)
    return f"{100 * right // len(samples)} / {100 * garbled // len(samples)}"


def main() -> None:
    warnings.simplefilter("ignore", InputWarning)
    rows = []
    for name, lines, encoding in kinds():
        samples = list(files(lines, encoding))
        rows.append([name, encoding, *(outcomes(each, samples) for each in READERS.values())])
    print_table("Files read rightly / garbled, %", ["Text", "Saved as", *READERS], rows)


if __name__ == "__main__":
    main()
