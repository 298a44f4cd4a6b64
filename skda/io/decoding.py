"""Bytes as text, in the encoding that is given or that chardet is sure of."""

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from skda.io.errors import FilePath, InputError

_USUAL = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257", "cp874"),
    *("gb18030", "big5", "cp932", "cp949", "euc-jp", "koi8-r"),
)
# These score as their Windows relatives do on most text, so they count only where they win.
_RARE = ("mac-roman", "cp850", "iso8859-2")
_HANDICAPS: dict = {"cp850": 0.005}  # it wins by a hair on any English text
_LOW_CONFIDENCE = 0.2
_ASCII = bytes(range(128))
_LONG_ASCII = re.compile(rb"(?<![\1-\177])[\1-\177]{40,}")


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
        encoding = _evident_encoding(block, path)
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


def _evident_encoding(block: bytes, path: FilePath) -> str:
    import chardet

    # chardet scores only the start of what it is given, and ASCII tells it little.
    sample = _LONG_ASCII.sub(lambda run: run[0][:20] + run[0][-20:], block)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample),
        include_encodings=_USUAL + _RARE,
        no_match_encoding=None,
        compat_names=False,
    )
    scores = {g["encoding"]: g["confidence"] - _HANDICAPS.get(g["encoding"], 0) for g in guesses}
    encoding = max(scores, key=scores.__getitem__)
    if encoding is None:
        raise InputError(
            path,
            "this does not look like text. Save it as text, CSV or .xlsx, or if it is text, "
            "name its encoding with --encoding.",
        )
    if encoding.startswith("utf"):
        return encoding
    # One damaged byte makes chardet rule UTF-8 out; decoding as UTF-8 names that byte's line.
    misfits = len(sample) - len(sample.decode(errors="ignore").encode())
    if 2 * misfits < len(sample.translate(None, _ASCII)):
        return "utf-8"
    if rival := _rival(sample, encoding, scores):
        raise InputError(
            path,
            f"it is not UTF-8, and could as well be {encoding} as {rival}. "
            "Name its encoding with --encoding, or save it as UTF-8.",
        )
    return encoding


def _rival(sample: bytes, best: str, scores: dict) -> str | None:
    """An encoding that reads the bytes otherwise than the best one, and scores nearly as well."""
    reading = partial(sample.decode, errors="replace")
    lead = 0.09 if scores[best] < _LOW_CONFIDENCE else 0.03
    if reading(best) == reading("cp1252"):  # by far the commonest, so it need only be ahead
        lead = 0
    close = (name for name in scores if name and scores[name] >= scores[best] - lead)
    return next((n for n in close if n not in _RARE and reading(n) != reading(best)), None)


def _decoder(encoding: str, path: FilePath) -> codecs.IncrementalDecoder:
    try:
        "".encode(encoding)
        return codecs.getincrementaldecoder(encoding)()
    except LookupError:
        problem = f"there is no encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gb18030."
        raise InputError(path, problem) from None
