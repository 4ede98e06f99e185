"""`embedgrid cache`: show what the caches hold, and delete what can be made again."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout

from embedgrid.pipeline import layout
from embedgrid.pipeline.stages.graph import STAGES
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import remove, user_cache

_STAGES = (*STAGES, "explain")
_DERIVED = ("vectors", "sentences", "nltk", "mlflow")
_DOWNLOADS = "downloads"
_RUNS = layout.CACHE.with_name("running")
# An entry NAME, the draft of it that a killed process left, or an unfinished download of it.
_ENTRY = re.compile(r"\.(.+?)(?:\.old)?\.\d+\.partial|(.+)\.(?:part|version)|(.+)", re.DOTALL)


@contextmanager
def using_cache() -> Iterator[None]:
    """Keeps `prune` away from this study's cache."""
    _RUNS.mkdir(parents=True, exist_ok=True)
    path = _RUNS / f"{uuid4().hex}.lock"
    try:
        with FileLock(path):
            yield
    finally:
        path.unlink(missing_ok=True)


def show() -> None:
    for title, root, kinds in (
        ("This study's cache", layout.CACHE, _STAGES),
        ("Your cache, for all studies", user_cache(), (*_DERIVED, _DOWNLOADS)),
    ):
        print(f"{title}: {root.absolute()}")
        held = {kind: entries for kind in kinds if (entries := _entries(root / kind))}
        for kind, entries in held.items():
            size = _size(path for paths in entries.values() for path in paths)
            print(f"  {kind:<10} {len(entries):>6,} {'entry' if len(entries) == 1 else 'entries':<7} {_mb(size):>12}")
        if not held:
            print("  empty")
    if (dvc := Path(".dvc") / "cache").is_dir():
        print(f"DVC's cache: {dvc.absolute()}\n  {_mb(_size([dvc]))}; `dvc gc --workspace` prunes it")
    print("`embedgrid cache prune` empties this study's cache; --user and --downloads reach into yours.")


def prune(user: bool, downloads: bool) -> None:
    for path in _RUNS.glob("*.lock"):
        if not _remove_unless_locked(path, [path]):
            raise InputError("`embedgrid run` is using this study's cache; prune when it has ended")
    folders = [layout.CACHE / stage for stage in _STAGES]
    folders += [user_cache() / kind for kind in _DERIVED * user + (_DOWNLOADS,) * downloads]
    count = total = 0
    for folder in folders:
        for lock, paths in _entries(folder).items():
            size = _size(paths)
            if _remove_unless_locked(lock, paths):
                count, total = count + 1, total + size
            else:
                print(f"Kept {paths[0]}: it is in use.")
    print(f"Removed {count:,} {'entry' if count == 1 else 'entries'}, {_mb(total)}.")


def _entries(folder: Path) -> dict[Path, list[Path]]:
    """Each entry's paths, by its lock file. What has no such file beside it, embedgrid did not make."""
    entries = defaultdict(list)
    for path in sorted(folder.glob("*")):
        names = _ENTRY.findall(path.name)[0]
        if (lock := folder / f".{''.join(names)}.lock").is_file():
            entries[lock].append(path)
    return entries


def _remove_unless_locked(lock: Path, paths: list[Path]) -> bool:
    try:
        with FileLock(lock, timeout=0):
            for path in paths:
                remove(path)
    except Timeout:
        return False
    return True


def _size(paths: Iterable[Path]) -> int:
    files = (file for path in paths for file in (path, *path.rglob("*")) if file.is_file())
    return sum(os.lstat(file).st_size for file in files)


def _mb(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
