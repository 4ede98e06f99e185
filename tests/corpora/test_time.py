from datetime import datetime, timedelta

import numpy as np
import openpyxl
import polars as pl
import pytest
from sklearn.model_selection import TimeSeriesSplit

from embedgrid.corpora.corpus import Corpus, build_corpus
from embedgrid.corpora.frames import read_frame
from embedgrid.corpora.splits import corpus_folds
from embedgrid.corpora.table import Table
from embedgrid.corpora.time_splits import forward_folds, latest_rows
from embedgrid.runtime.errors import InputError

TIMES = [datetime(2023, 12, 31, 23, 30), datetime(2024, 2, 3, 9, 5), datetime(2024, 3, 2, 15, 0)]


def table(cells):
    return {"text": ["some words"] * len(cells), "label": ["ab"[at % 2] for at in range(len(cells))], "when": cells}


def times(cells, **settings):
    return read_frame(table(cells), time="when", **settings).train["time"].to_list()


def counts(corpus):
    return {entry["name"]: entry["count"] for entry in corpus.check["findings"]}


@pytest.mark.parametrize(
    "pattern",
    [
        "%Y-%m-%d %H:%M:%S",
        "%Y-%m-%dT%H:%M:%S.000Z",
        "%Y-%m-%d %H:%M:%S UTC",
        "%Y/%m/%d %H:%M",
        "%Y年%m月%d日 %H:%M",
        "%d/%m/%Y %H:%M",
        "%m/%d/%Y %I:%M %p",
        "%d.%m.%Y, %H:%M",
        "%d-%m-%y %H:%M",
        "%d/%b/%y %I:%M %p",
        "%B %d, %Y at %I:%M%p",
        "%a, %d %b %Y %H:%M:%S +0000",
        "%Y%m%d%H%M%S",
    ],
)
def test_a_time_comes_back_however_it_is_written(pattern):
    assert times([time.strftime(pattern) for time in TIMES]) == TIMES


def test_zones_and_numbers_are_understood():
    noon = datetime(2024, 3, 1, 12)
    zoned = ["2024-03-01T13:00+01:00", "1 Mar 2024 07:00 EST", "Fri Mar 01 2024 14:00:00 GMT+0200 (Eastern Europe)"]
    assert times(zoned) == [noon] * 3
    assert times([1709294400]) == times(["1709294400000"]) == times([45352.5]) == times([noon]) == [noon]
    assert times([2024, 1999]) == [datetime(2024, 1, 1), datetime(1999, 1, 1)]
    assert times(["20240301", "2024-03", "03/2024", "March 2024"]) == [datetime(2024, 3, 1)] * 4


def test_a_workbooks_dates_are_read(tmp_path):
    book = openpyxl.Workbook()
    for row in [("text", "label", "when"), *zip(*table(TIMES).values(), strict=True)]:
        book.active.append(row)
    book.save(tmp_path / "data.xlsx")
    assert Table(tmp_path / "data.xlsx", time="when").read().train["time"].to_list() == TIMES


def test_the_order_of_day_and_month_is_shown_by_either_file_or_asked_for():
    doubtful = ["01/02/2024", "02/01/2024"]
    with pytest.raises(InputError, match="dates='day-first' or dates='month-first'"):
        times(doubtful)
    assert [time.month for time in times(doubtful, dates="month-first")] == [1, 2]
    assert [time.month for time in times(doubtful, test=table(["13/03/2024"]))] == [2, 1]


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["2024-01-05", " "], "Row 2 of the table has no date"),
        (["2024-01-05", "soon"], "Row 2 of the table has 'soon'"),
        (["2024-01-05", "2024-02-30"], "Row 2"),
        (["2024-01-05", "March 3"], "Row 2"),
        (["2024-01-05", "09:30"], "Row 2"),
        (["2024-01-05", "5 Jan 2024 09:30 XYZ"], "Row 2"),
        (["13/01/2024", "14/01/2024", "01/15/2024"], "Row 3"),
        ([1709294400, 1709294401, 0], "Row 3"),
        (["24/01/15", "24/01/28", "24/02/03"], "dates='year-first'"),
        (["2024-01-03", "2024-02-03", "2024-05-03", "13/03/2024", "14/03/2024", "15/03/2024"], "swapped"),
    ],
)
def test_a_date_that_could_be_misread_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        times(cells)


def test_forward_folds_are_scikit_learns_where_no_times_are_equal():
    folds = forward_folds(np.arange(120), np.arange(120) % 2, 5)
    for fold, (learnt, scored) in enumerate(TimeSeriesSplit(5).split(folds)):
        assert np.array_equal(np.flatnonzero(folds < fold), learnt)
        assert np.array_equal(np.flatnonzero(folds == fold), scored)


@pytest.mark.parametrize("seed", range(20))
def test_no_row_is_scored_by_a_model_that_saw_its_time_or_a_later_one(seed):
    random = np.random.default_rng(seed)
    days, labels = random.geometric(0.15, 150), random.integers(2, size=150)
    labels[days < 3] = 0
    held, folds = latest_rows(days, 5), forward_folds(days, labels, 4)
    assert days[~held].max() < days[held].min()
    assert len(set(labels[folds == -1])) == 2
    for fold in range(4):
        assert days[folds < fold].max() < days[folds == fold].min()


def test_the_latest_rows_are_held_out_and_copies_are_counted(tmp_path):
    days = [datetime(2024, 1, 1) + timedelta(int(day)) for day in np.random.default_rng(0).permutation(100)]
    build_corpus(read_frame(table(days), time="when"), seed=0).save(tmp_path)
    corpus = Corpus.load(tmp_path)
    assert corpus.is_timed and corpus.is_hold_out
    assert sorted(corpus.test["time"]) == sorted(days)[80:]
    assert (counts(corpus)["train_test_overlap"], counts(corpus)["later_copies"]) == (20, 79)
    by_time = corpus.train.with_columns(fold=pl.Series(corpus_folds(corpus, 3, True, 0))).sort("time")
    assert by_time["fold"].to_list() == np.repeat([-1, 0, 1, 2], 20).tolist()


def test_a_test_file_from_the_past_is_pointed_out():
    corpus = build_corpus(read_frame(table([2020, 2022]), time="when", test=table([2021, 2023])), seed=0)
    assert counts(corpus)["older_test_rows"] == 1
    with pytest.raises(InputError, match="different time"):
        corpus_folds(corpus, 5, True, 0)
