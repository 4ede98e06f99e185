import json

import numpy as np
import polars as pl
import pytest

from embedgrid.corpora.check import describe
from embedgrid.corpora.corpus import Corpus, build_corpus
from embedgrid.corpora.frames import read_frame
from embedgrid.corpora.splits import corpus_folds
from embedgrid.corpora.table import Table
from embedgrid.runtime.errors import InputError

TEXTS = ["the first text is here", "a second one follows it", "and then comes a third", "this is the last of all"]
TAGS = [["bug", "user interface"], ["bug"], [], ["user interface"]]
YES_NO = ["bug", "user interface"]


def write(path, header, cells):
    path.write_text(f"text,{header}\n" + "".join(f"{text},{cell}\n" for text, cell in zip(TEXTS, cells, strict=True)))
    return path


def tagged_rows(count, seed=0):
    random = np.random.default_rng(seed)
    texts = [" ".join("".join(random.choice(list("abcdefgh"), 5)) for _ in range(6)) for _ in range(count)]
    shares = {"a": 0.5, "b": 0.3, "c": 0.1, "d": 0.03}
    return pl.DataFrame({"text": texts, "label": [[t for t in shares if random.random() < shares[t]] for _ in texts]})


def counts(corpus):
    return {entry["name"]: entry["count"] for entry in corpus.check["findings"]}


@pytest.mark.parametrize(
    ("header", "cells", "settings"),
    [
        ("labels", ["user interface|bug", "bug", "", "user interface"], {"multi_label": True}),
        ("tags", ['"bug, user interface,"', " bug", " ", "user interface"], {"multi_label": True}),
        ("label", ["bug::user interface::bug", "bug", "", "user interface"], {"multi_label": "::"}),
        ("label", ["\"['bug', 'user interface']\"", '"[""bug""]"', "[]", "{user interface}"], {"multi_label": True}),
        ("label", ["['bug' 'user interface']", "['bug']", "[]", "['user interface']"], {"multi_label": True}),
        ("bug,user interface", ["1,1", "1,0", "0,0", "0,1.0"], {"label": YES_NO}),
        ("bug,user interface", ["x,X", "x,", ",", ",x"], {"label": YES_NO}),
        ("bug,user interface", ["Yes,TRUE", "yes,FALSE", "No,FALSE", "no,TRUE"], {"label": YES_NO}),
        ("Tag 1,Tag 2", ["user interface,bug", "bug,", ",", ",user interface"], {"label": ["tag 1", "tag 2"]}),
        ("Labels,Labels", ["user interface,bug", "bug,", ",", "user interface,"], {"multi_label": True}),
        ("Labels,Labels", ["user interface,bug", "bug,", ",", "user interface,"], {"label": ["Labels", "Labels"]}),
    ],
)
def test_every_way_to_write_tags_gives_the_same_lists(tmp_path, header, cells, settings):
    path = write(tmp_path / "data.csv", header, cells)
    read = Table(path, test=path, **settings).read()
    assert read.train["label"].to_list() == read.test["label"].to_list() == TAGS
    again = Table(path, **settings | read.chosen_settings()).read()
    assert again.train.equals(read.train)


@pytest.mark.parametrize(
    ("header", "cells", "settings", "message"),
    [
        ("label", ["a|b", "a", "b", "a;b"], {"multi_label": True}, "give the separator"),
        ("label", ["a;#b", "a", "b", "a"], {"multi_label": True}, "give the separator"),
        ("label", ["a/b", "a", "b", "a"], {"multi_label": True}, "give the separator"),
        ("Labels,Labels", ["a,b", "a,", "b,", "b,a"], {"label": "Labels"}, "2 columns named 'Labels'"),
        ("p,q", ["1,0", "0,1", "1,maybe", "0,0"], {"label": ["p", "q"]}, "'q' has 'maybe'"),
        ("p,q", ["0.9,0.2", "0.3,0.7", "0.5,0.1", "0.4,0.8"], {"label": ["p", "q"]}, "neither yes nor no"),
        ("p,q", ["high,low", "low,low", "high,high", "low,high"], {"label": ["p", "q"]}, "neither yes nor no"),
        ("p,q", ["1,0", "0,0", "1,0", "0,0"], {"label": ["p", "q"]}, "only tag is 'p'"),
        ("p,q", ["1,0", "0,1", "1,0", "0,0"], {"label": ["p", "q"], "multi_label": False}, "takes one --label"),
    ],
)
def test_tags_that_could_be_misread_are_refused(tmp_path, header, cells, settings, message):
    with pytest.raises(InputError, match=message):
        Table(write(tmp_path / "data.csv", header, cells), **settings).fetch(0)


def test_a_blank_is_unlabelled_where_the_file_has_another_way_to_say_no_tag(tmp_path):
    expected = [["p", "q"], ["p"], [], None]
    table = Table(write(tmp_path / "data.csv", "p,q", ["1,1", "1,0", "0,0", ","]), label=["p", "q"])
    assert table.read().train["label"].to_list() == expected
    lines = [json.dumps({"text": text, "label": tags}) for text, tags in zip(TEXTS, expected, strict=True)]
    (tmp_path / "data.jsonl").write_text("\n".join(lines))
    corpus = Table(tmp_path / "data.jsonl", test=tmp_path / "data.jsonl").fetch(0)
    assert (len(corpus.train), counts(corpus)["missing_labels"], counts(corpus)["untagged_rows"]) == (3, 2, 2)


def test_numbered_tags_keep_their_type_or_get_their_names():
    import datasets

    data = {"text": TEXTS, "label": [[0, 1], [0], [], [1]]}
    assert read_frame(data).label_type == "integer"
    features = {"text": datasets.Value("string"), "label": datasets.List(datasets.ClassLabel(names=YES_NO))}
    read = read_frame(datasets.Dataset.from_dict(data, datasets.Features(features)))
    assert (read.train["label"].to_list(), read.label_type) == (TAGS, "string")


def test_the_test_rows_are_read_as_the_training_rows_are():
    tags, classes = {"text": TEXTS, "label": TAGS}, {"text": TEXTS, "label": ["bug", "idea"] * 2}
    assert read_frame(tags, test=classes).test["label"].to_list() == [["bug"], ["idea"]] * 2
    with pytest.raises(InputError, match="several labels"):
        read_frame(classes, test=tags)


def test_brackets_around_a_tag_do_not_make_it_a_list():
    read = read_frame({"text": TEXTS[:2], "label": ["[WIP]", "[WIP]、bug"]}, multi_label=True)
    assert read.train["label"].to_list() == [["[WIP]"], ["[WIP]", "bug"]]


def test_too_many_tags_are_refused():
    with pytest.raises(InputError, match="limit is 1,000"):
        read_frame({"text": ["a"] * 1100, "label": [f"t{at}|x" for at in range(1100)]}, multi_label=True)


def test_splits_are_balanced_by_tag_and_keep_copies_together(tmp_path):
    rows = tagged_rows(1000)
    build_corpus(read_frame(pl.concat([rows, rows[:50]])), seed=0).save(tmp_path)
    corpus = Corpus.load(tmp_path)
    train = corpus.train.with_columns(fold=corpus_folds(corpus, 5, True, 0))
    assert corpus.is_multi_label and "4 tags" in describe(corpus.check)
    assert not set(train["text"]) & set(corpus.test["text"])
    assert train.group_by("text").agg(pl.col("fold").n_unique())["fold"].max() == 1
    for entry in corpus.check["classes"]:
        folds = [fold for tags, fold in train.select("label", "fold").rows() if entry["label"] in tags]
        assert len(folds) == entry["train"]
        assert np.ptp(np.bincount(folds, minlength=5)) <= max(2, len(folds) * 0.06)


def test_folds_ignore_the_order_of_rows_and_barely_move_for_a_new_one():
    def folds(rows):
        corpus = build_corpus(read_frame(rows, test=rows[:20]), seed=0)
        return dict(zip(corpus.train["text"], corpus_folds(corpus, 5, True, 0), strict=True))

    rows = tagged_rows(400)
    before, after = folds(rows[1:]), folds(rows)
    assert folds(rows.reverse()) == after
    assert sum(before[text] != after[text] for text in before) <= 8


def test_the_check_finds_conflicts_and_giveaways_among_tags():
    rows = tagged_rows(300)
    rows = rows.with_columns(
        text=pl.when(pl.col("label").list.contains("b")).then("[b] " + pl.col("text")).otherwise("text")
    )
    conflict = rows[:1].with_columns(label=pl.concat_list("label", pl.lit("rare")))
    found = counts(build_corpus(read_frame(pl.concat([rows, conflict])), seed=0))
    assert (found["giveaway_words"], found["conflicting_labels"], found["rare_classes"] > 0) == (1, 1, True)
