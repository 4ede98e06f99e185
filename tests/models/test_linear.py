from dataclasses import replace

import numpy as np
import pytest
from families import training_of
from scipy.sparse import csr_array
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC
from studies import tickets

from embedgrid import NgramVectorizer
from embedgrid.models.logistic import Logistic
from embedgrid.models.naive_bayes import ComplementNaiveBayes, NaiveBayes
from embedgrid.models.nbsvm import NbSvm
from embedgrid.models.svm import Svm
from embedgrid.tasks.one_label import OneLabel, log_softmax


def problem(classes=3, weighting="tfidf", rows=300):
    texts, names = tickets(rows)
    labels = np.unique(names, return_inverse=True)[1] % classes
    matrix = csr_array(NgramVectorizer(weighting=weighting).fit_transform(texts))
    return matrix, training_of(labels)


def reference_svm(matrix, inside):
    # A large scale leaves liblinear's intercept almost unpenalised, like ours.
    svm = LinearSVC(C=0.5, intercept_scaling=100, dual=False, tol=1e-8)
    return svm.fit(matrix.astype(float), inside).decision_function(matrix)


def assert_as_close_as_the_solver_promises(margins, exact):
    """At the tolerance that ships. Margins run from about -1.5 to 1.5."""
    np.testing.assert_allclose(margins, exact, atol=0.06)
    assert np.abs(margins - exact).mean() < 0.015


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(("ours", "theirs"), [(NaiveBayes, MultinomialNB), (ComplementNaiveBayes, ComplementNB)])
def test_naive_bayes_equals_scikit_learn(ours, theirs, classes):
    matrix, training = problem(classes, "counts")
    model = ours(alpha=0.01)
    model.fit(matrix, training)
    expected = theirs(alpha=0.01).fit(matrix, training.labels).predict_proba(matrix)
    np.testing.assert_allclose(np.exp(log_softmax(model.scores(matrix))), expected, atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_svm_equals_liblinear(classes):
    matrix, training = problem(classes)
    plane = next(Svm().path(matrix, training, [0.5], final=True))
    margins = (plane.margins(matrix) + plane.intercepts).squeeze()
    assert_as_close_as_the_solver_promises(margins, reference_svm(matrix, training.labels))


@pytest.mark.parametrize("weighting", ["binary", "counts"])
def test_nbsvm_equals_the_papers_formula(weighting):
    matrix, training = problem(3, weighting)
    scores = next(NbSvm(proportional=False).path(matrix, training, [0.5], final=True)).scores(matrix)
    dense = matrix.toarray()
    for label in range(3):
        inside = training.labels == label
        p, q = 1 + dense[inside].sum(0), 1 + dense[~inside].sum(0)
        scaled = normalize(dense * np.log((p / p.sum()) / (q / q.sum())))
        assert_as_close_as_the_solver_promises(scores[:, label], reference_svm(scaled, inside))


@pytest.mark.parametrize("classes", [2, 3])
def test_logistic_folds_its_scaling_into_the_plane(classes):
    _, training = problem(classes)
    dense = (np.random.default_rng(0).normal(size=(300, 4)) + training.labels[:, None]) * [1, 10, 0.1, 5] + 7
    scaled = (dense - dense.mean(0)) / dense.std(0) / 2
    expected = LogisticRegression(C=3, tol=1e-8).fit(scaled, training.labels).predict_proba(scaled)
    plane = next(Logistic().path(dense, training, [3.0], final=True))
    np.testing.assert_allclose(np.exp(log_softmax(plane.scores(dense))), expected, atol=2e-3)


@pytest.mark.parametrize("kind", [Svm, NbSvm, NaiveBayes, Logistic])
def test_probabilities_are_calibrated_on_new_rows(kind):
    matrix, training = problem(rows=3000)
    model, new = kind(), np.arange(1500, 3000)
    model.fit(matrix[:1500], training.of_rows(np.arange(1500)))
    chances = np.exp(log_softmax(model.scores(matrix[new])))
    assert chances.max(axis=1).mean() == pytest.approx(
        (chances.argmax(axis=1) == training.labels[new]).mean(), abs=0.03
    )


@pytest.mark.parametrize("kind", [Svm, NbSvm, NaiveBayes, Logistic])
def test_a_rare_class_is_found_untuned(kind):
    matrix, even = problem(2, rows=6000)
    rows = np.flatnonzero((even.labels == 0) | (np.arange(6000) % 30 == 1))
    old, new = rows[rows < 3000], rows[rows >= 3000]
    model = kind()
    training = training_of(even.labels[old], metric="balanced_accuracy")
    model.fit(matrix[old], training)
    predicted = training.task.decision(training).apply(model.scores(matrix[new]))
    assert metrics.recall_score(even.labels[new], predicted) > 0.75


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(20))
def test_metrics_equal_scikit_learn(seed):
    labels, called = np.random.default_rng(seed).integers(0, 8, (2, 12))
    score = OneLabel([]).score
    assert score("accuracy", labels, called) == pytest.approx(metrics.accuracy_score(labels, called))
    assert score("macro_f1", labels, called) == pytest.approx(metrics.f1_score(labels, called, average="macro"))
    assert score("balanced_accuracy", labels, called) == pytest.approx(metrics.balanced_accuracy_score(labels, called))


@pytest.mark.parametrize("model", [Svm(C=0.5), NbSvm(C=0.5), NaiveBayes(alpha=0.3), Logistic(C=3.0)], ids=repr)
def test_a_weight_counts_as_that_many_copies_of_the_row(model):
    matrix, training = problem()
    weights = np.random.default_rng(0).integers(1, 5, len(training))
    repeated = np.arange(len(training)).repeat(weights)

    def scores(rows, context):
        model.fit(rows, context)
        return log_softmax(model.scores(matrix))

    expected = scores(matrix[repeated], training.of_rows(repeated))
    assert np.abs(scores(matrix, replace(training, weights=weights)) - expected).mean() < 0.025
    assert np.abs(scores(matrix, training) - expected).mean() > 0.05


def many_classes(classes=250, rows_each=4):
    """Each class has two words of its own, and a text has one or both among words that mean nothing."""
    random, labels = np.random.default_rng(0), np.arange(classes).repeat(2 * rows_each)
    texts = [
        " ".join([*(f"own{label}x{n}" for n in random.integers(0, 2, 2)), *map(str, random.integers(0, 300, 5))])
        for label in labels
    ]
    matrix, is_old = csr_array(NgramVectorizer().fit_transform(texts)), np.arange(len(labels)) % 2 == 0
    return matrix[is_old], training_of(labels[is_old]), matrix[~is_old], labels[~is_old]


@pytest.mark.parametrize(("ours", "theirs"), [(NaiveBayes, MultinomialNB), (ComplementNaiveBayes, ComplementNB)])
def test_sparse_naive_bayes_equals_scikit_learn(ours, theirs):
    matrix, training, new, _ = many_classes()
    model = ours(alpha=0.1)
    model.fit(matrix, training)
    expected = theirs(alpha=0.1).fit(matrix, training.labels).predict_proba(new)
    np.testing.assert_allclose(np.exp(log_softmax(model.scores(new))), expected, rtol=1e-3)
    assert model.plane_.coefficients.size <= matrix.nnz


@pytest.mark.parametrize("kind", [Svm, NbSvm])
def test_sparse_svms_are_as_accurate_as_liblinear(kind):
    matrix, training, new, labels = many_classes()
    model = kind(C=1.6)
    model.fit(matrix, training)
    accuracy = np.mean(model.scores(new).argmax(axis=1) == labels)
    assert accuracy > LinearSVC().fit(matrix, training.labels).score(new, labels) - 0.01
    assert model.plane_.coefficients.size <= matrix.nnz
