"""Choose the reader for a file, a folder or standard input."""

import gzip
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from embedgrid.corpora.formats.class_folders import read_class_folders
from embedgrid.corpora.formats.decoding import HEAD_BYTES, TextStream, check_encoding
from embedgrid.corpora.formats.delimited import is_table, read_delimited
from embedgrid.corpora.formats.json_values import read_json
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.records import Records
from embedgrid.runtime.errors import InputError

_PARQUET_SIGNATURE = b"PAR1\x15"
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{"\]])')


@contextmanager
def open_records(
    path: Path | None, expected: Expected, encoding: str | None, allow_lines: bool = False
) -> Iterator[Records]:
    """Open `path`, or standard input. With `allow_lines`, text that has no header is read as one text per line."""
    check_encoding(encoding)
    name = path.name if path else "standard input"
    with ExitStack() as stack:
        try:
            if path and path.is_dir():
                records = read_class_folders(path, encoding)
            else:
                file = stack.enter_context(_open_bytes(path)) if path else sys.stdin.buffer
                records = _read(name, path, file, expected, encoding, allow_lines)
        except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
            raise InputError(f"Cannot read {error.filename} ({error.strerror}): check the data's path.") from None
        yield records


@contextmanager
def _open_bytes(path: Path) -> Iterator[IO[bytes]]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield cast(IO[bytes], file)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(f"{path.name} is cut short or not a gzip file: compress or copy it again.") from None


def _read(
    name: str, path: Path | None, file: IO[bytes], expected: Expected, encoding: str | None, allow_lines: bool
) -> Records:
    head = file.read(HEAD_BYTES)
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    is_parquet = head.startswith(_PARQUET_SIGNATURE) or suffix == ".parquet"
    if is_parquet or head.startswith(_WORKBOOK_SIGNATURES) or suffix == ".xlsx":
        if path is None or not path.is_file():
            raise InputError("Parquet files and workbooks cannot be read from a pipe: pass the file's name.")
        if is_parquet:
            from embedgrid.corpora.formats.parquet import read_parquet

            return read_parquet(name, file)
        from embedgrid.corpora.formats.workbook import read_workbook

        return read_workbook(path, expected)

    text = TextStream(name, head, file, encoding)
    if text.is_binary:
        raise InputError(f"{name} is not {text.encoding} text: pass CSV, Excel, JSON or Parquet, or set --encoding.")
    if suffix in (".json", ".jsonl", ".ndjson"):
        return read_json(text)
    if suffix in (".csv", ".tsv"):
        return read_delimited(text, expected)
    if _JSON_START.match(text.start):
        return read_json(text)
    if allow_lines and not is_table(text, expected):
        rows = ({"text": line.rstrip("\r\n")} for line in text.lines())
        return Records(name, rows, ["text"], [text.encoding, "one text per line"])
    return read_delimited(text, expected)
