from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from studies import TOPICS, run, tickets, write_table

import embedgrid
from embedgrid import InputError
from embedgrid.evaluation.sample_intervals import Sample
from embedgrid.pipeline.dvc.publish import keep_previous
from embedgrid.storage.files import copy_files, pack, write_files
from embedgrid.tasks.one_label import OneLabel

FORMAT_1 = Path(__file__).parents[1] / "saved_models" / "v1"


def rows_of(texts, labels):
    return {"body": texts, "team": labels, "label": ["unrelated"] * len(texts)}


def train(rows, seed):
    return embedgrid.compare(rows_of(*tickets(rows, seed)), text="body", label="team", plan="fast").model


@pytest.fixture(scope="module")
def weak():
    return train(30, seed=5)


@pytest.fixture(scope="module")
def strong():
    return train(600, seed=0)


def test_scores_equal_scikit_learns_and_new_classes_are_named(strong):
    texts, labels = tickets(200, seed=1, topics=TOPICS | {"account": "close delete profile"})
    found = embedgrid.evaluate(strong, rows_of(texts, labels))
    scores, predicted = found.models[0], strong.predict(texts)

    assert scores.scores["macro_f1"].value == pytest.approx(f1_score(labels, predicted, average="macro"))
    accuracy = scores.scores["accuracy"]
    wilson = binomtest(int(accuracy_score(labels, predicted, normalize=False)), 200).proportion_ci(method="wilson")
    assert (accuracy.low, accuracy.high) == pytest.approx(tuple(wilson))
    ours = [(each.precision.value, each.recall.value, each.f1, each.rows) for each in scores.classes.values()]
    np.testing.assert_allclose(
        np.transpose(ours), precision_recall_fscore_support(labels, predicted, zero_division=np.nan)
    )
    assert scores.unseen_classes == ["account"]
    assert "'account' (50)" in repr(found)


def test_rows_that_either_model_was_trained_on_are_left_out(weak, strong):
    parts = [tickets(30, seed=5), tickets(600), tickets(300, seed=1), (["  ", "no label yet"], ["login", ""])]
    texts, labels = ([value for part in parts for value in part[side]] for side in (0, 1))
    found = embedgrid.evaluate([weak, strong], rows_of([f" {text.upper()}" for text in texts], labels))

    assert (found.rows, found.left_out) == (300, {"unlabelled": 1, "blank": 1, "trained": 630})
    assert found.better == "second model"
    assert embedgrid.evaluate([strong, strong], rows_of(*parts[2])).better is None


def test_a_promise_can_be_checked(strong):
    texts, labels = map(np.array, tickets(300, seed=1))
    declining = embedgrid.evaluate(strong, rows_of(texts, labels), precision=0.93).models[0].declining
    predicted = strong.predict(texts, precision=0.93)

    assert declining.answered == (predicted != "").mean() < 1
    assert declining.precision.value == (predicted == labels).sum() / (predicted != "").sum()


def test_rows_that_can_say_nothing_are_refused(strong):
    with pytest.raises(InputError, match="all 600 labelled rows were used in training"):
        embedgrid.evaluate(strong, rows_of(*tickets(600)))
    with pytest.raises(InputError, match="no row has a class that the model knows"):
        embedgrid.evaluate(strong, rows_of(*tickets(20, seed=1)), label="label")


@pytest.mark.parametrize("metric", ["macro_f1", "accuracy"])
@pytest.mark.parametrize(("rows", "copies"), [(40, 1), (300, 1), (100, 5)])
def test_intervals_cover_the_truth_and_equal_models_are_rarely_told_apart(metric, rows, copies):
    random, task = np.random.default_rng(0), OneLabel(["a", "b", "c"])

    def draw(count):
        labels = random.choice(3, count, p=[0.6, 0.25, 0.15])
        return labels, [np.where(random.random(count) < 0.8, labels, random.choice(3, count)) for _ in range(2)]

    labels, predicted = draw(200_000)
    truth, covered, alarms = task.score(metric, labels, predicted[0]), 0, 0
    for _ in range(300):
        (labels, predicted), groups = draw(rows), np.arange(rows).repeat(copies)
        sample = Sample(task, labels[groups], groups)
        interval = sample.score(metric, predicted[0][groups])
        covered += interval.low <= truth <= interval.high
        alarms += sample.difference(metric, [each[groups] for each in predicted]).excludes_zero
    assert covered / 300 >= 0.91
    assert alarms / 300 <= 0.07


def test_the_command_says_that_an_old_model_cannot_count_its_rows(strong, tmp_path):
    write_files(pack(strong), tmp_path / "new")
    write_table(tmp_path / "rows.csv", *tickets(700))
    printed = run(tmp_path, "embedgrid", "evaluate", FORMAT_1 / "majority", "new", "rows.csv")

    assert "600 row(s) that a model was trained on" in printed
    assert "majority does not record its training rows" in printed
    assert "new is better" in printed


def test_a_replaced_model_is_kept_unless_it_is_the_same_or_damaged(tmp_path):
    current, previous = tmp_path / "tickets", tmp_path / "tickets.previous"
    copy_files(FORMAT_1 / "blend", current)
    keep_previous(current, FORMAT_1 / "blend")
    assert not previous.exists()

    keep_previous(current, FORMAT_1 / "majority")
    next(current.glob("*.safetensors")).write_bytes(b"torn")
    keep_previous(current, FORMAT_1 / "cbow")
    assert pack(embedgrid.load_model(previous)) == pack(embedgrid.load_model(FORMAT_1 / "blend"))
