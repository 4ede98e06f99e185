"""Parquet files, and Arrow tables in memory."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

import pyarrow as pa

from embedgrid.corpora.formats.names import distinct_names
from embedgrid.corpora.formats.records import Record, Records
from embedgrid.runtime.errors import InputError

_BATCH_ROWS = 1000
_ZERO_FRACTION = re.compile(r"\.0+\b")


def read_parquet(name: str, file: IO[bytes]) -> Records:
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    except (pa.ArrowException, OSError):
        raise _damaged(name) from None
    return _records(name, table.schema_arrow, table.iter_batches(_BATCH_ROWS), ["Parquet"])


def read_arrow(name: str, table: pa.Table) -> Records:
    return _records(name, table.schema, table.to_batches(_BATCH_ROWS), [])


def _records(name: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch], notes: list[str]) -> Records:
    columns = distinct_names(schema.names)
    rows = enumerate(_rows(name, batches, columns), 1)
    return Records(name, rows, columns, notes, "row", _class_names(schema), schema.names)


def _rows(name: str, batches: Iterable[pa.RecordBatch], columns: list[str]) -> Iterator[Record]:
    try:
        for batch in batches:
            for cells in zip(*map(_values, batch.columns), strict=True):
                yield dict(zip(columns, cells, strict=True))
    except (pa.ArrowException, OSError, ValueError, OverflowError):
        raise _damaged(name) from None


def _values(column: pa.Array) -> list[Any]:
    """Python's types cannot hold every Arrow value as it is. Those go through their text."""
    kind = column.type
    if kind in (pa.float16(), pa.float32()):
        column = column.cast(pa.string()).cast(pa.float64())
    elif getattr(kind, "value_type", None) == pa.float32() and not pa.types.is_dictionary(kind):
        column = column.cast(pa.list_(pa.string())).cast(pa.list_(pa.float64()))
    elif pa.types.is_time(kind) or (pa.types.is_timestamp(kind) and kind.unit == "ns"):
        return [text and _ZERO_FRACTION.sub("", text) for text in column.cast(pa.string()).to_pylist()]
    try:
        return list(column.to_pylist())
    except (OverflowError, ValueError):
        if not pa.types.is_temporal(kind):
            raise
        # Databases write "never" as a date far beyond the year 9999.
        return [None if text == "NaT" else text for text in map(str, column.to_numpy(zero_copy_only=False))]


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """The datasets library stores a ClassLabel as numbers, and its names in the schema."""
    try:
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        # A list of labels describes its items under "feature".
        items = {column: it.get("feature", it) for column, it in features.items() if isinstance(it, dict)}
        return {column: list(map(str, it["names"])) for column, it in items.items() if it.get("_type") == "ClassLabel"}
    except (TypeError, KeyError, ValueError, AttributeError):
        return {}


def _damaged(name: str) -> InputError:
    return InputError(f"{name} is damaged or not a Parquet file: export it again.")
