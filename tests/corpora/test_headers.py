"""No row of data is taken for a title or a header, and no header for data."""

import csv
import io
import json
import random
from types import SimpleNamespace

import pytest

from embedgrid.corpora.roles import Column
from embedgrid.corpora.table import Table
from embedgrid.inference.label_file import label_file
from embedgrid.runtime.errors import InputError

MODEL = SimpleNamespace(columns=[Column(name="text")], answers=lambda texts: {"prediction": texts})
ROWS = [
    (f"my {thing} is late and {team} knows", team) for thing in ("tea", "bus", "pay", "box") for team in ("ops", "hr")
]
BODY = "".join(f"{text},{team}\n" for text, team in ROWS)
NUMBERED = "".join(f"2024-01-0{day},{day},{text},{team}\n" for day, (text, team) in enumerate(ROWS, 1))
IMPORT_IDS = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in "abcd")


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (tmp_path / "data.csv").write_text(content, encoding="utf-8")
        return Table(tmp_path / "data.csv", **settings).read().train.select("text", "label").rows()

    return read


@pytest.fixture
def predict(tmp_path):
    def predict(content, **options):
        (tmp_path / "in.csv").write_bytes(content.encode())
        label_file(MODEL, tmp_path / "in.csv", tmp_path / "out.jsonl", **options)
        return [list(json.loads(line).values())[:-1] for line in (tmp_path / "out.jsonl").read_bytes().splitlines()]

    return predict


@pytest.mark.parametrize(
    "content",
    [
        BODY,
        "Antwort,Urteil\n" + BODY,
        "Survey,\n,\nAntwort,Urteil\n" + BODY,
        "Comments\nAntwort,Urteil\n" + BODY,
        "All the tickets that came in last week\ntext,label\n" + BODY,
        "0,1\n" + BODY,
        NUMBERED,
        "When,No,Please tell us what went wrong,Which team is it for?\n" + NUMBERED,
        f"StartDate,Id,Q1,Q2\nStart Date,Response ID,What went wrong?,Which team?\n{IMPORT_IDS}\n{NUMBERED}",
        "sep=~\ntext~label\n" + BODY.replace(",", "~"),
    ],
)
def test_plain_tables_need_no_flag(read, content):
    assert read(content) == ROWS


@pytest.mark.parametrize(
    ("content", "header_row"),
    [
        ("What went wrong with your order,Which team\n" + BODY, 1),
        ("When,No,Q1,Q2\nStart date,Number,What went wrong?,Which team?\n" + NUMBERED, 2),
        ("When,No,What went wrong?,Team\n,,Open-Ended Response,Response\n" + NUMBERED, 2),
        ("an example of a row,ops\n\ntext,label\n" + BODY, 3),
    ],
)
def test_a_table_that_reads_two_ways_needs_its_header_row(read, content, header_row):
    with pytest.raises(InputError, match=f"--header-row {header_row} if it does"):
        read(content)
    assert read(content, header_row=header_row) == ROWS


@pytest.mark.parametrize("content", ["Where is the parcel that I sent?\nit is late\n", "printer down\nrefund please\n"])
def test_a_first_line_that_could_be_either_is_asked_about(predict, content):
    with pytest.raises(InputError, match=r"--header-row 1 .* --no-header"):
        predict(content)
    assert predict(content, header_row=0) == [[line] for line in content.splitlines()]
    assert predict(content, header_row=1) == [[content.splitlines()[1]]]


@pytest.mark.parametrize("header", ["", "id,text,channel,done\n"])
def test_values_that_look_like_names_stay_values(predict, header):
    rows = ["T-1,the printer is down again,Email,N", "T-2,where is my new parcel,SMS,Y", "T-3,feedback,review,class"]
    assert predict(header + "\n".join(rows)) == [row.split(",") for row in rows]


def test_a_header_row_must_hold_names_in_both_files(read, tmp_path):
    with pytest.raises(InputError, match="No names start at line 99"):
        read(BODY, header_row=99)
    (tmp_path / "test.csv").write_text("text,label\n" + BODY, encoding="utf-8")
    with pytest.raises(InputError, match=r"--header-row holds for test\.csv too"):
        read("Title\ntext,label\n" + BODY, header_row=2, test=tmp_path / "test.csv")


def test_predict_keeps_every_row_of_any_table_or_refuses(predict):
    generator = random.Random(0)
    words = 'my parcel is late, card; refund | why? 5 café "it" the\nend'.split(" ")
    values = {
        "id": lambda: str(generator.randrange(1000)),
        "Key": lambda: f"T-{generator.randrange(1000)}",
        "channel": lambda: generator.choice(["Email", "SMS", "Phone", ""]),
        "done": lambda: generator.choice("YN"),
        "who": lambda: "".join(generator.choices("bcdfg", k=5)),
        "kind": lambda: generator.choice(["bug", "billing", "praise"]),
    }
    kept = 0
    for _ in range(300):
        names = [*generator.sample(sorted(values), generator.randrange(4)), generator.choice(["text", "Body", "said"])]
        generator.shuffle(names)
        rows = [
            [
                values.get(name, lambda: " ".join(generator.choices(words, k=generator.randint(1, 9))))()
                for name in names
            ]
            for _ in range(generator.choice([1, 2, 3, 8, 30]))
        ]
        top = generator.choice([[], [names], [names], [["Weekly export"], [], names] if len(names) > 1 else []])
        quoting = csv.QUOTE_ALL if len(names) == 1 else csv.QUOTE_MINIMAL
        csv.writer(file := io.StringIO(), delimiter=generator.choice(",;\t"), quoting=quoting).writerows(top + rows)
        try:
            written = predict(file.getvalue())
        except InputError:
            continue
        assert written == rows, file.getvalue()
        kept += 1
    assert kept > 180
