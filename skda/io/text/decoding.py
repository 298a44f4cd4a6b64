"""Bytes as text, in the encoding that is given or else the one that chardet names."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from skda.io.text.errors import FilePath, InputError, quoted, warn

# Chosen by experiments/decoding.py: with rarer ones among them, English is misread.
ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
    *("gb18030", "big5", "cp932", "cp949", "euc-jp"),
)
_NOT_ASCII = re.compile(rb"[\0\x80-\xff]+")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]+")
_EXCERPT = re.compile(r"[ -~]{0,15}[^\0-\177][^\r\n]{0,20}")
_MIXED = "+cp1252"


def _stray_byte(error: UnicodeError) -> tuple[str, int]:
    """Read a byte as Windows-1252 if it does not fit UTF-8, or is Windows' euro sign in GBK."""
    assert isinstance(error, UnicodeDecodeError)
    byte = error.object[error.start : error.start + 1]
    if error.encoding != "utf-8" and byte != b"\x80":
        raise error
    return byte.decode("cp1252", "replace"), error.start + 1


codecs.register_error("skda.cp1252", _stray_byte)


def decode_blocks(blocks: Iterable[bytes], path: FilePath, encoding: str | None) -> Iterator[str]:
    """Decode a file's bytes; any that do not fit the encoding are an error."""
    blocks, line = iter(blocks), 1
    if encoding is None:
        # ASCII says nothing of the encoding, so the question waits for the first other byte.
        for block in blocks:
            if not block.isascii() or b"\0" in block:
                break
            line += block.count(b"\n")
            yield block.decode()
        else:
            return
        block += next(blocks, b"")
        blocks = chain([block], blocks)
        start = next(_NOT_ASCII.finditer(block)).start()
        encoding = _detect(block[max(start - 50, 0) :], path)
    decoder = _decoder(encoding, path)
    try:
        for block in blocks:
            text = decoder.decode(block)
            line += text.count("\n")
            yield text
        yield decoder.decode(b"", final=True)
    except UnicodeError as error:
        problem = f"this is not {encoding} text. Name the file's encoding with --encoding"
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
            if error.encoding == "utf-8":
                problem += f"; for UTF-8 with stray Windows characters, --encoding utf-8{_MIXED}"
        raise InputError(path, f"{problem}.", line) from None


def _detect(head: bytes, path: FilePath) -> str:
    # No library knows UTF-8 with a stray byte, and any other reading garbles the whole file.
    runs = [
        run.decode(errors="ignore").encode() == run for run in _HIGH_BYTES.findall(head, 0, 2**16)
    ]
    if 4 * sum(runs) >= len(runs) > 0 and not head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return "utf-8"
    import chardet

    # For the euro sign that Windows added to them, chardet would rule GBK and Big5 out.
    without_euro = head.replace(b"\x80", b"E").replace(b"\xa3\xe1", b"\xa4\xa1")
    found = chardet.detect(
        without_euro, include_encodings=ENCODINGS, no_match_encoding=None, compat_names=False
    )
    if (encoding := found["encoding"]) is None:
        raise InputError(
            path,
            "this does not look like text. Save it as text, CSV or .xlsx, or if it is text, "
            "name its encoding with --encoding.",
        )
    # With a euro or a pound sign and little else to go on, the commonest code page is likeliest.
    is_vague = encoding.startswith("cp125") and found["confidence"] < 0.12
    if is_vague or (encoding == "utf-8" and runs):
        encoding = "cp1252"
    encoding = encoding.replace("big5hkscs", "cp950")  # Windows' Big5
    if not encoding.startswith("utf"):
        shown = ", ".join(map(quoted, _EXCERPT.findall(head.decode(encoding, "replace"))[:2]))
        warn(path, f"read it as {encoding}: {shown}. If that is garbled, give --encoding.")
    return encoding


def _decoder(encoding: str, path: FilePath) -> codecs.IncrementalDecoder:
    name = encoding.lower().removesuffix(_MIXED)
    try:
        "".encode(name)
        is_lenient = name != encoding.lower() or codecs.lookup(name).name.startswith("gb")
        return codecs.getincrementaldecoder(name)("skda.cp1252" if is_lenient else "strict")
    except LookupError:
        problem = f"there is no encoding {encoding!r}. Try utf-8, utf-16, cp1252 or gb18030."
        raise InputError(path, problem) from None
