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
    np.testing.assert_allclose(margins, reference_svm(matrix, training.labels), atol=5e-3)


@pytest.mark.parametrize("weighting", ["binary", "counts"])
def test_nbsvm_equals_the_papers_formula(weighting):
    matrix, training = problem(3, weighting)
    scores = next(NbSvm(proportional=False).path(matrix, training, [0.5], final=True)).scores(matrix)
    dense = matrix.toarray()
    for label in range(3):
        inside = training.labels == label
        p, q = 1 + dense[inside].sum(0), 1 + dense[~inside].sum(0)
        scaled = normalize(dense * np.log((p / p.sum()) / (q / q.sum())))
        np.testing.assert_allclose(scores[:, label], reference_svm(scaled, inside), atol=5e-3)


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
