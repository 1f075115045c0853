"""Parquet tables, a batch of rows at a time in both directions."""

import math
from collections.abc import Collection, Generator, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import islice
from typing import IO, Any

import orjson

from assertion.errors import InputError
from assertion.formats.common import limits
from assertion.formats.common.sources import SourceFile

BATCH_ROWS = 2_000


def _arrow() -> Any:
    try:
        import pyarrow.parquet
    except ImportError:
        raise InputError("Parquet needs one more package: pip install pyarrow") from None
    return pyarrow


def is_parquet(entry: SourceFile) -> bool:
    with entry.open() as stream:
        return stream.read(4) == b"PAR1"


@contextmanager
def _opened(entry: SourceFile) -> Iterator[Any]:
    arrow = _arrow()
    with entry.open() as stream:
        try:
            table = arrow.parquet.ParquetFile(stream, pre_buffer=False, buffer_size=limits.MB)
            unpacked = sum(table.metadata.row_group(n).total_byte_size for n in range(table.num_row_groups))
            if unpacked > limits.UNPACKED_BYTES:
                raise InputError(f"it unpacks to over {limits.UNPACKED_BYTES // limits.MB:,} MB", entry.label)
            yield table
        except (arrow.ArrowException, OSError, UnicodeError):
            raise InputError("the Parquet file is damaged, cut short or encrypted", entry.label) from None


def list_columns(entry: SourceFile) -> list[str]:
    """The names of the columns whose cells are lists."""
    with _opened(entry) as table:
        return [column.name for column in table.schema_arrow if "list<" in str(column.type)]


def _batches(table: Any) -> Iterator[dict[str, Any]]:
    for batch in table.iter_batches(BATCH_ROWS, use_threads=False):
        yield from batch.to_pylist()


def records(entry: SourceFile) -> Iterator[Any]:
    """Each row as JSON would have it: a date, for one, as text."""
    with _opened(entry) as table:
        yield from (orjson.loads(_json(row)) for row in _batches(table))


def rows(entry: SourceFile) -> Generator[tuple[int, list[str]], None, None]:
    """The columns' names, and then each row's number and cells."""
    with _opened(entry) as table:
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level_")]  # pandas' own
        yield 0, names
        for number, row in enumerate(_batches(table), 1):
            cells = [_text(row[name]) for name in names]
            if any(cells):
                yield number, cells


def _json(value: Any) -> bytes:
    return orjson.dumps(value, default=str)


def _text(value: Any) -> str:
    if isinstance(value, float):  # pandas stores whole numbers so, once their column has a gap
        return "" if math.isnan(value) else str(value).removesuffix(".0") if abs(value) < 2**53 else f"{value:.5E}"
    if isinstance(value, Decimal) and value == int(value):  # Spark writes a database's id 7 as 7.0000000000
        return str(int(value))
    if isinstance(value, dict | list):
        return _json(value).decode()
    return "" if value is None else value.decode() if isinstance(value, bytes) else str(value)


def write_rows(stream: IO[bytes], rows: Iterator[list[Any]], numbers: Collection[str]) -> None:
    """The first row names the columns. All hold text, but for `numbers`."""
    arrow = _arrow()
    schema = arrow.schema([(name, arrow.int64() if name in numbers else arrow.string()) for name in next(rows)])
    with arrow.parquet.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(rows, BATCH_ROWS)):
            writer.write_table(arrow.table(list(map(list, zip(*batch, strict=True))), schema=schema))
