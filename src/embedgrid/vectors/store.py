"""Vector files converted once to mapped tables in the user's cache."""

from pathlib import Path

import numpy as np

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import digest, read_json, user_cache, write_json
from embedgrid.runtime.progress import progress
from embedgrid.runtime.stamps import build_large_once, file_stamp
from embedgrid.vectors.formats.archives import unpacked
from embedgrid.vectors.formats.detection import read_rows
from embedgrid.vectors.formats.rows import FormatError
from embedgrid.vectors.table import FLOAT, FORMAT, MATRIX_FILE, WordVectors, finish_folder

_SOURCE_FILE = "source.json"


def open_vector_file(path: Path, member: str | None = None) -> WordVectors:
    """The table of a vector file, converted now unless this very version of the file was converted before."""
    try:
        source = {"path": str(path.resolve()), "member": member, "stamp": file_stamp(path)}
    except OSError as error:
        raise InputError(f"Cannot open the vector file {path}: {error.strerror}. Check the path.") from error

    def fill(folder: Path) -> None:
        try:
            _convert(path, member, folder)
        except FormatError as error:
            raise InputError(f"Cannot read vectors from {path}: {error}. Correct the file or get it again.") from error
        write_json(folder / _SOURCE_FILE, source)

    # Named by the path, so that a file's new version takes the place of its old one.
    target = user_cache() / "vectors" / digest([FORMAT, source["path"], member])
    return WordVectors.load(build_large_once(target, fill, lambda folder: read_json(folder / _SOURCE_FILE) == source))


def _convert(path: Path, member: str | None, folder: Path) -> None:
    first_rows: dict[str, int] = {}
    count = 0
    with (
        path.open("rb") as file,
        unpacked(file, path, member) as stream,
        (folder / MATRIX_FILE).open("wb") as output,
        progress(None, f"Reading {path.name}", total=path.stat().st_size, unit="B", unit_scale=True) as bar,
    ):
        rows = read_rows(stream, folder)
        for words, matrix in rows.blocks:
            if not np.isfinite(matrix).all():
                row = count + np.isfinite(matrix).all(axis=1).argmin() + 1
                raise FormatError(f"row {row:,} holds a value that is not a finite number")
            is_first = [first_rows.setdefault(word, row) == row for row, word in enumerate(words, count)]
            output.write(np.ascontiguousarray(matrix if all(is_first) else matrix[is_first], FLOAT).data)
            count += len(words)
            if rows.declared is not None and count > rows.declared:
                raise FormatError(f"row {rows.declared + 1:,} is more than the {rows.declared:,} that its header gives")
            bar.update(file.tell() - bar.n)
    if rows.declared is not None and count < rows.declared:
        raise FormatError(f"it ends after row {count:,}, but its header promises {rows.declared:,} rows")
    if not count:
        raise FormatError("it has no rows")
    words = list(first_rows)
    first_rows.clear()
    finish_folder(folder, words, rows.dim, rows.subwords)
