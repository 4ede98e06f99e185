"""The data check: counts of whatever would make a score mislead."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import polars as pl

from embedgrid.corpora.column_findings import column_findings
from embedgrid.corpora.copy_findings import repeat_findings, split_findings
from embedgrid.corpora.findings import Finding, finding, is_blank
from embedgrid.corpora.giveaways import find_giveaways
from embedgrid.corpora.labels import TAGS, by_label
from embedgrid.corpora.roles import Column

Check = dict[str, Any]

_RARE_BELOW = 5
_CLASSES_SHOWN = 30
_GIVEAWAY_CLASS_ROWS = 100
_GIVEAWAY_SAMPLE_ROWS = 8000
# What UTF-8 looks like once it has been read as Windows-1252, and the mark of a lost character.
_GARBLED = ["Ã©", "Ã¨", "Ã¡", "Ã³", "Ã¤", "Ã¶", "Ã¼", "Ã±", "â€", "\ufffd"]


def check_rows(
    rows: pl.DataFrame, columns: list[Column], source: list[str], findings: list[Finding], is_hold_out: bool
) -> Check:
    """Check rows in content order that have `is_test`, and all that `grouping` adds."""
    has_tags, train = rows["label"].dtype == TAGS, rows.filter(~rows["is_test"])
    by_class = by_label(rows.select("label", "is_test")).group_by("label")
    classes = by_class.agg(train=(~pl.col("is_test")).sum(), test=pl.col("is_test").sum()).sort("label")
    garbled = rows["content"].str.contains_any(_GARBLED)
    findings = [
        *findings,
        *column_findings(train, columns),
        _giveaways(train),
        finding("empty_texts", is_blank(rows["content"]).sum(), "row(s) have an empty text, and are kept"),
        finding("garbled_texts", garbled.sum(), "text(s) look garbled by a wrong encoding"),
        *repeat_findings(rows),
        *split_findings(rows, is_hold_out),
        *_label_findings(classes, has_tags),
    ]
    if has_tags:
        message = (
            "rows have one tag each. Leave out --multi-label, give its separator, or join a text's tags in one row"
        )
        findings.append(finding("single_tags", len(train) * (train["label"].list.len() == 1).all(), message))
    return {
        "rows": {"train": len(train), "test": len(rows) - len(train)},
        "classes": classes.to_dicts(),
        "is_multi_label": has_tags,
        "source": source,
        "findings": findings,
    }


def describe(check: Check) -> str:
    rows, classes = check["rows"], sorted(check["classes"], key=lambda entry: -entry["train"])
    one, many = ("tag", "tags") if check.get("is_multi_label") else ("class", "classes")
    table = [(one, "train", "test")]
    table += [(entry["label"][:40], f"{entry['train']:,}", f"{entry['test']:,}") for entry in classes]
    if len(classes) > _CLASSES_SHOWN:
        table[_CLASSES_SHOWN - 5 : -5] = [(f"({len(classes) - _CLASSES_SHOWN + 1} more)", "", "")]
    width = max(len(label) for label, _, _ in table)
    warnings = [f"  ! {entry['message']}" for entry in check["findings"] if entry["count"]]
    lines = [
        f"Data check: {rows['train']:,} training rows, {rows['test']:,} test rows, {len(classes):,} {many}",
        *(f"  {line}" for line in check["source"]),
        *(f"    {label:<{width}} {train:>9} {test:>9}" for label, train, test in table),
        *(warnings or [f"  All {len(check['findings'])} checks found nothing."]),
    ]
    # A label must not be able to move the cursor or recolour the terminal.
    return "\n".join("".join(" " if unicodedata.category(c) == "Cc" else c for c in line) for line in lines)


def _label_findings(classes: pl.DataFrame, has_tags: bool) -> list[Finding]:
    some, many = ("tag(s)", "tags") if has_tags else ("class(es)", "classes")
    similar = _similar_labels(classes["label"])
    unseen = classes.filter(classes["train"] == 0)
    untested = classes["label"].filter(classes["test"] == 0)
    rare = classes["label"].filter((classes["train"] > 0) & (classes["train"] < _RARE_BELOW))
    return [
        finding(
            "similar_labels",
            len(similar),
            f"labels differ only in case, spacing or a full stop, yet are separate {many}",
            similar,
        ),
        finding(
            "unseen_test_labels", unseen["test"].sum(), "test row(s) have a label unseen in training", unseen["label"]
        ),
        finding(
            "untested_classes",
            len(untested),
            f"{some} have no test row, so the test score says nothing about them",
            untested,
        ),
        finding("rare_classes", len(rare), f"{some} have fewer than {_RARE_BELOW} training rows", rare),
    ]


def _giveaways(train: pl.DataFrame) -> Finding:
    # Content order is a random order, so the first rows are a fair sample.
    distinct = train.select("content", "label").filter(train["copy"].is_first_distinct())
    labelled = by_label(distinct.select("label").with_row_index())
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


def _similar_labels(labels: Iterable[str]) -> list[str]:
    spellings = defaultdict(list)
    for label in labels:
        essence = "".join(unicodedata.normalize("NFKC", label).casefold().split())
        spellings[essence.removesuffix(".0").removesuffix(".")].append(label)
    return [label for alike in spellings.values() if len(alike) > 1 for label in alike]
