"""Newly labelled rows, read as the study of a saved model read its own."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from embedgrid.corpora.column_settings import ColumnSettings
from embedgrid.corpora.columns import matching_column, named_column
from embedgrid.corpora.extra_columns import extra_values
from embedgrid.corpora.formats.arrow import read_arrow
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.opening import open_records
from embedgrid.corpora.formats.records import Records
from embedgrid.corpora.frames import as_arrow
from embedgrid.corpora.labelled_rows import LabelledRows, read_labelled
from embedgrid.corpora.labels import tidy
from embedgrid.corpora.roles import TEXT, keyed_columns
from embedgrid.corpora.source_assembly import assemble
from embedgrid.corpora.table import Table
from embedgrid.inference.text_model import TextModel
from embedgrid.runtime.errors import InputError
from embedgrid.text.inputs import Inputs


def read_new_rows(
    data: Any, models: Sequence[TextModel], given: ColumnSettings, encoding: str | None, header_row: int | None
) -> tuple[pl.Series, list[Inputs]]:
    """The labels, and what each model reads. `given` holds the text and label columns that the user named."""
    if len({model.task.is_exclusive for model in models}) > 1:
        raise InputError("one of these models gives a row one label, and the other several; evaluate each alone")
    known = (*given.names(), *(column.name for model in models for column in model.columns if column.name))
    with _opened(data, Expected(header_row=header_row, others=known), encoding) as records:
        names = [_names_in(records, model, given.text) for model in models]
        settings = _column_settings(models, names) | _label_settings(records, models, given.label)
        read = read_labelled(records, ColumnSettings.checked(**settings))
    if isinstance(data, str | PathLike):
        print(read.note, file=sys.stderr)
    # Whether a column holds numbers, and with which decimal mark, is for the model to say, not for these rows.
    labels = assemble(replace(read, settings=replace(read.settings, with_columns=())), None).train["label"]
    return tidy(labels), [_inputs(read, model, found) for model, found in zip(models, names, strict=True)]


def _opened(data: Any, expected: Expected, encoding: str | None) -> AbstractContextManager[Records]:
    if not isinstance(data, str | PathLike):
        return nullcontext(read_arrow("the table", as_arrow(data)))
    (path,) = Table(str(Path(data).expanduser()), header_row=expected.header_row).local_files()
    return open_records(path, expected, encoding)


def _names_in(records: Records, model: TextModel, texts: tuple[str, ...]) -> list[str | None]:
    """What the records call the model's columns. A model's only column may have any name, which is then detected."""
    if texts and len(texts) != (count := sum(column.role == TEXT for column in model.columns)):
        raise InputError(f"the model reads {count} text column(s); give --text that many times, or not at all")
    names: list[str | None] = [named_column(records, name, "--text") for name in texts]
    names += [matching_column(records, column.name) for column in model.columns[len(texts) :]]
    if len(names) > 1 and None in names:
        missing = model.columns[names.index(None)].name
        raise InputError(f"{records.name} has no column {missing!r}, which the model reads; add it")
    return names


def _column_settings(models: Sequence[TextModel], names: list[list[str | None]]) -> dict[str, Any]:
    is_text = {
        name: column.role == TEXT
        for model, found in zip(models, names, strict=True)
        for column, name in zip(model.columns, found, strict=True)
        if name
    }
    return {
        "text": [name for name in is_text if is_text[name]],
        "with_columns": [name for name in is_text if not is_text[name]],
    }


def _label_settings(records: Records, models: Sequence[TextModel], given: tuple[str, ...]) -> dict[str, Any]:
    """Unless it is given, the label is that of the last model whose label column, or columns, the records have."""
    settings: dict[str, Any] = {"label": given, "multi_label": False}
    for model in models:
        study = ColumnSettings.checked(label=model.study_settings.get("label"))
        if not given and study.label and all(matching_column(records, name) for name in study.label):
            settings["label"] = study.label
        if not model.task.is_exclusive:
            settings["multi_label"] = model.study_settings.get("multi_label") or True
    return settings


def _inputs(read: LabelledRows, model: TextModel, names: list[str | None]) -> Inputs:
    keys = {column.name: column.key for column in keyed_columns(read.settings.text, read.settings.with_columns)}
    values = {}
    for column, name in zip(model.columns, names, strict=True):
        cells = read.rows[keys[name] if name else "text"]
        values[column.key] = cells if column.role == TEXT else extra_values(column, cells, read.locate)
    return Inputs.of(values)
