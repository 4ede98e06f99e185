"""Opening a vector file that is plain, gzipped or in a zip archive."""

import gzip
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from pathlib import Path, PurePosixPath
from typing import Any

from embedgrid.runtime.errors import InputError
from embedgrid.vectors.formats.rows import FormatError

_VECTOR_SUFFIXES = {".bin", ".txt", ".vec"}
_DAMAGE = (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, zlib.error)


@contextmanager
def unpacked(file: BufferedReader, path: Path, member: str | None) -> Iterator[BufferedReader]:
    """The unpacked content of `file`, known by its first bytes. `member` chooses among the files of a zip."""
    head = file.peek(4)
    try:
        with ExitStack() as stack:
            content: Any = None
            if head.startswith(b"\x1f\x8b"):
                content = gzip.GzipFile(fileobj=file)
            elif head.startswith(b"PK\x03\x04"):
                content = _open_member(file, path, member)
            yield stack.enter_context(BufferedReader(content)) if content else file
    except _DAMAGE as error:
        raise FormatError(f"the archive is cut short or damaged ({error})") from error


def _open_member(file: BufferedReader, path: Path, member: str | None) -> Any:
    try:
        archive = zipfile.ZipFile(file)
        names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
        chosen = (
            [name for name in names if member in (name, PurePosixPath(name).name)]
            if member and len(names) > 1
            else [name for name in names if PurePosixPath(name).suffix in _VECTOR_SUFFIXES] or names
        )
        if len(chosen) == 1:
            return archive.open(chosen[0])
    except (OSError, RuntimeError, ValueError) as error:  # A password, an unknown method, or impossible offsets.
        raise FormatError(f"the archive cannot be opened ({type(error).__name__})") from error
    raise InputError(f"{path} holds {len(names)} files: set `member` to one of {names[:10]}.")
