"""A sweep from start to end: its report, its MLflow runs, and the state of each job."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from hydra.types import HydraContext
from omegaconf import DictConfig

from embedgrid.evaluation.results import Result, ranked
from embedgrid.pipeline.cache_command import using_cache
from embedgrid.pipeline.sweeps import pending_runs
from embedgrid.pipeline.sweeps.hydra_output import clean_sweep_files

if TYPE_CHECKING:
    from embedgrid.pipeline.sweeps.job_states import JobState
    from embedgrid.pipeline.sweeps.supervisor import Supervisor


class Sweep:
    def __init__(self, command: str) -> None:
        self.command = command
        self.status = 0
        self._supervisor: Supervisor | None = None
        self._ending = ExitStack()

    def supervise(self, hydra_context: HydraContext, config: DictConfig) -> "Supervisor":
        """Our launcher calls this when Hydra starts a sweep."""
        from embedgrid.pipeline.sweeps.supervisor import Supervisor
        from embedgrid.pipeline.sweeps.worker import stop_worker

        self._supervisor = Supervisor(hydra_context, config)
        self._ending.enter_context(using_cache())
        self._ending.callback(self._show_states)
        self._ending.callback(clean_sweep_files, self._supervisor.folder)
        self._ending.callback(stop_worker)
        return self._supervisor

    @contextmanager
    def summing_up(self) -> Iterator[None]:
        """If a sweep starts in this block, sum it up however it ends."""
        with self._ending:
            try:
                yield
            except ValueError as error:
                if "No trials are completed" not in str(error):  # Optuna's; the jobs' states say why.
                    raise
            finally:
                done = [state for state in self._states() if state.status == "done"]
                for state in done:
                    pending_runs.note(Path(state.folder))
            if self._supervisor and done:
                _report(done, self._supervisor.folder, self.command)

    def _states(self) -> list["JobState"]:
        return self._supervisor.states() if self._supervisor else []

    def _show_states(self) -> None:
        if not (states := self._states()):
            return
        statuses = [state.status if state.has_ended else "stopped" for state in states]
        width = max(len(state.name) for state in states)
        print()
        for state, status in zip(states, statuses, strict=True):
            remark = "finished already; from the cache" if state.reused and status == "done" else state.reason
            print(f"{state.number:>4}  {status:<7}  {state.name:<{width}}  {remark}".rstrip())
        counts = Counter(statuses)
        print("Jobs:", ", ".join(f"{count} {status}" for status, count in counts.items()), flush=True)
        self.status = int(not counts["done"] or counts["done"] + counts["skipped"] < len(states))


def _report(done: list["JobState"], folder: Path, command: str) -> None:
    from embedgrid.evaluation.result_files import load_result
    from embedgrid.pipeline.stages.report import report, section_of
    from embedgrid.reporting.leaderboard import verdict_text

    # Only results with the same rows, folds and metric can be ranked together. Repeated settings count once.
    groups: dict[tuple[str, str, str], dict[str, Result]] = defaultdict(dict)
    for state in done:
        result = load_result(Path(state.folder))
        group = groups[state.corpus, result.folds_fingerprint, result.metric]
        group.setdefault(result.fingerprint, result)
    sections = [(list(results.values()), Path(corpus)) for (corpus, *_), results in groups.items()]
    report(sections, folder, [command])
    for results, corpus in sections:
        if best := ranked(results)[0].folder:
            pending_runs.note(best, folder / "report.html")
        print(f"\n{verdict_text(section_of(results, corpus))}")
    pending_runs.log_noted()
    print(f"\nReport: {folder / 'report.html'}")
