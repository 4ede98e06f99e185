import csv
import json
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from embedgrid.corpora.corpus import Corpus, build_corpus
from embedgrid.corpora.frames import read_frame
from embedgrid.corpora.roles import CATEGORY, NUMBER, Column
from embedgrid.corpora.table import Table
from embedgrid.inference.label_file import label_file
from embedgrid.inference.model_inputs import model_inputs
from embedgrid.runtime.errors import InputError

COLUMNS = [
    Column("text", "Title"),
    Column("text_2", "Body"),
    Column("with_1", "Plan", CATEGORY),
    Column("with_2", "Paid", NUMBER, "comma"),
]


def read_extra(cells, **settings):
    table = {"text": ["some words"] * len(cells), "label": ["a"] * len(cells), "extra": cells}
    return read_frame(table, with_columns="extra", **settings)


def tickets(count=200):
    random = np.random.default_rng(0)
    words = [" ".join("".join(random.choice(list("abcdefgh"), 5)) for _ in range(8)) for _ in range(2 * count)]
    return pl.DataFrame({"Title": words[:count], "Body": words[count:], "label": random.choice(["x", "y"], count)})


def findings(rows, *names):
    corpus = build_corpus(read_frame(rows, ["Title", "Body"], "label", with_columns=names), seed=0)
    return {entry["name"]: entry for entry in corpus.check["findings"]}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "1,000", "", "n/a", "-7"], [1234.5, 1000, None, None, -7]),
        (["1.234,5", "1.000", "0,25", "#N/A"], [1234.5, 1000, 0.25, None]),
        (["1\u202f234,5", "1'000", "\u22123"], [1234.5, 1000, -3]),
        (["12%", "7.5 %"], [0.12, 0.075]),
        (["$1,200.00", "($3.50)", "-$4", "1,23,456"], [1200, -3.5, -4, 123456]),
        (["0.125", "1.234", "1e3", ".5"], [0.125, 1.234, 1000, 0.5]),
        ([1.234, None, 5.0, 1e-7], [1.234, None, 5, 1e-7]),
        ([Decimal("1.234"), Decimal(2)], [1.234, 2]),
        (["3", "#DIV/0!"], [3, None]),
        (["007", "12"], ["007", "12"]),
        (["36", " XL", "", "NA"], ["36", "xl", None, "na"]),
        (["1.2.3", "1.10"], ["1.2.3", "1.10"]),
        ([True, False], ["true", "false"]),
    ],
)
def test_numbers_and_categories_are_read_as_they_were_meant(cells, expected):
    read = read_extra(cells)
    assert read.train["with_1"].to_list() == expected
    assert model_inputs({"text": cells, "extra": cells}, read.columns).column("with_1").to_list() == expected


def test_any_number_comes_back_from_either_way_to_write_it():
    numbers = (np.random.default_rng(0).standard_cauchy(300) * 1000).round(2).tolist()
    english = [f"{number:,.2f}" for number in numbers]
    german = [cell.translate(str.maketrans(",.", ".,")) for cell in english]
    assert read_extra(english).train["with_1"].to_list() == read_extra(german).train["with_1"].to_list() == numbers


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["12", "1,234"], "Row 2 of the table has '1,234'.*decimal='point' or decimal='comma'"),
        (["1.5", "2.5", "3,5"], "Row 3 of the table has '3,5'"),
        ([*map(str, range(30)), "about 5"], "Row 31 of the table has 'about 5'"),
        (["10%", "20"], "use one unit"),
        (["$5", "€5"], "use one unit"),
        ([["a"], ["b"]], "holds lists"),
    ],
)
def test_doubtful_numbers_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        read_extra(cells)


def test_the_decimal_mark_of_training_holds_for_later_rows():
    read = read_extra(["1.234"], decimal="comma")
    assert read.train["with_1"].to_list() == [1234]
    later = model_inputs({column.name: ["2.500"] for column in read.columns}, read.columns)
    assert later.column("with_1").to_list() == [2500]


def test_a_corpus_keeps_the_columns_that_were_asked_for_and_no_other(tmp_path):
    rows = tickets().with_columns(Plan=pl.lit("free"), Paid=pl.lit("1,5"), Agent=pl.lit("A"))
    read = read_frame(rows, ["title", "body"], "label", with_columns=["plan", "paid"])
    assert read.chosen_settings() == {"text": ["Title", "Body"], "label": "label"}
    build_corpus(read, seed=0).save(tmp_path)
    corpus = Corpus.load(tmp_path)
    assert corpus.columns == COLUMNS
    assert corpus.test.columns == ["text", "text_2", "with_1", "with_2", "label", "group", "place"]


def test_copies_are_judged_on_all_texts_together():
    rows = tickets().with_columns(Title=pl.lit("Help"))
    assert findings(pl.concat([rows, rows[:3]]))["duplicates"]["count"] == 3


def test_the_check_names_the_columns_that_give_the_label_away_or_count_rows():
    random, rows = np.random.default_rng(1), tickets()
    is_x = (rows["label"] == "x").to_numpy()
    rows = rows.with_columns(
        stars=random.normal(3.5 * is_x),
        queue=pl.Series(np.where(is_x, "first", None).tolist()),
        hint=random.normal(0.5 * is_x),
        shop=pl.Series(random.integers(80, size=200)).cast(str) + "s",
        number=random.permutation(200),
    )
    found = findings(rows, "stars", "queue", "hint", "shop", "number")
    assert found["giveaway_columns"]["message"].endswith(": 'stars', 'queue'")
    assert found["id_columns"]["message"].endswith(": 'number'")


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["key"], "'key' looks like an id"),
        (["empty"], "'empty' is empty"),
        (["label"], "both name the column"),
        (["Body"], "named 2 times"),
        (["absent"], "no column 'absent'.*with_columns="),
        ([f"c{at}" for at in range(51)], "limit is 50"),
    ],
)
def test_columns_that_cannot_help_are_refused(names, message):
    with pytest.raises(InputError, match=message):
        findings(tickets().with_columns(key=pl.col("Title").str.head(11), empty=pl.lit("")), *names)


def test_a_model_takes_its_columns_by_name_from_any_table():
    data = {"paid": ["1.000", None], "Plan": ["new", None], "Body": [None, None], "Title": [1984, 7], "other": [1, 2]}
    expected = [["1984", "7"], ["", ""], ["new", None], [1000.0, None]]
    for table in (
        data,
        pd.DataFrame(data),
        pl.DataFrame(data),
        pl.DataFrame(data).to_arrow(),
        pl.DataFrame(data).to_dicts(),
    ):
        inputs = model_inputs(table, COLUMNS)
        assert [inputs.column(column.key).to_list() for column in COLUMNS] == expected


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (["a text"], "reads the columns 'Title', 'Body', 'Plan', 'Paid'"),
        ({"Title": ["a"], "Plan": ["a"], "Paid": [1]}, "no column 'Body'"),
        ({"Title": "a", "Body": "b", "Plan": "c", "Paid": 1}, "one value"),
        ({"Title": ["a"], "Body": ["b"], "Plan": ["c"], "Paid": [1, 2]}, "differ in length"),
        ({"Title": ["a"], "Body": ["b"], "Plan": ["c"], "Paid": ["1.5"]}, "Row 1 has '1.5'.*decimal comma"),
    ],
)
def test_input_that_lacks_what_a_model_reads_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        model_inputs(data, COLUMNS)


def test_a_file_is_labelled_from_the_models_columns(tmp_path):
    model = SimpleNamespace(
        columns=COLUMNS, answers=lambda data: {"prediction": list(zip(*data.values(), strict=True))}
    )
    source, output = tmp_path / "in.csv", tmp_path / "out.jsonl"
    source.write_text("Paid;Plan;Body;Subject\n1.000;pro;b;t\nn/a;;;u\n")
    label_file(model, source, output, ["Subject", "Body"])
    predictions = [json.loads(line)["prediction"] for line in output.read_text().splitlines()]
    assert predictions == [["t", "b", "pro", 1000], ["u", "", None, None]]
    with pytest.raises(InputError, match="no column 'Title', which the model reads"):
        label_file(model, source, output)
    source.write_text("Paid;Plan;Body;Title\n1;pro;b;t\nlots;;;u\n")
    with pytest.raises(InputError, match=r"Line 3 of in\.csv has 'lots'"):
        label_file(model, source, output)


def test_predicted_tags_are_written_so_that_they_read_back(tmp_path):
    tags = {"two": ["a", "b"], "none": [], "bar": ["a|b", "c"], "bracket": ["[a]"], "": None}
    model = SimpleNamespace(columns=[Column()], answers=lambda texts: {"prediction": [tags[text] for text in texts]})
    (tmp_path / "in.txt").write_text("\n".join(tags) + "\n")
    for name in ("out.csv", "out.jsonl"):
        label_file(model, tmp_path / "in.txt", tmp_path / name)
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[1:3] + lines[5:] == ["two,a|b", 'none,""', ","]
    assert json.loads(next(csv.reader(lines[3:]))[1]) == tags["bar"]
    for name in ("out.csv", "out.jsonl"):
        read = Table(tmp_path / name, "text", "prediction", multi_label=True).read()
        assert read.train["label"].to_list() == list(tags.values())[:4]
