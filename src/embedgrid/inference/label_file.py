"""Add a model's predictions to a file, batch by batch."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import starmap
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any, Protocol

from embedgrid.corpora.findings import listing
from embedgrid.corpora.formats.names import Expected, unused
from embedgrid.corpora.formats.opening import open_records
from embedgrid.corpora.formats.records import Batch, Records, keys_of
from embedgrid.corpora.formats.writing import csv_columns, csv_header, joined_tags, json_line
from embedgrid.corpora.roles import Column
from embedgrid.inference.file_inputs import batch_inputs, fields_for, wanted_names
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import replacing
from embedgrid.runtime.progress import progress

_FORMAT_BY_SUFFIX = {"": "csv", ".csv": "csv", ".txt": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_SEPARATORS = {"csv": ",", "tsv": "\t"}


class Classifier(Protocol):
    @property
    def columns(self) -> Sequence[Column]: ...

    def answers(self, X: Any) -> dict[str, list[Any]]:
        """`X` is a list of texts or, if the model has several columns, a list of values under each one's name."""


def label_file(
    model: Classifier,
    source: Path | None,
    output: Path | None,
    text: str | Sequence[str] | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    output_format: str | None = None,
) -> int:
    """Copy every row with the model's answers added, and return their number. `None` is standard input or output.

    `text` names the file's text columns, in the model's order, where they differ from those of training.
    """
    output_format = _output_format(output, output_format)
    _refuse_overwriting(source, output)
    texts = [text] if isinstance(text, str) else list(text or ())
    names = wanted_names(model.columns, texts)
    expected = Expected(names[0], header_row=header_row, others=tuple(filter(None, names)))
    with open_records(source, expected, encoding, allow_lines=not texts and len(names) == 1) as records:
        if not records.columns and output is not None:
            raise InputError(f"{records.name} is empty: pass a file with texts in it.")
        if not records.columns:
            return 0
        columns = records.columns
        if not records.has_fixed_columns and records.is_longer_than_sample and source and source.is_file():
            with open_records(source, expected, encoding) as again:
                columns = keys_of(row for batch in again.batches() for row in batch.rows)
        fields = fields_for(records, names, is_named=bool(texts))
        read = "text" if len(fields) == 1 else "columns"
        print(f"{records.description()}: {read} from {listing(fields, len(fields))}", file=sys.stderr)
        with _writing(output) as file:
            return _copy_rows(model, records, columns, fields, file, _SEPARATORS.get(output_format))


def _copy_rows(
    model: Classifier, records: Records, columns: list[str], fields: list[str], file: IO[bytes], separator: str | None
) -> int:
    # A file with no rows still gets its header, so the names come from the answers to a blank row.
    names = _free_names(list(model.answers(batch_inputs(model.columns, fields, records, Batch([{}], [0])))), columns)
    if separator:
        file.write(csv_header(columns + names, separator))
    count = 0
    with progress(None, "Predicting", unit=" rows") as bar:
        for batch in records.batches():
            rows = batch.rows
            if not records.has_fixed_columns:
                late = [key for key in keys_of(rows) if key not in columns and (separator or key in names)]
                if late:
                    raise InputError(f"The key {late[0]!r} first appears after row {count:,}: pass a file, not a pipe.")
            answers = model.answers(batch_inputs(model.columns, fields, records, batch))
            if separator:
                cells = [[row.get(column) for row in rows] for column in columns]
                file.write(csv_columns([*cells, *starmap(_answer_cells, answers.items())], separator))
            else:
                for row, *added in zip(rows, *answers.values(), strict=True):
                    file.write(json_line(row, dict(zip(names, added, strict=True))))
            file.flush()
            count += len(rows)
            bar.update(len(rows))
    return count


def _answer_cells(name: str, values: list[Any]) -> Any:
    return joined_tags(values) if name == "prediction" and list in map(type, values) else values


def _free_names(wanted: list[str], columns: list[str]) -> list[str]:
    taken = {name.strip().casefold() for name in columns}
    names: list[str] = []
    for name in wanted:
        names.append(unused(name, taken | set(names)))
    return names


def _output_format(output: Path | None, asked: str | None) -> str:
    if asked is not None and asked not in _FORMAT_BY_SUFFIX.values():
        raise InputError(f"The output format {asked!r} is unknown: choose csv, tsv or jsonl.")
    chosen = asked or _FORMAT_BY_SUFFIX.get(output.suffix.lower() if output else "")
    if chosen is None:
        raise InputError(f"Cannot write {output}: give --output a name that ends in .csv, .tsv or .jsonl.")
    return chosen


def _refuse_overwriting(source: Path | None, output: Path | None) -> None:
    if output and output.is_dir():
        raise InputError(f"{output} is a folder: give --output a file name.")
    overwrites = bool(source and output and source.is_dir() and output.resolve().is_relative_to(source.resolve()))
    # Compared by inode, which sees through links and the shell's redirections.
    with suppress(OSError, ValueError):
        read = source.stat() if source else os.fstat(sys.stdin.fileno())
        written = output.stat() if output else os.fstat(sys.stdout.fileno())
        overwrites |= S_ISREG(read.st_mode) and os.path.samestat(read, written)
    if overwrites:
        raise InputError("The output would overwrite the input: give --output another place.")


@contextmanager
def _writing(output: Path | None) -> Iterator[IO[bytes]]:
    if output is None:
        yield sys.stdout.buffer
    elif output.exists() and not output.is_file():
        # A pipe or a device is written to, never replaced.
        with output.open("wb") as file:
            yield file
    else:
        with replacing(output.resolve()) as draft, draft.open("wb") as file:
            yield file
