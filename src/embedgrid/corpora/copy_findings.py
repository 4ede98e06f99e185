"""What the data check says of copies, groups and time: the ways in which rows depend on each other."""

import polars as pl

from embedgrid.corpora.findings import Finding, finding, is_blank
from embedgrid.corpora.keys import letter_keys

_MANY_REPEATS = 5


def repeat_findings(rows: pl.DataFrame) -> list[Finding]:
    written = rows.filter(~is_blank(rows["content"])).select("exact", "copy")
    distinct = written.filter(written["exact"].is_first_distinct())
    together = "" if "time" in rows else ", and stay in one fold with it"
    return [
        finding("duplicates", len(written) - len(distinct), "row(s) repeat an earlier text exactly"),
        finding(
            "near_copies",
            len(distinct) - distinct["copy"].n_unique(),
            f"text(s) repeat another but for small changes{together}",
        ),
        finding(
            "coded_templates",
            len(written.filter(pl.col("copy").n_unique().over("exact") > 1)) if len(distinct) < len(written) else 0,
            "row(s) fill a template with a code that tells the label, so their repeats are scored as separate rows",
        ),
        finding("conflicting_labels", _count_conflicts(rows), "text(s) occur with two or more different labels"),
    ]


def split_findings(rows: pl.DataFrame, is_hold_out: bool) -> list[Finding]:
    """Ties between the training and the test rows, and between the folds."""
    keys = rows.select(key for key in ("copy", "group", "owner", "time") if key in rows)
    train, test = keys.filter(~rows["is_test"]), keys.filter(rows["is_test"])
    found = []
    if "owner" in rows:
        shared = test["owner"].is_in(train["owner"].drop_nulls().implode()).sum()
        found.append(finding("shared_groups", shared, "test row(s) belong to a --group that is also in training"))
    effect = "as new texts will if they repeat as often" if "time" in rows else "which flatters the test score"
    overlap = test["copy"].is_in(train["copy"].implode()).sum()
    found.append(finding("train_test_overlap", overlap, f"test row(s) have a copy or near-copy in training, {effect}"))
    if "time" in rows:
        return found + _time_findings(train, test)
    largest = train["group"].unique_counts().sort()[-1]
    scored = rows["copy"].filter(~is_blank(rows["content"]) & (~rows["is_test"] | is_hold_out))
    return [
        *found,
        _few_distinct_texts(scored, is_hold_out),
        finding(
            "oversized_group",
            largest if largest > max(len(train) / 5, 10) else 0,
            "training rows are tied together as copies or by --group, which makes the folds uneven",
        ),
    ]


def _time_findings(train: pl.DataFrame, test: pl.DataFrame) -> list[Finding]:
    return [
        finding(
            "older_test_rows",
            (test["time"] < train["time"].max()).sum(),
            "test row(s) are older than the newest training row, so the test score is no forecast",
        ),
        finding(
            "later_copies",
            len(train.filter(pl.col("time") > pl.col("time").min().over("group"))),
            "training row(s) repeat an older text or --group. Time alone divides the rows, so a model may be scored "
            "on them after learning from the older one, as it would be in use",
        ),
    ]


def _few_distinct_texts(copies: pl.Series, is_hold_out: bool) -> Finding:
    sizes = copies.unique_counts()
    repeated = sizes.filter(sizes >= _MANY_REPEATS)
    scores = "cross-validation and the test score show" if is_hold_out else "cross-validation shows"
    return finding(
        "few_distinct_texts",
        len(repeated) if repeated.sum() * 2 > len(copies) else 0,
        f"text(s) and their copies make up {repeated.sum():,} of {len(copies):,} rows. Copies stay together, so "
        f"{scores} only how a model does on wording that it has never seen, and not how it does when one of these "
        "texts comes again. The saved model learns from all of them",
    )


def _count_conflicts(rows: pl.DataFrame) -> int:
    """Among near-copies with the same letters only: a changed word can rightly change the label."""
    mixed = rows.select("content", "copy", "combination").filter(pl.col("combination").n_unique().over("copy") > 1)
    if mixed.is_empty():
        return 0
    alike = mixed.with_columns(letters=letter_keys(mixed["content"])).group_by("copy", "letters")
    return int((alike.agg(pl.col("combination").n_unique())["combination"] > 1).sum())
