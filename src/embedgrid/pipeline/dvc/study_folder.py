"""`embedgrid init`: a new study folder, ready for `dvc repro`."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from embedgrid.pipeline import layout
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import replacing
from embedgrid.study.templates import TEMPLATE

_COPIED = ("conf", "plans", "dvc.yaml", ".dvcignore", ".gitignore", ".dvc/config", ".dvc/.gitignore", "data/README.md")


def create_study(folder: Path, plan: str, adapt: Callable[[Path], None] | None = None) -> None:
    """`adapt` may edit the files before they are committed."""
    folder = folder.resolve()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty; name a new folder")
    finished = folder.with_name(f".{folder.name}.new")
    try:
        with replacing(finished) as draft:
            _copy_template(draft, plan)
            if adapt:
                adapt(draft)
            _start_history(draft)
        _move_into_place(finished, folder)
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"cannot make the study {folder} ({reason}); fix that, or name another place") from None


def _copy_template(folder: Path, plan: str) -> None:
    for path in (path for name in _COPIED for path in (TEMPLATE / name, *(TEMPLATE / name).rglob("*"))):
        if path.is_file():
            copy = folder / path.relative_to(TEMPLATE)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    shutil.copyfile(folder / "plans" / f"{plan}.yaml", folder / layout.PLAN)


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
    # Inside a git hook, these would point git at another repository.
    environment = {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_INDEX_FILE")}

    def git(*arguments: str, check: bool = True) -> int:
        done = subprocess.run(["git", *arguments], cwd=folder, env=environment, capture_output=True)
        if check and done.returncode:
            reason = done.stderr.decode(errors="replace").strip().partition("\n")[0]
            raise OSError(f"git: {reason or f'status {done.returncode}'}")
        return done.returncode

    # On a Mac without developer tools, git is a stub that fails.
    if not shutil.which("git") or git("--version", check=False):
        (folder / ".dvc" / "config.local").write_text("[core]\n    no_scm = true\n", encoding="utf-8")
        return
    git("init")
    git("add", "--all")
    nameless = git("var", "GIT_AUTHOR_IDENT", check=False)
    identity = ["-c", "user.name=embedgrid", "-c", "user.email=embedgrid@localhost"] if nameless else []
    git(*identity, "commit", "--no-verify", "--no-gpg-sign", "--message", "Start an embedgrid study")
