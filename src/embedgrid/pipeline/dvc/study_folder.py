"""`embedgrid init`: a new study folder, ready for `dvc repro`."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import replacing

_COPIED = ("conf", "plans", "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore", "data/README.md")


def create_study(folder: Path, plan: str, adapt: Callable[[Path], None] | None = None) -> None:
    """`adapt` may edit the files before they are committed."""
    folder = folder.resolve()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty; name a new folder")
    with replacing(folder.with_name(f".{folder.name}.new")) as draft:
        for name in _COPIED:
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (shutil.copytree if (layout.TEMPLATE / name).is_dir() else shutil.copyfile)(
                layout.TEMPLATE / name, draft / name
            )
        shutil.copyfile(draft / "plans" / f"{plan}.yaml", draft / layout.PLAN)
        if adapt:
            adapt(draft)
        _start_history(draft)
    _move_into_place(folder.with_name(f".{folder.name}.new"), folder)


def _move_into_place(finished: Path, folder: Path) -> None:
    if not folder.exists():
        finished.rename(folder)
        return
    # The empty folder may be someone's working directory, so it stays.
    for path in list(finished.iterdir()):
        shutil.move(path, folder)
    finished.rmdir()


def _start_history(folder: Path) -> None:
    """DVC's experiments need a git commit. Without git, all else works."""
    if not shutil.which("git"):
        (folder / ".dvc" / "config.local").write_text("[core]\n    no_scm = true\n", encoding="utf-8")
        return
    # Inside a git hook, these would point git at another repository.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}

    def git(*arguments: str, check: bool = True) -> int:
        return subprocess.run(
            ["git", *arguments], cwd=folder, env=environment, capture_output=True, check=check
        ).returncode

    git("init")
    git("add", "--all")
    nameless = git("var", "GIT_AUTHOR_IDENT", check=False)
    identity = ["-c", "user.name=embedgrid", "-c", "user.email=embedgrid@localhost"] if nameless else []
    git(*identity, "commit", "--no-verify", "--no-gpg-sign", "--message", "Start an embedgrid study")
