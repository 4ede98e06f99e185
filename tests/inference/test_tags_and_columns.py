"""Declining, explaining, evaluating and serving, for models with several tags or several columns."""

import numpy as np
import pandas as pd
import pytest
from serving import served
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer
from studies import TOPICS, tagged_tickets, tickets

import embedgrid
from embedgrid import InputError


def noisily_tagged(rows, seed):
    """Some texts also have a word of a topic that is not theirs."""
    data, random = tagged_tickets(rows, seed), np.random.default_rng(seed + 50)
    words = " ".join(TOPICS.values()).split()
    return data | {"text": [" ".join([text, *random.choice(words, random.integers(4))]) for text in data["text"]]}


@pytest.fixture(scope="module")
def tagger():
    return embedgrid.compare(noisily_tagged(600, 0), multi_label=True, plan="fast").model


def table(rows, seed):
    titles, teams = tickets(rows, seed, signal=0.5)
    amounts = np.random.default_rng(seed).integers(0, 100, rows).tolist()
    labels = ["urgent" if amount > 75 else team for amount, team in zip(amounts, teams, strict=True)]
    return {"body": tickets(rows, seed + 9, signal=0)[0], "title": titles, "amount": amounts, "team": labels}


@pytest.fixture(scope="module")
def table_model():
    columns = {"text": ["body", "title"], "with_columns": ["amount"], "label": "team"}
    return embedgrid.compare(table(400, 0), **columns, plan="fast").model


def test_unsure_tags_are_dropped(tagger):
    new = noisily_tagged(1000, seed=1)
    plain, careful = tagger.predict(new["text"]), tagger.predict(new["text"], precision=0.85)
    is_right = [tag in true for tags, true in zip(careful, new["label"], strict=True) for tag in tags or []]

    assert all(set(fewer or []) <= set(tags) for fewer, tags in zip(careful, plain, strict=True))
    assert 200 < len(is_right) < sum(map(len, plain))
    assert np.mean(is_right) >= 0.85
    assert embedgrid.evaluate(tagger, new, precision=0.85).models[0].declining.precision.value == np.mean(is_right)


def test_tags_are_evaluated_as_scikit_learn_does(tagger):
    new, binariser = tagged_tickets(200, seed=1), MultiLabelBinarizer(classes=sorted(TOPICS))
    truth, predicted = map(binariser.fit_transform, (new["label"], tagger.predict(new["text"])))
    found = embedgrid.evaluate(tagger, new).models[0]

    assert found.scores["micro_f1"].value == pytest.approx(f1_score(truth, predicted, average="micro"))
    assert [each.f1 for each in found.classes.values()] == pytest.approx(f1_score(truth, predicted, average=None))


def test_tags_are_served_as_lists(tagger, tmp_path):
    texts = ["refund invoice tax, and the courier lost my parcel box", ""]

    assert served(tagger, tmp_path, inputs=texts) == [["billing", "shipping"], None]
    row = served(tagger, tmp_path, inputs=texts, params={"explain": True, "top": 2})[0]
    assert {row["top_1"], row["top_2"]} == {"billing", "shipping"}
    assert set(row["explanation"].split(", ")) <= set(" ".join(TOPICS.values()).split())


def test_every_text_column_is_explained(table_model):
    row = {"body": "please help", "title": "the refund invoice", "amount": 10}
    answers = table_model.answers([row], precision=0.7, explain=True)

    assert answers["prediction"] == ["billing"]
    assert set(answers["explanation"][0].split(", ")[:2]) == {"refund", "invoice"}


def test_models_of_different_columns_are_compared_on_one_file(table_model, tmp_path):
    old, new = pd.DataFrame(table(400, 0)), pd.DataFrame(table(300, 1))
    title_model = embedgrid.compare(old, text="title", label="team", plan="fast").model
    pd.concat([old, new]).to_csv(tmp_path / "rows.csv", index=False)
    found = embedgrid.evaluate([title_model, table_model], tmp_path / "rows.csv")

    assert (found.rows, found.better) == (300, "second model")
    for scores, model in zip(found.models, (title_model, table_model), strict=True):
        assert scores.scores["accuracy"].value == pytest.approx(model.score(new, new["team"]))
    with pytest.raises(InputError, match="no column 'amount'"):
        embedgrid.evaluate(table_model, new.drop(columns="amount"))


def test_columns_are_served_with_missing_values(table_model, tmp_path):
    row = {"body": None, "title": "refund invoice tax receipt", "amount": None}
    rows = [row, row | {"amount": 99}, row | {"body": "help", "amount": 5.5}, row | {"title": None}]
    expected = ["billing", "urgent", "billing", ""]

    assert served(table_model, tmp_path, dataframe_records=rows) == expected
    assert served(table_model, tmp_path, inputs={name: [each[name] for each in rows] for name in row}) == expected
    assert served(table_model, tmp_path, dataframe_records=[row]) == ["billing"]
