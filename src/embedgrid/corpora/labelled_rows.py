"""Take the chosen columns from a reader's records."""

import math
from dataclasses import dataclass, replace

import polars as pl

from embedgrid.corpora.column_settings import ColumnSettings
from embedgrid.corpora.columns import chosen_columns, matching_column, with_repeats
from embedgrid.corpora.extra_columns import extra_cells
from embedgrid.corpora.findings import listing
from embedgrid.corpora.formats.cells import as_series, as_text
from embedgrid.corpora.formats.records import Batch, Records
from embedgrid.corpora.label_cells import are_typed, distinct_labels, label_cells, read_labels
from embedgrid.corpora.labels import TAGS
from embedgrid.corpora.limits import MAX_CLASSES, MAX_TRAINING_FILE_BYTES
from embedgrid.corpora.roles import TEXT, Column, keyed_columns
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.progress import progress

# Prodigy suggests a label, and stores in this column what the annotator made of it.
_VERDICT_COLUMN = "answer"
_REJECTIONS = ["reject", "ignore"]


@dataclass(frozen=True)
class LabelledRows:
    rows: pl.DataFrame  # With the columns' keys, label, place, and perhaps owner and time. Only labels are parsed yet.
    settings: ColumnSettings  # With every column named as the file names it.
    separator: str | None
    name: str
    note: str
    place_name: str
    unused_columns: list[str]
    rejected: int
    has_typed_labels: bool  # Whether the labels were stored as numbers or booleans.
    class_names: list[str] | None
    is_whole: bool

    def locate(self, row: int) -> str:
        return f"{self.place_name.capitalize()} {self.rows['place'][row]} of {self.name}"

    def settings_for_test(self, records: Records) -> ColumnSettings:
        """A test file may lack the group, and name its one text and its one label in its own way."""

        def found(names: tuple[str, ...]) -> tuple[str, ...]:
            return () if len(names) == 1 and not matching_column(records, names[0]) else names

        has_tags, settings = self.rows["label"].dtype == TAGS, self.settings
        return replace(
            settings,
            text=found(settings.text),
            label=found(settings.label),
            group=matching_column(records, settings.group),
            multi_label=(self.separator or True) if has_tags else settings.multi_label,
        )


def read_labelled(records: Records, wanted: ColumnSettings, enough_bytes: float = math.inf) -> LabelledRows:
    """Reading stops after the batch of rows that brings the texts to `enough_bytes`."""
    if not records.sample:
        raise InputError(f"{records.name} has no rows of data: add rows with a text and a label.")
    verdict = _VERDICT_COLUMN if _has_verdicts(records, wanted) else None
    chosen = chosen_columns(records, wanted, verdict)
    label_batches: dict[str, list[pl.Series]] = {name: [] for name in with_repeats(records, chosen)}
    parts, skipped, rejected, text_bytes, has_typed_labels = [], 0, 0, 0, True
    classes: set[str] = set()
    with progress(None, f"Reading {records.name}", unit=" rows") as bar:
        for batch in records.batches():
            part = _part(records, batch, chosen)
            is_kept = ~_is_filler(records, batch, part["text"], chosen)
            skipped += len(part) - int(is_kept.sum())
            if verdict:
                is_rejected = as_series(records.values(batch.rows, verdict)).is_in(_REJECTIONS)
                is_kept, rejected = is_kept & ~is_rejected, rejected + int(is_rejected.sum())
            parts.append(part.filter(is_kept))
            for name, cells in label_batches.items():
                values = records.values(batch.rows, name)
                has_typed_labels = has_typed_labels and are_typed(values)
                cells.append(label_cells(values, name).filter(is_kept))
                classes |= distinct_labels(cells[-1], may_be_joined=bool(chosen.multi_label))
            bar.update(len(part))
            text_bytes += bytes_of_text(part)
            if text_bytes > MAX_TRAINING_FILE_BYTES:
                raise InputError(
                    f"{records.name} is over the limit of {MAX_TRAINING_FILE_BYTES // 10**9} GB: use a sample."
                )
            if text_bytes >= enough_bytes or len(classes) > MAX_CLASSES + len(label_batches):
                break
    labels = read_labels(label_batches, chosen.multi_label)
    if skipped:
        records.notes.append(f"{skipped:,} blank or repeated header row(s) skipped")
    # In a folder per class, the column of file names is the place.
    used = {*chosen.names(), *label_batches, verdict, "file" if records.place_name == "file" else None}
    return LabelledRows(
        rows=pl.concat(parts).insert_column(len(chosen.text), labels.values.alias("label")),
        settings=chosen,
        separator=labels.separator,
        name=records.name,
        note=f"{records.description()}: {_sources(chosen, list(label_batches), labels.values, labels.separator)}",
        place_name=records.place_name,
        unused_columns=[field for field in records.fields if field not in used],
        rejected=rejected,
        has_typed_labels=has_typed_labels and not labels.are_column_names,
        class_names=None if labels.are_column_names else records.class_names.get(chosen.label[0]),
        is_whole=next(records.batches(), None) is None,
    )


def bytes_of_text(rows: pl.DataFrame) -> int:
    return sum(int(texts.str.len_bytes().cast(pl.Int64).sum()) for texts in rows.select("^text.*$"))


def _has_verdicts(records: Records, wanted: ColumnSettings) -> bool:
    """Whether there is a column of verdicts that was not itself asked for."""
    asked = [matching_column(records, name) for name in wanted.names()]
    if _VERDICT_COLUMN not in records.fields or _VERDICT_COLUMN in asked or len(records.fields) < 3:
        return False
    verdicts = set(map(as_text, records.values(records.sample, _VERDICT_COLUMN))) - {""}
    return bool(verdicts) and verdicts <= {"accept", *_REJECTIONS}


def _part(records: Records, batch: Batch, chosen: ColumnSettings) -> pl.DataFrame:
    def cells(column: Column) -> pl.Series:
        name = str(column.name)
        if column.role == TEXT:
            return records.texts(batch.rows, name)
        return extra_cells(records.values(batch.rows, name), name)

    part = {column.key: cells(column) for column in keyed_columns(chosen.text, chosen.with_columns)}
    others = {"owner": chosen.group, "time": chosen.time}
    part |= {key: as_series(records.values(batch.rows, name)) for key, name in others.items() if name}
    return pl.DataFrame(part | {"place": batch.places})


def _is_filler(records: Records, batch: Batch, texts: pl.Series, chosen: ColumnSettings) -> pl.Series:
    """Blank rows, and the repeats of the header that joining files leaves."""
    text, label = chosen.text[0], chosen.label[0]
    texts = texts.str.strip_chars().str.strip_chars("\ufeff ")
    found = [at for at in (texts == "").arg_true() if not any(as_text(c).strip() for c in batch.rows[at].values())]
    for at in (texts == text).arg_true():
        if as_text(records.values([batch.rows[at]], label)[0]).strip() == label:
            found.append(at)
    return pl.repeat(False, len(texts), eager=True).scatter(found, True)


def _sources(chosen: ColumnSettings, label_columns: list[str], labels: pl.Series, separator: str | None) -> str:
    role = "label" if labels.dtype != TAGS else f"tags joined by {separator!r}" if separator else "tags"
    sources = {"text": chosen.text, role: label_columns, "groups": [chosen.group], "time": [chosen.time]}
    return ", ".join(f"{role} from {listing(map(str, names))}" for role, names in sources.items() if names[0])
