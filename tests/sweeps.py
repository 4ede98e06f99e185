"""Running `embedgrid run` on a tiny study, and reading what it left behind."""

import json
import re
import sqlite3
from contextlib import closing

from studies import run

# Four quick jobs that share their corpus, folds and tokens.
GRID = ("features=counts,tfidf", "model=naive_bayes,svm")


def sweep(study, *overrides, **options):
    return run(study, "embedgrid", "run", "-m", *overrides, **options)


def states(output):
    """Each line of the closing table as (state, name, remark)."""
    return re.findall(r"^ +\d+  (done|failed|skipped|stopped) +(\S+(?: \S+)*) *(.*)$", output, re.MULTILINE)


def last_sweep(study):
    return max(study.glob("multirun/*/*"))


def outcomes(study):
    """The last sweep's results by candidate, without their timings."""
    results = [json.loads(path.read_bytes()) for path in last_sweep(study).glob("*/result.json")]
    return {r["candidate"]: (r["fold_scores"], r["test_accuracy"], r["test_macro_f1"]) for r in results}


def logged(study):
    """The name and status of each run in the study's own MLflow store."""
    with closing(sqlite3.connect(study / "mlflow.db")) as database:
        return sorted(database.execute("SELECT name, status FROM runs WHERE lifecycle_stage = 'active'"))
