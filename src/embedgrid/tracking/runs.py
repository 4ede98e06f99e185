"""Bring MLflow up to date with finished results. Every step can be repeated, so the next call mends a killed one."""

from __future__ import annotations

import getpass
import re
import socket
import sqlite3
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from embedgrid.evaluation.results import Result
from embedgrid.runtime.folders import digest
from embedgrid.tracking.mlflow_model import model_files
from embedgrid.tracking.record import FINGERPRINT_TAG, MODEL_TAG, UPLOAD_TAG, Record
from embedgrid.tracking.store import ARTIFACT_ROOT_TAG, RemoteStore, SqliteStore, find_store

if TYPE_CHECKING:
    from mlflow.entities import Run

_WRITER_TAG = "embedgrid.writer"
_ABANDONED_AFTER_SECONDS = 3600


def log_results(
    results: Sequence[Result],
    study: Path,
    attachments: Mapping[str, Sequence[Path]] | None = None,
    models: Mapping[str, Path] | None = None,
) -> bool:
    """Give each result one run. `attachments` and `models` are keyed by a result's fingerprint.

    Returns False, after one line on standard error, if MLflow could not take them: the next call tries again.
    """
    experiments: dict[str, dict[str, Record]] = defaultdict(dict)
    for result in results:
        fingerprint = result.fields["fingerprint"]
        record = Record(result, list((attachments or {}).get(fingerprint, ())), (models or {}).get(fingerprint))
        experiments[record.experiment][fingerprint] = record
    try:
        store = find_store(study)
        with store.locked():
            for name, records in experiments.items():
                if not (isinstance(store, SqliteStore) and _is_up_to_date(store, name, records)):
                    _Experiment(store, next(iter(records.values())), study).update(records)
    except Exception as error:  # Stores fail in their drivers' many ways, and none is worth a finished study.
        print(f"Not logged to MLflow: {_explain(error)}. The results are kept, and logged next time.", file=sys.stderr)
        return False
    return True


def _is_up_to_date(store: SqliteStore, experiment: str, records: Mapping[str, Record]) -> bool:
    runs = store.query(
        "SELECT mark.value, status, artifact_uri, tags.key, tags.value FROM runs "
        "JOIN experiments USING (experiment_id) JOIN tags USING (run_uuid) JOIN tags AS mark USING (run_uuid) "
        "WHERE experiments.name = ? AND mark.key = ? AND runs.lifecycle_stage = 'active'",
        experiment,
        FINGERPRINT_TAG,
    )
    wanted = {(key, *tag) for key, record in records.items() for tag in [(FINGERPRINT_TAG, key), *record.uploads]}
    return (
        wanted <= {(fingerprint, key, value) for fingerprint, _, _, key, value in runs}
        and all(status == "FINISHED" for _, status, *_ in runs)
        and not any(map(_has_lost_files, {uri for fingerprint, _, uri, *_ in runs if fingerprint in records}))
    )


class _Experiment:
    """One data set's runs. Used only while the store is locked."""

    def __init__(self, store: SqliteStore | RemoteStore, example: Record, study: Path) -> None:
        self.store = store
        self.client = store.client()
        self.id = self._open(example.experiment, example.experiment_tags())
        self.writer = digest([socket.gethostname(), str(study.resolve())])
        self.origin = _origin(study) | {_WRITER_TAG: self.writer}

    def update(self, records: Mapping[str, Record]) -> None:
        runs = {run.data.tags[FINGERPRINT_TAG]: run for run in reversed(self._runs())}
        for fingerprint, record in records.items():
            run = runs.get(fingerprint) or self.client.create_run(
                self.id, tags=record.tags() | self.origin, run_name=record.result.name
            )
            self._complete(run, record)
        self._discard_leftovers()

    def _open(self, name: str, tags: dict[str, str]) -> str:
        from mlflow import MlflowException

        experiment = self.client.get_experiment_by_name(name)
        if experiment is not None:
            if experiment.lifecycle_stage != "active":
                self.client.restore_experiment(experiment.experiment_id)
            return experiment.experiment_id
        location = None
        if isinstance(self.store, SqliteStore):
            tags[ARTIFACT_ROOT_TAG] = self.store.artifact_root
            location = f"{self.store.artifact_root}/{digest(name)}"
        try:
            return self.client.create_experiment(name, location, tags)
        except MlflowException:
            if (made_meanwhile := self.client.get_experiment_by_name(name)) is None:
                raise
            return made_meanwhile.experiment_id

    def _runs(self) -> list[Run]:
        """Our runs, in an order on which all writers agree: of those with one fingerprint, the first is kept."""
        runs, token = [], None
        while True:
            page = self.client.search_runs([self.id], f"tags.`{FINGERPRINT_TAG}` != ''", page_token=token)
            runs += page
            if not (token := page.token):
                return sorted(runs, key=lambda run: (not _is_finished(run), run.info.start_time, run.info.run_id))

    def _complete(self, run: Run, record: Record) -> None:
        run_id = run.info.run_id
        if _is_finished(run) and isinstance(self.store, SqliteStore) and _has_lost_files(run.info.artifact_uri):
            run = self._reopen(run)
        if not _is_finished(run):
            self._log_result(run, record)
        for (key, value), path in record.uploads.items():
            if run.data.tags.get(key) != value:
                if key == MODEL_TAG:
                    self._log_model(run_id, path, record)
                else:
                    self.client.log_artifact(run_id, str(path))
                self.client.set_tag(run_id, key, value)
        if not _is_finished(run):
            self.client.set_terminated(run_id)

    def _reopen(self, run: Run) -> Run:
        for key in run.data.tags:
            if key.startswith(UPLOAD_TAG):
                self.client.delete_tag(run.info.run_id, key)
        self.client.update_run(run.info.run_id, status="RUNNING")
        return self.client.get_run(run.info.run_id)

    def _log_result(self, run: Run, record: Record) -> None:
        from mlflow.entities import Metric, Param

        # With the run's own start as their time, values that are logged again are stored once.
        metrics = [
            Metric(key, value, run.info.start_time, step)
            for key, values in record.metrics().items()
            if len(values) > 1 or key not in run.data.metrics  # A result that was made again has other timings.
            for step, value in enumerate(values, start=1)
        ]
        parameters = [Param(key, value) for key, value in record.parameters().items() if key not in run.data.params]
        self.client.log_batch(run.info.run_id, metrics, parameters, synchronous=True)
        self.client.log_dict(run.info.run_id, record.result.fields["config"], "config.json")
        self.client.log_artifact(run.info.run_id, str(record.result.folder / "result.json"))

    def _log_model(self, run_id: str, folder: Path, record: Record) -> None:
        from mlflow.entities import LoggedModelOutput

        begun = self.client.search_logged_models([self.id], f"source_run_id = '{run_id}' AND name = 'model'")
        tags = {"candidate": record.result.name}
        model_id = (begun[0] if begun else self.client.create_logged_model(self.id, "model", run_id, tags)).model_id
        for path in model_files(folder):
            self.client.log_model_artifact(model_id, str(path))
        self.client.finalize_logged_model(model_id, "READY")
        if not self.client.get_run(run_id).outputs.model_outputs:
            self.client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])

    def _discard_leftovers(self) -> None:
        """Delete runs that nobody will finish, and twins that two machines logged at the same moment."""
        kept = set()
        for run in self._runs():
            fingerprint = run.data.tags[FINGERPRINT_TAG]
            if _is_finished(run) and fingerprint not in kept:
                kept.add(fingerprint)
            elif _is_finished(run) or self._is_abandoned(run):
                self.client.set_terminated(run.info.run_id, "KILLED")
                self.client.delete_run(run.info.run_id)

    def _is_abandoned(self, run: Run) -> bool:
        """We hold the lock, so only another study's writer can still be at work on an unfinished run."""
        return (
            isinstance(self.store, SqliteStore)
            or run.data.tags.get(_WRITER_TAG) == self.writer
            or time.time() - run.info.start_time / 1000 > _ABANDONED_AFTER_SECONDS
        )


def _is_finished(run: Run) -> bool:
    return run.info.status == "FINISHED"


def _has_lost_files(artifact_uri: str) -> bool:
    address = urlsplit(artifact_uri)
    return address.scheme == "file" and not Path(url2pathname(address.path)).is_dir()


def _origin(study: Path) -> dict[str, str]:
    """The user and the commit, where there are any: a container may have no user name, and an archive has no git."""
    tags = {}
    with suppress(KeyError, OSError):
        tags["mlflow.user"] = getpass.getuser()
    with suppress(OSError, subprocess.CalledProcessError):
        head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=study, capture_output=True, check=True)
        tags["mlflow.source.git.commit"] = head.stdout.decode().strip()
    return tags


def _explain(error: Exception) -> str:
    if type(error) is sqlite3.DatabaseError:
        return f"the database is damaged ({error}); delete mlflow.db, and it is refilled"
    first_line = (str(error) or type(error).__name__).splitlines()[0]
    return re.sub(r"//\S*@", "//", first_line)[:300].rstrip(". ")  # An address may hold a password.
