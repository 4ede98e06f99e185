"""Take the text, label and group columns from a reader's records."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from embedgrid.corpora.columns import label_column, matching_column, named_column, text_column
from embedgrid.corpora.formats.cells import as_series, as_text
from embedgrid.corpora.formats.records import Batch, Records
from embedgrid.corpora.joined_labels import refuse_joined_labels, several_labels
from embedgrid.corpora.labels import tidy
from embedgrid.corpora.learnable import refuse_too_many_classes
from embedgrid.corpora.limits import MAX_CLASSES, MAX_TRAINING_FILE_BYTES
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.progress import progress

# Prodigy suggests a label, and stores in this column what the annotator made of it.
_VERDICT_COLUMN = "answer"
_REJECTIONS = ["reject", "ignore"]


class Columns(NamedTuple):
    text: str | None
    label: str | None
    group: str | None

    def found_in(self, records: Records) -> "Columns":
        """Those that the records have too. A test file may name the others in its own way."""
        return Columns(*(matching_column(records, name) for name in self))


@dataclass(frozen=True)
class LabelledRows:
    rows: pl.DataFrame  # With text, label, place and perhaps owner.
    columns: Columns
    note: str
    place_name: str
    unused_columns: list[str]
    rejected: int
    has_typed_labels: bool  # Whether the labels were stored as numbers or booleans.
    class_names: list[str] | None
    is_whole: bool


def read_labelled(
    records: Records, wanted: Columns, multi_label: bool | None, enough_bytes: float = math.inf
) -> LabelledRows:
    """Reading stops after the batch of rows that brings the texts to `enough_bytes`."""
    if not records.sample:
        raise InputError(f"{records.name} has no rows of data: add rows with a text and a label.")
    verdict = _VERDICT_COLUMN if _has_verdicts(records, wanted) else None
    text, label, group = _choose(records, wanted, verdict)
    parts, skipped, text_bytes, has_typed_labels = [], 0, 0, True
    classes: set[str] = set()
    with progress(None, f"Reading {records.name}", unit=" rows") as bar:
        for batch in records.batches():
            labels = _single_labels(records.values(batch.rows, label), label, multi_label)
            has_typed_labels &= not any(isinstance(value, str | bytes) and value.strip() for value in labels)
            part = pl.DataFrame(
                {"text": records.texts(batch.rows, text), "label": as_series(labels), "place": batch.places}
                | {
                    name: as_series(records.values(batch.rows, column))
                    for name, column in (("owner", group), ("verdict", verdict))
                    if column
                }
            )
            parts.append(_without_filler(part, batch, text, label))
            skipped += len(part) - len(parts[-1])
            classes |= set(tidy(parts[-1]["label"].unique())) - {""}
            bar.update(len(part))
            text_bytes += bytes_of_text(part)
            if text_bytes > MAX_TRAINING_FILE_BYTES:
                raise InputError(
                    f"{records.name} is over the limit of {MAX_TRAINING_FILE_BYTES // 10**9} GB: use a sample."
                )
            if text_bytes >= enough_bytes or len(classes) > MAX_CLASSES:
                break
    if multi_label is None:
        refuse_joined_labels(classes, label)
    refuse_too_many_classes(len(classes))

    rows = pl.concat(parts)
    kept = rows.filter(~pl.col("verdict").is_in(_REJECTIONS)).drop("verdict") if verdict else rows
    if skipped:
        records.notes.append(f"{skipped:,} blank or repeated header row(s) skipped")
    chosen = f"text from {text!r}, label from {label!r}" + (f", groups from {group!r}" if group else "")
    # In a folder per class, the column of file names is the place.
    used = {text, label, group, verdict, "file" if records.place_name == "file" else None}
    return LabelledRows(
        rows=kept,
        columns=Columns(text, label, group),
        note=f"{records.description()}: {chosen}",
        place_name=records.place_name,
        unused_columns=[field for field in records.fields if field not in used],
        rejected=len(rows) - len(kept),
        has_typed_labels=has_typed_labels,
        class_names=records.class_names.get(label),
        is_whole=next(records.batches(), None) is None,
    )


def bytes_of_text(rows: pl.DataFrame) -> int:
    return int(rows["text"].str.len_bytes().cast(pl.Int64).sum())


def _has_verdicts(records: Records, wanted: Columns) -> bool:
    """Whether there is a column of verdicts that is not itself the label."""
    if _VERDICT_COLUMN not in records.fields or _VERDICT_COLUMN in wanted.found_in(records) or len(records.fields) < 3:
        return False
    verdicts = set(map(as_text, records.values(records.sample, _VERDICT_COLUMN))) - {""}
    return bool(verdicts) and verdicts <= {"accept", *_REJECTIONS}


def _choose(records: Records, wanted: Columns, verdict: str | None) -> tuple[str, str, str | None]:
    group = None if wanted.group is None else named_column(records, wanted.group, "--group")
    text = text_column(records, wanted.text, (matching_column(records, wanted.label), group))
    label = label_column(records, wanted.label, (text, group, verdict))
    if label in (text, group):
        flag = "--text" if label == text else "--group"
        raise InputError(f"--label and {flag} both name the column {label!r}: choose another for one of them.")
    return text, label, group


def _single_labels(values: list[Any], column: str, multi_label: bool | None) -> list[Any]:
    """Labelling tools store even one label as a list."""
    if {list, dict}.isdisjoint(map(type, values)):
        return values
    labels = []
    for value in values:
        items = value if isinstance(value, list) else [value]
        if any(isinstance(item, list | dict) for item in items):
            raise InputError(f"Column {column!r} holds spans or objects, not labels: choose another with --label.")
        names = sorted(set(map(as_text, items)))
        if len(names) > 1 and multi_label is None:
            raise several_labels(column, value)
        labels.append("|".join(names) if len(names) != 1 else items[0])
    return labels


def _without_filler(part: pl.DataFrame, batch: Batch, text: str, label: str) -> pl.DataFrame:
    """Drop blank rows, and the repeats of the header that joining files leaves."""
    is_filler = (part["text"].str.strip_chars("\ufeff ") == text) & (part["label"].str.strip_chars() == label)
    unlabelled = (part["label"].str.strip_chars() == "").arg_true()
    blank = [at for at in unlabelled if not any(as_text(cell).strip() for cell in batch.rows[at].values())]
    if blank:
        is_filler = is_filler.scatter(blank, True)
    return part.filter(~is_filler) if is_filler.any() else part
