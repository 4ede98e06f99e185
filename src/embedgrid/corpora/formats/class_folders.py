"""A folder per class, with a file per text."""

import os
from collections.abc import Iterator
from pathlib import Path

from embedgrid.corpora.formats.decoding import HEAD_BYTES, TextStream
from embedgrid.corpora.formats.records import Record, Records, too_long
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.runtime.errors import InputError

_DOCUMENT_SIGNATURES = (b"%PDF", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff")


def read_class_folders(folder: Path, encoding: str | None) -> Records:
    """A file outside the class folders is a text with no label."""
    if (folder / "train").is_dir() and any(path.is_dir() for path in _visible(folder / "train")):
        raise InputError(f"{folder} holds splits, not classes: pass {folder / 'train'}, and the other with --test.")
    notes = ["a folder per class"]
    return Records(folder.name, _rows(folder, encoding, notes), ["file", "label", "text"], notes)


def _rows(folder: Path, encoding: str | None, notes: list[str]) -> Iterator[Record]:
    skipped = 0
    for path in _files(folder, frozenset()):
        # File names are UTF-8 whatever the locale says.
        name = os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace")
        if path.stat().st_size > 4 * MAX_TEXT_CHARACTERS:
            raise too_long(name)
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
            text = None if head.startswith(_DOCUMENT_SIGNATURES) else TextStream(name, head, file, encoding)
            if text is None or text.is_binary:
                skipped += 1
                continue
            if text.encoding not in notes:
                notes.append(text.encoding)
            yield {"file": name, "label": name.split("/")[0] if "/" in name else "", "text": "".join(text.blocks())}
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
