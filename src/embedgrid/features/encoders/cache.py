"""Each text's vector, kept for the user so that no text is encoded twice."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from embedgrid.runtime.folders import remove

_TABLE = "CREATE TABLE IF NOT EXISTS vectors (text BLOB PRIMARY KEY, seconds REAL, checksum BLOB, vector BLOB)"


class Encoded(NamedTuple):
    vector: np.ndarray  # float16
    seconds: float  # What encoding it cost.


class VectorCache:
    """One encoder's vectors, by a digest of the text. The texts themselves are not stored."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def read(self, texts: list[str]) -> dict[str, Encoded]:
        """The texts that are there. A damaged entry counts as missing."""
        found = {}
        with self._locked():
            try:
                with self._database() as database:
                    for text in texts:
                        query = "SELECT seconds, checksum, vector FROM vectors WHERE text = ?"
                        for seconds, checksum, vector in database.execute(query, [_text_digest(text)]):
                            if checksum == xxhash.xxh3_64_digest(vector):
                                found[text] = Encoded(np.frombuffer(vector, np.float16), seconds)
            except sqlite3.DatabaseError:
                remove(self._folder)
        return found

    def write(self, entries: dict[str, Encoded]) -> None:
        rows = [
            (_text_digest(text), seconds, xxhash.xxh3_64_digest(vector.tobytes()), vector.tobytes())
            for text, (vector, seconds) in entries.items()
        ]
        with self._locked():
            try:
                with self._database() as database:
                    database.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", rows)
            except sqlite3.OperationalError as error:  # Such as a full disk; what is stored is still good.
                raise OSError(f"cannot write to {self._folder}: {error}") from None
            except sqlite3.DatabaseError:
                remove(self._folder)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """`embedgrid cache prune` finds the folder by this lock, and may delete it between two calls."""
        from filelock import FileLock

        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder.with_name(f".{self._folder.name}.lock")):
            self._folder.mkdir(exist_ok=True)
            yield

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        with closing(sqlite3.connect(self._folder / "vectors.sqlite")) as database, database:
            database.execute(_TABLE)
            yield database


def _text_digest(text: str) -> bytes:
    return xxhash.xxh3_128_digest(text.encode())
