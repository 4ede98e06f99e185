"""The last stage: a finished study's models handed to the user, and its runs to MLflow."""

import os
import shlex
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from embedgrid.evaluation.results import Result
from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.finished_study import study_sections
from embedgrid.pipeline.dvc.repair import require_whole
from embedgrid.pipeline.dvc.workspace import folder_of
from embedgrid.pipeline.stages.graph import Step
from embedgrid.reporting.leaderboard import verdict_text
from embedgrid.reporting.section import Section
from embedgrid.reporting.usage import allow_options, predict_command
from embedgrid.runtime.folders import replacing
from embedgrid.storage.files import MANIFEST, copy_files, is_model_file
from embedgrid.tracking.mlflow_model import model_files, write_mlflow_files

Log = Callable[[list[Result], dict[str, list[Path]], dict[str, Path]], Any]


def publish(log: Log | None = None) -> dict[str, Section]:
    sections = study_sections()
    for dataset, section in sections.items():
        final, encodings = folder_of(Step("refit", dataset)), folder_of(Step("encode", dataset))
        require_whole(final)
        keep_previous(layout.MODELS / dataset, final / "model")
        hand_over(final / "model", section.winner, layout.MODELS / dataset, [encodings])
    models = {section.winner.fingerprint: layout.MODELS / dataset for dataset, section in sections.items()}
    results = [result for section in sections.values() for result in section.results]
    (log or track)(results, {fingerprint: [layout.REPORTS / "report.html"] for fingerprint in models}, models)
    return sections


def hand_over(model: Path, result: Result, target: Path, shared: Sequence[Path] = ()) -> None:
    """Write only what differs, each file whole. The model is not loaded: its libraries take seconds to import."""
    copy_files(model, target, shared)
    write_mlflow_files(target, result.task, result.columns)


def keep_previous(current: Path, new: Path) -> None:
    """Copy the model that is about to be replaced, so that the user can compare the two or go back."""
    if not (current / MANIFEST).is_file() or (current / MANIFEST).read_bytes() == (new / MANIFEST).read_bytes():
        return
    try:
        copy_files(current, _previous(current))
    except (ValueError, KeyError, TypeError):
        return  # It is damaged, and must not take the place of an older model that is whole.
    for path in model_files(current):
        if not is_model_file(path.name):
            with replacing(_previous(current) / path.name) as draft:
                shutil.copyfile(path, draft)


def _previous(model: Path) -> Path:
    return model.with_name(f"{model.name}.previous")


def track(results: list[Result], attachments: dict[str, list[Path]], models: dict[str, Path]) -> bool:
    """Whether MLflow took them."""
    from embedgrid.tracking.runs import log_results

    # A queued experiment runs in a temporary copy, and DVC_ROOT names the real study.
    study = Path(os.environ.get("DVC_ROOT", ".") if os.environ.get("DVC_STAGE") else ".")
    return log_results(results, study.resolve(), attachments, models)


def summary(sections: dict[str, Section], study: Path) -> str:
    """The leaderboards, where the model and the report are, and the next command."""
    lines = []
    for dataset, section in sections.items():
        model = study / layout.MODELS / dataset
        allowed, command = allow_options(section.winner), predict_command(model, section.winner)
        lines += ["", verdict_text(section), "", f"Model:  {model}"]
        if (_previous(model) / MANIFEST).is_file():
            compare = shlex.join(["embedgrid", "evaluate", str(_previous(model)), str(model), "LABELLED.csv", *allowed])
            lines += [
                f"Before: {_previous(model)} is the model that this one replaced. To compare the two on new rows:"
            ]
            lines += [f"        {compare}"]
    return "\n".join([*lines, f"Report: {study / layout.REPORTS / 'report.html'}", f"Next:   {command}"])
