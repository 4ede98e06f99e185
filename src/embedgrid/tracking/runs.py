"""Bring MLflow up to date with finished results. Every step can be repeated, so the next call mends a killed one."""

from __future__ import annotations

import re
import sqlite3
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from embedgrid.runtime.secrets import without_secrets
from embedgrid.tracking.experiment import Experiment
from embedgrid.tracking.receipt import Receipt
from embedgrid.tracking.record import Attachments, Models, Record, records_of
from embedgrid.tracking.store import find_store

if TYPE_CHECKING:
    from embedgrid.evaluation.results import Result


def log_results(
    results: Sequence[Result], study: Path, attachments: Attachments | None = None, models: Models | None = None
) -> bool:
    """Give each result one run. `attachments` and `models` are keyed by a result's fingerprint.

    Returns False, after one line on standard error, if MLflow could not take them: the next call tries again.
    """
    try:
        log_records(records_of(results, attachments, models), study)
    except Exception as error:  # Stores fail in their drivers' many ways, and none is worth a finished study.
        advice = "The results are kept: fix that, then run the same command to log them."
        print(f"Not logged to MLflow: {_explain(error)}. {advice}", file=sys.stderr)
        return False
    return True


def log_records(records: Sequence[Record], study: Path) -> None:
    store = find_store(study)
    by_data = defaultdict(list)
    for record in records:
        by_data[record.data].append(record)
    with store.locked():
        receipt = Receipt(store)
        if receipt.covers(records):
            return
        client = store.open()
        for group in by_data.values():
            for record, run in Experiment(store, client, group[0]).update(group, study):
                receipt.add(record, run.info.artifact_uri)
        receipt.save()


def _explain(error: Exception) -> str:
    if type(error) is sqlite3.DatabaseError:
        return f"the database is damaged ({error}); delete mlflow.db"
    first_line = (str(error) or type(error).__name__).splitlines()[0]
    # Besides whole URLs, drivers quote a database's address, and a request's path with its query.
    return re.sub(r"(?<=//)\S*@|\?\S+", "", without_secrets(first_line))[:300].rstrip(". ")
