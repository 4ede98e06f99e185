"""Parquet files."""

from collections.abc import Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from embedgrid.corpora.formats.records import Record, Records
from embedgrid.runtime.errors import InputError


def read_parquet(name: str, file: IO[bytes]) -> Records:
    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError):
        raise _damaged(name) from None
    return Records(name, _rows(name, table), table.schema_arrow.names, ["Parquet"])


def _rows(name: str, table: pq.ParquetFile) -> Iterator[Record]:
    try:
        for batch in table.iter_batches(1000):
            yield from batch.to_pylist()
    except (pa.ArrowException, OSError, ValueError):
        raise _damaged(name) from None


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or not a Parquet file: export it again.")
