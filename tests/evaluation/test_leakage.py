from dataclasses import dataclass, replace

import numpy as np
import polars as pl
import pytest
from families import FAMILIES, SINGLES, candidate, prepared, training_of, validate
from studies import tickets

from embedgrid import InputError
from embedgrid.evaluation.cross_validation import cross_validate, cross_validate_blend
from embedgrid.evaluation.folds import Folds
from embedgrid.features.base import Features
from embedgrid.features.columns import ColumnFeatures
from embedgrid.models.base import Model
from embedgrid.models.candidate import Candidate
from embedgrid.text.inputs import Inputs

TEXTS, LABELS = tickets(300)


def accuracy(validated, labels):
    return (validated.predicted == np.unique(labels, return_inverse=True)[1]).mean()


@pytest.mark.parametrize("family", FAMILIES[1:])
def test_real_labels_are_learned_and_shuffled_ones_score_at_chance(family):
    assert accuracy(validate(family, TEXTS, LABELS)[1], LABELS) > 0.65
    shuffled = np.random.default_rng(0).permutation(LABELS).tolist()
    assert accuracy(validate(family, TEXTS, shuffled)[1], shuffled) < 0.43


@pytest.mark.parametrize("family", FAMILIES[1:])
def test_copies_of_a_text_give_nothing_away(family):
    copies = [
        each for n, t in enumerate(TEXTS[:200]) for each in (t, t.upper(), f" {t}  ", f"#{n} {t}", f"{t.title()}!")
    ]
    labels = np.random.default_rng(1).permutation(LABELS[:200]).repeat(5).tolist()
    assert accuracy(validate(family, copies, labels)[1], labels) < 0.45


@pytest.mark.parametrize("family", SINGLES)
def test_a_fold_is_fitted_as_if_its_rows_had_never_been_seen(family):
    inputs, training, folds = prepared(TEXTS, LABELS)
    rest, held = folds.rest(0), folds.held(0)
    indexed, encoded = candidate(family).indexed(inputs)
    scores = indexed.fitted(encoded, training, rest).scores(encoded, training.task, held)
    alone, encoded_alone = candidate(family).indexed(inputs.take(rest))
    fitted = alone.fitted(encoded_alone, training.of_rows(rest)).compacted()
    expected = fitted.scores(fitted.encode(inputs.take(held)), training.task)
    np.testing.assert_allclose(np.exp(scores), np.exp(expected), atol=2e-3)


@dataclass(eq=False)
class FirstColumns(Model):
    """Learns nothing, so that whatever cross-validation adds to its scores is all that labels can change."""

    sharpness: float = 1.0

    def trials(self, rows):
        return [replace(self, sharpness=value) for value in (0.5, 2.0)]

    def fit(self, matrix, training):
        pass

    def scores(self, matrix):
        return matrix[:, :3] + self.sharpness * matrix[:, 3:]


class Numbers(Features):
    def encode(self, column):
        return column.to_numpy()


@pytest.mark.parametrize("kind", ["calibration", "blend"])
def test_nothing_is_tuned_on_the_labels_that_it_is_scored_on(kind):
    random = np.random.default_rng(0)
    labels, folds = random.integers(0, 3, 300), Folds(np.arange(300) % 3)
    members = [random.normal(size=(300, 3)) + np.eye(3)[labels] * strength for strength in (1, 2)]

    def validated(targets):
        if kind == "blend":
            return cross_validate_blend(members, [each.argmax(axis=1) for each in members], training_of(targets), folds)
        inputs = Inputs.of({"numbers": pl.Series(np.hstack(members))})
        unlearning = Candidate([ColumnFeatures("numbers", Numbers())], FirstColumns())
        return cross_validate(unlearning, inputs, training_of(targets), folds)

    before, after = validated(labels), validated(np.where(folds.of_row == 0, (labels + 1) % 3, labels))
    assert np.array_equal(before.scores[folds.held(0)], after.scores[folds.held(0)])
    assert np.array_equal(before.predicted[folds.held(0)], after.predicted[folds.held(0)])
    assert not np.allclose(before.scores[folds.held(1)], after.scores[folds.held(1)])


@pytest.mark.parametrize("family", FAMILIES)
def test_workers_earlier_work_and_batches_change_nothing(family, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    model, serial = validate(family, TEXTS, LABELS)
    validate(family, *tickets(90, seed=5))
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    assert np.array_equal(validate(family, TEXTS, LABELS)[1].scores, serial.scores)
    new = [*tickets(15, seed=2)[0], "", "zzz"]
    singly = np.vstack([model.predict_proba([text]) for text in new])
    np.testing.assert_allclose(model.predict_proba(new), singly, rtol=0, atol=1e-12)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        ([*TEXTS[:90], "quite alone"], [*LABELS[:90], "aaa"]),
        ([*TEXTS[:7], "quite alone"], ["a"] * 7 + ["b"]),
        ([""] * 30, LABELS[:30]),
    ],
    ids=["a class of one", "a fold with one class", "empty texts"],
)
def test_awkward_data_gives_finite_scores(family, texts, labels):
    if family == "pca_logistic" and len(texts) == 8:
        with pytest.raises(InputError, match="only one class"):
            validate(family, texts, labels)
        return
    model, validated = validate(family, texts, labels)
    assert np.isfinite(validated.scores).all()
    np.testing.assert_allclose(model.predict_proba(["", "refund"]).sum(axis=1), 1)
