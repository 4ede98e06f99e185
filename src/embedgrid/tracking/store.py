"""Where a study's MLflow runs live, and how that place is created, locked and found again after a move."""

from __future__ import annotations

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from embedgrid.runtime.folders import build_once, replacing, user_cache

if TYPE_CHECKING:
    from mlflow import MlflowClient

DATABASE = "mlflow.db"
ARTIFACTS = "mlartifacts"
ARTIFACT_ROOT_TAG = "embedgrid.artifact_root"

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
_ARTIFACT_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]
_SECONDS_TO_ANSWER = 3


def configure_mlflow() -> None:
    """Call before importing MLflow, which starts its telemetry on import. The user's own settings stand."""
    for name, value in _MLFLOW_DEFAULTS.items():
        os.environ.setdefault(name, value)


def find_store(study: Path) -> SqliteStore | RemoteStore:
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
    study: Path

    @property
    def is_http(self) -> bool:
        return self.uri.startswith(("http://", "https://"))

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.is_http:
            self._knock()  # Before the lock, so that a sweep's jobs do not wait out each other's timeouts.
        with _lock(self.study):
            yield

    def client(self) -> MlflowClient:
        return _client(self.uri)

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

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Be the only writer of a store that exists and knows where its artifacts are."""
        with _lock(self.database.parent):
            if not self.exists:
                self._create()
            self._follow_move()
            yield

    def client(self) -> MlflowClient:
        return _client(self.uri)

    def query(self, statement: str, *values: object) -> list[tuple]:
        """Read without MLflow, which takes two seconds to import and connect."""
        with _transaction(self.database) as connection:
            return connection.execute(statement, values).fetchall()

    def _create(self) -> None:
        """Copy an empty store into place: MLflow's migrations are slow, and ruin a store if they are interrupted."""
        from importlib.metadata import version

        empty = build_once(user_cache() / "mlflow" / version("mlflow"), _migrate_empty_store)
        # SQLite would play a deleted database's journal back into the new one.
        self.database.with_name(f"{self.database.name}-journal").unlink(missing_ok=True)
        with replacing(self.database) as draft:
            shutil.copyfile(empty / DATABASE, draft)
            with _transaction(draft) as connection:
                connection.execute("UPDATE experiments SET artifact_location = ?", [f"{self.artifact_root}/0"])

    def _follow_move(self) -> None:
        """MLflow stores absolute artifact paths, and has no call that changes them."""
        with _transaction(self.database) as connection:
            names = {"tag": ARTIFACT_ROOT_TAG, "new": self.artifact_root}
            moved = "SELECT DISTINCT value FROM experiment_tags WHERE key = :tag AND value != :new"
            for (old,) in connection.execute(moved, names).fetchall():
                for table, column in _ARTIFACT_COLUMNS:
                    connection.execute(
                        f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                        f"WHERE instr({column}, :old || '/') = 1",
                        names | {"old": old},
                    )
                connection.execute("UPDATE experiment_tags SET value = :new WHERE key = :tag", names)


def _lock(folder: Path) -> FileLock:
    (folder / ARTIFACTS).mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ARTIFACTS / ".lock")


@contextmanager
def _transaction(database: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(database, timeout=20)) as connection, connection:
        yield connection


def _client(uri: str) -> MlflowClient:
    configure_mlflow()
    from mlflow import MlflowClient

    return MlflowClient(uri)


def _sqlite_uri(database: Path) -> str:
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database)).render_as_string()


def _migrate_empty_store(folder: Path) -> None:
    configure_mlflow()
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    SqlAlchemyStore(_sqlite_uri(folder / DATABASE), folder.resolve().as_uri()).engine.dispose()
