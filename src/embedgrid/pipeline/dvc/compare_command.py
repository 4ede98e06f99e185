"""`embedgrid compare`: run a study's stages in this one process, and leave it up to date for DVC."""

import io
import os
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from contextlib import chdir, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from embedgrid.pipeline import layout
from embedgrid.pipeline.dvc import workspace
from embedgrid.pipeline.dvc.repair import discard_torn_files, heal_cache
from embedgrid.pipeline.dvc.stage_command import noting_earlier_outputs
from embedgrid.pipeline.stages.graph import Step, steps_for
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import content_digests, content_of, digest, read_json
from embedgrid.runtime.memory import release_freed_memory
from embedgrid.runtime.progress import announce, one_display
from embedgrid.tracking.background import BackgroundLogger, background_logging

if TYPE_CHECKING:
    from embedgrid.pipeline.dvc.study_setup import Request
    from embedgrid.reporting.section import Section


def compare(
    data: Path, table: dict[str, Any], plan: str | None, changes: dict[str, Any], folder: Path | None, verbose: bool
) -> None:
    from embedgrid.pipeline.dvc.publish import summary
    from embedgrid.pipeline.dvc.study_setup import Request

    request = Request(data, table, plan, changes)
    folder = folder or Path(f"{request.dataset}-study")
    sections = run_study(request, folder, verbose, announce)
    print(summary(sections, folder))


def run_study(request: "Request", folder: Path, verbose: bool, show: Callable[[str], None]) -> dict[str, "Section"]:
    """`show` gets the data check as soon as it is known."""
    from embedgrid.pipeline.dvc.study_setup import set_up_study

    with noting_earlier_outputs(folder.absolute()):
        set_up_study(request, folder)
        with chdir(folder), _only_run(), background_logging(Path()) as logger:
            return _run_stages(logger, verbose, show)


def _only_run() -> FileLock:
    layout.CACHE.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(layout.CACHE.with_name("compare.lock").absolute()).acquire(timeout=0)  # type: ignore[return-value]
    except Timeout:
        raise InputError("another `compare` is running in this study; wait until it has ended") from None


def _run_stages(logger: BackgroundLogger, verbose: bool, show: Callable[[str], None]) -> dict[str, "Section"]:
    from embedgrid.corpora.check import describe
    from embedgrid.pipeline.dvc.finished_study import data_check, study_results
    from embedgrid.pipeline.dvc.publish import publish
    from embedgrid.pipeline.stages.configure import configure

    discard_torn_files(Path())
    heal_cache()
    configure()
    datasets = workspace.read_spec("report")["rows"]
    # dvc.yaml has a blend stage even for a plan that blends nothing.
    steps = steps_for([Step(stage, dataset) for dataset in datasets for stage in ("refit", "blend")], workspace.spec_of)
    with one_display(len(steps) + 2) as begin:
        for step in steps:
            begin(str(step))
            if not workspace.is_up_to_date(step):
                with nullcontext() if verbose and step.stage != "fetch" else redirect_stdout(io.StringIO()):
                    print(f"Running {step.stage} {step.dataset} {step.name}".strip())
                    _run(step, steps)
                release_freed_memory()
            if step.stage == "fetch":
                show(describe(read_json(workspace.folder_of(step) / "check.json")))
                for kind in ("notes", "cautions"):
                    for sentence in workspace.read_spec("report")[kind]:
                        show(sentence)
            elif step.stage == "encode":
                for finding in data_check(step.dataset)["findings"]:
                    if finding["name"] == "cut_texts":
                        show(f"  ! {finding['message']}")
        logger.send([result for results in study_results().values() for result in results])
        begin("report")
        _update_report(steps)
        begin("saving")
        sections = publish(logger.send)
        _record_in_dvc(verbose)
        logger.wait()
    return sections


def _run(step: Step, steps: list[Step]) -> None:
    """torch and XGBoost are reported to crash together on macOS, so with both, torch gets a process of its own."""

    def uses(library: str, each: Step) -> bool:
        return each.stage == "train" and library in workspace.spec_of(each)["libraries"]

    if not (uses("torch", step) and any(uses("xgboost", other) for other in steps)):
        workspace.run_step(step)
        return
    command = [sys.executable, "-P", "-m", "embedgrid", "stage", step.stage, step.dataset, step.name]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise InputError(f"{step} failed: {done.stderr.strip().rpartition(chr(10))[2].removeprefix('embedgrid: ')}")


def _update_report(steps: list[Step]) -> None:
    from embedgrid.pipeline.dvc.finished_study import write_study_report

    def mark() -> str:
        made_from = [workspace.read_spec("report"), [content_of(workspace.folder_of(step)) for step in steps]]
        return digest([made_from, content_digests(layout.REPORTS)])

    if not workspace.was_made(mark()):
        write_study_report()
        workspace.note_made(mark())


def _record_in_dvc(verbose: bool) -> None:
    """Put the outputs in DVC's cache and in dvc.lock, as if `dvc repro` had made them."""
    environment = os.environ | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", "")])}
    command = [sys.executable, "-P", "-m", "dvc", "commit", "--force", *(["--verbose"] if verbose else [])]
    done = subprocess.run(command, env=environment, capture_output=not verbose, text=True, errors="replace")
    if done.returncode:
        reason = " ".join((done.stderr or "").split())[:300]
        raise InputError(f"DVC could not record the study ({reason}); fix that, and run this again")
