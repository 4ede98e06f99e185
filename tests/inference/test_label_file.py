import csv
import io
import json
import os
import sys
from datetime import date, time, timedelta
from types import SimpleNamespace

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from embedgrid.corpora.roles import Column
from embedgrid.inference.label_file import label_file
from embedgrid.runtime.errors import InputError


class Keyword:
    def __init__(self, text_column=None):
        self.columns = [Column(name=text_column)]

    def answers(self, texts):
        return {
            "prediction": ["=good" if "good" in text else "-1" for text in texts],
            "confidence": [0.75 if "good" in text else 0.875 for text in texts],
        }


@pytest.fixture
def label(tmp_path):
    def label(content, name="in.csv", output="out.csv", trained_on=None, **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        label_file(Keyword(trained_on), tmp_path / name, tmp_path / output, **options)
        written = (tmp_path / output).read_bytes().decode()
        return list(csv.reader(io.StringIO(written, newline=""))) if output.endswith("csv") else written

    return label


def test_every_row_and_column_is_kept(label):
    assert label('id;text;prediction\n007;"good\rcafé";x\n008;;NA\n;;\n'.encode("windows-1252")) == [
        ["id", "text", "prediction", "prediction_2", "confidence"],
        ["007", "good\rcafé", "x", "'=good", "0.75"],
        ["008", "", "NA", "-1", "0.875"],
        ["", "", "", "-1", "0.875"],
    ]


def test_no_cell_becomes_a_formula_and_numbers_stay(label):
    formulas, numbers = (
        ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "- a list"],
        ["-1", "+2.5", "-1e-3", "-1,5", "a=b"],
    )
    rows = label(pd.DataFrame({"text": formulas + numbers, "=head": 0}).to_csv(index=False))
    assert rows[0][1] == "'=head"
    assert [row[0] for row in rows[1:]] == ["'" + cell for cell in formulas] + numbers


def test_json_lines_are_exact(label):
    row = '{"text": "=good \\ud83d", "price": 1.10, "big": 12345678901234567890123, "tags": [null, {"a": true}]'
    assert label(f"{row}}}\n{{}}\n", "in.jsonl", "out.jsonl").splitlines() == [
        row + ', "prediction": "=good", "confidence": 0.75}',
        '{"prediction": "-1", "confidence": 0.875}',
    ]


def test_parquet_keeps_its_types_in_json_lines(label):
    frame = pd.DataFrame({"text": ["good", None], "n": [2**60, -1], "x": [0.1, float("inf")]})
    rows = [json.loads(line) for line in label(frame.to_parquet(), "in.parquet", "out.jsonl").splitlines()]
    assert [list(row.values()) for row in rows] == [["good", 2**60, 0.1, "=good", 0.75], [None, -1, None, "-1", 0.875]]


def test_a_key_that_appears_late_is_kept(label):
    rows = label('{"text": "a"}\n' * 10_001 + '{"text": "b", "note": "late"}\n', "in.jsonl")
    assert (rows[0][:2], rows[-1][:2], len(rows)) == (["text", "note"], ["b", "late"], 10_003)


@pytest.mark.parametrize(("name", "header"), [("in.txt", ""), ("in.csv", "text\n")])
def test_one_text_per_line(label, name, header):
    rows = label(header + "good, very\n\nbad, sadly\n", name)
    assert [row[:2] for row in rows[1:]] == [["good, very", "'=good"], ["", "-1"], ["bad, sadly", "-1"]]


def test_prose_is_told_from_a_table_with_no_suffix_to_go_by(label):
    assert [row[0] for row in label("Question, is it good\nno\n", "in")] == ["text", "Question, is it good", "no"]
    assert label("id,complaint\n1,not so good\n2,too slow\n", "in")[1] == ["1", "not so good", "'=good", "0.75"]


@pytest.mark.parametrize("content", ["this one is very good\nthis is bad\n", "12,so very good\n13,so very bad\n"])
def test_a_first_row_that_is_data_gets_its_prediction(label, content):
    assert [row[-2] for row in label(content)] == ["prediction", "'=good", "-1"]


def test_the_training_column_is_a_hint_and_the_flag_an_order(label):
    content = "Frage,Antwort\nvery good,very bad\n"
    assert label(content, trained_on="frage")[1][2] == "'=good"
    assert label(content, trained_on="frage", text="Antwort")[1][2] == "-1"
    with pytest.raises(InputError, match="--text from 'Frage', 'Antwort'"):
        label(content, trained_on="absent", header_row=1)


@pytest.mark.parametrize("piped", [b"good\n", b"text\ngood\n", b'{"text": "good"}\n'])
def test_standard_input_to_standard_output(piped, monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(piped)))
    assert label_file(Keyword(), None, None, output_format="jsonl") == 1
    assert json.loads(capsys.readouterr().out) == {"text": "good", "prediction": "=good", "confidence": 0.75}


def test_rows_are_predicted_before_the_input_is_all_read(monkeypatch, tmp_path):
    piped = io.BytesIO(b"text\n" + (b"word " * 2000 + b"\n") * 3000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
    positions = []

    def answers(texts):
        positions.append(piped.tell())
        return {"prediction": ["a"] * len(texts)}

    assert label_file(SimpleNamespace(columns=[Column()], answers=answers), None, tmp_path / "out.csv") == 3000
    assert positions[1] < 0.6 * positions[-1]


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_input_is_never_overwritten(tmp_path, link):
    source = output = tmp_path / "in.csv"
    source.write_bytes(b"text\ngood\n")
    if link:
        link(source, output := tmp_path / "link.csv")
    with pytest.raises(InputError, match="overwrite the input"):
        label_file(Keyword(), source, output)
    assert source.read_bytes() == b"text\ngood\n"


def test_nor_is_it_overwritten_through_a_redirection(tmp_path, monkeypatch):
    source = tmp_path / "in.csv"
    source.write_bytes(b"text\ngood\n")
    with source.open(encoding="utf-8") as redirected, pytest.raises(InputError, match="overwrite the input"):
        monkeypatch.setattr(sys, "stdin", redirected)
        label_file(Keyword(), None, source)


def test_a_failure_leaves_the_earlier_output(label, tmp_path):
    earlier = label("id,text\n1,good\n")
    with pytest.raises(InputError, match="Line 20003"):
        label("id,text\n" + "1,good\n" * 20_001 + "2,too,many\n")
    assert list(csv.reader((tmp_path / "out.csv").read_text(encoding="utf-8").splitlines())) == earlier
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_an_unknown_output_suffix_is_refused(label):
    with pytest.raises(InputError, match=r"\.csv, \.tsv or \.jsonl"):
        label("text\ngood\n", output="out.xlsx")


@pytest.mark.parametrize("name", ["in.jsonl", "in.json"])
def test_one_record_is_one_row_whatever_it_holds(label, name):
    record = {"body": "so very good", "attachments": [{"name": "a"}, {"name": "b"}]}
    assert json.loads(label(json.dumps(record), name, "out.jsonl")) == record | {
        "prediction": "=good",
        "confidence": 0.75,
    }


def test_a_nested_text_is_found_and_its_record_kept(label):
    assert label('{"data": {"text": "good"}}', "in.jsonl")[1] == ['{"text": "good"}', "'=good", "0.75"]


def test_a_workbooks_values_are_written_as_they_were(label):
    book = openpyxl.Workbook()
    book.active.append(["text", *"abcdef"])
    book.active.append(["good", time(9, 30), date(2024, 3, 1), 1.5e-12, 0.1234567891234, 7, timedelta(hours=30)])
    book.save(file := io.BytesIO())
    expected = ["09:30:00", "2024-03-01", "1.5e-12", "0.1234567891234", "7", "30:00:00"]
    assert label(file.getvalue(), "in.xlsx")[1][1:-2] == expected


def test_parquet_values_are_written_as_they_were(label):
    never = pa.array([253402300800], pa.timestamp("s"))
    columns = [["good"], pa.array([0.1], pa.float32()), pa.array([1], pa.timestamp("ns")), never, [time(9, 30)]]
    pq.write_table(pa.table(columns, ["text", *"abcd"]), file := io.BytesIO())
    expected = ["0.1", "1970-01-01 00:00:00.000000001", "10000-01-01T00:00:00.000", "09:30:00"]
    assert label(file.getvalue(), "in.parquet")[1][1:-2] == expected


def test_the_model_decides_which_columns_are_added(tmp_path):
    answers = {"prediction": None, "top": ["a", "b"], "sure": True, "text": 3}
    model = SimpleNamespace(
        columns=[Column()], answers=lambda texts: {name: [value] * len(texts) for name, value in answers.items()}
    )
    (tmp_path / "in.csv").write_bytes(b"text\ngood\n")
    for name in ("out.csv", "out.jsonl"):
        label_file(model, tmp_path / "in.csv", tmp_path / name)
    assert (tmp_path / "out.csv").read_bytes() == b'text,prediction,top,sure,text_2\ngood,,"[""a"", ""b""]",true,3\n'
    assert json.loads((tmp_path / "out.jsonl").read_bytes()) == answers | {"text": "good", "text_2": 3}
