"""What a local store is known to hold, so that a run with nothing new need not import MLflow."""

from collections.abc import Iterable
from contextlib import suppress

from embedgrid.runtime.folders import digest, read_json, replacing, write_json
from embedgrid.runtime.stamps import file_stamp
from embedgrid.tracking.experiment import chosen_name
from embedgrid.tracking.record import Record
from embedgrid.tracking.store import ARTIFACTS, SqliteStore, Store, has_lost_files


class Receipt:
    """It is void once anyone else has changed or moved the database. A server gives none."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._path = store.folder / ARTIFACTS / ".receipt.json"
        self._runs: dict[str, dict] = {}
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = read_json(self._path)
            if isinstance(store, SqliteStore) and saved["store"] == _stamp(store):
                self._runs = saved["runs"]

    def covers(self, records: Iterable[Record]) -> bool:
        return all(self._holds(record) for record in records)

    def add(self, record: Record, artifact_uri: str) -> None:
        self._runs[_key(record)] = {"artifact_uri": artifact_uri, "uploads": _uploads(record)}

    def save(self) -> None:
        if isinstance(self._store, SqliteStore):
            with replacing(self._path) as draft:
                write_json(draft, {"store": _stamp(self._store), "runs": self._runs})

    def _holds(self, record: Record) -> bool:
        run = self._runs.get(_key(record))
        if run is None or has_lost_files(run["artifact_uri"]):
            return False
        return _uploads(record).items() <= run["uploads"].items()


def _stamp(store: SqliteStore) -> str:
    files = [store.database, store.database.with_name(f"{store.database.name}-wal")]
    return digest([store.database.as_uri(), *(file_stamp(path) for path in files if path.exists())])


def _key(record: Record) -> str:
    return digest([chosen_name(), record.data, record.fingerprint])


def _uploads(record: Record) -> dict[str, str]:
    return {upload.tag: upload.value for upload in record.uploads}
