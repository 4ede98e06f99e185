"""What a source hands over: its rows as they were read, before any check or split."""

from dataclasses import dataclass, field
from typing import Any

import polars as pl

from embedgrid.corpora.findings import Finding
from embedgrid.corpora.roles import Column


@dataclass(frozen=True)
class SourceRows:
    """`train` and `test` have `label`, the key of each of `columns`, and perhaps `owner` (--group) and `time`.

    A label is a string, or a list of strings where rows have tags. A row that is not labelled has an empty
    string, or a null in place of its list.

    Rows from a user's file also have `place`: the line of a text file, the row of a sheet, or the record's number.
    In a folder per class it is the file's name, a string. Test rows have it only if it counts the same thing.
    """

    train: pl.DataFrame
    test: pl.DataFrame | None = None  # None asks for a hold-out.
    notes: list[str] = field(default_factory=list)  # How the source was read, a line each.
    findings: list[Finding] = field(default_factory=list)  # What the reader left out.
    unused_columns: list[str] = field(default_factory=list)
    columns: list[Column] = field(default_factory=lambda: [Column()])
    column_settings: dict[str, Any] = field(default_factory=dict)
    label_type: str = "string"  # Or integer or boolean, where the source stores its labels as such.
    place_name: str = "row"  # What `place` counts: line, row, record or file.
    is_whole: bool = True  # False if only the start of a large file was asked for.

    def chosen_settings(self) -> dict[str, Any]:
        """The settings of `Table` that name the columns that were read, to lay over those that the user gave.

        `text` and `label` are always there: a name, or a list of several. Others are there only if they are in use.
        """
        return dict(self.column_settings)
