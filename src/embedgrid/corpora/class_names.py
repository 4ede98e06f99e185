"""Names for classes that are stored by number, and the type of those that have none."""

import re
from collections.abc import Sequence

import polars as pl

from embedgrid.corpora.labels import TAGS, each_label, tidy
from embedgrid.runtime.errors import InputError

_INTEGER = re.compile(r"-?[0-9]+")
# The datasets library's number for a label that is missing or withheld.
_NO_CLASS = -1


def labels_in(rows: pl.DataFrame) -> set[str]:
    return set(tidy(each_label(rows["label"]).unique())) - {""}


def label_type(rows: pl.DataFrame) -> str:
    labels = labels_in(rows)
    if labels <= {"true", "false"}:
        return "boolean"
    return "integer" if all(map(_INTEGER.fullmatch, labels)) else "string"


def with_names(
    rows: pl.DataFrame, names: Sequence[str] | None, are_given: bool, train: pl.DataFrame | None = None
) -> pl.DataFrame:
    if not names:
        return rows
    # Training rows decide how the classes are numbered, as the test rows may lack some.
    parts = {part for label in labels_in(rows if train is None else train) for part in label.split("|")}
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
    named = {label: "|".join(by_number.get(part, part) for part in label.split("|")) for label in labels_in(rows)}
    if rows["label"].dtype == TAGS:
        return rows.with_columns(label=tidy(rows["label"].list.eval(pl.element().replace(named))))
    return rows.with_columns(pl.col("label").replace(named))
