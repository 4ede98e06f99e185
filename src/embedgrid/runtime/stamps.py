"""Telling in a millisecond that a file of gigabytes has not changed."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import xxhash

from embedgrid.runtime.folders import CHECKSUMS, digest, is_whole, sealed_folder

_STAMP_FILE = ".stamp"
_SAMPLE_BYTES = 1 << 18


def file_stamp(path: Path) -> str:
    """Changes with any write: no program can set the change time back, and the first bytes cover a coarse clock."""
    status = path.stat()
    with path.open("rb") as file:
        sample = xxhash.xxh3_64_hexdigest(file.read(_SAMPLE_BYTES))
    return digest([status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino, sample])


def build_large_once(target: Path, fill: Callable[[Path], object], is_current: Callable[[Path], bool]) -> Path:
    """As `build_once`, but checksums are read only after a file was touched, and an outdated folder is replaced."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        is_untouched = _is_untouched(target)
        if (is_untouched or is_whole(target)) and is_current(target):
            if is_untouched:
                return target
        else:
            with sealed_folder(target) as draft:
                fill(draft)
        (target / _STAMP_FILE).write_bytes(_folder_stamp(target))
    return target


def _is_untouched(folder: Path) -> bool:
    with suppress(OSError):
        return (folder / CHECKSUMS).exists() and (folder / _STAMP_FILE).read_bytes() == _folder_stamp(folder)
    return False


def _folder_stamp(folder: Path) -> bytes:
    return digest({path.name: file_stamp(path) for path in folder.iterdir() if path.name != _STAMP_FILE}).encode()
