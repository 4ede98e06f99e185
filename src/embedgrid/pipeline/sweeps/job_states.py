"""A sweep's job as a file: the sweep writes it, and the machine that gets the job fills in how it ended."""

import socket
import sys
import traceback
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from filelock import FileLock
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from embedgrid.pipeline.sweeps.hydra_output import save_settings
from embedgrid.pipeline.sweeps.job import Job
from embedgrid.pipeline.sweeps.worker import in_worker
from embedgrid.runtime.errors import InputError, UnsuitedError
from embedgrid.runtime.folders import read_json, replacing, write_json
from embedgrid.runtime.secrets import without_secrets
from embedgrid.runtime.threads import thread_count


@dataclass(frozen=True)
class JobState:
    number: int
    name: str = ""
    status: str = "waiting"  # Then running; then done, skipped or failed.
    reason: str = ""
    threads: int | None = None  # None leaves the share to the machine that runs the job.
    library: str | None = None
    folder: str = ""
    corpus: str = ""
    score: float | None = None
    reused: bool = False

    @property
    def has_ended(self) -> bool:
        return self.status not in ("waiting", "running")

    @classmethod
    def load(cls, sweep: Path, number: int) -> Self:
        return cls(**read_json(_path(sweep, number)))

    def save(self, sweep: Path) -> None:
        with replacing(_path(sweep, self.number)) as draft:
            write_json(draft, asdict(self))


def failure(error: Exception) -> dict[str, Any]:
    """The state's fields for a job that raised `error`."""
    reason = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    status = "skipped" if isinstance(error, UnsuitedError) else "failed"
    return {"status": status, "reason": " ".join(without_secrets(reason).split())}


def unshared(machine: str, folder: Path) -> InputError:
    return InputError(f"{machine} does not share {folder}; put the study on storage that all nodes mount at one path")


def work_on_job(study: Path, sweep: Path, config: DictConfig) -> dict[str, Any] | None:
    """What a launcher calls for each job, on whichever machine it chooses. Returns a failure that it could not save."""
    try:
        _work(study, sweep, config)
    except Exception as error:
        return failure(error)
    return None


def _work(study: Path, sweep: Path, config: DictConfig) -> None:
    hydra = HydraConfig.get()
    path = _path(sweep, hydra.job.num)
    if not path.is_file():
        raise unshared(f"the node {socket.gethostname()}", sweep)
    with FileLock(path.with_suffix(".lock")):  # A job that was launched again may find its first copy still at work.
        state = JobState.load(sweep, hydra.job.num)
        if state.has_ended:
            return
        folder = sweep / str(hydra.sweep.subdir)
        threads = state.threads or thread_count()
        state = replace(state, status="running", folder=str(folder), threads=threads)
        state.save(sweep)
        save_settings(config, hydra)
        work = partial(_attempt, Job.of(config, hydra), state.name, folder)
        try:
            ending = in_worker(work, study, threads, state.library)
        except InputError as error:
            ending = failure(error)
        replace(state, **ending).save(sweep)


def _attempt(job: Job, name: str, folder: Path) -> dict[str, Any]:
    try:
        return {"status": "done", **job.run(name, folder)}
    except Exception as error:
        if not isinstance(error, InputError | OSError):
            print(without_secrets(traceback.format_exc()), end="", file=sys.stderr)
        return failure(error)


def _path(sweep: Path, number: int) -> Path:
    return sweep / ".jobs" / f"{number}.json"
