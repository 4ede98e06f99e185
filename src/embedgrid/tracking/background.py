"""Logging from a second process, which gets MLflow's slow start behind it while the caller trains."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from embedgrid.runtime.processes import child_process
from embedgrid.tracking.receipt import Receipt
from embedgrid.tracking.record import Attachments, Models, records_of
from embedgrid.tracking.runs import log_records, log_results
from embedgrid.tracking.store import RemoteStore, SqliteStore, configure_mlflow, empty_store, find_store, open_client

if TYPE_CHECKING:
    from embedgrid.evaluation.results import Result

# MLflow imports these if they are installed, and logs without them.
_UNUSED_LIBRARIES = ("pandas", "polars", "pyarrow", "scipy")


@contextmanager
def background_logging(study: Path) -> Iterator[BackgroundLogger]:
    """Start the process now. It is stopped when the block ends, whatever it is doing, so `wait` before that."""
    configure_mlflow()  # An error that comes back from the process imports MLflow here too.
    study = study.resolve()
    process = None
    try:
        with suppress(OSError, NotImplementedError):  # Some containers have no semaphores. `wait` then does the work.
            process = child_process(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
            process.submit(_get_ready, study)  # If this fails, so will the logging, which then says why.
        yield BackgroundLogger(process, study)
    finally:
        if process:
            process.shutdown(kill_workers=True)


class BackgroundLogger:
    def __init__(self, process: Executor | None, study: Path) -> None:
        self._process = process
        self._study = study
        self._sent: list[tuple[Callable[[], bool], Future[None] | None]] = []

    def send(
        self, results: Sequence[Result], attachments: Attachments | None = None, models: Models | None = None
    ) -> None:
        """As `log_results`, without waiting. Results can go early, and again once their report and model exist."""
        outcome = None
        with suppress(Exception):  # `wait` then tries in this process, and says what is wrong.
            records = records_of(results, attachments, models)
            if Receipt(find_store(self._study)).covers(records):
                return
            if self._process:
                outcome = self._process.submit(log_records, records, self._study)
        self._sent.append((partial(log_results, results, self._study, attachments, models), outcome))

    def wait(self) -> bool:
        """Whether MLflow took all that was sent. If not, one line on standard error says why."""
        sent, self._sent = self._sent, []
        # What the other process did not log, because it died or for any other reason, gets a second try here.
        return all(log_here() for log_here, outcome in sent if outcome is None or outcome.exception())


def _get_ready(study: Path) -> None:
    gc.disable()  # This process is short-lived.
    for name in _UNUSED_LIBRARIES:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    store = find_store(study)
    if isinstance(store, RemoteStore) and store.is_http:
        open_client(store.uri)
    elif isinstance(store, SqliteStore) and store.folder.is_dir() and not store.exists:
        with store.locked():
            store.open()
    else:  # Opening a store that has runs may migrate it, and this process can be stopped at any moment.
        open_client(SqliteStore(empty_store()).uri)
