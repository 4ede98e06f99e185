"""`embedgrid save`: any candidate of a study, or the model of a job, as a model of its own."""

from pathlib import Path
from tempfile import TemporaryDirectory

from embedgrid.evaluation.result_files import RESULT_FILE, load_result
from embedgrid.evaluation.results import Result
from embedgrid.pipeline.dvc.finished_study import study_results
from embedgrid.pipeline.dvc.publish import hand_over
from embedgrid.pipeline.dvc.workspace import folder_of
from embedgrid.pipeline.stages.graph import Step
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import is_whole
from embedgrid.runtime.settings import advice
from embedgrid.storage.files import MANIFEST


def save_candidate(name: str, dataset: str | None, target: Path) -> None:
    if target.exists() and not (target / MANIFEST).is_file() and (target.is_file() or any(target.iterdir())):
        raise InputError(f"{target} holds something other than a model; name a new folder")
    is_job = (Path(name) / RESULT_FILE).is_file()
    result = load_result(Path(name)) if is_job else _result_of(name, dataset)
    if not result.folder or not is_whole(result.folder):
        raise InputError(f"{result.folder} is damaged; run its study or job again")
    refit = Step("refit", result.dataset)
    inputs = {stage: folder_of(Step(stage, result.dataset)) for stage in ("fetch", "encode")}
    # A job's model is final already, and a study that 0.1 ran does not say whether its test rows may be learned from.
    if is_job or not inputs["encode"].is_dir():
        hand_over(result.folder / "model", result, target)
        return
    with TemporaryDirectory() as final:
        refit.function({}, Path(final), **inputs, winner=result.folder)
        hand_over(Path(final, "model"), result, target, [inputs["encode"]])


def _result_of(name: str, dataset: str | None) -> Result:
    by_dataset = study_results()
    if dataset is None and len(by_dataset) == 1:
        (dataset,) = by_dataset
    if dataset not in by_dataset:
        raise InputError(f"set --dataset to one of: {', '.join(by_dataset)}")
    results = {result.name: result for result in by_dataset[dataset]}
    if name not in results:
        raise InputError(f"the study has no candidate {name!r}; {advice(name, list(results))}")
    return results[name]
