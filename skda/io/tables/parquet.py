"""Parquet files, read and written a batch of rows at a time."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from decimal import Decimal
from itertools import batched
from tempfile import TemporaryFile
from typing import Any

from skda._extras import import_extra
from skda.io.tables.rows import Row, as_text, is_missing
from skda.io.text import limits
from skda.io.text.errors import FilePath, InputError, quoted
from skda.io.text.output import write_bytes

_BATCH_ROWS = 2048


def import_pyarrow() -> Any:
    """pyarrow with its Parquet module, or an error that says how to install it."""
    pyarrow = import_extra("pyarrow", "parquet", "Parquet")
    import_extra("pyarrow.parquet", "parquet", "Parquet")
    return pyarrow


@contextmanager
def _reading(path: FilePath) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (import_pyarrow().ArrowException, OSError, ValueError, OverflowError) as error:
        problem = f"this is not a readable Parquet file ({quoted(error, 80)}). Copy it again."
        raise InputError(path, problem) from None


def parquet_rows(content: FilePath | bytes, path: FilePath) -> tuple[Any, Iterator[Row]]:
    """A file's Arrow schema and its rows."""
    arrow = import_pyarrow()
    with _reading(path):
        # An open file, since pyarrow would take a name such as s3://... for an address.
        is_read = isinstance(content, bytes)
        stream = arrow.BufferReader(content) if is_read else arrow.OSFile(os.fspath(content))
        file = arrow.parquet.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        schema = file.schema_arrow
    allowed = limits.unpacked_limit(stream.size())

    # One long value may be stored once for every row, so this many rows stay within the limit.
    groups = map(file.metadata.row_group, range(file.num_row_groups))
    largest = max((group.total_byte_size for group in groups), default=0)
    n_rows = min(max(allowed // max(largest, 1), 1), _BATCH_ROWS // 8)

    def rows() -> Iterator[Row]:
        number = size = 0
        with stream, _reading(path):
            for batch in file.iter_batches(n_rows, use_threads=False):
                if (size := size + batch.nbytes + 8 * len(batch)) > allowed:
                    problem = f"it unpacks to over {limits.PACKING_RATIO} times its size"
                    raise InputError(path, f"{problem}, which is past the limit. Save it as CSV.")
                for cells in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                    yield Row(number := number + 1, list(cells))

    return schema, rows()


def _plain(value: Any) -> Any:
    """A value as Arrow takes it. A JSON number is a float, if a float holds all its digits."""
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Decimal) and Decimal(repr(float(value))) == value:
        return float(value)
    return None if is_missing(value) else value


def _type_of(arrow: Any, batches: Callable[[], Iterable[list]]) -> Any:
    """The one type that holds a column's every value unchanged, or None."""
    try:
        kinds = {arrow.null(), *(arrow.array(values).type for values in batches())}
        schemas = [arrow.schema([("", kind)]) for kind in kinds]
        kind = arrow.unify_schemas(schemas, promote_options="permissive").field(0).type
        fits = all(arrow.array(values, kind).to_pylist() == values for values in batches())
    except arrow.ArrowException, ValueError, TypeError, OverflowError:
        return None
    return kind if fits and "struct<>" not in str(kind) else None


def write_parquet(
    path: FilePath, names: Sequence[str], rows: Iterable[Sequence], known: Any = None
) -> None:
    """Write rows whose first columns have the ``known`` schema.

    Any other column's type is known only after its last row, so rows wait in a temporary file. One
    of mixed types is written as text.
    """
    arrow = import_pyarrow()
    n_known = len(known or ())
    with TemporaryFile() as spool:
        starts: list[list[int]] = []
        for batch in batched(rows, _BATCH_ROWS, strict=False):
            starts.append([])
            for values in zip(*batch, strict=True):
                starts[-1].append(spool.tell())
                pickle.dump(values, spool)

        def column(at: int, places: list[int]) -> list:
            spool.seek(places[at])
            return list(pickle.load(spool))

        fields = [field.with_name(name) for field, name in zip(known or (), names, strict=False)]
        is_text = []
        for at in range(n_known, len(names)):
            kind = _type_of(arrow, lambda: (_plain(column(at, places)) for places in starts))  # noqa: B023
            is_text += [at] * (kind is None)
            fields.append(arrow.field(names[at], arrow.string() if kind is None else kind))
        schema = arrow.schema(fields, known and known.metadata)

        def cells(at: int, places: list[int]) -> list:
            values = column(at, places)
            if at in is_text:
                return [None if is_missing(value) else _encodable(value) for value in values]
            return values if at < n_known else _plain(values)

        with write_bytes(path) as file, arrow.parquet.ParquetWriter(file, schema) as writer:
            for places in starts:
                writer.write_batch(
                    arrow.record_batch(
                        [cells(at, places) for at in range(len(names))], schema=schema
                    )
                )


def _encodable(value: Any) -> str:
    return as_text(value).encode(errors="backslashreplace").decode()
