"""The data check: counts of whatever would make a score mislead."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import polars as pl

Check = dict[str, Any]
Finding = dict[str, Any]

_RARE_BELOW = 5
_CLASSES_SHOWN = 30
# What UTF-8 looks like once it has been read as Windows-1252, and the mark of a lost character.
_GARBLED = ["Ã©", "Ã¨", "Ã¡", "Ã³", "Ã¤", "Ã¶", "Ã¼", "Ã±", "â€", "\ufffd"]


def finding(name: str, count: Any, message: str, examples: Iterable[str] = ()) -> Finding:
    """`message` continues a sentence that begins with the count."""
    listed = [repr(example[:40]) for example in examples]
    shown = f": {', '.join(listed[:6])}{', ...' * (len(listed) > 6)}" if listed else ""
    return {"name": name, "count": int(count), "message": f"{int(count):,} {message}{shown}"}


def is_blank(texts: pl.Series) -> pl.Series:
    return ~texts.str.contains(r"\S")


def check_rows(rows: pl.DataFrame, source: list[str], findings: list[Finding]) -> Check:
    """Check rows that have a text, a label, `is_test`, and the numbers of their near-`copy` set and their `group`."""
    marks = rows.drop("text").with_columns(
        blank=is_blank(rows["text"]), exact=rows["text"].hash(), garbled=rows["text"].str.contains_any(_GARBLED)
    )
    train, test, written = marks.filter(~pl.col("is_test")), marks.filter("is_test"), marks.filter(~pl.col("blank"))
    classes = marks.group_by("label").agg(train=(~pl.col("is_test")).sum(), test=pl.col("is_test").sum()).sort("label")
    rare = classes.filter(pl.col("train").is_between(1, _RARE_BELOW - 1))
    unseen = classes.filter(pl.col("train") == 0)
    similar = _similar_labels(classes["label"])
    conflicts = marks.group_by("copy").agg(pl.col("label").n_unique())["label"] > 1
    largest = train["group"].unique_counts().sort()[-1]
    findings = [
        *findings,
        finding("empty_texts", marks["blank"].sum(), "row(s) have an empty text, and are kept"),
        finding("garbled_texts", marks["garbled"].sum(), "text(s) look garbled by a wrong encoding"),
        finding("duplicates", len(written) - written["exact"].n_unique(), "row(s) repeat an earlier text exactly"),
        finding(
            "near_copies",
            written["exact"].n_unique() - written["copy"].n_unique(),
            "text(s) repeat another but for case, digits, punctuation or spacing",
        ),
        finding("conflicting_labels", conflicts.sum(), "text(s) occur with two or more different labels"),
        finding(
            "train_test_overlap",
            test["copy"].is_in(train["copy"].implode()).sum(),
            "test row(s) have a copy in training, which flatters the test score",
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


def _similar_labels(labels: Iterable[str]) -> list[str]:
    spellings = defaultdict(list)
    for label in labels:
        essence = "".join(unicodedata.normalize("NFKC", label).casefold().split())
        spellings[essence.removesuffix(".0").removesuffix(".")].append(label)
    return [label for alike in spellings.values() if len(alike) > 1 for label in alike]
