"""A confidence is a probability, whichever metric the decision serves."""

import numpy as np
import pytest
from families import training_of, validate
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from studies import TOPICS, tickets

from embedgrid.evaluation.cross_validation import cross_validate_blend
from embedgrid.evaluation.folds import Folds
from embedgrid.tasks.calibration import Calibrator
from embedgrid.tasks.one_label import log_softmax

TWO_TOPICS = {name: TOPICS[name] for name in ("billing", "login")}


def two_classes(rare_share, seed):
    texts, labels = map(np.array, tickets(4000, seed, TWO_TOPICS, signal=0.15))
    kept = (labels == "billing") | (np.random.default_rng(seed).random(4000) < rare_share / (1 - rare_share))
    return texts[kept].tolist(), labels[kept]


def calibration_error(confidence, is_right):
    bins = np.minimum(confidence * 10, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - is_right)).sum() / len(bins)


@pytest.fixture(scope="module", params=[0.5, 0.05], ids=["balanced", "95/5"])
def split(request):
    return two_classes(request.param, 0), two_classes(request.param, 1)


@pytest.mark.parametrize("family", ["naive_bayes", "nbsvm", "sparse_xgboost", "cbow", "blend"])
def test_confidence_is_calibrated_on_new_rows_and_the_rare_class_is_still_found(family, split):
    (texts, labels), (new, truth) = split
    answers = validate(family, texts, labels, metric="balanced_accuracy")[0].answers(new)
    predicted, confidence = np.array(answers["prediction"]), np.array(answers["confidence"])
    assert calibration_error(confidence, predicted == truth) < 0.05
    is_rare_call = predicted == "login"
    assert confidence[is_rare_call].mean() == pytest.approx(np.mean(truth[is_rare_call] == "login"), abs=0.1)
    assert balanced_accuracy_score(truth, predicted) > 0.7


def test_two_classes_get_platts_scaling():
    random = np.random.default_rng(0)
    labels = (random.random(5000) < 0.2).astype(int)
    margins = random.normal(labels, 1.0)[:, None] * 7
    scores = margins * [-0.5, 0.5]
    ours = np.exp(log_softmax(Calibrator([scores], training_of(labels)).fit().apply([scores])))
    np.testing.assert_allclose(ours, LogisticRegression().fit(margins, labels).predict_proba(margins), atol=0.015)


def test_a_shortlist_of_many_classes_finds_the_true_scale():
    random = np.random.default_rng(0)
    true_scores = random.normal(0, 2.5, (3000, 300))
    labels = (true_scores + random.gumbel(size=true_scores.shape)).argmax(axis=1)
    assert Calibrator([true_scores / 4], training_of(labels)).fit().weights[0] == pytest.approx(4, rel=0.05)


def blended(members, labels, **context):
    members = [log_softmax(each) for each in members]
    predicted = [each.argmax(axis=1) for each in members]
    return cross_validate_blend(members, predicted, training_of(labels, **context), Folds(np.arange(len(labels)) % 5))


def test_a_blend_keeps_the_members_that_add_something():
    random = np.random.default_rng(0)
    labels = random.integers(0, 3, 3000)
    first, second, useless = (random.normal(size=(3000, 3)) + np.eye(3)[labels] * skill for skill in (1, 1, 0))
    kept, _ = blended([first, useless, second, first + random.normal(0, 0.3, first.shape)], labels).fitted
    assert kept == [0, 2]


@pytest.mark.parametrize("seed", range(3))
def test_with_many_rare_classes_a_blend_is_as_good_as_its_best_member(seed):
    random = np.random.default_rng(seed)
    labels = np.unique(random.zipf(1.4, 700).clip(max=5000), return_inverse=True)[1]
    training, classes = training_of(labels), labels.max() + 1
    priors = training.task.prior_scores(training)
    members = [random.normal(size=(700, classes)) + np.eye(classes)[labels] * skill + priors / 2 for skill in (1, 3)]
    scores = [training.task.score("macro_f1", labels, each.argmax(axis=1)) for each in members]
    assert training.task.score("macro_f1", labels, blended(members, labels).predicted) > max(scores) - 0.03
