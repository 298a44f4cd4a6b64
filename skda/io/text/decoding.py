"""Bytes as text, in the encoding that is given or else the one that chardet names."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from skda.io.text.errors import FilePath, InputError, quoted, warn

_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("gb18030", "big5", "cp932", "cp949", "euc-jp", "koi8-r", "iso8859-2", "mac-roman", "cp850"),
)
# On English the Latin code pages all but tie, and these are what Windows and macOS save it in.
_PRIOR: dict = {"cp1252": 0.02, "mac-roman": 0.019}
_ASCII = bytes(range(128))
_ASCII_LINE = re.compile(rb"(?m)^[\1-\11\13-\177]*+\n")
_EXCERPT = re.compile(r"[ -~]{0,15}[^\0-\177][^\r\n]{0,20}")


def decode_blocks(blocks: Iterable[bytes], path: FilePath, encoding: str | None) -> Iterator[str]:
    """Decode a file's bytes; any that do not fit the encoding are an error."""
    blocks, line = iter(blocks), 1
    if encoding is None:
        # ASCII says nothing of the encoding, so the question waits for the first other block.
        for block in blocks:
            if not block.isascii() or b"\0" in block:
                break
            line += block.count(b"\n")
            yield block.decode()
        else:
            return
        block += next(blocks, b"")
        blocks = chain([block], blocks)
        encoding = _detect(block, path)
    decoder = _decoder(encoding, path)
    try:
        for block in blocks:
            text = decoder.decode(block)
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        problem = f"this is not {encoding} text. Name the file's encoding with --encoding."
        raise InputError(path, problem, line) from None


def _detect(block: bytes, path: FilePath) -> str:
    import chardet

    sample = _ASCII_LINE.sub(b"", block)  # chardet scores only the start of what it is given
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_ENCODINGS,
        no_match_encoding=None,
        compat_names=False,
    )
    best = max(guesses, key=lambda guess: guess["confidence"] + _PRIOR.get(guess["encoding"], 0))
    encoding = best["encoding"]
    if encoding is None:
        raise InputError(
            path,
            "this does not look like text. Save it as text, CSV or .xlsx, or if it is text, "
            "name its encoding with --encoding.",
        )
    if encoding.startswith("utf"):
        return encoding
    # chardet rules UTF-8 out for one damaged byte, which is an error to name by its line.
    misfits = len(sample) - len(sample.decode(errors="ignore").encode())
    if 3 * misfits < len(sample.translate(None, _ASCII)):
        return "utf-8"
    excerpts = _EXCERPT.findall(sample.decode(encoding, "replace"))
    shown = ", ".join(map(quoted, excerpts[:2]))
    warn(path, f"read it as {encoding}: {shown}. If that is garbled, give --encoding.")
    return encoding


def _decoder(encoding: str, path: FilePath) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)()
    except LookupError:
        problem = f"there is no encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gb18030."
        raise InputError(path, problem) from None
