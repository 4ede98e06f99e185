"""Newly labelled rows, read as the study of a saved model read its own."""

import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from embedgrid.corpora.columns import matching_column
from embedgrid.corpora.formats.arrow import read_arrow
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.opening import open_records
from embedgrid.corpora.formats.records import Records
from embedgrid.corpora.frames import as_arrow, read_frame
from embedgrid.corpora.labels import tidy
from embedgrid.corpora.roles import TEXT
from embedgrid.corpora.table import Table
from embedgrid.inference.model_inputs import model_inputs
from embedgrid.inference.text_model import TextModel
from embedgrid.runtime.errors import InputError
from embedgrid.text.inputs import Inputs


def read_new_rows(data: Any, models: Sequence[TextModel], given: dict[str, Any]) -> tuple[pl.Series, list[Inputs]]:
    """The labels, and what each model reads. `given` holds the settings of `Table` that the user gave."""
    if len({model.task.is_exclusive for model in models}) > 1:
        raise InputError("one of these models gives a row one label, and the other several; evaluate each alone")
    if "text" in given and any(len(model.columns) > 1 for model in models):
        raise InputError("--text is for a model of one column; give the columns the names that they had in training")
    with _opened(data, models[0], given) as records:
        names = [[given["text"]] if "text" in given else _names_in(records, model) for model in models]
        settings = _column_settings(models, names) | _label_settings(records, models) | given
    if isinstance(data, str | PathLike):
        read = Table(str(Path(data).expanduser()), **settings).read()
        print(read.notes[0], file=sys.stderr)
    else:
        read = read_frame(data, **settings)
    rows = pl.concat([part for part in (read.train, read.test) if part is not None], how="diagonal")

    keys = {column.name: column.key for column in read.columns}
    inputs = []
    for model, found in zip(models, names, strict=True):
        table = {
            column.name or "text": rows[keys.get(name, "text")]
            for column, name in zip(model.columns, found, strict=True)
        }
        inputs.append(model_inputs(table, model.columns))
    return tidy(rows["label"]), inputs


def _opened(data: Any, model: TextModel, given: dict[str, Any]) -> AbstractContextManager[Records]:
    if not isinstance(data, str | PathLike):
        if given.keys() & {"encoding", "header_row"}:
            raise InputError("encoding and header_row are for a file, and this is a table; leave them out")
        return nullcontext(read_arrow("the table", as_arrow(data)))
    (path,) = Table(str(Path(data).expanduser())).local_files()
    expected = Expected(given.get("text", model.text_column), given.get("label"), given.get("header_row"))
    return open_records(path, expected, given.get("encoding"))


def _names_in(records: Records, model: TextModel) -> list[str | None]:
    """What the records call the model's columns. A model's only column may have any name, which is then detected."""
    names = [matching_column(records, column.name) for column in model.columns]
    if len(names) > 1 and None in names:
        missing = model.columns[names.index(None)].name
        raise InputError(f"{records.name} has no column {missing!r}, which the model reads; add it")
    return names


def _column_settings(models: Sequence[TextModel], names: list[list[str | None]]) -> dict[str, Any]:
    roles = {
        name: column.role
        for model, found in zip(models, names, strict=True)
        for column, name in zip(model.columns, found, strict=True)
        if name
    }
    texts, others = ([name for name in roles if (roles[name] == TEXT) == is_text] for is_text in (True, False))
    settings = {"text": texts[0] if len(texts) == 1 else texts, "with_columns": others}
    return {name: value for name, value in settings.items() if value}


def _label_settings(records: Records, models: Sequence[TextModel]) -> dict[str, Any]:
    """Those of the last model whose column of labels, or columns, the records have."""
    is_exclusive = models[0].task.is_exclusive
    settings: dict[str, Any] = {"multi_label": not is_exclusive}
    for study in (model.study_settings for model in models):
        label = study.get("label")
        if all(matching_column(records, name) for name in (label if isinstance(label, list) else [label])):
            settings["label"] = label
        if not is_exclusive:
            settings["multi_label"] = study.get("multi_label") or True
    return settings
