"""Read the text, label and group columns of a file, and say how that was done."""

import math
from pathlib import Path
from typing import NamedTuple

import polars as pl

from embedgrid.corpora.columns import label_column, matching_column, named_column, text_column
from embedgrid.corpora.corpus import refuse_too_many_classes, tidy
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.opening import open_records
from embedgrid.corpora.formats.records import Record, Records, as_text, column_of
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.progress import progress


class Columns(NamedTuple):
    text: str | None
    label: str | None
    group: str | None


def read_labelled(
    path: Path, wanted: Columns, encoding: str | None, is_test: bool = False, enough_bytes: float = math.inf
) -> tuple[pl.DataFrame, Columns, str]:
    """The rows (`text`, `label` and perhaps `owner`), the columns that they came from, and a line about both.

    Reading stops after the batch of rows that brings the texts to `enough_bytes`.
    """
    with open_records(path, Expected(wanted.text, wanted.label), encoding) as records:
        if not records.sample:
            raise InputError(f"{records.name} has no rows of data: add rows with a text and a label.")
        if is_test:
            # A test file may name its columns in its own way.
            wanted = Columns(*(matching_column(records, name) for name in wanted))
        text, label, group = _choose(records, wanted)
        parts, skipped, text_bytes, classes = [], 0, 0, pl.Series(dtype=pl.String)
        with progress(None, f"Reading {records.name}", unit=" rows") as bar:
            for batch in records.batches():
                rows = [row for row in batch if _has_content(row) and (row.get(text), row.get(label)) != (text, label)]
                skipped += len(batch) - len(rows)
                if any(isinstance(row.get(label), list | dict) for row in rows):
                    raise InputError(f"Column {label!r} holds lists or objects: give each row one plain label.")
                part = pl.DataFrame({"text": records.texts(rows, text), "label": column_of(rows, label)})
                parts.append(part if group is None else part.with_columns(owner=column_of(rows, group)))
                classes = pl.concat([classes, tidy(part["label"].unique())]).unique()
                refuse_too_many_classes(classes.filter(classes != ""))
                bar.update(len(batch))
                text_bytes += bytes_of_text(part)
                if text_bytes >= enough_bytes:
                    break
    notes = records.notes + [f"{skipped:,} blank or repeated header row(s) skipped"] * bool(skipped)
    chosen = f"text from {text!r}, label from {label!r}" + (f", groups from {group!r}" if group else "")
    return pl.concat(parts), Columns(text, label, group), f"{records.name} ({', '.join(notes)}): {chosen}"


def bytes_of_text(rows: pl.DataFrame) -> int:
    return int(rows["text"].str.len_bytes().cast(pl.Int64).sum())


def _choose(records: Records, wanted: Columns) -> tuple[str, str, str | None]:
    group = None if wanted.group is None else named_column(records, wanted.group, "--group")
    text = text_column(records, wanted.text, (matching_column(records, wanted.label), group))
    label = label_column(records, wanted.label, (text, group))
    if label in (text, group):
        flag = "--text" if label == text else "--group"
        raise InputError(f"--label and {flag} both name the column {label!r}: choose another for one of them.")
    return text, label, group


def _has_content(row: Record) -> bool:
    return any(cell and not cell.isspace() for cell in map(as_text, row.values()))
