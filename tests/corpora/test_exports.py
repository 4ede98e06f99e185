"""What labelling tools, libraries and spreadsheets in any language write."""

import json
import zipfile

import datasets
import openpyxl
import pytest

from embedgrid.corpora.table import Table
from embedgrid.runtime.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(name, content, **settings):
        if isinstance(content, list):
            content = json.dumps(content) if name.endswith(".json") else "\n".join(map(json.dumps, content))
        if callable(content):
            content(tmp_path / name)
        else:
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Table(tmp_path / name, **settings).read()

    return read


def zipped(members):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return write


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp949", "택배가 아직 도착하지 않았습니다"),
        ("cp1251", "сегодня посылка не пришла"),
        ("cp1250", "Příliš žluťoučký kůň děkuji za zboží"),
        ("shift_jis", "荷物がまだ届いていません"),
        ("gbk", "我的包裹还没有到"),
        ("cp1252", "è rotto"),
    ],
)
def test_an_encoding_is_told_from_a_few_rows_among_english_ones(read, encoding, text):
    content = "text,label\n" + "the parcel is late,a\n" * 200 + f"{text},b\n" * 3
    assert read("data.csv", content.encode(encoding)).train["text"][-1] == text


@pytest.mark.parametrize("name", ["data.csv", "data.jsonl"])
def test_one_bad_byte_in_utf8_is_refused_with_its_line(read, name):
    row = "déçue,a\n" if name == "data.csv" else '{"text": "déçue", "label": "a"}\n'
    first = "text,label\n" if name == "data.csv" else row
    with pytest.raises(InputError, match=r"Line 3002 .* not utf-8"):
        read(name, (first + row * 3000).encode() + row.encode("cp1252") + row.encode() * 9)


def test_garbled_text_is_refused(read):
    content = ("text,label\n" + "très déçue,a\n" * 4).encode()
    with pytest.raises(InputError, match=r"Line 2 .* garbled"):
        read("data.csv", content, encoding="cp1252")
    with pytest.raises(InputError, match=r"Line 2 .* garbled"):
        read("data.csv", content.decode("cp1252"))
    assert len(read("data.csv", content.decode("cp1252"), encoding="utf-8").train) == 4


def test_a_row_knows_its_place(read):
    rows = read("data.csv", 'Title\n\ntext,label,note\n"two\nlines",a,\n\nthird,b,\n')
    assert (rows.train["place"].to_list(), rows.place_name, rows.unused_columns) == ([4, 7], "line", ["note"])
    rows = read("data.jsonl", '\n{"text": "a",\n"label": 1}\n{"text": "b", "label": 2.0}')
    assert (rows.train["place"].to_list(), rows.place_name, rows.label_type) == ([2, 4], "line", "integer")
    rows = read("data.json", [{"text": "a", "label": True}, {"text": "b", "label": False}])
    assert (rows.train["place"].to_list(), rows.place_name, rows.label_type) == ([1, 2], "record", "boolean")
    assert read("data.csv", "text,label\na,1\nb,2\n").label_type == "string"


def test_a_merged_label_belongs_to_each_of_its_rows_and_hidden_sheets_are_not_opened(read):
    book = openpyxl.Workbook()
    for row in [(), (None, "label", "text"), (None, 1, "a"), (None, None, "b"), (None, 2, "c"), (None, None, "d")]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    hidden = book.create_sheet("hidden")
    hidden["A1"], hidden["A1"].data_type, hidden.sheet_state = "#BUSY!", "e", "hidden"
    rows = read("book.xlsx", book.save)
    assert rows.train.rows() == [("a", "1", 3), ("b", "1", 4), ("c", "2", 5), ("d", "", 6)]
    assert (rows.place_name, rows.label_type) == ("row", "integer")


@pytest.mark.parametrize("names", ["Labels,Labels", "label,label.1", "Category 1,Category 2"])
def test_two_label_columns_are_asked_about(read, names):
    with pytest.raises(InputError, match="--label from"):
        read("data.csv", f"text,{names}\nlate,a,b\n")


@pytest.mark.parametrize("line", ["__label__{} {}\n", "{1} __label__{0}\n"])
def test_fasttext_lines(read, line):
    content = line.format("a", "Hi, it is late") + line.format("b", "Hello, a refund")
    assert read("data.txt", content).train.rows() == [("Hi, it is late", "a", 1), ("Hello, a refund", "b", 2)]


def test_a_zip_of_one_table_with_labels_in_lists(read):
    lines = '{"text": "a", "label": ["x"]}\n{"text": "b", "label": []}'
    members = {"out/all.jsonl": lines, "__MACOSX/._all.jsonl": "", "README.txt": ""}
    assert read("export.zip", zipped(members)).train.rows() == [("a", "x", 1), ("b", "", 2)]


def test_the_size_limit_holds_for_what_a_zip_unpacks_to(read, monkeypatch):
    monkeypatch.setattr("embedgrid.corpora.formats.packing.MAX_TRAINING_FILE_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over the limit"):
        read("export.zip", zipped({"all.csv": "text,label\n" + "a,b\n" * 300}))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"a.csv": "", "b.csv": ""}), "a zip of 2 files"),
        (b"%PDF-1.7\n", "a PDF document"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"<?xml version='1.0'?>\n<rows/>", "an XML file"),
    ],
)
def test_a_layout_that_is_not_read_is_named(read, content, message):
    with pytest.raises(InputError, match=message):
        read("data", content)


def test_nested_fields_have_dotted_names(read):
    tasks = [
        {"data": {"text": text}, "marks": [{"by": who, "value": {"teams": [team]}} for who in (1, 2)]}
        for text, team in [("a", "x"), ("b", "y")]
    ]
    assert read("data.json", tasks, label="marks.value.teams").train.rows() == [("a", "x", 1), ("b", "y", 2)]
    with pytest.raises(InputError, match=r"from 'data\.text', 'marks\.by', 'marks\.value\.teams'"):
        read("data.json", tasks, text="data")


def test_rejected_annotations_are_left_out_and_counted(read):
    tasks = [{"text": answer, "label": "x", "answer": answer} for answer in ("reject", "accept", "ignore")]
    rows = read("data.jsonl", tasks)
    assert (rows.train.rows(), rows.findings[0]["count"]) == ([("accept", "x", 2)], 2)
    assert len(read("data.jsonl", tasks, label="answer").train) == 3


def test_parquet_from_datasets_keeps_its_class_names(read, tmp_path):
    def saved(labels):
        features = datasets.Features(text=datasets.Value("string"), label=datasets.ClassLabel(names=["bad", "good"]))
        return datasets.Dataset.from_dict({"text": list("abc"), "label": labels}, features).to_parquet

    assert read("train.parquet", saved([1, -1, 0])).train["label"].to_list() == ["good", "", "bad"]
    saved([-1, -1, -1])(tmp_path / "test.parquet")
    with pytest.raises(InputError, match="test data has no labelled row"):
        Table(tmp_path).read()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["train/0.jsonl", "test/0.jsonl", "validation/0.jsonl"], "holds splits"),
        (["train/0.txt", "dev/0.txt"], "holds splits"),
        (["a/0.csv", "b/0.csv"], "holds tables"),
        (["train/0.txt", "bus/0.txt"], None),
    ],
)
def test_folders_of_splits_or_tables_are_not_classes(tmp_path, files, message):
    for name in files:
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("words", encoding="utf-8")
    if message is None:
        assert Table(tmp_path).read().train["label"].to_list() == ["bus", "train"]
    else:
        with pytest.raises(InputError, match=message):
            Table(tmp_path).read()


@pytest.mark.parametrize(
    "labels",
    [["a#b", "b#a"], ["joy", "love", "joy|love"], ["a, b", "b, c", "c, d", "d, a"], ["['a', 'b']", "['a']"]],
)
def test_joined_labels_are_refused_unless_they_are_wanted(read, labels):
    rows = [{"text": "some text", "label": label} for label in labels]
    with pytest.raises(InputError, match=r"--multi-label.*--single-label"):
        read("data.jsonl", rows)
    assert read("data.jsonl", rows, multi_label=False).train["label"].to_list() == labels


def test_several_labels_in_a_list_or_a_fasttext_line_are_one_set(read):
    lists = [{"text": "t", "label": ["b", "a"]}, {"text": "t", "label": ["a", "b"]}]
    for name, content in (("data.jsonl", lists), ("data.txt", "__label__b __label__a t\n__label__a __label__b t")):
        assert read(name, content).train["label"].to_list() == [["a", "b"], ["a", "b"]]
        assert read(name, content, multi_label=False).train["label"].to_list() == ["a|b", "a|b"]


@pytest.mark.parametrize(
    "labels",
    [
        ["C", "C#", "C++", "F#", "C/C++"],
        ["billing", "refund", "billing/refund", "billing/other", "other/spam", "other"],
        ["billing|refund", "billing|card", "billing", "login|card"],
        ["yes", "no", "yes, please", "no, thanks"],
        ["positive", "very positive", "card", "payment", "card payment"],
    ],
)
def test_ordinary_labels_are_not_taken_for_joined_ones(read, labels):
    rows = [{"text": "some text", "label": label} for label in labels]
    assert read("data.jsonl", rows).train["label"].to_list() == labels
