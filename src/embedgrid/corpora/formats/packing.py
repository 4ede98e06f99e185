"""Open a file's bytes, unpacking gzip or a zip of one table."""

import gzip
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

from embedgrid.corpora.limits import MAX_TRAINING_FILE_BYTES
from embedgrid.runtime.errors import InputError

ZIP_SIGNATURE = b"PK\x03\x04"
_GZIP_SIGNATURE = b"\x1f\x8b"
# Workbooks are zip files too. These members give them away.
_WORKBOOK_MEMBERS = frozenset({"[Content_Types].xml", "mimetype"})
_NOT_DATA = (".", "__macosx", "readme", "license", "licence")


@contextmanager
def open_bytes(path: Path) -> Iterator[tuple[str, IO[bytes]]]:
    """The name and the content of the file, or of the one that is packed in it."""
    try:
        with path.open("rb") as file:
            start = file.peek(len(ZIP_SIGNATURE))
            if start.startswith(_GZIP_SIGNATURE):
                with gzip.open(file) as unpacked:
                    yield path.name, cast(IO[bytes], unpacked)
            elif start.startswith(ZIP_SIGNATURE) and file.seekable():
                with _open_zip(path.name, file) as named:
                    yield named
            else:
                yield path.name, file
    except (gzip.BadGzipFile, zipfile.BadZipFile, EOFError, zlib.error):
        raise InputError(f"{path.name} is cut short or damaged: save or copy it again.") from None


@contextmanager
def _open_zip(name: str, file: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with zipfile.ZipFile(file) as archive:
        # zipfile never unpacks more than the size that a member declares.
        if sum(member.file_size for member in archive.infolist()) > MAX_TRAINING_FILE_BYTES:
            raise InputError(
                f"{name} unpacks to over the limit of {MAX_TRAINING_FILE_BYTES // 10**9} GB: use a sample."
            )
        if not _WORKBOOK_MEMBERS.isdisjoint(archive.namelist()):
            file.seek(0)
            yield name, file
            return
        members = [member for member in archive.namelist() if _could_be_data(member)]
        if len(members) != 1:
            shown = ", ".join(repr(member) for member in members[:3])
            raise InputError(f"{name} is a zip of {len(members):,} files ({shown}): unpack it, and pass what you need.")
        try:
            content = archive.open(members[0])
        except RuntimeError:
            raise InputError(f"{name} has a password or an unusual compression: unpack it first.") from None
        with content:
            yield f"{name}/{members[0]}", content


def _could_be_data(member: str) -> bool:
    return not member.endswith("/") and not any(
        part.lower().startswith(_NOT_DATA) for part in PurePosixPath(member).parts
    )
