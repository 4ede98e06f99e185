import numpy as np
import pytest
import xgboost
from families import training_of
from scipy.sparse import csr_array, csr_matrix
from scipy.special import softmax

from embedgrid import InputError
from embedgrid.models.xgboost import XGBoost
from embedgrid.tasks.one_label import log_softmax

TREES = {"max_depth": 3, "learning_rate": 0.2, "max_bin": 32, "reg_lambda": 2.0}


def problem(classes, rows=600, columns=90):
    chance = np.random.default_rng(classes)
    matrix = chance.normal(size=(rows, columns)).astype(np.float32)
    telling = matrix[:, 5::30] @ chance.normal(size=(columns // 30, classes))
    return matrix, (telling + chance.normal(size=(rows, classes)) / 3 + np.arange(classes) / 3).argmax(axis=1)


def probabilities(matrix, labels, **settings):
    model = XGBoost(**TREES, **settings)
    model.fit(matrix, training_of(labels))
    return np.exp(log_softmax(model.scores(matrix)))


def softmax_loss(margins, data):
    """XGBoost 3.5 changed the curvature of `multi:softprob`. Ours stays, so that its versions grow the same trees."""
    shares = softmax(margins, axis=1)
    return shares - np.eye(shares.shape[1])[data.get_label().astype(int)], 2 * shares * (1 - shares)


def xgboosts_own(parts, labels, rounds):
    """The library's own training, on each part in turn, from the margins that the parts before it left."""
    sizes = np.bincount(labels) + 1
    binary = len(sizes) == 2
    loss = {"objective": "binary:logistic"} if binary else {"objective": "multi:softprob", "num_class": len(sizes)}
    margins = np.tile(np.log(sizes[1:] / sizes[0] if binary else sizes), (len(labels), 1))
    for part in parts:
        data = xgboost.QuantileDMatrix(part, labels, base_margin=margins, max_bin=TREES["max_bin"])
        booster = xgboost.train(TREES | loss, data, rounds, obj=None if binary else softmax_loss)
        margins = booster.predict(data, output_margin=True)
    return booster.predict(data, strict_shape=True)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("sparse", [False, True])
def test_one_group_is_plain_xgboost(classes, sparse):
    matrix, labels = problem(classes)
    ours, theirs = (csr_array(matrix.clip(0)), csr_matrix(matrix.clip(0))) if sparse else (matrix, matrix)
    expected = xgboosts_own([theirs], labels, 12)
    found = probabilities(ours, labels, n_estimators=12)
    np.testing.assert_allclose(found[:, -expected.shape[1] :], expected, atol=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("groups", [3, 50])
def test_groups_of_thirty_columns_or_more_take_turns(classes, groups):
    matrix, labels = problem(classes)
    expected = xgboosts_own(np.hsplit(matrix, 3) * 4, labels, 1)
    found = probabilities(matrix, labels, n_estimators=12, column_groups=groups)
    np.testing.assert_allclose(found[:, -expected.shape[1] :], expected, atol=1e-5)


def test_every_column_is_open_to_a_single_tree():
    matrix, labels = problem(2)
    found = probabilities(matrix, labels, n_estimators=1, column_groups=3)
    assert np.array_equal(found, probabilities(matrix, labels, n_estimators=1))


def test_bins_from_a_sample_suit_rows_sorted_by_label():
    labels = np.repeat([0, 1, 2], 400)
    matrix = (labels + np.random.default_rng(0).random(len(labels)) / 2).astype(np.float32)[:, None]
    assert np.mean(probabilities(matrix, labels, n_estimators=10, bin_sample=100).argmax(axis=1) == labels) > 0.96


def test_a_rare_sparse_column_survives_the_bin_sample():
    labels = np.zeros(1000, int)
    labels[1:100:4] = 1
    matrix = csr_array(labels[:, None].astype(np.float32))
    found = probabilities(matrix, labels, n_estimators=60, min_child_weight=0, bin_sample=10)
    assert np.array_equal(found.argmax(axis=1), labels)


@pytest.mark.parametrize("setting", [{"column_groups": 0}, {"bin_sample": 1}, {"bin_sample": "all"}])
def test_bad_settings_are_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        XGBoost(**setting)
