"""Where the winner is, and how to label new texts with it."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from embedgrid.evaluation.results import Result
from embedgrid.reporting.section import Section


@dataclass(frozen=True)
class Usage:
    place: str
    command: str
    precision_option: str  # Its value goes last.
    cheaper_command: str | None = None  # Gets the cheaper choice, if there is one.


def usage(section: Section) -> Usage:
    winner, choice = section.winner, section.recommendation.choice
    cheaper = choice.result if choice and choice.rank > 1 else None
    if section.is_sweep:
        folder = _job_model(winner)
        place = f"It is saved in {folder}. To label new texts, run this where you ran the sweep:"
        other = predict_command(_job_model(cheaper), cheaper) if cheaper else None
    elif section.model_folder:
        folder = section.model_folder
        place = f"It is saved in {folder.as_posix()}. To label new texts, run this in the study's folder:"
        other = _save_command(cheaper) if cheaper else None
    else:
        place = 'It is in memory, as study.model; compare(..., out="my-study") also saves it. To label new texts:'
        return Usage(place, "study.model.predict(new_rows)", "precision=")
    return Usage(place, predict_command(folder, winner), "--precision ", other)


def predict_command(model: Path, result: Result) -> str:
    options = ["--output", "labelled.csv", *allow_options(result)]
    return shlex.join(["embedgrid", "predict", model.as_posix(), "NEW.csv", *options])


def allow_options(result: Result) -> list[str]:
    return [part for path in result.outside_classes for part in ("--allow", path)]


def _save_command(result: Result) -> str:
    return shlex.join(["embedgrid", "save", result.name, "cheaper-model", "--dataset", result.dataset])


def _job_model(result: Result) -> Path:
    assert result.folder
    folder = result.folder / "model"
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder
