"""brat's standoff format: a .txt file, and an .ann file beside it."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from skda.io.exports.records import Mark, Record, Tally
from skda.io.text.decoding import decode_blocks
from skda.io.text.errors import STANDARD_STREAM, FilePath, InputError, quoted
from skda.io.text.guesses import GUESS_KEY
from skda.io.text.lines import iter_blocks, read_lines
from skda.io.text.walk import files_under

_TEXT_BOUND = re.compile(r"T\S*\s+(\S+)\s+(\d{1,12} \d{1,12}(?:; ?\d{1,12} \d{1,12})*)(?:\s(.*))?")
_GUESSES = f"{GUESS_KEY}.conf"  # since brat allows no comment in an .ann file
_OTHER = re.compile(r"[REAMN*#]\S*\s")
_LINE = re.compile(r"\S(?:[^\n\r\v\f\x1c-\x1e\x85\u2028\u2029]*\S)?")


def _files(folder: Path, *suffixes: str) -> Iterator[Path]:
    return (path for path in files_under(folder) if path.suffix in suffixes)


def is_brat(path: FilePath) -> bool:
    """Whether a path is an .ann file, or a folder that holds one."""
    return any(_files(Path(path), ".ann")) if os.path.isdir(path) else Path(path).suffix == ".ann"


def brat_records(path: FilePath, encoding: str | None, tally: Tally) -> Iterator[Record]:
    """A record for each text, in the order of their names."""
    files = [Path(path)]
    if files[0].is_dir():
        files = list(_files(files[0], ".ann", ".txt"))
    listing = (Path(path) if os.path.isdir(path) else Path(path).parent) / _GUESSES
    lines = read_lines(listing, encoding=encoding) if listing.is_file() else []
    guesses = {name: mark for name, _, mark in (line.strip().rpartition(" ") for line in lines)}
    for text_file in sorted({file.with_suffix(".txt") for file in files}):
        standoff = text_file.with_suffix(".ann")
        if not text_file.exists():
            problem = f"these are brat's annotations. Put their text, {text_file.name}, beside it."
            raise InputError(standoff, problem)
        text = "".join(decode_blocks(iter_blocks(text_file), text_file, encoding))
        marks = list(_marks(standoff, text, encoding, tally)) if standoff.exists() else None
        name = text_file.relative_to(path) if os.path.isdir(path) else Path(text_file.name)
        stem = name.as_posix().removesuffix(".txt")
        yield Record(standoff, None, text, marks, name=stem, guess_mark=guesses.get(stem))


def _marks(path: Path, text: str, encoding: str | None, tally: Tally) -> Iterator[Mark]:
    for number, line in enumerate(read_lines(path, encoding=encoding), 1):
        if not line.strip() or _OTHER.match(line):
            tally["passed over {} relations and events"] += line.startswith(("R", "E"))
            continue
        if not (found := _TEXT_BOUND.fullmatch(line.strip())):
            problem = f"{quoted(line)} is no annotation. Write T1 TAB TYPE START END TAB TEXT."
            raise InputError(path, problem, number)
        kind, places, surface = found.groups()
        ends = sorted(map(int, re.findall(r"\d+", places)))
        # brat also writes a span in fragments just because it runs over a line's end.
        if any(text[a:b].strip() for a, b in zip(ends[1::2], ends[2::2], strict=False)):
            tally["read {} broken spans as running from their first part to their last"] += 1
            surface = None
        yield Mark(ends[0], ends[-1], kind, surface)


def write_brat(path: FilePath, documents: Iterable[tuple]) -> None:
    """Write ``Document``s to a new folder, which appears only when it is whole."""
    folder = Path(path)
    if path == STANDARD_STREAM or (folder.exists() and (folder.is_file() or any(folder.iterdir()))):
        raise InputError(path, "brat's files need a new or empty folder. Name one after -o.")
    if not folder.resolve().parent.is_dir():
        raise InputError(path, "the folder above it is missing. Choose another place.")
    scratch = Path(tempfile.mkdtemp(prefix=".skda-", dir=folder.resolve().parent))
    try:
        (made := scratch / "brat").mkdir()
        types: set[str] = set()
        guesses = []
        for text, spans, fields, name in documents:
            guesses += [f"{name} {fields[GUESS_KEY]}\n"] if GUESS_KEY in fields else []
            contents = {".txt": text}
            if spans is not None:
                spans = [(start, end, "_".join(kind.split())) for start, end, kind, *_ in spans]
                types.update(kind for _, _, kind in spans)
                contents[".ann"] = "".join(_lines(text, spans))
            (made / name).parent.mkdir(parents=True, exist_ok=True)
            for suffix, content in contents.items():
                with open(made / f"{name}{suffix}", "xb") as file:
                    file.write(content.encode(errors="replace"))
        sections = ["[entities]", *sorted(types), "[relations]", "[events]", "[attributes]", ""]
        (made / "annotation.conf").write_bytes("\n".join(sections).encode())
        if guesses:
            (made / _GUESSES).write_bytes("".join(guesses).encode(errors="replace"))
        os.replace(made, folder.resolve())
    finally:
        shutil.rmtree(scratch)


def _lines(text: str, spans: list) -> Iterator[str]:
    for number, (start, end, kind) in enumerate(spans, 1):
        parts = list(_LINE.finditer(text, start, end))
        places = ";".join(f"{part.start()} {part.end()}" for part in parts)
        yield f"T{number}\t{kind} {places}\t{' '.join(part.group() for part in parts)}\n"
