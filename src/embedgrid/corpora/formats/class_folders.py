"""A folder per class, with a file per text."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from embedgrid.corpora.formats.decoding import HEAD_BYTES, TextStream
from embedgrid.corpora.formats.records import Record, Records, too_long
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

_DOCUMENT_SIGNATURES = (b"%PDF", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff")
_TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".jsonl", ".ndjson", ".parquet", ".arrow", ".xlsx", ".xls", ".ods"})
_SPLIT_NAME = re.compile(r"(?:.*[-_])?(train|test|val|valid|validation|dev|eval)(?:ing)?", re.IGNORECASE)


def split_files(folder: Path) -> tuple[Path, Path | None] | None:
    """The training and test file of a folder such as one with train.csv and test.csv, if it is such a folder."""
    paths = _visible(folder)
    tables = [path for path in paths if path.suffix.lower() in _TABLE_SUFFIXES]
    # The hub numbers the files of a split, even if there is just one.
    stems = {path: path.stem.lower().removesuffix("-00000-of-00001") for path in tables}
    train, test = ([path for path in tables if stems[path] == split] for split in ("train", "test"))
    if any(stem.startswith("test-") for stem in stems.values()):
        return None
    if len(train) != 1 or len(test) > 1 or any(path.is_dir() for path in paths):
        return None
    return train[0], next(iter(test), None)


def read_class_folders(folder: Path, encoding: str | None) -> Records:
    """A file outside the class folders is a text with no label."""
    _refuse_splits(folder)
    files = list(_files(folder, frozenset()))
    tables = [path for path in files if path.suffix.lower() in _TABLE_SUFFIXES]
    if tables and len(tables) * 2 >= len(files):
        raise InputError(
            f"{folder} holds tables such as {tables[0].name}, not a text per file: pass one, or join them into one."
        )
    notes = ["a folder per class"]
    return Records(folder.name, _rows(folder, files, encoding, notes), ["file", "label", "text"], notes, "file")


def _refuse_splits(folder: Path) -> None:
    inner = [path for path in _visible(folder) if path.is_dir()]
    splits = [path for path in inner if _SPLIT_NAME.fullmatch(path.name)]
    train = next((path for path in splits if "train" in path.name.lower()), None)
    # Among bus, car and train, the last is a class.
    if train and (len(splits) * 2 > len(inner) or any(path.is_dir() for path in _visible(train))):
        raise InputError(
            f"{folder} holds splits, not classes: pass the data in {train}, and the test data with --test."
        )


def _rows(folder: Path, files: list[Path], encoding: str | None, notes: list[str]) -> Iterator[tuple[str, Record]]:
    skipped = 0
    for path in files:
        # File names are UTF-8 whatever the locale says.
        name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
        if path.stat().st_size > 4 * MAX_TEXT_CHARACTERS:
            raise too_long(name)
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            is_document = head.startswith(_DOCUMENT_SIGNATURES) or path.suffix.lower() in _TABLE_SUFFIXES
            text = None if is_document else TextStream(name, head, file, encoding)
            if text is None or text.is_binary:
                skipped += 1
                continue
            if text.encoding not in notes:
                notes.append(text.encoding)
            label = name.split("/")[0] if "/" in name else ""
            yield name, {"file": name, "label": label, "text": "".join(text.blocks())}
    if skipped:
        notes.append(f"{skipped:,} file(s) skipped as not plain text")


def _files(folder: Path, above: frozenset[Path]) -> Iterator[Path]:
    for path in _visible(folder):
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in above:
            yield from _files(path, above | {folder.resolve()})


def _visible(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX", "desktop.ini")))
    return sorted(paths, key=os.fsencode)
