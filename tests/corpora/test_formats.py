"""Files as people save them give the rows that were typed."""

import csv
import gzip
import io
import json
import random

import openpyxl
import pandas as pd
import pytest

from embedgrid.corpora.formats.decoding import HEAD_BYTES
from embedgrid.corpora.limits import MAX_TEXT_CHARACTERS
from embedgrid.corpora.table import Table
from embedgrid.runtime.errors import InputError

ROWS = [
    ("The café was closed, again", "Négatif"),
    ('She said "no"; twice', "007"),
    ("first line\nsecond line", "C++"),
    ("NA", "-1"),
    ("None", "null"),
    ("it’s 5 € too much", "NA"),
]
FRAME = pd.DataFrame(ROWS, columns=["text", "label"])


def as_csv(rows=ROWS, header=("text", "label"), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([header, *rows])
    return file.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.csv", **settings):
        path = tmp_path / name
        if callable(content):
            content(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Table(path, **settings).read().train.select("text", "label").rows()

    return read


SAVED = {
    "crlf.csv": as_csv(),
    "lf.CSV": as_csv(lineterminator="\n"),
    "semicolons.csv": as_csv(delimiter=";"),
    "tabs.tsv": as_csv(delimiter="\t"),
    "tabs.txt": as_csv(delimiter="\t").encode("utf-16"),
    "quoted.csv": as_csv(quoting=csv.QUOTE_ALL),
    "spaced.csv": as_csv(quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "bom.csv": as_csv().encode("utf-8-sig"),
    "big-endian.csv": ("\ufeff" + as_csv()).encode("utf-16-be"),
    "windows.csv": as_csv().encode("windows-1252"),
    "title.csv": "Comments\n\nExported,2024-01-01\n" + as_csv(),
    "title-and-own-names.csv": "Survey;\n;\n" + as_csv(header=("Nachricht", "Urteil"), delimiter=";"),
    "details.csv": "Exported,2024\nBy,Ann\n\n" + as_csv(header=("Review", "Rating")),
    "two-row-header.csv": "Input,Output\n" + as_csv(header=("Body", "Rating")),
    "joined.csv": as_csv(ROWS[:3]) + as_csv(ROWS[3:]),
    "sep.csv": "sep=;\n" + as_csv(delimiter=";"),
    "blank-rows.csv": as_csv([ROWS[0], (), ("", ""), ("  ",), *ROWS[1:], ("", "")]),
    "header.csv": as_csv(header=(" TEXT ", "Label ")),
    "trailing.csv": as_csv([(*row, "") for row in ROWS]),
    "packed.csv.gz": gzip.compress(as_csv().encode()),
    "index.csv": FRAME.to_csv(),
    "lines.jsonl": FRAME.to_json(orient="records", lines=True),
    "lines.json": FRAME.to_json(orient="records", lines=True),
    "wrapped.json": json.dumps({"count": 6, "data": FRAME.to_dict("records")}, indent=2),
    "lists.json": json.dumps(FRAME.to_dict("list")),
    **{f"{orient}.json": FRAME.to_json(orient=orient) for orient in ("records", "columns", "index", "split")},
    "table.parquet": FRAME.to_parquet,
    "book.xlsx": lambda path: FRAME.to_excel(path, startrow=2, startcol=1, index=False),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(read, name):
    assert read(SAVED[name], name) == ROWS


def test_random_tables_survive_a_round_trip(read):
    generator = random.Random(0)
    for _ in range(100):
        rows = [
            ("x" + "".join(generator.choices("ab ,;|\t\"\n\r'é好", k=12)), generator.choice("pq")) for _ in range(8)
        ]
        assert read(as_csv(rows, delimiter=generator.choice(",;\t|"))) == rows


def test_an_unquoted_tsv_keeps_its_quotes_and_its_rows(read):
    rows = [('"an opening quote', "a"), ("plain", "b"), ('a closing one"', "a")]
    assert read("text\tlabel\n" + "".join(f"{text}\t{label}\n" for text, label in rows), "data.tsv") == rows


def test_a_file_with_no_header_loses_no_row(read):
    rows = [("see you at noon", "ham"), ("win a prize now", "spam"), ("call me back", "ham")]
    assert read("".join(f"{label}\t{text}\n" for text, label in rows), "sms") == rows


def test_typed_labels_come_back_as_typed(read):
    labels = [1, 2.0, 2.5, True, "007", None]
    lines = "".join(json.dumps({"text": "cut \ud83d", "label": label}) + "\n" for label in labels)
    assert read(lines, "data.jsonl") == [("cut ?", label) for label in ["1", "2", "2.5", "true", "007", ""]]


def test_the_sheet_with_the_data_is_chosen(read):
    book = openpyxl.Workbook()
    for number in range(50):
        book.active.append([f"note {number}", "to self"])
    sheet = book.create_sheet("Data")
    for row in [("text", "label"), ("fine", 1), (42, "007"), ("odd", -1.5)]:
        sheet.append(row)
    assert read(book.save, "book.xlsx") == [("fine", "1"), ("42", "007"), ("odd", "-1.5")]


def test_a_folder_per_class(tmp_path):
    files = {"a/1.txt": "café".encode("windows-1252"), "b/deep/2": "naïve".encode("utf-16"), "b/.hidden": b"x"}
    for name, content in (files | {"README": b"loose", "b/scan.pdf": b"%PDF-1.4"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    read = Table(tmp_path).read()
    assert read.train.rows() == [("loose", "", "README"), ("café", "a", "a/1.txt"), ("naïve", "b", "b/deep/2")]
    assert "1 file(s) skipped" in read.notes[0]


def test_a_folder_of_splits_is_not_taken_for_two_classes(tmp_path):
    (tmp_path / "train" / "pos").mkdir(parents=True)
    with pytest.raises(InputError, match="--test"):
        Table(tmp_path).read()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", ["long.csv", "long.json"])
def test_files_longer_than_the_start_that_is_examined(read, name, encoding):
    rows = [(f"{number} " + "好😀é" * 500, "ab"[number % 2]) for number in range(HEAD_BYTES // 3500)]
    records = [{"text": text, "label": label} for text, label in rows]
    content = as_csv(rows) if name.endswith("csv") else json.dumps(records, ensure_ascii=False)
    assert read(content.encode(encoding), name) == rows


def test_a_named_encoding_is_used(read):
    rows = [("壊れた", "苦情"), ("ありがとう", "感謝")]
    assert read(as_csv(rows).encode("shift_jis"), encoding="shift_jis") == rows
    with pytest.raises(InputError, match=r"Line 2 .* not utf-8 text.*--encoding"):
        read(as_csv(rows).encode("shift_jis"), encoding="utf-8")
    with pytest.raises(InputError, match="--encoding klingon is unknown"):
        read(as_csv(), encoding="klingon")


BROKEN = {
    "empty.csv": ("", "no rows"),
    "header.csv": ("text,label\n", "no rows"),
    "ragged.csv": ("text,label\nfine,a\nwell, no,b\n", "Line 3 .* 3 fields"),
    "unclosed.csv": ('text,label\nfine,a\n"oops,b\nmore,a\n', "Line 3 .* quote"),
    "bad.jsonl": ('{"text": "a", "label": 1}\n{"text": oops}\n', "Line 2 .* not valid JSON"),
    "cut.json": ('[{"text": "a", "label": 1},', "cut short"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "many.jsonl": ('{"text": "a", "label": "[1, 2]"}\n' * 2, "--multi-label"),
    "cut.csv.gz": (gzip.compress(as_csv().encode())[:-9], "cut short"),
    "cut.parquet": (FRAME.to_parquet()[:-9], "damaged"),
    "text.xlsx": (as_csv(), "not a workbook"),
    "binary.csv": (bytes(range(8)) * 99, "--encoding"),
    "long.csv": (as_csv([("x" * (MAX_TEXT_CHARACTERS + 1), "a")]), "5,000,000 characters"),
    "long.jsonl": (json.dumps({"text": "x" * (MAX_TEXT_CHARACTERS + 1), "label": "a"}), "5,000,000 characters"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_is_refused_with_its_cause(read, name):
    with pytest.raises(InputError, match=BROKEN[name][1]):
        read(BROKEN[name][0], name)


def test_damaged_files_load_or_are_refused(read):
    generator = random.Random(0)
    for name in ["crlf.csv", "tabs.txt", "wrapped.json", "split.json", "lines.jsonl"] * 60:
        content = bytearray(SAVED[name].encode() if isinstance(SAVED[name], str) else SAVED[name])
        start = generator.randrange(len(content))
        content[start : start + generator.choice([0, 1, 9, 999])] = generator.choice([b"", b'"', b"\xff", b"[", b"\0"])
        try:
            assert len(read(bytes(content), name)) <= len(ROWS) + 2
        except InputError as error:
            assert "\n" not in str(error)


def test_a_quick_look_reads_only_the_start(tmp_path):
    (tmp_path / "data.csv").write_text("text,label\n" + "fine,a\n" * 40_000 + "too,many,fields\n", encoding="utf-8")
    start = Table(tmp_path / "data.csv").read(enough_bytes=1)
    assert (start.is_whole, *start.chosen_settings().values()) == (False, "text", "label")
    with pytest.raises(InputError, match="Line 40002"):
        Table(tmp_path / "data.csv").read()
