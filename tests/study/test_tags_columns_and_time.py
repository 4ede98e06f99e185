"""Tables with several labels, several columns or dates, from a table in memory to the model."""

from datetime import date, timedelta

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer
from studies import TOPICS, tagged_tickets, tickets

import embedgrid
from embedgrid import InputError


def compare(data, **options):
    return embedgrid.compare(data, plan="fast", **options)


def test_tags_are_learned_and_a_row_may_have_none():
    study = compare(tagged_tickets(300), multi_label=True, metric="micro_f1")
    new, binariser = tagged_tickets(200, seed=1), MultiLabelBinarizer(classes=list(TOPICS))
    predicted = study.model.predict(new["text"])
    score = f1_score(binariser.fit_transform(new["label"]), binariser.fit_transform(predicted), average="micro")
    assert score == pytest.approx(study.leaderboard["cv_micro_f1"][0], abs=0.07)
    assert score > 0.85
    assert {len(tags) for tags in predicted} >= {0, 1, 2}
    assert "complement_nb" not in study.leaderboard["candidate"].tolist()
    assert "cannot give a text several labels" in " ".join(repr(study).split())
    assert "billing" in study.report().html


def test_shuffled_tags_score_at_chance():
    rows = tagged_tickets(300)
    rows["label"] = [rows["label"][row] for row in np.random.default_rng(0).permutation(300)]
    study = compare(rows, multi_label=True)
    by_name = study.leaderboard.set_index("candidate")["cv_macro_f1"]
    assert by_name.max() < by_name["majority"] + 0.04
    assert not study.leaderboard["recommended"].any()


def table(rows, seed):
    """The title tells the team, the amount tells urgency, and the body and the shop tell nothing."""
    random, (titles, teams) = np.random.default_rng(seed), tickets(rows, seed, signal=0.5)
    amounts = random.uniform(0, 100, rows).round(2)
    return {
        "title": titles,
        "body": tickets(rows, seed + 100, signal=0)[0],
        "amount": amounts.tolist(),
        "shop": random.choice(["north", "south"], rows).tolist(),
        "label": ["urgent" if amount > 75 else team for amount, team in zip(amounts, teams, strict=True)],
    }


@pytest.fixture(scope="module")
def study():
    return compare(table(400, 0), text=["body", "title"], with_columns=["amount", "shop"])


def test_each_column_has_its_own_features_and_weight(study):
    new = table(200, 1)
    assert study.model.score(new, new["label"]) > 0.85
    weights = {column.key: column.weight for column in study.model.members[0].columns}
    assert min(weights["text_2"], weights["with_1"]) > 1.5 * max(weights["text"], weights["with_2"])
    assert "amount" in study.report().html


def test_missing_values_and_new_categories_work_and_a_missing_column_does_not(study):
    row = {"title": "refund invoice tax receipt", "body": None, "amount": None, "shop": "never seen"}
    assert study.model.predict([row, row | {"amount": 99.0}]).tolist() == ["billing", "urgent"]
    with pytest.raises(InputError, match="amount"):
        study.model.predict([{name: value for name, value in row.items() if name != "amount"}])


def test_no_row_is_scored_by_a_model_that_saw_later_ones():
    """Each month has a word of its own for each team, so only a model that saw that month can know it."""
    filler, teams = tickets(360, signal=0)
    days = [date(2024, 1, 1) + timedelta(row) for row in range(360)]
    months = "jan feb mar apr may jun jul aug sep oct nov dec".split()
    texts = [f"{text} {months[day.month - 1]}{team}" for text, team, day in zip(filler, teams, days, strict=True)]
    rows = {"text": texts, "label": teams, "day": [day.isoformat() for day in days]}
    by_chance, by_time = (
        compare(rows, **options).leaderboard.set_index("candidate").loc["counts+naive_bayes"]
        for options in ({}, {"time": "day"})
    )
    assert by_chance["cv_accuracy"] > 0.6
    assert max(by_time["cv_accuracy"], by_time["test_accuracy"]) < by_chance["cv_accuracy"] - 0.15


@pytest.mark.parametrize("has_tags", [False, True])
def test_a_class_that_only_the_latest_rows_have_is_missed_in_the_test_and_known_to_the_saved_model(has_tags):
    texts, labels = tickets(200)
    texts, labels = texts + [f"{text} outage down" for text in tickets(20, signal=0)[0]], labels + ["outage"] * 20
    days = [(date(2024, 1, 1) + timedelta(row)).isoformat() for row in range(220)]
    study = compare(
        {"text": texts, "label": [[each] if has_tags else each for each in labels], "day": days}, time="day"
    )
    assert study.leaderboard["test_macro_f1"].max() < 0.76
    assert "outage" in study.model.predict(["the outage is down again"])[0]
