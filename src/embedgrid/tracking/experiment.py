"""The MLflow experiment of one data set, with one run for each result."""

from __future__ import annotations

import getpass
import os
import socket
import subprocess
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from embedgrid.runtime.folders import digest
from embedgrid.tracking.ranked_view import view_tags
from embedgrid.tracking.record import DATA_TAG, FINGERPRINT_TAG, Record
from embedgrid.tracking.relocation import ARTIFACT_ROOT_TAG
from embedgrid.tracking.run_contents import complete_run, is_finished
from embedgrid.tracking.store import SqliteStore, Store

if TYPE_CHECKING:
    from mlflow import MlflowClient, entities

_OUR_RUNS = f"tags.`{FINGERPRINT_TAG}` != ''"
_WRITER_TAG = "embedgrid.writer"
_ABANDONED_AFTER_SECONDS = 3600


def chosen_name() -> str | None:
    return os.environ.get("MLFLOW_EXPERIMENT_NAME") or None


class Experiment:
    """Used only while the store is locked."""

    def __init__(self, store: Store, client: MlflowClient, example: Record) -> None:
        self._store = store
        self._client = client
        self._is_local = isinstance(store, SqliteStore)
        experiment = self._choose(example)
        self._id = experiment.experiment_id
        if experiment.lifecycle_stage != "active":
            client.restore_experiment(self._id)
        if not chosen_name():  # An experiment of the user's own keeps its looks.
            for key, value in view_tags(example.metric).items() - experiment.tags.items():
                client.set_experiment_tag(self._id, key, value)

    def update(self, records: Sequence[Record], study: Path) -> list[tuple[Record, entities.Run]]:
        origin = _origin(study)
        wanted = {record.fingerprint for record in records}
        runs = self._tidy(wanted, origin[_WRITER_TAG])
        for record in records:
            if record.fingerprint not in runs:
                tags = record.tags | origin
                runs[record.fingerprint] = self._client.create_run(self._id, tags=tags, run_name=record.name)
            complete_run(self._client, runs[record.fingerprint], record, self._is_local)
        if not self._is_local:  # Another machine may have logged the same results meanwhile.
            self._tidy((), origin[_WRITER_TAG])
        return [(record, runs[record.fingerprint]) for record in records]

    def _choose(self, example: Record) -> entities.Experiment:
        """Scores on different rows do not belong in one table. The first rows to come keep the plain name."""
        if name := chosen_name():
            return self._get_or_create(name, example)
        dataset, rows = example.data
        experiment = self._get_or_create(f"embedgrid-{dataset}", example)
        if self._rows_of(experiment) in (rows, None):
            return experiment
        return self._get_or_create(f"embedgrid-{dataset}-{rows[:8]}", example)

    def _rows_of(self, experiment: entities.Experiment) -> str | None:
        """Version 0.1 tagged only the runs."""
        from mlflow.entities import ViewType

        if DATA_TAG in experiment.tags:
            return experiment.tags[DATA_TAG]
        oldest = self._client.search_runs([experiment.experiment_id], _OUR_RUNS, ViewType.ALL, 1, ["start_time"])
        return oldest[0].data.tags.get(DATA_TAG) if oldest else None

    def _get_or_create(self, name: str, example: Record) -> entities.Experiment:
        from mlflow import MlflowException

        if experiment := self._client.get_experiment_by_name(name):
            return experiment
        tags = view_tags(example.metric) | {DATA_TAG: example.tags[DATA_TAG]}
        location = None
        if isinstance(self._store, SqliteStore):
            tags[ARTIFACT_ROOT_TAG] = self._store.artifact_root
            location = f"{self._store.artifact_root}/{digest(name)}"
        try:
            return self._client.get_experiment(self._client.create_experiment(name, location, tags))
        except MlflowException:
            if made_meanwhile := self._client.get_experiment_by_name(name):
                return made_meanwhile
            raise

    def _tidy(self, wanted: Collection[str], writer: str) -> dict[str, entities.Run]:
        """Delete twins, and runs that nobody will finish. Returns the others by fingerprint."""
        kept = {}
        for run in self._runs():
            fingerprint = run.data.tags[FINGERPRINT_TAG]
            if fingerprint not in kept and (is_finished(run) or fingerprint in wanted):
                kept[fingerprint] = run
            elif is_finished(run) or self._is_abandoned(run, writer):
                self._client.set_terminated(run.info.run_id, "KILLED")
                self._client.delete_run(run.info.run_id)
        return kept

    def _runs(self) -> list[entities.Run]:
        """Our runs, in an order on which all writers agree: of those with one fingerprint, the first is kept."""
        runs, token = [], None
        while True:
            page = self._client.search_runs([self._id], _OUR_RUNS, page_token=token)
            runs += page
            if not (token := page.token):
                return sorted(runs, key=lambda run: (not is_finished(run), run.info.start_time, run.info.run_id))

    def _is_abandoned(self, run: entities.Run, writer: str) -> bool:
        """We hold the lock, so only another study's writer can still be at work on an unfinished run."""
        is_old = time.time() - run.info.start_time / 1000 > _ABANDONED_AFTER_SECONDS
        return self._is_local or run.data.tags.get(_WRITER_TAG) == writer or is_old


def _origin(study: Path) -> dict[str, str]:
    """The user and the commit, where there are any: a container may have no user name, and an archive has no git."""
    tags = {_WRITER_TAG: digest([socket.gethostname(), str(study.resolve())])}
    with suppress(KeyError, OSError):
        tags["mlflow.user"] = getpass.getuser()
    with suppress(OSError, subprocess.CalledProcessError):
        head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=study, capture_output=True, check=True)
        tags["mlflow.source.git.commit"] = head.stdout.decode().strip()
    return tags
