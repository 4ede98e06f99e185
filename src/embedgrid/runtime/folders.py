"""Folders and files that appear whole or not at all, and can show that they are still whole."""

import json
import os
import platform
import shutil
import stat
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import xxhash

CHECKSUMS = "checksums.json"
_IS_WINDOWS = os.name == "nt"


def user_cache() -> Path:
    """Where downloads and converted vectors are kept, once per user."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("EMBEDGRID_CACHE") or user_cache_path("embedgrid"))


def digest(value: Any) -> str:
    """A short fingerprint of anything that JSON can hold."""
    return xxhash.xxh3_64_hexdigest(json.dumps(value, sort_keys=True).encode())


def file_digest(path: Path) -> str:
    state = xxhash.xxh3_64()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            state.update(block)
    return state.hexdigest()


def content_digests(folder: Path) -> dict[str, str]:
    """The digest of every file under `folder`, by relative path."""
    return {
        path.relative_to(folder).as_posix(): file_digest(path) for path in sorted(folder.rglob("*")) if path.is_file()
    }


def read_json(path: Path) -> Any:
    return json.loads(path.read_bytes())


def write_json(path: Path, value: Any) -> None:
    path.write_text(json.dumps(value, indent=2) + "\n", encoding="utf-8")


def is_whole(folder: Path) -> bool:
    """Whether every file that `sealed_folder` wrote is there, unchanged."""
    try:
        checksums = read_json(folder / CHECKSUMS)
        return bool(checksums) and all(file_digest(folder / name) == value for name, value in checksums.items())
    except (OSError, ValueError, AttributeError):
        return False


def content_of(folder: Path) -> str:
    """The fingerprint of a folder that `sealed_folder` wrote."""
    return digest(read_json(folder / CHECKSUMS))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        _even_if_read_only(path, lambda: shutil.rmtree(path))
    else:
        _even_if_read_only(path, lambda: path.unlink(missing_ok=True))


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to write a file or folder; it takes the place of `target` if the block ends well."""
    target.parent.mkdir(parents=True, exist_ok=True)
    machine = f"{zlib.crc32(os.fsencode(platform.node())):010}"
    _remove_abandoned_drafts(target.parent, machine)
    draft, old = (target.with_name(f".{target.name}{role}.{machine}{os.getpid()}.partial") for role in ("", ".old"))
    try:
        for path in (draft, old):  # Left by a killed process that had our number, as happens in containers.
            remove(path)
        yield draft
        if draft.is_dir():
            with suppress(FileNotFoundError):
                target.rename(old)  # Removed in place, it would be half there for a while.
        _even_if_read_only(target, lambda: draft.replace(target))
    finally:
        remove(draft)
        remove(old)


@contextmanager
def sealed_folder(target: Path) -> Iterator[Path]:
    """Yield an empty folder to fill; it becomes `target`, with checksums, if the block ends well."""
    with replacing(target) as draft:
        draft.mkdir()
        yield draft
        write_json(draft / CHECKSUMS, content_digests(draft))


def build_once(target: Path, fill: Callable[[Path], object]) -> Path:
    """Fill a cache folder unless it is there and whole. Processes that want the same folder wait for the first."""
    from filelock import FileLock

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_name(f".{target.name}.lock")):
        if not is_whole(target):
            with sealed_folder(target) as draft:
                fill(draft)
    return target


def _even_if_read_only(path: Path, discard: Callable[[], object]) -> None:
    """DVC makes its outputs read-only, and Windows neither deletes nor replaces such a file."""
    try:
        discard()
    except PermissionError:
        if not _IS_WINDOWS:
            raise
        for file in (path, *path.rglob("*")):
            if file.is_file() and not file.is_symlink():
                file.chmod(file.stat().st_mode | stat.S_IWRITE)
        discard()


def _remove_abandoned_drafts(folder: Path, machine: str) -> None:
    """Only this machine's: on shared storage, we cannot tell whether another machine's writer is alive."""
    for draft in folder.glob(f".*.{machine}*.partial"):
        from psutil import pid_exists

        with suppress(OSError, ValueError):  # Another process is removing it too, or it is no draft of ours.
            if not pid_exists(int(draft.stem.rpartition(machine)[2])):
                remove(draft)
