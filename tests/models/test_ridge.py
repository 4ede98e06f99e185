import numpy as np
import polars as pl
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import normalize
from tiny_encoder import write_tiny_encoder

from embedgrid import InputError
from embedgrid.features.encoders import SentenceEncoder
from embedgrid.features.ngrams import Ngrams
from embedgrid.models.base import Training
from embedgrid.models.ridge import Ridge
from embedgrid.tasks.one_label import OneLabel


def clusters(classes, rows=240, seed=0, **context):
    random = np.random.default_rng(seed)
    labels = np.arange(rows) % classes
    matrix = np.eye(12)[labels] * 2 + random.normal(1, 0.7, (rows, 12))
    task = OneLabel([str(number) for number in range(classes)])
    return matrix.astype(np.float32), Training(labels, task, np.arange(rows), **context)


def fitted(matrix, training, **settings):
    model = Ridge(**settings)
    model.fit(matrix, training)
    return model


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("weights", [None, np.linspace(0, 3, 240)])
def test_scores_equal_scikit_learns(classes, weights):
    (matrix, training), new = clusters(classes, weights=weights), clusters(classes, seed=1)[0]
    targets, weights = np.eye(classes)[training.labels][:, 1 if classes == 2 else 0 :], training.row_weights()
    centre, shares = (np.average(each, axis=0, weights=weights) for each in (matrix, targets))
    rows, new_rows = normalize(matrix - centre), normalize(new - centre)
    directions = normalize((targets.T * weights) @ rows).T
    directions *= 0.5 * classes**0.2 / np.average(np.linalg.norm(rows @ directions, axis=1), weights=weights)
    points, new_points = (normalize(np.hstack([each, each @ directions])) for each in (rows, new_rows))
    oracle = KernelRidge(alpha=0.3, kernel="rbf", gamma=0.75).fit(points, targets - shares, weights)
    scores = fitted(matrix, training, alpha=0.3).scores(new)
    margins = np.diff(scores) if classes == 2 else scores
    np.testing.assert_allclose(margins, oracle.predict(new_points) + shares - 0.5, atol=3e-3)


def test_few_landmarks_come_close_to_all_the_rows():
    (matrix, training), new = clusters(4, 1_500, weights=np.linspace(0.5, 2, 1_500)), clusters(4, seed=1)[0]
    model = fitted(matrix, training, max_landmarks=300)
    assert len(model.kernel_.landmarks) == len(model.coefficients_) == 300
    assert np.abs(model.scores(new) - fitted(matrix, training).scores(new)).mean() < 0.02


def test_a_small_class_gets_landmarks():
    matrix, training = clusters(3, 900)
    rows = np.flatnonzero((training.labels < 2) | (np.arange(900) < 9))
    model = fitted(matrix[rows], training.of_rows(rows), max_landmarks=20)
    whole = fitted(matrix[rows], training.of_rows(rows)).kernel_.landmarks
    assert any((model.kernel_.landmarks == point).all(axis=1).any() for point in whole[training.labels[rows] == 2])


@pytest.mark.parametrize("max_landmarks", [50, 3_000])
def test_trials_equal_separate_fits_and_ignore_the_batch(max_landmarks):
    (matrix, training), model = clusters(3), Ridge(max_landmarks=max_landmarks)
    trials = list(model.fit_trials(model.trials(len(matrix)), matrix, training))
    assert [trial.notes()["chosen"]["alpha"] for trial in trials] == list(model.alpha)
    for trial in trials:
        alone = fitted(matrix, training, alpha=trial.alpha, max_landmarks=max_landmarks)
        np.testing.assert_allclose(trial.scores(matrix)[:1], alone.scores(matrix[:1]), atol=1e-12)
    assert trials[0].scores(matrix[:0]).shape == (0, 3)


@pytest.mark.parametrize("max_landmarks", [50, 3_000])
def test_equal_rows_and_a_missing_class_give_finite_scores(max_landmarks):
    matrix, training = clusters(3)
    rows = np.flatnonzero(training.labels < 2)
    for same in (np.ones_like(matrix[rows]), matrix[training.labels[rows]]):
        model = fitted(same, training.of_rows(rows), alpha=0.01, max_landmarks=max_landmarks)
        assert np.isfinite(model.scores(matrix)).all()


def test_a_class_name_is_an_example_of_its_class(tmp_path):
    encoder = SentenceEncoder(write_tiny_encoder(tmp_path, ["refund", "login", "lost", "card"]))
    vectors = encoder.encode_cached(pl.Series(["refund", "refund refund", "login", "login login", "lost card"]))
    task, rows = OneLabel(["1", "2", "lost_card"]), np.arange(4)
    matrix, training = encoder.fit_transform(vectors, rows), Training(rows // 2, task, rows, features=encoder)
    with_names, without = (fitted(matrix, training, alpha=0.1, class_names=each) for each in (True, False))
    assert with_names.scores(encoder.transform(vectors)).argmax(axis=1).tolist() == [0, 0, 1, 1, 2]
    assert without.scores(encoder.transform(vectors)).argmax(axis=1).max() == 1
    assert len(with_names.coefficients_) == 5


def test_sparse_features_are_refused():
    with pytest.raises(InputError, match="dense vectors"):
        Ridge().check(Ngrams())
