"""A finished study's results: its models handed to the user, and its runs to MLflow."""

import os
from pathlib import Path

from embedgrid.evaluation.results import Result, ranked
from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc.repair import require_whole
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import is_whole, read_json
from embedgrid.study.plan import advice


def study_results(study: Path = Path()) -> dict[str, list[Result]]:
    """The results of the plan that last ran, by data set. data/ may also hold those of earlier plans."""
    try:
        rows = read_json(study / layout.SPECS / "report.json")["rows"]
        return {d: [_load(study / layout.result_folder(d, name)) for name in names] for d, names in rows.items()}
    except FileNotFoundError:
        raise InputError(f"{study.resolve()} has no finished study; run `dvc repro` there first") from None


def publish() -> None:
    from embedgrid.reporting.leaderboard import leaderboard_text

    by_dataset = study_results()
    winners = {dataset: ranked(results)[0] for dataset, results in by_dataset.items()}
    models = {winner.fields["fingerprint"]: layout.MODELS / dataset for dataset, winner in winners.items()}
    for dataset, winner in winners.items():
        require_whole(winner.folder)
        export_model(winner, layout.MODELS / dataset)
    results = [result for results in by_dataset.values() for result in results]
    track(results, {fingerprint: [layout.REPORTS / "report.html"] for fingerprint in models}, models)
    for dataset, results in by_dataset.items():
        print(f"\n{leaderboard_text(results)}\n\nModel:  {(layout.MODELS / dataset).resolve()}")
    print(f"Report: {(layout.REPORTS / 'report.html').resolve()}\n")


def track(results: list[Result], attachments: dict[str, list[Path]], models: dict[str, Path]) -> bool:
    """Whether MLflow took them."""
    from embedgrid.tracking.runs import log_results

    # A queued experiment runs in a temporary copy, and DVC_ROOT names the real study.
    study = Path(os.environ.get("DVC_ROOT", ".") if os.environ.get("DVC_STAGE") else ".")
    return log_results(results, study.resolve(), attachments, models)


def save_candidate(name: str, dataset: str | None, target: Path) -> None:
    """Export any candidate of the study in the working directory, or the model of a job's folder."""
    from embedgrid.models.saving import MANIFEST

    if target.exists() and not (target / MANIFEST).is_file() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} holds something other than a model; name a new folder")
    folder = Path(name) if (Path(name) / "result.json").is_file() else _result_of(name, dataset)
    if not is_whole(folder):
        raise InputError(f"{folder} is damaged; run its study or job again")
    export_model(Result.load(folder), target)


def export_model(result: Result, target: Path) -> None:
    """Write only what differs, each file whole. The model is not loaded: its libraries take seconds to import."""
    from embedgrid.models.saving import copy_model
    from embedgrid.tracking.mlflow_model import write_mlflow_files

    copy_model(result.folder / "model", target)
    write_mlflow_files(target, result.fields["classes"])


def _load(folder: Path) -> Result:
    try:
        return Result.load(folder)
    except InputError:
        require_whole(folder)
        raise


def _result_of(name: str, dataset: str | None) -> Path:
    by_dataset = study_results()
    if dataset is None and len(by_dataset) == 1:
        (dataset,) = by_dataset
    if dataset not in by_dataset:
        raise InputError(f"set --dataset to one of: {', '.join(by_dataset)}")
    folders = {result.fields["candidate"]: result.folder for result in by_dataset[dataset]}
    if name not in folders:
        raise InputError(f"the study has no candidate {name!r}; {advice(name, list(folders))}")
    return folders[name]
