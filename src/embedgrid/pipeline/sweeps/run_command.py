"""`embedgrid run`: hand the arguments to Hydra, for one job or a sweep."""

import os
import shlex
import sys
from pathlib import Path

import hydra
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from embedgrid.pipeline.cache_command import using_cache
from embedgrid.pipeline.config.loader import GROUPS, open_study, short_errors
from embedgrid.pipeline.sweeps import launchers
from embedgrid.pipeline.sweeps.job import Job
from embedgrid.pipeline.sweeps.job_names import candidate_name, settings_in
from embedgrid.pipeline.sweeps.sweep import Sweep
from embedgrid.runtime.errors import InputError

_SWEEP_FLAGS = ("-m", "--multirun")


def run(arguments: list[str]) -> int:
    """Return the exit status."""
    _, conf = open_study()
    for key, value in settings_in(arguments).items():
        if key in GROUPS and "null" in value.split(","):
            raise InputError(f"{key}=null chooses no file; leave {key} out, or sweep over features or model instead")
    # Hydra's parser wants its flags before the overrides.
    ordered = sorted(launchers.maximising(arguments), key=lambda argument: argument not in _SWEEP_FLAGS)
    sys.argv = ["embedgrid run", *ordered]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Makes Hydra raise errors rather than print them.
    sweep = Sweep(shlex.join(["embedgrid", "run", *arguments]))
    with short_errors(), launchers.naming_extras(), sweep.supervising():
        hydra.main(str(conf), "config", version_base="1.3")(_run_one)()
    return sweep.status


def _run_one(config: DictConfig) -> None:
    hydra = HydraConfig.get()
    job, settings = Job.of(config, hydra), settings_in(hydra.overrides.task)
    name = candidate_name(job.choices, settings, [key for key in settings if not key.startswith("dataset.")])
    folder = Path(hydra.runtime.output_dir)
    with using_cache():
        if job.run(name, folder)["reused"]:
            print(f"{name} was finished already; its result comes from the cache.")

    from embedgrid.evaluation.results import Result
    from embedgrid.pipeline.sweeps import pending_runs
    from embedgrid.reporting.leaderboard import leaderboard_text

    pending_runs.note(folder)
    pending_runs.log_noted()
    print(f"\n{leaderboard_text([Result.load(folder)])}\n")
    print(f"Model:  {folder / 'model'}\nResult: {folder / 'result.json'}")
