"""`embedgrid run`: hand the arguments to Hydra, then sum up its jobs."""

import os
import shlex
import sys
from pathlib import Path
from typing import Any, ClassVar

import hydra
from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from embedgrid.pipeline.composing import open_study, short_errors
from embedgrid.pipeline.job import STATE, job
from embedgrid.runtime.folders import read_json


class JobFolders(Callback):
    """Notes where Hydra puts this run's jobs. conf/runs.yaml installs it."""

    single: ClassVar[Path | None] = None
    sweep: ClassVar[Path | None] = None

    def on_run_start(self, config: DictConfig, **_: Any) -> None:
        JobFolders.single = Path(config.hydra.run.dir)

    def on_multirun_start(self, config: DictConfig, **_: Any) -> None:
        JobFolders.sweep = Path(config.hydra.sweep.dir)


def run(arguments: list[str]) -> int:
    """Return the exit status."""
    _, conf = open_study()
    JobFolders.single = JobFolders.sweep = None
    # Hydra's parser wants its flags before the overrides.
    sys.argv = ["embedgrid run", *sorted(arguments, key=lambda argument: argument not in ("-m", "--multirun"))]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Makes Hydra raise errors rather than print them.
    with short_errors():
        hydra.main(str(conf), "config", version_base="1.3")(job)()
    if JobFolders.sweep:
        return _sum_up_sweep(JobFolders.sweep, shlex.join(["embedgrid", "run", *arguments]))
    if JobFolders.single:
        _sum_up_job(JobFolders.single)
    return 0


def _sum_up_job(folder: Path) -> None:
    from embedgrid.evaluation.results import Result
    from embedgrid.pipeline.publishing import track
    from embedgrid.reporting.leaderboard import leaderboard_text

    result = Result.load(folder)
    track([result], {result.fields["fingerprint"]: list(folder.glob("*.png"))}, {})
    print(f"\n{leaderboard_text([result])}\n\nModel:  {folder / 'model'}\nResult: {folder / 'result.json'}")


def _sum_up_sweep(folder: Path, command: str) -> int:
    from embedgrid.evaluation.results import Result, ranked
    from embedgrid.pipeline.publishing import track
    from embedgrid.pipeline.summarising import report
    from embedgrid.reporting.leaderboard import leaderboard_text

    paths = sorted(folder.rglob(STATE), key=lambda path: (len(str(path)), path))
    states = {path.parent: read_json(path) for path in paths}
    groups: dict[str, tuple[dict[str, Result], Path]] = {}
    for job_folder, state in states.items():
        if state["state"] == "done":
            result = Result.load(job_folder)
            key = result.fields["folds_fingerprint"] + result.fields["metric"]
            groups.setdefault(key, ({}, Path(state["corpus"])))[0][result.fields["fingerprint"]] = result
    sections = [(list(results.values()), corpus) for results, corpus in groups.values()]
    if sections:
        report(sections, folder, [command])
        pages = {ranked(results)[0].fields["fingerprint"]: [folder / "report.html"] for results, _ in sections}
        track([result for results, _ in sections for result in results], pages, {})
        print(
            "",
            *(leaderboard_text(results) for results, _ in sections),
            f"Report: {folder / 'report.html'}\n",
            sep="\n\n",
        )
    for job_folder, state in states.items():
        print(f"{job_folder.name:>4}  {state['state']:<7}  {state['candidate']}  {state.get('reason', '')}".rstrip())
    return int(not sections or any(state["state"] == "failed" for state in states.values()))
