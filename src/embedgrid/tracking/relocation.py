"""Point a moved or copied store at the artifacts beside it.

This is our only SQL: MLflow stores absolute artifact paths, and has no call that changes them.
"""

import sqlite3
from contextlib import closing
from pathlib import Path

ARTIFACT_ROOT_TAG = "embedgrid.artifact_root"

_ARTIFACT_COLUMNS = [
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
]


def relocate(database: Path, artifact_root: str) -> None:
    """Each of our experiments has a tag that says where its artifacts were. Nothing is written if they still are."""
    names = {"tag": ARTIFACT_ROOT_TAG, "new": artifact_root}
    with closing(sqlite3.connect(database, timeout=20)) as connection, connection:
        moved = "SELECT DISTINCT value FROM experiment_tags WHERE key = :tag AND value != :new"
        for (old,) in connection.execute(moved, names).fetchall():
            for table, column in _ARTIFACT_COLUMNS:
                connection.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE instr({column}, :old || '/') = 1",
                    names | {"old": old},
                )
            connection.execute("UPDATE experiment_tags SET value = :new WHERE key = :tag", names)
