import itertools
import subprocess
import sys

import polars as pl
import pytest

from embedgrid.corpora.check import describe
from embedgrid.corpora.limits import MAX_TRAINING_FILE_BYTES
from embedgrid.corpora.table import Table
from embedgrid.runtime.errors import InputError
from embedgrid.runtime.folders import content_digests

TEXTS = [" ".join(words) for words in itertools.product(["red", "slow", "lost", "late", "new"], repeat=3)][:100]
LABELS = ["a", "a", "a", "b"] * 25
IDS = list(range(100))


@pytest.fixture
def save(tmp_path):
    def save(columns, name="data.csv"):
        pl.DataFrame(columns).write_csv(tmp_path / name)
        return tmp_path / name

    return save


def counts(corpus):
    return {finding["name"]: finding["count"] for finding in corpus.check["findings"] if finding["count"]}


@pytest.mark.parametrize(
    ("columns", "text", "label"),
    [
        ({"id": IDS, "Ticket Text": TEXTS, "Category": LABELS, "priority": LABELS}, "Ticket Text", "Category"),
        ({"message_id": IDS, "complaint": TEXTS, "team": LABELS}, "complaint", "team"),
        ({"subject": TEXTS, "body": TEXTS, "label": LABELS, "label_text": LABELS}, "body", "label"),
        ({"星": LABELS, "评论": [f"这部电影{chr(0x4E00 + number)}" for number in IDS]}, "评论", "星"),
    ],
)
def test_plain_columns_are_found(save, columns, text, label):
    table = Table(save(columns), **Table(save(columns)).read().chosen_settings())
    assert (table.text, table.label) == (text, label)
    assert f"text from {text!r}, label from {label!r}" in describe(table.fetch(0).check)


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"first": TEXTS, "second": TEXTS, "label": LABELS}, {}, "--text from 'first', 'second', 'label'"),
        ({"text": TEXTS, "team": LABELS, "mood": LABELS}, {}, "--label from 'text', 'team', 'mood'"),
        ({"text": TEXTS, "label": LABELS}, {"group": "who"}, "no column 'who'.*--group"),
        ({"text": TEXTS, "label": LABELS}, {"text": "label", "label": "LABEL"}, "both name"),
        ({"text": TEXTS, "label": ["a"] * 100}, {}, "one class"),
        ({"text": TEXTS, "label": IDS}, {}, "looks like an id"),
        ({"text": TEXTS, "label": [""] * 100}, {}, "No row has a label"),
        ({"text": [""] * 100, "label": LABELS}, {}, "Every text is empty"),
        ({"text": TEXTS * 40, "label": list(range(2000)) * 2}, {}, "limit is 1,000 classes"),
        ({"text": ["a ticket"] * 100, "label": LABELS}, {}, "only 1 group"),
    ],
)
def test_unusable_data_is_refused_early(save, columns, settings, message):
    with pytest.raises(InputError, match=message):
        Table(save(columns), **settings).fetch(0)


def test_a_missing_or_huge_file_is_refused_unread(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        Table(tmp_path / "data.csv").local_files()
    with (tmp_path / "data.csv").open("wb") as file:
        file.truncate(MAX_TRAINING_FILE_BYTES + 1)
    with pytest.raises(InputError, match="limit of 10 GB"):
        Table(tmp_path / "data.csv").fetch(0)


def test_the_hold_out_is_stratified_and_shares_no_near_copy(save):
    copies = [f"{text.upper()} #{number}" for number, text in enumerate(TEXTS)]
    corpus = Table(save({"text": TEXTS + copies, "label": LABELS * 2})).fetch(0)
    assert corpus.check["classes"] == [
        {"label": "a", "train": 120, "test": 30},
        {"label": "b", "train": 40, "test": 10},
    ]
    train, test = ({text.lower().split(" #")[0] for text in rows["text"]} for rows in (corpus.train, corpus.test))
    assert not train & test
    assert corpus.train["group"].n_unique() == 80


def test_a_customers_rows_stay_together(save):
    customers = dict(zip(TEXTS, (number // 5 for number in IDS), strict=True))
    corpus = Table(save({"text": TEXTS, "label": LABELS, "Who": list(customers.values())}), group="who").fetch(0)
    train, test = ([customers[text] for text in rows["text"]] for rows in (corpus.train, corpus.test))
    assert not set(train) & set(test)
    assert len(set(zip(train, corpus.train["group"], strict=True))) == len(set(train)) == 16


def test_the_check_counts_what_would_mislead(save):
    extra = [("", "a"), ("no label", ""), (TEXTS[0], "b"), (TEXTS[1] + "!", "a"), ("cafÃ©", " a"), ("shout", "A")]
    train = save({"text": TEXTS + [row[0] for row in extra], "label": LABELS + [row[1] for row in extra]})
    test = save({"Label": ["a", "c", "c"], "Review": [TEXTS[2].upper(), "so new", "so odd"]}, "test.csv")
    corpus = Table(train, test=test).fetch(0)
    assert counts(corpus) == {
        "missing_labels": 1,
        "padded_labels": 1,
        "empty_texts": 1,
        "garbled_texts": 1,
        "duplicates": 1,
        "near_copies": 2,
        "conflicting_labels": 1,
        "train_test_overlap": 1,
        "similar_labels": 2,
        "unseen_test_labels": 2,
        "untested_classes": 2,
        "rare_classes": 1,
    }
    assert corpus.check["rows"] == {"train": 105, "test": 3}
    assert "2 test row(s) have a label unseen in training: 'c'" in describe(corpus.check)


def test_test_rows_cannot_change_the_training_groups(save):
    train = save({"text": TEXTS, "label": LABELS, "who": IDS})
    bridge = save({"text": [TEXTS[0]], "label": ["a"], "who": [1]}, "test.csv")
    corpus = Table(train, test=bridge, group="who").fetch(0)
    assert corpus.train["group"].n_unique() == 100
    assert counts(corpus)["shared_groups"] == 1


def test_saving_is_repeatable_and_follows_the_seed(save, tmp_path):
    table = Table(save({"text": TEXTS, "label": LABELS}))
    for name, seed in (("first", 0), ("again", 0), ("other", 1)):
        table.fetch(seed).save(tmp_path / name)
    assert (
        content_digests(tmp_path / "first")
        == content_digests(tmp_path / "again")
        != content_digests(tmp_path / "other")
    )
    assert pl.read_parquet(tmp_path / "first" / "train.parquet").equals(table.fetch(0).train)


def test_a_source_can_be_validated_without_heavy_imports():
    code = (
        "import sys; from embedgrid.corpora import hub, newsgroups, sample, table;"
        "sys.exit(bool({'polars', 'numpy', 'sklearn', 'datasets'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
