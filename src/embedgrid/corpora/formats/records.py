"""What every reader produces: column names, and one dictionary per row."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import polars as pl

from embedgrid.corpora.formats.cells import KeyPath, as_series, field_paths, value_at
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

Record = dict[str, Any]
# Where the user finds a row: its line, row or record number, or the name of its file.
Place = int | str

_BATCH_ROWS = 10_000
_BATCH_CHARACTERS = 8_000_000


class Batch(NamedTuple):
    rows: list[Record]
    places: list[Place]


class Records:
    """A file that is being read once, in batches of bounded size. `sample` is the rows of the first batch.

    With no `columns`, as in JSON, each record names its own, and those seen in the sample stand for them.
    """

    def __init__(
        self,
        name: str,
        rows: Iterable[tuple[Place, Record]],
        columns: list[str] | None,
        notes: list[str],
        place_name: str,
        class_names: dict[str, list[str]] | None = None,
        header: list[str] | None = None,
    ) -> None:
        self.name = name
        self.notes = notes
        self.place_name = place_name
        self.class_names = class_names or {}  # For the columns that store a class by its number.
        batches = _in_batches(rows)
        first = list(islice(batches, 2))
        self._batches = chain(first, batches)
        self.sample = first[0].rows if first else []
        self.is_longer_than_sample = len(first) > 1
        self.has_fixed_columns = columns is not None
        self.columns = keys_of(self.sample) if columns is None else columns
        self.header = header or self.columns  # The names as they were written, which may repeat.

    @cached_property
    def fields(self) -> dict[str, KeyPath]:
        """What can be chosen as text or label: the columns, with nested objects opened up under dotted names."""
        fields: dict[str, KeyPath] = {}
        for column in self.columns:
            values = [row.get(column) for row in self.sample]
            paths: dict[KeyPath, None] = {}
            if not {dict, list}.isdisjoint(map(type, values)):
                paths = dict.fromkeys(path for value in values for path in field_paths(value, (column,)))
            fields |= {".".join(path): path for path in paths or [(column,)]}
        return fields

    def description(self) -> str:
        return f"{self.name} ({', '.join(self.notes)})" if self.notes else self.name

    def batches(self) -> Iterator[Batch]:
        return self._batches

    def values(self, rows: list[Record], field: str) -> list[Any]:
        path = self.fields[field]
        return [row.get(field) for row in rows] if len(path) == 1 else [value_at(row, path) for row in rows]

    def texts(self, rows: list[Record], field: str) -> pl.Series:
        values = self.values(rows, field)
        if list in map(type, values):
            if any(isinstance(value, list) and len(value) > 1 for value in values):
                raise InputError(
                    f"{field!r} in {self.name} holds lists: give each row one text, or choose another with --text."
                )
            values = [next(iter(value), None) if isinstance(value, list) else value for value in values]
        texts = as_series(values)
        if (texts.str.len_chars() > MAX_TEXT_CHARACTERS).any():
            raise too_long(self.name)
        return texts


def too_long(place: str) -> InputError:
    return InputError(f"{place} has a text of over {MAX_TEXT_CHARACTERS:,} characters: shorten it or split it up.")


def keys_of(rows: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def _in_batches(rows: Iterable[tuple[Place, Record]]) -> Iterator[Batch]:
    batch, characters = Batch([], []), 0
    for place, row in rows:
        batch.rows.append(row)
        batch.places.append(place)
        for cell in row.values():
            if type(cell) is str:
                characters += len(cell)
        if len(batch.rows) == _BATCH_ROWS or characters > _BATCH_CHARACTERS:
            yield batch
            batch, characters = Batch([], []), 0
    if batch.rows:
        yield batch
