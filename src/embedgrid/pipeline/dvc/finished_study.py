"""The results of the plan that last ran in the working directory, and their report."""

from dataclasses import replace
from typing import Any

from embedgrid.evaluation.result_files import SKIPPED_FILE, load_result
from embedgrid.evaluation.results import Result
from embedgrid.pipeline import layout
from embedgrid.pipeline.config.fingerprints import file_digests
from embedgrid.pipeline.dvc.repair import require_whole
from embedgrid.pipeline.dvc.workspace import folder_of, read_spec, spec_of
from embedgrid.pipeline.stages.graph import Step, result_step
from embedgrid.pipeline.stages.report import explanation_of, section_of
from embedgrid.reporting.section import Section
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import read_json
from embedgrid.study.components import build

_CHANGED = "The data file changed during this run. These results are for its earlier content: run the study again."


def study_results() -> dict[str, list[Result]]:
    """By data set. data/ may also hold those of earlier plans."""
    rows = read_spec("report")["rows"]
    return {
        dataset: [_load(result_step(dataset, name)) for name in names if not _reason_skipped(dataset, name)]
        for dataset, names in rows.items()
    }


def study_sections() -> dict[str, Section]:
    """Without their explanations, which take time."""
    sections, spec = {}, read_spec("report")
    for dataset, results in study_results().items():
        section = section_of(results, folder_of(Step("fetch", dataset)))
        warnings = spec["cautions"] + [_CHANGED] * _has_changed(dataset)
        skipped = {name: reason for name in spec["rows"][dataset] if (reason := _reason_skipped(dataset, name))}
        section = replace(section, check=data_check(dataset), model_folder=layout.MODELS / dataset)
        sections[dataset] = replace(section, notes=spec["notes"], warnings=warnings, skipped=skipped)
    return sections


def data_check(dataset: str) -> dict[str, Any]:
    check, encodings = read_json(folder_of(Step("fetch", dataset)) / "check.json"), folder_of(Step("encode", dataset))
    if not any(encodings.glob("*.npy")):
        return check
    from embedgrid.study.encodings import Encodings, with_cut_texts

    return with_cut_texts(check, Encodings.load(encodings).cut_texts)


def explained(dataset: str, section: Section) -> Section:
    corpus, encodings = folder_of(Step("fetch", dataset)), folder_of(Step("encode", dataset))
    require_whole(corpus, encodings, *(result.folder for result in section.results if result.folder))
    return replace(section, explanation=explanation_of(section.winner, corpus, encodings))


def write_study_report() -> None:
    from embedgrid.reporting.report import write_report

    sections = [explained(dataset, section) for dataset, section in study_sections().items()]
    write_report(sections, layout.REPORTS, ["dvc repro"], read_spec("report")["variants"])


def _reason_skipped(dataset: str, name: str) -> str | None:
    path = folder_of(result_step(dataset, name)) / SKIPPED_FILE
    return path.read_text(encoding="utf-8").strip() if path.is_file() else None


def _load(step: Step) -> Result:
    try:
        return load_result(folder_of(step).absolute())
    except InputError:
        require_whole(folder_of(step))
        raise


def _has_changed(dataset: str) -> bool:
    spec = spec_of(Step("fetch", dataset))
    try:
        return bool(spec["files"]) and file_digests(build("dataset", spec["dataset"])) != spec["files"]
    except InputError:  # The file is not on this machine.
        return False
