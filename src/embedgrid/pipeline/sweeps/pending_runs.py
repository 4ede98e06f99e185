"""Jobs' results that MLflow has yet to take. Each stays noted until some `embedgrid run` has logged it."""

import os
from contextlib import suppress
from pathlib import Path

from embedgrid.evaluation.result_files import load_result
from embedgrid.evaluation.results import Result
from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.publish import track
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import digest, read_json, replacing, write_json

_NOTES = layout.CACHE.with_name("unlogged")


def note(folder: Path, *attachments: Path) -> None:
    """Paths are relative, so that the study can move."""
    paths = [os.path.relpath(path) for path in (folder, *folder.glob("pca.png"), *attachments)]
    with replacing(_NOTES / f"{digest(paths[0])}.json") as draft:
        write_json(draft, paths)


def log_noted() -> None:
    notes = sorted(_NOTES.glob("*.json"))
    results: list[Result] = []
    attachments: dict[str, list[Path]] = {}
    for path in notes:
        with suppress(InputError, OSError, ValueError):  # The job's folder was deleted, or another run took the note.
            folder, *files = map(Path, read_json(path))
            results.append(load_result(folder))
            attachments.setdefault(results[-1].fingerprint, []).extend(filter(Path.is_file, files))
    if not results or track(results, attachments, {}):
        for path in notes:
            path.unlink(missing_ok=True)
