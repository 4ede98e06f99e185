"""A sweep from start to end: its report, its MLflow runs, and the state of each job."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hydra.core.plugins import Plugins

from embedgrid.evaluation.results import Result, ranked
from embedgrid.pipeline.cache_command import using_cache
from embedgrid.pipeline.sweeps import pending_runs

if TYPE_CHECKING:
    from embedgrid.pipeline.sweeps.job_states import Ticket
    from embedgrid.pipeline.sweeps.supervisor import Supervisor


class Sweep:
    def __init__(self, command: str) -> None:
        self.command = command
        self.status = 0
        self._supervisor: Supervisor | None = None

    @contextmanager
    def supervising(self) -> Iterator[None]:
        """If Hydra starts a sweep in this block, supervise it, and sum it up however it ends."""
        plugins: Any = Plugins.instance()
        make_launcher = plugins.instantiate_launcher

        def supervise(hydra_context: Any, task_function: Any, config: Any) -> "Supervisor":
            from embedgrid.pipeline.sweeps.supervisor import Supervisor
            from embedgrid.pipeline.sweeps.worker import stop_worker

            self._supervisor = Supervisor(make_launcher, hydra_context, config)
            stack.enter_context(using_cache())
            stack.callback(self._show_states)
            stack.callback(stop_worker)
            return self._supervisor

        with ExitStack() as stack:
            # Every sweeper gets its launcher here. Hydra's callbacks see no batch, and cannot refuse one.
            plugins.instantiate_launcher = supervise
            stack.callback(delattr, plugins, "instantiate_launcher")
            try:
                yield
            except ValueError as error:
                if "No trials are completed" not in str(error):  # Optuna's; the jobs' states say why.
                    raise
            finally:
                done = [ticket for ticket in self._tickets() if ticket.state == "done"]
                for ticket in done:
                    pending_runs.note(Path(ticket.folder))
            if self._supervisor and done:
                _report(done, self._supervisor.folder, self.command)

    def _tickets(self) -> list["Ticket"]:
        return self._supervisor.tickets() if self._supervisor else []

    def _show_states(self) -> None:
        if not (tickets := self._tickets()):
            return
        states = [ticket.state if ticket.has_ended else "stopped" for ticket in tickets]
        width = max(len(ticket.name) for ticket in tickets)
        print()
        for ticket, state in zip(tickets, states, strict=True):
            remark = "finished already; from the cache" if ticket.reused and state == "done" else ticket.reason
            print(f"{ticket.number:>4}  {state:<7}  {ticket.name:<{width}}  {remark}".rstrip())
        counts = Counter(states)
        print("Jobs:", ", ".join(f"{count} {state}" for state, count in counts.items()), flush=True)
        self.status = int(not counts["done"] or counts["done"] + counts["skipped"] < len(tickets))


def _report(done: list["Ticket"], folder: Path, command: str) -> None:
    from embedgrid.pipeline.stages.report import report
    from embedgrid.reporting.leaderboard import leaderboard_text

    # Only results with the same rows, folds and metric can be ranked together. Repeated settings count once.
    groups: dict[tuple[str, str, str], dict[str, Result]] = defaultdict(dict)
    for ticket in done:
        result = Result.load(Path(ticket.folder))
        group = groups[ticket.corpus, result.fields["folds_fingerprint"], result.metric]
        group.setdefault(result.fields["fingerprint"], result)
    sections = [(list(results.values()), Path(corpus)) for (corpus, *_), results in groups.items()]
    report(sections, folder, [command])
    for results, _ in sections:
        pending_runs.note(ranked(results)[0].folder, folder / "report.html")
        print(f"\n{leaderboard_text(results)}")
    pending_runs.log_noted()
    print(f"\nReport: {folder / 'report.html'}")
