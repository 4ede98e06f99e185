"""Whole studies on invented texts, in which it is known which labels are wrong and which columns matter."""

from zlib import crc32

import numpy as np
import polars as pl
import pytest
from bs4 import BeautifulSoup

import embedgrid
from embedgrid.corpora.roles import CATEGORY, NUMBER, Column
from embedgrid.corpora.source_rows import SourceRows
from embedgrid.evaluation.mistakes import suspect_classes
from embedgrid.study.in_memory import run_in_memory

ROWS = 400
TOPICS = np.array(["billing", "login", "shipping"])
TRUTH = np.random.default_rng(0).integers(3, size=ROWS)


def texts_about(topics, words_per_topic=6):
    random = np.random.default_rng(1)
    return [
        " ".join(
            [
                *(
                    str(crc32(f"{topic}{n}".encode()))
                    for topic in own
                    for n in random.integers(words_per_topic, size=3)
                ),
                *fillers,
            ]
        )
        for own, fillers in zip(topics, np.char.add("w", random.integers(300, size=(ROWS, 6)).astype(str)), strict=True)
    ]


def study_of(columns=None, **data):
    rows = SourceRows(pl.DataFrame(data).with_row_index("place", 1), columns=columns or [Column()])
    return run_in_memory(rows, "tickets", "fast", {"folds": 3})


def page_of(study):
    return BeautifulSoup(study.report().html, "html.parser")


def test_flipped_labels_are_found_by_their_place_with_the_right_suggestion():
    flipped = np.arange(ROWS) % 10 == 3
    texts = texts_about(TOPICS[TRUTH, None])
    suspects = study_of(text=texts, label=TOPICS[(TRUTH + flipped) % 3]).suspect_labels
    rows = suspects["place"].to_numpy() - 1
    assert len(rows) >= 28 and flipped[rows].mean() > 0.9
    assert suspects["text"].tolist() == [texts[row] for row in rows]
    assert (suspects["suggested"] == TOPICS[TRUTH[rows]])[flipped[rows]].all()
    assert suspects["label_probability"].is_monotonic_increasing


@pytest.mark.slow
def test_a_saved_study_checks_every_line_of_the_file(tmp_path):
    flipped = np.arange(ROWS) % 10 == 3
    rows = pl.DataFrame({"text": texts_about(TOPICS[TRUTH, None]), "label": TOPICS[(TRUTH + flipped) % 3]})
    rows.write_csv(tmp_path / "tickets.csv")
    study = embedgrid.compare(tmp_path / "tickets.csv", plan="fast", folds=3, out=tmp_path / "study")
    lines = pl.read_csv(tmp_path / "study/reports/suspect_labels.csv")["place"].to_list()
    assert set(np.flatnonzero(flipped) + 2) <= set(lines) and len(lines) < 45
    assert study.suspect_labels["place"].tolist() == lines


def test_a_rare_class_is_not_suspect_for_being_rare():
    probabilities, labels = np.array([[0.9, 0.1], [0.999, 0.001]]), np.array([1, 1])
    is_suspect, *_ = suspect_classes(probabilities, labels, 0 * labels, np.array([0.97, 0.03]))
    assert is_suspect.tolist() == [False, True]


def test_tags_get_their_own_table_and_suggestions():
    has_tag = np.random.default_rng(2).random((ROWS, 3)) < 0.4
    tags = [TOPICS[row].tolist() for row in has_tag]
    forgotten = np.flatnonzero(has_tag.sum(axis=1) == 2)[:5]
    study = study_of(text=texts_about(tags), label=[own[row in forgotten :] for row, own in enumerate(tags)])
    page, suspects = page_of(study), study.suspect_labels
    assert page.select_one(".headline").text.startswith("Use ")
    assert sorted(name.text for name in page.select(".classes td.name")) == TOPICS.tolist()
    assert "Test micro-F1" in page.text and not page.select(".confusion")
    assert len(suspects) >= 3 and set(suspects["place"] - 1) <= set(forgotten)
    assert suspects["suggested"].tolist() == [tags[place - 1] for place in suspects["place"]]


def test_only_the_columns_that_tell_the_label_are_said_to_help():
    random = np.random.default_rng(3)
    plan = random.choice(["free", "paid"], ROWS)
    columns = [Column(name="body"), Column("plan", "plan", CATEGORY), Column("age", "age", NUMBER)]
    labels = np.char.add(TOPICS[TRUTH], plan)
    study = study_of(columns, text=texts_about(TOPICS[TRUTH, None]), plan=plan, age=random.random(ROWS), label=labels)
    findings = {row.bdi.text: row.select("td")[-1].text for row in page_of(study).select(".gains tr")[1:]}
    assert findings == {"body": "helps", "plan": "helps", "age": "not shown to help"}


@pytest.mark.parametrize("is_timed", [False, True])
def test_the_learning_curve_rises_to_the_cv_score(is_timed):
    times = {"time": np.arange(ROWS).astype("datetime64[D]")} if is_timed else {}
    labels = TOPICS[(TRUTH + (np.arange(ROWS) % 9 == 0)) % 3]
    study = study_of(text=texts_about(TOPICS[TRUTH, None], 60), label=labels, **times)
    first, *_, last = study._explained.explanation["learning_curve"]
    assert first["score"] + 0.1 < last["score"] == study.leaderboard["cv_macro_f1"][0]
    assert ("On later texts" in repr(study)) == ("All scores are for later rows" in page_of(study).text) == is_timed
