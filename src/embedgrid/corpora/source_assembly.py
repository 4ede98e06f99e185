"""Put a source's training and test rows together, with their classes named and their other columns parsed."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from embedgrid.corpora.class_names import label_type, labels_in, with_names
from embedgrid.corpora.dates import read_times
from embedgrid.corpora.extra_columns import extra_values, with_role
from embedgrid.corpora.findings import finding
from embedgrid.corpora.joined_labels import several_labels
from embedgrid.corpora.labelled_rows import LabelledRows
from embedgrid.corpora.labels import TAGS
from embedgrid.corpora.roles import NUMBER, TEXT, Column, keyed_columns
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.runtime.errors import InputError


def assemble(
    train: LabelledRows,
    test: LabelledRows | None,
    class_names: Sequence[str] | None = None,
    advice_on_test: str = "give --test labelled rows, or pass the training rows alone",
) -> SourceRows:
    """`class_names` are the user's names for numbered classes. They replace those stored with the data."""
    is_whole = train.is_whole and (test is None or test.is_whole)
    columns = _columns(train)
    train_rows = with_names(train.rows, class_names or train.class_names, are_given=bool(class_names))
    train_rows = _with_values(train_rows, train, columns)
    test_rows, notes, rejected = None, [train.note + _described(columns)], train.rejected
    if test is not None:
        if test.rows["label"].dtype != train.rows["label"].dtype:
            raise several_labels(test.settings.label[0], max(test.rows["label"].drop_nulls().to_list(), key=len))
        names = class_names or test.class_names or train.class_names
        test_rows = with_names(test.rows, names, are_given=bool(class_names), train=train.rows)
        test_rows = _with_values(test_rows, test, columns)
        if is_whole:
            _refuse_withheld(labels_in(train_rows), labels_in(test_rows), advice_on_test)
        if test.place_name != train.place_name:
            test_rows = test_rows.drop("place")
        notes.append(f"Test rows: {test.note}")
        rejected += test.rejected
    if train.settings.time:
        times = _times(train, test, is_whole)
        train_rows = train_rows.with_columns(time=times[: len(train_rows)])
        test_rows = None if test_rows is None else test_rows.with_columns(time=times[len(train_rows) :])
    left_out = finding("rejected_labels", rejected, "row(s) were rejected or ignored in annotation, and are left out")
    return SourceRows(
        train_rows,
        test_rows,
        notes,
        findings=[left_out] if rejected else [],
        unused_columns=train.unused_columns,
        columns=columns,
        column_settings=_chosen_settings(train),
        label_type=label_type(train_rows)
        if train.has_typed_labels and not (class_names or train.class_names)
        else "string",
        place_name=train.place_name,
        is_whole=is_whole,
    )


def _columns(train: LabelledRows) -> list[Column]:
    columns = keyed_columns(train.settings.text, train.settings.with_columns)
    for at, column in enumerate(columns):
        if column.role != TEXT:
            column.decimal = train.settings.decimal
            columns[at] = with_role(column, train.rows[column.key], train.locate, train.is_whole)
    return columns


def _with_values(rows: pl.DataFrame, read: LabelledRows, columns: list[Column]) -> pl.DataFrame:
    extras = [column for column in columns if column.role != TEXT]
    return rows.with_columns(**{it.key: extra_values(it, rows[it.key], read.locate, read.is_whole) for it in extras})


def _described(columns: list[Column]) -> str:
    extras = [column for column in columns if column.role != TEXT]
    kinds = [f"{column.name!r} as {'numbers' if column.role == NUMBER else 'categories'}" for column in extras]
    return f", with {', '.join(kinds)}" if kinds else ""


def _times(train: LabelledRows, test: LabelledRows | None, is_whole: bool) -> pl.Series:
    """Of both files at once, as one may show the order of day and month for both. An unlabelled row needs no time."""
    is_labelled = pl.col("label").is_not_null()
    if train.rows["label"].dtype != TAGS:
        is_labelled = pl.col("label").str.strip_chars() != ""
    cells = pl.concat([each.rows.select(pl.when(is_labelled).then("time")) for each in (train, test) if each])

    def locate(row: int) -> str:
        return test.locate(row - len(train.rows)) if test and row >= len(train.rows) else train.locate(row)

    return read_times(cells.to_series(), str(train.settings.time), train.settings.dates, locate, is_whole)


def _chosen_settings(train: LabelledRows) -> dict[str, Any]:
    names = {"text": train.settings.text, "label": train.settings.label}
    chosen: dict[str, Any] = {role: list(each) if len(each) > 1 else each[0] for role, each in names.items()}
    # A name that the header repeats is stored once, which would no longer say that there are tags.
    return chosen | ({"multi_label": True} if train.settings.multi_label is True and len(names["label"]) == 1 else {})


def _refuse_withheld(train: set[str], test: set[str], advice: str) -> None:
    if train and len(test) <= 1 and not test & train:
        has = f"only the label {min(test)[:40]!r}, which training lacks" if test else "no labelled row"
        raise InputError(f"The test data has {has}: {advice}.")
