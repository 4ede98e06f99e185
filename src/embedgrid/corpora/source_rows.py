"""What a source hands over: its rows as they were read, before any check or split."""

from dataclasses import dataclass, field

import polars as pl

from embedgrid.corpora.check import Finding


@dataclass(frozen=True)
class SourceRows:
    """`train` and `test` have the string columns `text` and `label`, and perhaps `owner` (the value of --group).

    Rows from a user's file also have `place`: the line of a text file, the row of a sheet, or the record's number.
    In a folder per class it is the file's name, a string. Test rows have it only if it counts the same thing.
    """

    train: pl.DataFrame
    test: pl.DataFrame | None = None  # None asks for a hold-out.
    notes: list[str] = field(default_factory=list)  # How the source was read, a line each.
    findings: list[Finding] = field(default_factory=list)  # What the reader left out.
    unused_columns: list[str] = field(default_factory=list)
    text_column: str | None = None
    label_column: str | None = None
    group_column: str | None = None
    label_type: str = "string"  # Or integer or boolean, where the source stores its labels as such.
    place_name: str = "row"  # What `place` counts: line, row, record or file.
    is_whole: bool = True  # False if only the start of a large file was asked for.
