"""Choose the reader for a file, a folder or standard input."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from embedgrid.corpora.formats.class_folders import read_class_folders
from embedgrid.corpora.formats.decoding import HEAD_BYTES, TextStream, check_encoding
from embedgrid.corpora.formats.delimited import is_table, read_delimited
from embedgrid.corpora.formats.json_values import read_json
from embedgrid.corpora.formats.lines import is_fasttext, read_fasttext, read_lines
from embedgrid.corpora.formats.names import Expected
from embedgrid.corpora.formats.packing import ZIP_SIGNATURE, open_bytes
from embedgrid.corpora.formats.records import Records
from embedgrid.corpora.limits import MAX_WORKBOOK_BYTES
from embedgrid.runtime.errors import InputError

_PARQUET_SIGNATURE = b"PAR1\x15"
_WORKBOOK_SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_JSON_START = re.compile(r'\s*(\{\s*"|\[\s*[{"\]])')
_NOT_READ = {
    "a PDF document": rb"%PDF-",
    "an SQLite database": rb"SQLite format 3\0",
    "an Arrow or Feather file": rb"ARROW1\0|\xff\xff\xff\xff",
    "a pickle, which could run code": rb"\x80[\x02-\x05]",
    "a packed file of a kind that is not read": rb"BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x1f\x8b",
    "a tar archive": rb"(?s).{257}ustar[\0 ]",
    "an XML file or a web page": rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype html|html)",
    "an ARFF file": rb"(?i)(%.*\n|\r?\n)*@relation ",
}


@contextmanager
def open_records(
    path: Path | None, expected: Expected, encoding: str | None, allow_lines: bool = False
) -> Iterator[Records]:
    """Open `path`, or standard input. With `allow_lines`, text that has no header is read as one text per line."""
    check_encoding(encoding)
    with ExitStack() as stack:
        try:
            if path and path.is_dir():
                records = read_class_folders(path, encoding)
            else:
                name, file = stack.enter_context(open_bytes(path)) if path else ("standard input", sys.stdin.buffer)
                records = _read(name, file, bool(path and path.is_file()), expected, encoding, allow_lines)
        except (FileNotFoundError, PermissionError, NotADirectoryError) as error:
            raise InputError(f"Cannot read {error.filename} ({error.strerror}): check the data's path.") from None
        yield records


def _read(
    name: str, file: IO[bytes], can_seek: bool, expected: Expected, encoding: str | None, allow_lines: bool
) -> Records:
    head = file.read(HEAD_BYTES)
    for kind, signature in _NOT_READ.items():
        if re.match(signature, head[:4096]):
            raise InputError(f"{name} is {kind}: save its rows as CSV, Excel, JSON Lines or Parquet.")
    suffix = Path(name.lower().removesuffix(".gz")).suffix
    is_parquet = head.startswith(_PARQUET_SIGNATURE) or suffix == ".parquet"
    if is_parquet or head.startswith(_WORKBOOK_SIGNATURES) or suffix == ".xlsx":
        if not can_seek:
            raise InputError("Parquet files, workbooks and zips cannot be read from a pipe: pass the file's name.")
        if is_parquet:
            from embedgrid.corpora.formats.arrow import read_parquet

            return read_parquet(name, file)
        from embedgrid.corpora.formats.workbook import read_workbook

        if file.seek(0, io.SEEK_END) > MAX_WORKBOOK_BYTES:
            raise InputError(f"{name} is a workbook of over {MAX_WORKBOOK_BYTES // 10**6} MB: save it as CSV.")
        file.seek(0)
        return read_workbook(name, file, expected)
    return _read_text(TextStream(name, head, file, encoding), suffix, expected, allow_lines)


def _read_text(text: TextStream, suffix: str, expected: Expected, allow_lines: bool) -> Records:
    if text.is_binary:
        raise InputError(
            f"{text.name} is not {text.encoding} text: pass CSV, Excel, JSON or Parquet, or set --encoding."
        )
    is_delimited = suffix in (".csv", ".tsv")
    if suffix in (".json", ".jsonl", ".ndjson") or (not is_delimited and _JSON_START.match(text.start)):
        return read_json(text, is_lines=suffix in (".jsonl", ".ndjson"))
    if is_fasttext(text):
        return read_fasttext(text)
    if allow_lines and not is_delimited and not is_table(text, expected):
        return read_lines(text)
    return read_delimited(text, expected)
