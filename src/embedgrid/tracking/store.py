"""Where a study's MLflow runs live, and how that place is created, locked and opened."""

from __future__ import annotations

import gc
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from filelock import FileLock

from embedgrid.runtime.folders import build_once, replacing, user_cache
from embedgrid.tracking.relocation import ARTIFACT_ROOT_TAG, relocate

if TYPE_CHECKING:
    from mlflow import MlflowClient

DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"

_MLFLOW_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_LOGGING_LEVEL": "CRITICAL",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    # MLflow's own settings retry a failing server for minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
    # A pooled connection would go on using a database file that has been deleted.
    "MLFLOW_SQLALCHEMYSTORE_POOLCLASS": "NullPool",
}
_DEFAULT_EXPERIMENT = "0"
_SECONDS_TO_ANSWER = 3


def configure_mlflow() -> None:
    """Call before importing MLflow, which starts its telemetry on import. The user's own settings stand."""
    for name, value in _MLFLOW_DEFAULTS.items():
        os.environ.setdefault(name, value)


def find_store(study: Path) -> Store:
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    if not uri:
        return SqliteStore(study.resolve() / DATABASE)
    if uri.startswith("sqlite:///"):
        from sqlalchemy import make_url

        return SqliteStore(Path(make_url(uri).database or DATABASE).resolve())
    return RemoteStore(uri, study.resolve())


@dataclass(frozen=True)
class RemoteStore:
    """A tracking server or a database server. Others may be writing to it, and our lock does not hold them."""

    uri: str
    folder: Path  # The study, whose jobs take turns.

    @property
    def is_http(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.is_http:
            self._knock()  # Before the lock, so that a sweep's jobs do not wait out each other's timeouts.
        with _lock(self.folder):
            yield

    def open(self) -> MlflowClient:
        return open_client(self.uri)

    def _knock(self) -> None:
        import requests

        try:
            requests.get(f"{self.uri.rstrip('/')}/health", timeout=_SECONDS_TO_ANSWER, allow_redirects=False)
        except requests.exceptions.SSLError:
            return  # It answered, and MLflow has its own settings for certificates.
        except requests.RequestException as error:
            raise ConnectionError(f"no answer from {self.uri}") from error


@dataclass(frozen=True)
class SqliteStore:
    """A database file, with its artifacts beside it."""

    database: Path

    @property
    def uri(self) -> str:
        return _sqlite_uri(self.database)

    @property
    def artifact_root(self) -> str:
        return self.database.with_name(ARTIFACTS).as_uri()

    @property
    def exists(self) -> bool:
        return self.database.is_file() and self.database.stat().st_size > 0

    @property
    def folder(self) -> Path:
        return self.database.parent

    def locked(self) -> AbstractContextManager[object]:
        return _lock(self.folder)

    def open(self) -> MlflowClient:
        """Create the store if there is none, and see that it knows where its artifacts are. Call with the lock."""
        if not self.exists:
            self._create()
        relocate(self.database, self.artifact_root)
        return open_client(self.uri)

    def _create(self) -> None:
        """Copy an empty store into place: MLflow's migrations are slow, and ruin a store if they are interrupted."""
        empty = empty_store()
        # SQLite would play a deleted database's journal back into the new one.
        self.database.with_name(f"{self.database.name}-journal").unlink(missing_ok=True)
        with replacing(self.database) as draft:
            shutil.copyfile(empty, draft)


Store = SqliteStore | RemoteStore


def empty_store() -> Path:
    """A database with MLflow's tables, made once per user and version."""
    from importlib.metadata import version

    return build_once(user_cache() / "mlflow" / f"empty-{version('mlflow')}", _migrate) / DATABASE


def local_folder(artifact_uri: str) -> Path | None:
    from urllib.request import url2pathname

    address = urlsplit(artifact_uri)
    return Path(url2pathname(address.path)) if address.scheme == "file" else None


def has_lost_files(artifact_uri: str) -> bool:
    folder = local_folder(artifact_uri)
    return folder is not None and not folder.is_dir()


def _lock(folder: Path) -> FileLock:
    (folder / ARTIFACTS).mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ARTIFACTS / ".lock")


def open_client(uri: str) -> MlflowClient:
    configure_mlflow()
    was_collecting = gc.isenabled()
    gc.disable()  # MLflow's imports make no garbage, and searching them for it takes a tenth of their time.
    try:
        from mlflow import MlflowClient

        return MlflowClient(uri)
    finally:
        if was_collecting:
            gc.enable()


def _sqlite_uri(database: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


def _migrate(folder: Path) -> None:
    from sqlalchemy import Engine, event

    def skip_disk_waits(connection: sqlite3.Connection, _: object) -> None:
        """The migrations make hundreds of commits, and an unfinished folder is thrown away in any case."""
        connection.executescript("PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY")

    event.listen(Engine, "connect", skip_disk_waits)
    try:
        client = open_client(_sqlite_uri(folder / DATABASE))
    finally:
        event.remove(Engine, "connect", skip_disk_waits)
    # MLflow's own experiment then moves with each copy, as ours do.
    artifact_root = client.get_experiment(_DEFAULT_EXPERIMENT).artifact_location.rpartition("/")[0]
    client.set_experiment_tag(_DEFAULT_EXPERIMENT, ARTIFACT_ROOT_TAG, artifact_root)
