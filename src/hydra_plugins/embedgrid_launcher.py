"""How `embedgrid run` gets between Hydra's sweeper and the chosen launcher. Hydra finds plugins only in this package.

Every Hydra program imports this file, so it imports nothing of embedgrid's.
"""

from collections.abc import Sequence
from typing import Any

from hydra.core.utils import JobReturn
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext
from omegaconf import DictConfig


class SupervisedLauncher(Launcher):
    """Hands each batch of jobs to the supervisor that the task function provides."""

    def __init__(self, **chosen_launchers_settings: Any) -> None:
        pass

    def setup(self, *, hydra_context: HydraContext, task_function: Any, config: DictConfig) -> None:
        self.supervisor = task_function.supervise(hydra_context, config)

    def launch(self, job_overrides: Sequence[Sequence[str]], initial_job_idx: int) -> Sequence[JobReturn]:
        return self.supervisor.launch(job_overrides, initial_job_idx)
