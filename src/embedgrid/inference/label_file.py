"""Add a model's predictions to a file, batch by batch."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from stat import S_ISREG
from typing import IO, Any, Protocol

from embedgrid.corpora.columns import matching_column, text_column
from embedgrid.corpora.formats.names import Expected, unused
from embedgrid.corpora.formats.opening import open_records
from embedgrid.corpora.formats.records import Records, keys_of
from embedgrid.corpora.formats.writing import csv_columns, csv_header, json_line
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import replacing
from embedgrid.runtime.progress import progress

_FORMAT_BY_SUFFIX = {"": "csv", ".csv": "csv", ".txt": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_SEPARATORS = {"csv": ",", "tsv": "\t"}


class Classifier(Protocol):
    @property
    def text_column(self) -> str | None: ...

    def answers(self, texts: Any) -> dict[str, list[Any]]: ...


def label_file(
    model: Classifier,
    source: Path | None,
    output: Path | None,
    text: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    output_format: str | None = None,
) -> int:
    """Copy every row with the model's answers added, and return their number. `None` is standard input or output."""
    output_format = _output_format(output, output_format)
    _refuse_overwriting(source, output)
    trained_on = model.text_column
    expected = Expected(text or trained_on, header_row=header_row)
    with open_records(source, expected, encoding, allow_lines=text is None) as records:
        if not records.columns and output is not None:
            raise InputError(f"{records.name} is empty: pass a file with texts in it.")
        if not records.columns:
            return 0
        columns = records.columns
        if not records.has_fixed_columns and records.is_longer_than_sample and source and source.is_file():
            with open_records(source, expected, encoding) as again:
                columns = keys_of(row for batch in again.batches() for row in batch.rows)
        column = text_column(records, text or matching_column(records, trained_on))
        print(f"{records.description()}: text from {column!r}", file=sys.stderr)
        with _writing(output) as file:
            return _copy_rows(model, records, columns, column, file, _SEPARATORS.get(output_format))


def _copy_rows(
    model: Classifier, records: Records, columns: list[str], text: str, file: IO[bytes], separator: str | None
) -> int:
    # A file with no rows still gets its header, so the names come from the answers to a blank text.
    names = _free_names(list(model.answers([""])), columns)
    if separator:
        file.write(csv_header(columns + names, separator))
    count = 0
    with progress(None, "Predicting", unit=" rows") as bar:
        for rows, _ in records.batches():
            if not records.has_fixed_columns:
                late = [key for key in keys_of(rows) if key not in columns and (separator or key in names)]
                if late:
                    raise InputError(f"The key {late[0]!r} first appears after row {count:,}: pass a file, not a pipe.")
            answers = list(model.answers(records.texts(rows, text).to_list()).values())
            if separator:
                file.write(csv_columns([[row.get(column) for row in rows] for column in columns] + answers, separator))
            else:
                for row, *added in zip(rows, *answers, strict=True):
                    file.write(json_line(row, dict(zip(names, added, strict=True))))
            file.flush()
            count += len(rows)
            bar.update(len(rows))
    return count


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
