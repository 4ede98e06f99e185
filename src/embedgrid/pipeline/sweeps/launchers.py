"""What Hydra's launchers and sweepers need from us: extras, defaults, and a share of the cores."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from hydra.core.plugins import Plugins
from hydra.errors import MissingConfigException
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, RunMode, TaskFunction
from omegaconf import DictConfig, OmegaConf

from embedgrid.runtime.errors import InputError
from embedgrid.runtime.threads import thread_count

# With this override, a sweeper gets our launcher in place of the chosen one.
SUPERVISED = "hydra.launcher._target_=hydra_plugins.embedgrid_launcher.SupervisedLauncher"

_EXTRAS = {
    "hydra/launcher/ray": "ray",
    "hydra/launcher/submitit_local": "slurm",
    "hydra/launcher/submitit_slurm": "slurm",
    "hydra/sweeper/optuna": "optuna",
}


@contextmanager
def naming_extras() -> Iterator[None]:
    try:
        yield
    except MissingConfigException as error:
        if extra := _EXTRAS.get(str(error.missing_cfg_file)):
            raise InputError(
                f"{error.missing_cfg_file} needs an extra: in the checkout, pip install '.[{extra}]'"
            ) from None
        raise


def maximising(arguments: list[str]) -> list[str]:
    """Optuna would otherwise search for the worst CV score."""
    if "hydra/sweeper=optuna" not in arguments:
        return arguments
    place = arguments.index("hydra/sweeper=optuna")
    return [*arguments[:place], "hydra.sweeper.direction=maximize", *arguments[place:]]


def prepare(hydra: DictConfig) -> None:
    """Check the engines' settings, and fill in those whose defaults would not work."""
    if "minimize" in str(hydra.sweeper.get("direction")):
        raise InputError("a higher CV score is better; set hydra.sweeper.direction=maximize")
    if _launcher(hydra) == "ray":
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        # The plugin would give a size, and Ray refuses to join a cluster with one.
        hydra.launcher.ray.init = {"object_store_memory": None, "include_dashboard": False, **hydra.launcher.ray.init}


def chosen_launcher(hydra_context: HydraContext, task: TaskFunction, config: DictConfig) -> Launcher:
    """The launcher that Hydra would have made without `SUPERVISED`."""
    hydra = config.hydra
    overrides: Any = OmegaConf.to_container(hydra.overrides)
    overrides["hydra"].remove(SUPERVISED)
    hydra.overrides.hydra = overrides["hydra"]
    chosen = hydra_context.config_loader.load_configuration(
        hydra.job.config_name, overrides["hydra"] + overrides["task"], RunMode.MULTIRUN
    )
    hydra.launcher["_target_"] = chosen.hydra.launcher["_target_"]
    return Plugins.instance().instantiate_launcher(hydra_context, task, config)


def threads_per_job(hydra: DictConfig, jobs: int) -> int | None:
    """None where a cluster decides."""
    cores = thread_count()
    if _launcher(hydra) == "joblib":
        wanted = hydra.launcher.n_jobs
        if wanted == 0:
            raise InputError("hydra.launcher.n_jobs is 0; use 1 or more, or -1 for one job on each core")
        at_once = wanted if wanted > 0 else cores + 1 + wanted
    elif _launcher(hydra) in ("basic", "submitit_local"):
        at_once = 1 if _launcher(hydra) == "basic" else jobs
    else:
        return None
    return max(1, cores // max(1, min(at_once, jobs)))


def _launcher(hydra: DictConfig) -> str:
    return hydra.runtime.choices["hydra/launcher"]
