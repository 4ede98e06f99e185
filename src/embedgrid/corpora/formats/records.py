"""What every reader produces: column names, and one dictionary per row."""

import json
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

Record = dict[str, Any]

_BATCH_ROWS = 10_000
_BATCH_CHARACTERS = 8_000_000


class Records:
    """A file that is being read once, in batches of bounded size. `sample` is the first batch.

    With no `columns`, as in JSON, each record names its own, and those seen in the sample stand for them.
    """

    def __init__(self, name: str, rows: Iterable[Record], columns: list[str] | None, notes: list[str]) -> None:
        self.name = name
        self.notes = notes
        batches = _in_batches(rows)
        first = list(islice(batches, 2))
        self._batches = chain(first, batches)
        self.sample = first[0] if first else []
        self.is_longer_than_sample = len(first) > 1
        self.has_fixed_columns = columns is not None
        self.columns = keys_of(self.sample) if columns is None else columns

    def batches(self) -> Iterator[list[Record]]:
        return self._batches

    def texts(self, batch: list[Record], column: str) -> pl.Series:
        texts = column_of(batch, column)
        if (texts.str.len_chars() > MAX_TEXT_CHARACTERS).any():
            raise too_long(self.name)
        return texts


def too_long(place: str) -> InputError:
    return InputError(f"{place} has a text of over {MAX_TEXT_CHARACTERS:,} characters: shorten it or split it up.")


def keys_of(rows: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def column_of(batch: list[Record], column: str) -> pl.Series:
    cells = [as_text(row.get(column)) for row in batch]
    try:
        return pl.Series(cells, dtype=pl.String)
    except UnicodeEncodeError:
        # JSON can hold half of an emoji, where an exporter has cut a text short.
        return pl.Series([cell.encode(errors="replace").decode() for cell in cells], dtype=pl.String)


def as_text(value: Any) -> str:
    """A cell as a person would type it. Only a true null is empty: NA and None are words."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=as_text)
    return str(value)


def _in_batches(rows: Iterable[Record]) -> Iterator[list[Record]]:
    batch: list[Record] = []
    characters = 0
    for row in rows:
        batch.append(row)
        characters += sum([len(cell) for cell in row.values() if isinstance(cell, str)])
        if len(batch) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
