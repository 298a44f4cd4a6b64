"""Output files that are either whole or untouched."""

import gzip
import io
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from skda.io.text.errors import STANDARD_STREAM, FilePath, InputError
from skda.io.text.source import suffix_of

# Endings that promise a format. A name with any other, such as .txt or .out, promises none.
_FORMATS = """
    csv json jsonl ndjson xlsx parquet pq html htm xls xlsm xlsb ods numbers feather arrow orc avro
    h5 hdf5 db sqlite sqlite3 sav dta rds npy npz pkl pickle joblib onnx safetensors spacy xml tmx
    yaml yml toml pdf doc docx odt rtf png svg zip tar tgz bz2 xz zst 7z lz4
"""


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    temporary = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        with open(temporary, "xb") as file:
            with suppress(FileNotFoundError):
                shutil.copymode(path, temporary)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def write_bytes(path: FilePath) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of ``path`` only once the block has ended well.

    A name that ends in ``.gz`` is gzipped, and ``-`` is standard output.
    """
    if path == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    target = Path(path)
    # A device or a pipe cannot be replaced; a link's target is, and the link stays.
    is_special = target.exists() and not target.is_file()
    try:
        with open(target, "wb") if is_special else _replacing(target.resolve()) as file:
            if target.suffix.lower() == ".gz":
                packed: Any = gzip.GzipFile("", "wb", 6, file, mtime=0)
                with packed:
                    yield packed
            else:
                yield file
    except OSError as error:
        if error.errno is None:
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


@contextmanager
def write_text(path: FilePath, encoding: str = "utf-8") -> Iterator[IO[str]]:
    """``write_bytes`` for text, with line endings written as they are given."""
    with write_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding, errors="backslashreplace", newline="")
        try:
            yield text
            text.flush()
        finally:
            with suppress(OSError, ValueError):
                text.detach()


def check_output_name(path: FilePath, formats: Collection[str] = ()) -> None:
    """Refuse a name that promises another format than those that can be written there."""
    if (suffix := suffix_of(path)[1:]) in set(_FORMATS.split()) - set(formats):
        others = ", ".join(f".{form}" for form in formats) or "such as .txt, .conll or .skda"
        problem = f"skda cannot write this as .{suffix}. Give the name another ending ({others})."
        raise InputError(path, problem)


def check_outputs(outputs: Iterable[FilePath | None], inputs: Iterable[FilePath | None]) -> None:
    """Refuse, before any work is done, an output that is an input or that cannot be written."""
    taken = [path for path in inputs if path is not None]
    if taken.count(STANDARD_STREAM) > 1:
        raise InputError(STANDARD_STREAM, "it can be read only once. Give - for one file alone.")
    taken = [path for path in taken if path != STANDARD_STREAM]
    for output in outputs:
        if output is None:
            continue
        if any(_overlaps(output, other) for other in taken):
            problem = "this command already reads or writes it. Choose another output file."
            raise InputError(output, problem)
        taken.append(output)
        if output != STANDARD_STREAM:
            _check_writable(output)


def _overlaps(output: FilePath, other: FilePath) -> bool:
    if STANDARD_STREAM in (output, other):
        return output == other
    if not os.path.exists(output):
        return os.path.realpath(output) == os.path.realpath(other)
    if not (os.path.isfile(output) and os.path.exists(other)):
        return False
    return (
        os.path.samefile(output, other) or Path(other).resolve() in Path(output).resolve().parents
    )


def _check_writable(output: FilePath) -> None:
    path = Path(output)
    if path.is_dir():
        raise InputError(output, "this is a folder. Give the name of a file to write.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(output, "it is read-only. Choose another output file.")
    if path.exists() and not path.is_file():
        return
    folder = path.resolve().parent
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise InputError(output, "its folder is missing or read-only. Choose another output file.")
