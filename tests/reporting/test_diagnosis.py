import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from embedgrid.reporting import diagnosis
from embedgrid.tasks.many_labels import ManyLabels
from embedgrid.tasks.one_label import OneLabel

RANDOM = np.random.default_rng(0)
CLASSES = list("abcdef")
LABELS = RANDOM.choice(6, 900, p=[0.4, 0.3, 0.1, 0.1, 0.05, 0.05])
PREDICTED = np.where(RANDOM.random(900) < 0.4, RANDOM.permutation(LABELS), LABELS) % 5


def test_class_scores_equal_scikit_learns():
    scores = diagnosis.class_scores(OneLabel(CLASSES), LABELS, PREDICTED)
    assert scores[0].label == "f"
    ours = [(each.precision, each.recall, each.f1, each.rows) for each in sorted(scores, key=lambda each: each.label)]
    np.testing.assert_allclose(np.transpose(ours), precision_recall_fscore_support(LABELS, PREDICTED, zero_division=0))


def test_tag_scores_equal_scikit_learns():
    labels, predicted = np.random.default_rng(2).random((2, 200, 6)) < 0.3
    scores = sorted(diagnosis.class_scores(ManyLabels(CLASSES), labels, predicted), key=lambda each: each.label)
    ours = [(each.precision, each.recall, each.f1, each.rows) for each in scores]
    np.testing.assert_allclose(np.transpose(ours), precision_recall_fscore_support(labels, predicted))


def test_confused_pairs_count_both_directions_once():
    matrix = confusion_matrix(LABELS, PREDICTED)
    pairs = diagnosis.confused_pairs(CLASSES, LABELS, PREDICTED, limit=10)
    totals = sorted(np.triu(matrix + matrix.T, 1).ravel(), reverse=True)[:10]
    assert [pair.first_as_second + pair.second_as_first for pair in pairs] == totals
    for pair in pairs:
        assert pair.first_as_second == matrix[CLASSES.index(pair.first), CLASSES.index(pair.second)]


def test_a_cut_confusion_matrix_keeps_each_shown_class_whole():
    expected = confusion_matrix(LABELS, PREDICTED)
    np.testing.assert_array_equal(diagnosis.confusion(CLASSES, LABELS, PREDICTED, limit=6).counts, expected)
    cut = diagnosis.confusion(CLASSES, LABELS, PREDICTED, limit=2)
    assert cut.labels == ["a", "b"]
    np.testing.assert_array_equal(cut.counts, np.column_stack([expected[:2, :2], expected[:2, 2:].sum(axis=1)]))


def test_calibration_equals_scikit_learns():
    random = np.random.default_rng(1)
    confidence = random.uniform(0.5, 1, 5000)
    is_right = random.random(5000) < confidence - 0.2
    ours = diagnosis.calibration(confidence, is_right)
    expected = calibration_curve(is_right, confidence, n_bins=10, strategy="quantile")
    np.testing.assert_allclose((ours.accuracy, ours.confidence), expected)
    assert ours.error == pytest.approx(0.2, abs=0.02)


def test_a_constant_confidence_is_one_bin_even_on_sorted_rows():
    assert diagnosis.calibration(np.full(1000, 0.7), np.arange(1000) < 700).error == pytest.approx(0)


@pytest.mark.parametrize(
    ("last", "noise", "opening"),
    [(0.86, 0.01, "Yes"), (0.83, 0.05, "Perhaps"), (0.801, 0.01, "Little"), (0.79, 0.08, "Too noisy")],
)
def test_the_learning_curve_is_read_from_its_end(last, noise, opening):
    curve = [{"rows": rows, "score": score} for rows, score in [(50, 0.5), (100, 0.8), (200, 0.8), (400, last)]]
    assert diagnosis.learning_curve_reading(curve, noise).startswith(opening)
