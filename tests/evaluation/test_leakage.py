import numpy as np
import pytest
from families import FAMILIES, SINGLES, candidate, prepared, validate
from studies import tickets

from embedgrid import InputError
from embedgrid.evaluation.cross_validation import cross_validate, cross_validate_blend
from embedgrid.models.base import Training

TEXTS, LABELS = tickets(300)


def accuracy(scores, labels):
    return (scores.argmax(axis=1) == np.unique(labels, return_inverse=True)[1]).mean()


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
def test_a_fold_scores_as_if_its_rows_had_never_been_seen(family):
    documents, training, folds = prepared(TEXTS, LABELS)
    scores = cross_validate(candidate(family), documents, training, folds).scores
    rest, held = (prepared(np.array(TEXTS)[rows], np.array(LABELS)[rows])[0] for rows in (folds != 0, folds == 0))
    alone = candidate(family)
    fitted = alone.fitted(alone.features.index(rest), training.of_rows(np.flatnonzero(folds != 0)))
    expected = fitted.log_probabilities(fitted.features.encode(held))
    np.testing.assert_allclose(np.exp(scores[folds == 0]), np.exp(expected), atol=2e-3)


def test_the_blend_is_not_fitted_on_the_labels_that_it_is_scored_on():
    random = np.random.default_rng(0)
    labels, folds = random.integers(0, 3, 300), np.arange(300) % 3
    members = [random.normal(size=(300, 3)) + np.eye(3)[labels] * strength for strength in (1, 2)]
    changed = np.where(folds == 0, (labels + 1) % 3, labels)
    before, after = (
        cross_validate_blend(members, Training(y, 3, np.arange(300)), folds).scores for y in (labels, changed)
    )
    assert np.array_equal(before[folds == 0], after[folds == 0])
    assert not np.allclose(before[folds == 1], after[folds == 1])


@pytest.mark.parametrize("family", FAMILIES)
def test_workers_earlier_work_and_batches_change_nothing(family, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    model, serial = validate(family, TEXTS, LABELS)
    validate(family, *tickets(90, seed=5))
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    assert np.array_equal(validate(family, TEXTS, LABELS)[1], serial)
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
    model, scores = validate(family, texts, labels)
    assert np.isfinite(scores).all()
    np.testing.assert_allclose(model.predict_proba(["", "refund"]).sum(axis=1), 1)
