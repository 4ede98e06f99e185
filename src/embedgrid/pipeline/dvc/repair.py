"""Discard the damaged files that DVC would trust or stumble over. What DVC then misses, it makes again."""

import hashlib
import json
import sys
from collections.abc import Callable
from configparser import ConfigParser
from contextlib import suppress
from pathlib import Path

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import is_whole, read_json, remove, replacing, write_json
from embedgrid.runtime.stamps import file_stamp

# In the cache itself, which queued experiments share. It holds each file's stamp and MD5.
_CHECKED = "embedgrid-checked-1.json"


def heal_cache() -> None:
    """DVC never checks a read-only object. This reads each file once, and again only after it was touched."""
    cache = _cache_folder()
    before, checked = _read_checked(cache), {}
    objects = {path: path.parent.name + path.stem for path in cache.glob("files/md5/??/[0-9a-f]*")}
    for path in [*objects, *cache.glob("runs/??/*/[0-9a-f]*")]:
        name = path.relative_to(cache).as_posix()
        with suppress(FileNotFoundError):  # Another experiment, or `dvc gc`, removed it.
            stamp = file_stamp(path)
            old_stamp, _, old_md5 = before.get(name, "").partition(" ")
            md5 = old_md5 if stamp == old_stamp else _md5(path)
            # An object is named by its MD5. An entry of the run cache is written whole, and never changes.
            if md5 == (objects.get(path) or old_md5 or md5):
                checked[name] = f"{stamp} {md5}"
            else:
                path.unlink()
                print(f"Discarded {path}, which was damaged; it is made again when needed.", file=sys.stderr)
    for folder in cache.glob("runs/??/*"):
        with suppress(OSError):
            folder.rmdir()  # Only an empty one goes: it would crash DVC at that stage, on every run.
    if checked != before:
        # A full disk or another user's cache only means that the files are read again.
        with suppress(OSError), replacing(cache / _CHECKED) as draft:
            write_json(draft, checked)


def require_whole(*folders: Path) -> None:
    """Damage that left no trace in a file's times shows only when it is read. See that the next run mends it."""
    if damaged := [folder for folder in folders if not is_whole(folder)]:
        for path in [*damaged, _cache_folder() / _CHECKED]:
            remove(path)
        raise InputError(f"{damaged[0]} is missing or damaged; run `dvc repro` again")


def discard_torn_files(study: Path) -> None:
    """DVC rewrites two files in place, and will not start if one was cut short. So no stage can do this for it."""
    import yaml

    readers: dict[str, Callable[[bytes], object]] = {
        "dvc.lock": _check_lock_file,
        ".dvc/tmp/rwlock": json.loads,
    }
    for name, read in readers.items():
        try:
            read((study / name).read_bytes())
        except FileNotFoundError:
            continue
        except (ValueError, KeyError, TypeError, AttributeError, yaml.YAMLError):
            (study / name).unlink()
            print(f"Discarded {study / name}, which DVC could not read; no finished work is lost.", file=sys.stderr)


def _check_lock_file(content: bytes) -> None:
    """A cut shows in the last stage: DVC ends each file entry with its size, or a folder's with its number of files."""
    import yaml

    *_, last = yaml.load(content, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["stages"].values()
    entries = [entry for kind in ("deps", "outs") for entry in last.get(kind, [])]
    if (
        not content.endswith(b"\n")
        or not last["cmd"]
        or not all(entry["path"] and "size" in entry for entry in entries)
    ):
        raise ValueError("it was cut short")


def _cache_folder() -> Path:
    """As `dvc cache dir` set it for this study, without the wait for DVC's imports."""
    config = ConfigParser(interpolation=None)
    config.read([".dvc/config", ".dvc/config.local"], encoding="utf-8")
    return Path(".dvc") / config.get("cache", "dir", fallback="cache").strip("\"'")


def _read_checked(cache: Path) -> dict[str, str]:
    try:
        return {name: str(entry) for name, entry in read_json(cache / _CHECKED).items()}
    except (OSError, ValueError, AttributeError):
        return {}


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
