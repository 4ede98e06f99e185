"""`embedgrid run`: hand the arguments to Hydra, for one job or a sweep."""

import os
import re
import shlex
import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from embedgrid.pipeline.cache_command import using_cache
from embedgrid.pipeline.config.loader import GROUPS, open_study, short_errors
from embedgrid.pipeline.sweeps import launchers
from embedgrid.pipeline.sweeps.hydra_output import NO_SETTINGS_FOLDER, hiding_secrets, save_settings
from embedgrid.pipeline.sweeps.job import Job
from embedgrid.pipeline.sweeps.job_names import candidate_name, settings_in
from embedgrid.pipeline.sweeps.sweep import Sweep
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.secrets import without_secrets

_OVERRIDE = re.compile(r"~|[^-].*=")


def run(arguments: list[str]) -> int:
    """Return the exit status."""
    _, conf = open_study()
    for key, value in settings_in(arguments).items():
        if key in GROUPS and "null" in value.split(","):
            raise InputError(f"{key}=null chooses no file; leave {key} out, or sweep over features or model instead")
    sys.argv = ["embedgrid run", *_for_hydra(arguments)]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Makes Hydra raise errors rather than print them.
    sweep = Sweep(shlex.join(["embedgrid", "run", *without_secrets(arguments)]))
    with hiding_secrets(arguments), short_errors(), launchers.naming_extras(), sweep.summing_up():
        task = _Task(sweep)
        hydra.main(str(conf), "config", version_base="1.3")(task)()
        if task.error:
            raise task.error
    return sweep.status


class _Task:
    """Hydra calls this for a single job. For a sweep, it hands this to our launcher, which calls `supervise`."""

    def __init__(self, sweep: Sweep) -> None:
        self.supervise = sweep.supervise
        self.error: Exception | None = None

    def __call__(self, config: DictConfig) -> None:
        try:
            _run_one(config)
        except Exception as error:  # Hydra would print the overrides with it, and they may hold a password.
            self.error = error


def _for_hydra(arguments: list[str]) -> list[str]:
    """Hydra's parser wants all overrides in a row."""
    arguments = launchers.maximising(arguments)
    ours = [launchers.SUPERVISED, NO_SETTINGS_FOLDER]
    overrides = [argument for argument in arguments if _OVERRIDE.match(argument)]
    return [*ours, *overrides, *(argument for argument in arguments if argument not in overrides)]


def _run_one(config: DictConfig) -> None:
    hydra = HydraConfig.get()
    job, settings = Job.of(config, hydra), settings_in(hydra.overrides.task)
    name = candidate_name(job.choices, settings, [key for key in settings if not key.startswith("dataset.")])
    folder = Path(hydra.runtime.output_dir)
    save_settings(config, hydra)
    with using_cache():
        outcome = job.run(name, folder)
        if outcome["reused"]:
            print(f"{name} was finished already; its result comes from the cache.")

    from embedgrid.evaluation.result_files import load_result
    from embedgrid.pipeline.stages.report import section_of
    from embedgrid.pipeline.sweeps import pending_runs
    from embedgrid.reporting.leaderboard import verdict_text

    pending_runs.note(folder)
    pending_runs.log_noted()
    section = section_of([load_result(folder)], Path(outcome["corpus"]))
    print(f"\n{verdict_text(section)}\n")
    print(f"Model:  {folder / 'model'}\nResult: {folder / 'result.json'}")
