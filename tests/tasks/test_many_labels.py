import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import f1_score
from sklearn.preprocessing import MultiLabelBinarizer

from embedgrid.evaluation.comparison import compare
from embedgrid.tasks.many_labels import ManyLabels
from embedgrid.tasks.task import Training

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "false_alarms.py"))
FOLDS, simulated_result = BENCHMARK["FOLDS"], BENCHMARK["simulated_result"]
TASK = ManyLabels(list("abcdef"))
SHARES = np.array([0.4, 0.2, 0.1, 0.05, 0.03, 0.02])


def test_targets_equal_scikit_learns_and_turn_back_into_tags():
    tags = [["b"], [], ["a", "c"], []]
    task = ManyLabels.of(pl.Series(tags))
    assert np.array_equal(task.targets(pl.Series(tags)), MultiLabelBinarizer().fit_transform(tags))
    assert task.labels(task.targets(pl.Series(tags))).tolist() == tags


@pytest.mark.parametrize("seed", range(10))
def test_scores_equal_scikit_learn(seed):
    labels, predicted = np.random.default_rng(seed).random((2, 40, 6)) < 0.3
    for average in ("macro", "micro"):
        assert TASK.score(f"{average}_f1", labels, predicted) == pytest.approx(
            f1_score(labels, predicted, average=average)
        )


def test_a_tag_that_training_never_saw_counts_as_missed():
    task = ManyLabels(["a", "b"])
    assert task.score("macro_f1", task.targets(pl.Series([["a"], ["b", "new"]])), np.eye(2, dtype=bool)) == 2 / 3


def calibrated(rows, random):
    scores = random.normal(np.log(SHARES) - 1, 2, (rows, 6))
    return scores, random.random((rows, 6)) < TASK.probabilities(scores)


@pytest.mark.parametrize("metric", TASK.metrics)
def test_tuned_thresholds_beat_one_half_on_new_rows(metric):
    random = np.random.default_rng(0)
    (scores, labels), (new, truth) = calibrated(2000, random), calibrated(20_000, random)
    tuned = TASK.decision(Training(labels, TASK, np.arange(2000), metric=metric), scores)
    assert TASK.score(metric, truth, tuned.apply(new)) > TASK.score(metric, truth, new >= 0) + 0.02


def test_a_rare_tags_threshold_stays_near_the_common_one():
    scores, labels = calibrated(2000, np.random.default_rng(0))
    labels[:, 5] = scores[:, 5] == np.sort(scores[:, 5])[1000]  # One row, at a score where it alone would put it.
    thresholds = TASK.decision(Training(labels, TASK, np.arange(2000)), scores).thresholds
    assert abs(thresholds[5] - np.median(thresholds)) < 0.5 < np.median(thresholds) - np.median(scores[:, 5])


@pytest.mark.parametrize("rows", [150, 1000])
def test_paired_intervals_raise_few_false_alarms_and_find_a_real_gap(rows):
    def study(seed):
        random = np.random.default_rng(seed)
        labels, folds = random.random((rows, 6)) < SHARES, np.arange(rows) % FOLDS
        hardness = random.normal(size=(rows, 6)) + random.normal(size=(rows, 1))

        def result(name, skill):
            predicted = skill * labels + hardness + random.normal(size=(rows, 6)) > 3
            return simulated_result(name, TASK, labels, folds, np.arange(rows), predicted)

        equal = [result(f"equal {number}", 4) for number in range(3)]
        return compare(equal), compare([equal[0], result("weak", 2)])

    equal, unequal = zip(*map(study, range(60)), strict=True)
    for metric in TASK.metrics:
        assert np.mean([any(row.differences[metric].excludes_zero for row in board) for board in equal]) <= 0.05
        intervals = [row.scores[metric] for board in equal for row in board]
        expected = np.mean([interval.value for interval in intervals])
        assert np.mean([interval.low <= expected <= interval.high for interval in intervals]) >= 0.95
    assert np.mean([board[1].differences["micro_f1"].excludes_zero for board in unequal]) > 0.8
