"""`embedgrid.compare(..., out=DIR)`: the command's study folder, made and opened from Python."""

from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from embedgrid.corpora.frames import read_frame, save_frame
from embedgrid.inference.saving import load_model
from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.compare_command import run_study
from embedgrid.pipeline.dvc.finished_study import explained
from embedgrid.pipeline.dvc.study_setup import Request
from embedgrid.runtime.folders import remove
from embedgrid.study.outcome import Study


def compare_in_folder(
    source: Path | tuple[Any, Any], table: dict[str, Any], plan: str | None, changes: dict[str, Any], folder: Path
) -> Study:
    """`source` is a path, or a table in memory with its test table or None."""
    with TemporaryDirectory() as scratch:
        if isinstance(source, Path):
            request = Request(source, table, plan, changes)
        else:
            read_frame(source[0], test=source[1], **table)  # Its errors speak of the table, not of a file.
            request = Request(_saved(*source, Path(scratch)), table, plan, changes, is_temporary=True)
        section = run_study(request, folder, verbose=False, show=lambda message: None)[request.dataset]

    def explanation() -> dict[str, Any]:
        with chdir(folder):
            return explained(request.dataset, section).explanation

    model = load_model(folder / layout.MODELS / request.dataset, section.winner.outside_classes)
    return Study(section, model, explanation, folder)


def _saved(data: Any, test: Any, scratch: Path) -> Path:
    """One Parquet file, or a folder of two."""
    save_frame(data, scratch / "data.parquet")
    if test is None:
        return scratch / "data.parquet"
    folder = scratch / "data"
    folder.mkdir()
    saved = scratch / "data.parquet"
    (saved / "train.parquet" if saved.is_dir() else saved).rename(folder / "train.parquet")
    remove(saved)
    save_frame(test, folder / "test.parquet")
    return folder
