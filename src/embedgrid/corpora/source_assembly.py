"""Put a source's training and test rows together, with their classes named and their labels' type known."""

import re
from collections.abc import Sequence

import polars as pl

from embedgrid.corpora.findings import finding
from embedgrid.corpora.labelled_rows import LabelledRows
from embedgrid.corpora.labels import tidy
from embedgrid.corpora.roles import Column
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.runtime.errors import InputError

_INTEGER = re.compile(r"-?[0-9]+")
# The datasets library's number for a label that is missing or withheld.
_NO_CLASS = -1


def assemble(
    train: LabelledRows,
    test: LabelledRows | None,
    class_names: Sequence[str] | None = None,
    advice_on_test: str = "give --test labelled rows, or pass the training rows alone",
) -> SourceRows:
    """`class_names` are the user's names for numbered classes. They replace those stored with the data."""
    train_rows = _with_names(train.rows, class_names or train.class_names, are_given=bool(class_names))
    test_rows, notes, rejected = None, [train.note], train.rejected
    if test is not None:
        names = class_names or test.class_names or train.class_names
        test_rows = _with_names(test.rows, names, are_given=bool(class_names), train=train.rows)
        if train.is_whole and test.is_whole:
            _refuse_withheld(_labels(train_rows), _labels(test_rows), advice_on_test)
        if test.place_name != train.place_name:
            test_rows = test_rows.drop("place")
        notes.append(f"Test rows: {test.note}")
        rejected += test.rejected
    left_out = finding("rejected_labels", rejected, "row(s) were rejected or ignored in annotation, and are left out")
    return SourceRows(
        train_rows,
        test_rows,
        notes,
        findings=[left_out] if rejected else [],
        unused_columns=train.unused_columns,
        columns=[Column(name=train.columns.text)],
        column_settings={"text": train.columns.text, "label": train.columns.label},
        label_type=_label_type(train_rows)
        if train.has_typed_labels and not (class_names or train.class_names)
        else "string",
        place_name=train.place_name,
        is_whole=train.is_whole and (test is None or test.is_whole),
    )


def _labels(rows: pl.DataFrame) -> set[str]:
    return set(tidy(rows["label"].unique())) - {""}


def _label_type(rows: pl.DataFrame) -> str:
    labels = _labels(rows)
    if labels <= {"true", "false"}:
        return "boolean"
    return "integer" if all(map(_INTEGER.fullmatch, labels)) else "string"


def _with_names(
    rows: pl.DataFrame, names: Sequence[str] | None, are_given: bool, train: pl.DataFrame | None = None
) -> pl.DataFrame:
    if not names:
        return rows
    # Training rows decide how the classes are numbered, as the test rows may lack some.
    parts = {part for label in _labels(rows if train is None else train) for part in label.split("|")}
    numbers = sorted(int(part) for part in parts if _INTEGER.fullmatch(part))
    counts_from_zero = set(numbers) <= {_NO_CLASS, *range(len(names))}
    has_own_numbering = len(numbers) == len(names) and numbers[-1] != len(names) - 1
    if has_own_numbering and are_given:
        by_number = dict(zip(map(str, numbers), names, strict=True))
    elif counts_from_zero and not has_own_numbering:
        by_number = {str(_NO_CLASS): "", **{str(number): name for number, name in enumerate(names)}}
    else:
        raise InputError(
            f"The labels run from {numbers[0]} to {numbers[-1]}, which does not fit their {len(names)} names: "
            "store the names themselves, or with dataset=hub set dataset.label_names to one name for each number."
        )
    named = {label: "|".join(by_number.get(part, part) for part in label.split("|")) for label in _labels(rows)}
    return rows.with_columns(pl.col("label").replace(named))


def _refuse_withheld(train: set[str], test: set[str], advice: str) -> None:
    if train and len(test) <= 1 and not test & train:
        has = f"only the label {min(test)[:40]!r}, which training lacks" if test else "no labelled row"
        raise InputError(f"The test data has {has}: {advice}.")
