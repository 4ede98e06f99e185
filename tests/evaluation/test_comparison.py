import runpy
from pathlib import Path

import numpy as np
import pytest
from result_folders import SCORERS, with_mistakes, write_result
from scipy import sparse, stats

from embedgrid.evaluation.comparison import FALSE_ALARM_RATE, compare
from embedgrid.evaluation.influence import FoldedRows
from embedgrid.runtime.errors import InputError
from embedgrid.tasks.one_label import OneLabel

BENCHMARK = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "false_alarms.py"))


def noisy(labels, share, random):
    return np.where(random.random(len(labels)) < share, random.permutation(labels), labels)


def margin(interval):
    return (interval.high - interval.low) / 2


@pytest.mark.parametrize("metric", OneLabel.metrics)
def test_influence_gives_the_bootstraps_standard_error(metric):
    random = np.random.default_rng(0)
    labels = random.choice(3, 1500, p=[0.7, 0.2, 0.1])
    predicted, rows = noisy(labels, 0.4, random), np.arange(1500)
    resampled = [SCORERS[metric](labels[draw], predicted[draw]) for draw in random.choice(rows, (300, 1500))]
    influence, _ = FoldedRows(labels, rows % 5, rows, 3).influence(metric, predicted)
    assert np.linalg.norm(influence) == pytest.approx(np.std(resampled), rel=0.12)


@pytest.mark.parametrize(("candidates", "pairs"), [(2, 1), (5, 10)])
def test_accuracy_differences_are_corrected_paired_t_intervals(tmp_path, candidates, pairs):
    labels = np.arange(2000) % 2
    predictions = [with_mistakes(labels, slice(100 * k, 100 * k + 200 + 50 * k)) for k in range(candidates)]
    standings = compare([write_result(tmp_path, f"m{k}", labels, each) for k, each in enumerate(predictions)])
    paired = stats.ttest_rel(1.0 * (predictions[1] == labels), 1.0 * (predictions[0] == labels))
    low, high = paired.confidence_interval(1 - 0.05 / pairs)
    difference = standings[1].differences["accuracy"]
    assert difference.value == pytest.approx(-50 / 2000)
    assert margin(difference) == pytest.approx((1 + 5 / 4) ** 0.5 * (high - low) / 2, rel=0.01)


def test_copies_in_a_group_add_no_certainty(tmp_path):
    random = np.random.default_rng(1)
    labels = random.integers(2, size=400)
    predicted, groups = noisy(labels, 0.5, random), np.repeat(np.arange(400), 6)
    once = write_result(tmp_path, "once", labels, predicted)
    copied = write_result(tmp_path, "copied", labels[groups], predicted[groups], folds=groups % 5, groups=7 * groups)
    assert margin(compare([copied])[0].score) == pytest.approx(margin(compare([once])[0].score), rel=0.03)


def test_perfect_scores_on_few_rows_are_not_certain(tmp_path):
    labels = np.arange(40) % 2
    leader, twin = compare([write_result(tmp_path, name, labels, labels) for name in "ab"])
    for metric in OneLabel.metrics:
        assert leader.scores[metric].high == 1
        assert leader.scores[metric].low <= stats.binomtest(40, 40).proportion_ci().low
        assert twin.differences[metric].low < -0.05


def test_one_odd_fold_widens_the_interval(tmp_path):
    labels = np.arange(5000) % 2
    steady = write_result(tmp_path, "steady", labels, with_mistakes(labels, slice(400)))
    erratic = write_result(tmp_path, "erratic", labels, with_mistakes(labels, slice(0, 4000, 5)))
    assert not compare([steady, erratic])[1].difference.excludes_zero


@pytest.mark.parametrize("seed", range(12))
def test_intervals_are_sound_on_tiny_lopsided_data(tmp_path, seed):
    random = np.random.default_rng(seed)
    count, folds = random.integers(6, 60), random.integers(2, 6)
    labels = np.unique(np.append(random.geometric(0.4, count), 0), return_inverse=True)[1]
    shared = {"folds": np.arange(count + 1) % folds, "groups": np.arange(count + 1) % (folds * (1 + seed % 3))}
    results = [write_result(tmp_path, f"m{k}", labels, noisy(labels, k / 2, random), **shared) for k in range(3)]
    for standing in compare(results):
        for metric in OneLabel.metrics:
            score, difference = standing.scores[metric], standing.differences[metric]
            assert score.value == pytest.approx(standing.result.cv_mean(metric))
            assert 0 <= score.low <= score.value <= score.high <= 1 and score.low < score.high
            assert -1 <= difference.low <= difference.value <= difference.high <= 1


@pytest.mark.parametrize("unlike", [{"folds": np.arange(40) % 4}, {"metric": "accuracy"}])
def test_unlike_results_are_not_paired(tmp_path, unlike):
    labels = np.arange(40) % 2
    with pytest.raises(InputError, match="differ"):
        compare([write_result(tmp_path, "a", labels, labels), write_result(tmp_path, "b", labels, labels, **unlike)])


def simulated(class_sizes, candidates, studies):
    """Naive Bayes, really trained, on texts drawn from two topics' word frequencies."""
    random = np.random.default_rng(0)
    topics = np.arange(4000) % 2
    counts = sparse.csr_matrix(random.poisson(0.15 * random.lognormal(0, 0.5, (2, 100))[topics]))
    scenario = BENCHMARK["Scenario"]("test", class_sizes, candidates=candidates)
    return BENCHMARK["simulate"](counts, topics, scenario, studies)


@pytest.mark.parametrize("class_sizes", [(30, 30), (190, 10)])
def test_equally_good_learners_are_seldom_called_different(class_sizes):
    rates = simulated(class_sizes, candidates=3, studies=40)
    assert max(rates[metric] for metric in OneLabel.metrics) <= FALSE_ALARM_RATE
    assert rates["coverage"] >= 0.9


def test_a_worse_learner_is_found():
    assert simulated((1000, 1000), candidates=3, studies=8)["found"] == 1
