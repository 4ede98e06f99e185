"""Stands between Hydra's sweeper and its launcher: checks jobs before they start, and keeps failures apart."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from hydra.core.utils import JobReturn, JobStatus
from hydra.types import HydraContext
from omegaconf import DictConfig

from embedgrid.pipeline.sweeps import launchers
from embedgrid.pipeline.sweeps.hydra_output import clean_sweep_files
from embedgrid.pipeline.sweeps.job import Job
from embedgrid.pipeline.sweeps.job_names import candidate_name, settings_in
from embedgrid.pipeline.sweeps.job_states import JobState, failure, unshared, work_on_job
from embedgrid.runtime.errors import InputError

Batch = Sequence[Sequence[str]]


class Supervisor:
    def __init__(self, hydra_context: HydraContext, config: DictConfig) -> None:
        launchers.prepare(config.hydra)
        self.config, self.loader = config, hydra_context.config_loader
        self.folder = Path(config.hydra.sweep.dir).absolute()
        self.is_search = config.hydra.runtime.choices["hydra/sweeper"] != "basic"
        self.jobs = 0
        self._names: Counter[tuple[str, str]] = Counter()
        task = partial(work_on_job, Path.cwd(), self.folder)
        self.launcher = launchers.chosen_launcher(hydra_context, task, config)

    def launch(self, job_overrides: Batch, initial_job_idx: int) -> list[JobReturn]:
        """A job that did not finish returns None, which Optuna records as a failed trial."""
        clean_sweep_files(self.folder)
        states = self._first_states(job_overrides, initial_job_idx)
        if not self.jobs:
            self._refuse_if_hopeless(states)
        for state in states:
            state.save(self.folder)
        self.jobs += len(states)
        self._launch(job_overrides, initial_job_idx)
        return [_returning(JobState.load(self.folder, state.number).score) for state in states]

    def states(self) -> list[JobState]:
        return [JobState.load(self.folder, number) for number in range(self.jobs)]

    def _first_states(self, batch: Batch, first: int) -> list[JobState]:
        configs = [self.loader.load_sweep_config(self.config, list(overrides)) for overrides in batch]
        jobs = [Job.of(config, config.hydra) for config in configs]
        checks = [self._check(job) for job in jobs]
        threads = launchers.threads_per_job(self.config.hydra, sum("status" not in check for check in checks))
        names = self._name(jobs, batch, first)
        return [JobState(first + i, names[i], threads=threads, **check) for i, check in enumerate(checks)]

    def _check(self, job: Job) -> dict[str, Any]:
        if job.config["device"] == "cuda" and launchers.threads_per_job(self.config.hydra, 1) is None:
            job = replace(job, config=job.config | {"device": "auto"})  # A cluster's GPUs are on other machines.
        try:
            job.specs()
        except (InputError, OSError) as error:
            return failure(error)
        return {"library": job.library()}

    def _name(self, jobs: list[Job], batch: Batch, first: int) -> list[str]:
        """By the settings that tell the jobs apart, or else by number."""
        settings = [settings_in(overrides) for overrides in batch]
        swept = {key for key in settings[0] if len({each.get(key) for each in settings}) > 1 and not self.is_search}
        keys = [
            (job.choices["dataset"], candidate_name(job.choices, each, swept))
            for job, each in zip(jobs, settings, strict=True)
        ]
        self._names.update(keys)
        return [
            f"{key[1]} #{number}" if self.is_search or self._names[key] > 1 else key[1]
            for number, key in enumerate(keys, first)
        ]

    def _refuse_if_hopeless(self, states: list[JobState]) -> None:
        if not all(state.has_ended for state in states):
            return
        reasons = [state.reason for state in sorted(states, key=lambda state: state.status != "failed")]
        # With more jobs to come, only a fault in the settings that they all share is final.
        has_more = self.is_search or self.config.hydra.sweeper.max_batch_size
        if not has_more or self._check(Job.of(self.config, self.config.hydra)).get("reason") in reasons:
            raise InputError(reasons[0])

    def _launch(self, batch: Batch, first: int) -> None:
        numbers = range(first, first + len(batch))
        try:
            returns = self.launcher.launch(batch, initial_job_idx=first)
        except Exception as error:  # Each engine has its own errors, and gives up the whole batch with them.
            states = [JobState.load(self.folder, number) for number in numbers]
            if not first and not any(state.folder for state in states):
                raise self._explain_no_start(error) from None
            if len(batch) == 1:
                return self._settle(first, failure(error))
            for state, overrides in zip(states, batch, strict=True):
                if not JobState.load(self.folder, state.number).has_ended:
                    self._launch([overrides], state.number)
            return
        for number, returned in zip(numbers, returns, strict=True):
            self._settle(number, returned.return_value)

    def _explain_no_start(self, error: Exception) -> InputError:
        cause = getattr(error, "cause", None)  # What Ray's task raised: Hydra makes a job's folder before it calls us.
        if isinstance(cause, OSError):
            return unshared(f"a node ({cause.strerror})", self.folder)
        return InputError(f"the launcher could not start any job: {failure(error)['reason'][-300:]}")

    def _settle(self, number: int, unsaved_failure: dict[str, Any] | None) -> None:
        """Record the failures that a job could not write down itself."""
        state = JobState.load(self.folder, number)
        if state.status == "done" and not Path(state.corpus).is_dir():
            replace(state, score=None, **failure(unshared("its node", Path.cwd()))).save(self.folder)
        elif unsaved_failure and not state.has_ended:
            replace(state, **unsaved_failure).save(self.folder)


def _returning(score: float | None) -> JobReturn:
    returned = JobReturn(status=JobStatus.COMPLETED)
    returned.return_value = score
    return returned
