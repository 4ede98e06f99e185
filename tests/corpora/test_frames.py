"""Tables in memory give the rows that a file of them gives."""

import subprocess
import sys

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from embedgrid.corpora.frames import read_frame, save_frame
from embedgrid.corpora.table import Table
from embedgrid.runtime.errors import InputError

COLUMNS = {"id": [7, 8, 9], "body": ["so very good", None, "not so good"], "rating": [5, 1, None]}
TABLES = {
    "pandas": pd.DataFrame,
    "pandas, nullable": lambda columns: pd.DataFrame(columns).convert_dtypes(),
    "pandas, objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "pandas, categories": lambda columns: pd.DataFrame(columns).astype("category"),
    "pandas, named index": lambda columns: pd.DataFrame(columns).set_index("id"),
    "polars": pl.DataFrame,
    "polars, lazy": pl.LazyFrame,
    "arrow": pa.table,
    "datasets": datasets.Dataset.from_dict,
    "lists": dict,
    "arrays": lambda columns: {name: pd.Series(values).to_numpy() for name, values in columns.items()},
    "series": lambda columns: {name: pd.Series(values).convert_dtypes() for name, values in columns.items()},
    "records": lambda columns: pd.DataFrame(columns).to_dict("records"),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_gives_the_same_rows_before_and_after_saving(kind, tmp_path):
    table = TABLES[kind](COLUMNS)
    save_frame(table, tmp_path / "data.parquet")
    for read in (read_frame(table, label="rating"), Table(tmp_path / "data.parquet", label="rating").read()):
        assert read.train.rows() == [("so very good", "5", 1), ("", "1", 2), ("not so good", "", 3)]
        assert (*read.chosen_settings().values(), read.label_type) == ("body", "rating", "integer")
        assert read.unused_columns == ["id"]


@pytest.mark.parametrize(
    ("labels", "names", "label_type"),
    [
        (np.array([True, False]), ["true", "false"], "boolean"),
        (np.array([0.1, 2], np.float32), ["0.1", "2"], "string"),
        (["1", "2"], ["1", "2"], "string"),
        ([1, "b"], ["1", "b"], "string"),
        ([[3], []], ["3", ""], "integer"),
    ],
)
@pytest.mark.parametrize("kind", [dict, pd.DataFrame])
def test_labels_keep_their_type(labels, names, label_type, kind):
    read = read_frame(kind({"text": ["a", "b"], "label": labels}))
    assert (read.train["label"].to_list(), read.label_type) == (names, label_type)


def test_a_data_set_keeps_its_class_names_and_its_splits(tmp_path):
    rows = datasets.Dataset.from_dict({"text": list("abcd"), "label": [0, 1, -1, 1]})
    rows = rows.cast_column("label", datasets.ClassLabel(names=["bad", "good"]))
    splits = datasets.DatasetDict(train=rows, test=rows.select([3, 0]))
    save_frame(splits, tmp_path / "data.parquet")
    for read in (read_frame(splits), Table(tmp_path / "data.parquet").read()):
        assert read.train["label"].to_list() == ["bad", "good", "", "good"]
        assert (read.test.rows(), read.label_type) == ([("d", "good", 1), ("a", "bad", 2)], "string")


def test_nested_records_and_numbered_columns():
    records = [{"data": {"text": "a"}, "meta": {"team": "x"}}, {"data": {"text": "b"}, "meta": {"team": "y"}}]
    assert read_frame(records, label="meta.team").train.rows() == [("a", "x", 1), ("b", "y", 2)]
    assert read_frame(pd.DataFrame([["a", "x"]]), text=0, label=1).train.rows() == [("a", "x", 1)]


@pytest.mark.parametrize(
    ("data", "settings", "message"),
    [
        (COLUMNS, {"text": "txt"}, "choose with text= from 'id', 'body', 'rating'"),
        ({"text": ["a", "b"], "label": ["x|y", "y|x"]}, {}, "multi_label=False"),
        ({"text": [["a", "b"]], "label": ["x"]}, {}, "holds lists"),
        ({"text": ["a"], "label": []}, {}, "differ in length"),
        (["a", "b"], {}, "Cannot read this list as a table"),
        (pd.DataFrame(), {}, "no rows"),
    ],
)
def test_bad_tables_are_refused_in_python_terms(data, settings, message):
    with pytest.raises(InputError, match=message):
        read_frame(data, **settings)


def test_reading_imports_neither_pandas_nor_datasets():
    code = (
        "import sys, polars; from embedgrid.corpora.frames import read_frame;"
        "columns = {'text': ['a', 'b'], 'label': [1, 2]}; read_frame(columns); read_frame(polars.DataFrame(columns));"
        "sys.exit(bool({'pandas', 'datasets'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
