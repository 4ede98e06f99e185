"""Find a model's columns in a file, and take their values from its rows."""

from collections.abc import Sequence
from typing import Any

from embedgrid.corpora.columns import matching_column, text_column
from embedgrid.corpora.extra_columns import extra_cells, extra_values
from embedgrid.corpora.findings import listing
from embedgrid.corpora.formats.records import Batch, Records
from embedgrid.corpora.roles import TEXT, Column
from embedgrid.runtime.errors import InputError


def wanted_names(columns: Sequence[Column], texts: list[str]) -> list[str | None]:
    names = [column.name for column in columns]
    if texts and len(texts) != (count := sum(column.role == TEXT for column in columns)):
        raise InputError(f"The model reads {count} text column(s): give --text that many times, or not at all.")
    return [*texts, *names[len(texts) :]]


def fields_for(records: Records, names: list[str | None], is_named: bool) -> list[str]:
    """The file's column for each of the model's. Only a model's one and only column is looked for by its content."""
    if len(names) == 1:
        return [text_column(records, names[0] if is_named else matching_column(records, names[0]))]
    if missing := [name for name in names if matching_column(records, name) is None]:
        raise InputError(
            f"{records.name} has no column {missing[0]!r}, which the model reads: "
            f"add it, even if it is empty. The file has {listing(records.fields, 30)}."
        )
    return [str(matching_column(records, name)) for name in names]


def batch_inputs(columns: Sequence[Column], fields: list[str], records: Records, batch: Batch) -> Any:
    def locate(row: int) -> str:
        return f"{records.place_name.capitalize()} {batch.places[row]} of {records.name}"

    values = [
        records.texts(batch.rows, field).to_list()
        if column.role == TEXT
        else extra_values(column, extra_cells(records.values(batch.rows, field), field), locate).to_list()
        for column, field in zip(columns, fields, strict=True)
    ]
    return values[0] if len(values) == 1 else {it.name: cells for it, cells in zip(columns, values, strict=True)}
