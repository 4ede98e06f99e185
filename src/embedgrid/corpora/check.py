"""The data check: counts of whatever would make a score mislead."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import polars as pl

from embedgrid.corpora.findings import Finding, finding, is_blank
from embedgrid.corpora.giveaways import find_giveaways
from embedgrid.corpora.keys import letter_keys
from embedgrid.corpora.labels import TAGS
from embedgrid.corpora.roles import Column

Check = dict[str, Any]

_RARE_BELOW = 5
_CLASSES_SHOWN = 30
_MANY_REPEATS = 5
_GIVEAWAY_CLASS_ROWS = 100
_GIVEAWAY_SAMPLE_ROWS = 8000
# What UTF-8 looks like once it has been read as Windows-1252, and the mark of a lost character.
_GARBLED = ["Ã©", "Ã¨", "Ã¡", "Ã³", "Ã¤", "Ã¶", "Ã¼", "Ã±", "â€", "\ufffd"]


def check_rows(
    rows: pl.DataFrame, columns: list[Column], source: list[str], findings: list[Finding], is_hold_out: bool
) -> Check:
    """Check rows in content order that have `is_test`, and all that `grouping` adds."""
    marks = rows.with_columns(blank=is_blank(rows["content"]), garbled=rows["content"].str.contains_any(_GARBLED))
    marks = marks.drop("content", *(column.key for column in columns))
    train, test, written = marks.filter(~pl.col("is_test")), marks.filter("is_test"), marks.filter(~pl.col("blank"))
    classes = _by_label(marks.select("label", "is_test")).group_by("label")
    classes = classes.agg(train=(~pl.col("is_test")).sum(), test=pl.col("is_test").sum()).sort("label")
    rare = classes.filter(pl.col("train").is_between(1, _RARE_BELOW - 1))
    unseen = classes.filter(pl.col("train") == 0)
    distinct = written.unique("exact", keep="first")
    untested = classes.filter(pl.col("test") == 0)
    similar = _similar_labels(classes["label"])
    largest = train["group"].unique_counts().sort()[-1]
    findings = [
        *findings,
        *_shared_owners(train, test),
        _giveaways(rows),
        _few_distinct_texts(written.filter(is_hold_out | ~pl.col("is_test")), is_hold_out),
        finding("empty_texts", marks["blank"].sum(), "row(s) have an empty text, and are kept"),
        finding("garbled_texts", marks["garbled"].sum(), "text(s) look garbled by a wrong encoding"),
        finding("duplicates", len(written) - written["exact"].n_unique(), "row(s) repeat an earlier text exactly"),
        finding(
            "near_copies",
            len(distinct) - distinct["copy"].n_unique(),
            "text(s) repeat another but for small changes, and stay in one fold with it",
        ),
        finding(
            "coded_templates",
            len(written.filter(pl.col("copy").n_unique().over("exact") > 1)),
            "row(s) fill a template with a code that tells the label, so their repeats are scored as separate rows",
        ),
        finding("conflicting_labels", _count_conflicts(rows), "text(s) occur with two or more different labels"),
        finding(
            "train_test_overlap",
            test["copy"].is_in(train["copy"].implode()).sum(),
            "test row(s) have a copy or near-copy in training, which flatters the test score",
        ),
        finding(
            "similar_labels",
            len(similar),
            "labels differ only in case, spacing or a full stop, yet are separate classes",
            similar,
        ),
        finding(
            "unseen_test_labels", unseen["test"].sum(), "test row(s) have a label unseen in training", unseen["label"]
        ),
        finding(
            "untested_classes",
            len(untested),
            "class(es) have no test row, so the test score says nothing about them",
            untested["label"],
        ),
        finding("rare_classes", len(rare), f"class(es) have fewer than {_RARE_BELOW} training rows", rare["label"]),
        finding(
            "oversized_group",
            largest if largest > max(len(train) / 5, 10) else 0,
            "training rows are tied together as copies or by --group, which makes the folds uneven",
        ),
    ]
    return {
        "rows": {"train": len(train), "test": len(test)},
        "classes": classes.to_dicts(),
        "source": source,
        "findings": findings,
    }


def describe(check: Check) -> str:
    rows, classes = check["rows"], sorted(check["classes"], key=lambda entry: -entry["train"])
    table = [("class", "train", "test")]
    table += [(entry["label"][:40], f"{entry['train']:,}", f"{entry['test']:,}") for entry in classes]
    if len(classes) > _CLASSES_SHOWN:
        table[_CLASSES_SHOWN - 5 : -5] = [(f"({len(classes) - _CLASSES_SHOWN + 1} more)", "", "")]
    width = max(len(label) for label, _, _ in table)
    warnings = [f"  ! {entry['message']}" for entry in check["findings"] if entry["count"]]
    lines = [
        f"Data check: {rows['train']:,} training rows, {rows['test']:,} test rows, {len(classes):,} classes",
        *(f"  {line}" for line in check["source"]),
        *(f"    {label:<{width}} {train:>9} {test:>9}" for label, train, test in table),
        *(warnings or [f"  All {len(check['findings'])} checks found nothing."]),
    ]
    # A label must not be able to move the cursor or recolour the terminal.
    return "\n".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in line) for line in lines)


def _by_label(rows: pl.DataFrame) -> pl.DataFrame:
    """A row with tags is repeated for each of them."""
    return rows.explode("label").drop_nulls("label") if rows["label"].dtype == TAGS else rows


def _shared_owners(train: pl.DataFrame, test: pl.DataFrame) -> list[Finding]:
    if "owner" not in train:
        return []
    shared = test["owner"].is_in(train["owner"].drop_nulls().implode()).sum()
    return [finding("shared_groups", shared, "test row(s) belong to a --group that is also in training")]


def _giveaways(rows: pl.DataFrame) -> Finding:
    # Content order is a random order, so the first rows are a fair sample.
    distinct = rows.filter(pl.col("copy").is_first_distinct() & ~pl.col("is_test"))
    labelled = _by_label(distinct.select("label").with_row_index())
    per_class = min(_GIVEAWAY_CLASS_ROWS, _GIVEAWAY_SAMPLE_ROWS // max(labelled["label"].n_unique(), 1))
    sample = distinct[labelled.group_by("label").head(per_class)["index"].unique()]
    labels = [label if isinstance(label, list) else [label] for label in sample["label"].to_list()]
    found = find_giveaways(sample["content"].to_list(), labels)
    named = ", ".join(f"{word[:40]!r} means {label[:40]!r}" for _, word, label in found[:3]) + ", ..." * (
        len(found) > 3
    )
    return finding(
        "giveaway_words",
        len(found),
        f"word(s) give the label away ({named}): if new texts will lack them, remove them, or the scores are too high",
    )


def _few_distinct_texts(rows: pl.DataFrame, is_hold_out: bool) -> Finding:
    sizes = rows["copy"].unique_counts()
    repeated = sizes.filter(sizes >= _MANY_REPEATS)
    scores = "cross-validation and the test score show" if is_hold_out else "cross-validation shows"
    return finding(
        "few_distinct_texts",
        len(repeated) if repeated.sum() * 2 > len(rows) else 0,
        f"text(s) and their copies make up {repeated.sum():,} of {len(rows):,} rows. Copies stay together, so {scores} "
        "only how a model does on wording that it has never seen, and not how it does when one of these texts comes "
        "again. The saved model learns from all of them",
    )


def _count_conflicts(rows: pl.DataFrame) -> int:
    """Among near-copies with the same letters only: a changed word can rightly change the label."""
    mixed = rows.filter(pl.col("combination").n_unique().over("copy") > 1)
    alike = mixed.with_columns(letters=letter_keys(mixed["content"])).group_by("copy", "letters")
    return int((alike.agg(pl.col("combination").n_unique())["combination"] > 1).sum())


def _similar_labels(labels: Iterable[str]) -> list[str]:
    spellings = defaultdict(list)
    for label in labels:
        essence = "".join(unicodedata.normalize("NFKC", label).casefold().split())
        spellings[essence.removesuffix(".0").removesuffix(".")].append(label)
    return [label for alike in spellings.values() if len(alike) > 1 for label in alike]
