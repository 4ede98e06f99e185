import numpy as np
import pytest
from scipy.stats import chi2_contingency

from embedgrid.corpora.splits import assign_folds, hold_out
from embedgrid.runtime.errors import InputError


def class_counts(labels, folds):
    counts = np.zeros((folds.max() + 1, labels.max() + 1), int)
    np.add.at(counts, (folds, labels), 1)
    return counts


@pytest.mark.parametrize("stratified", [True, False])
def test_groups_stay_whole_and_no_fold_is_empty(stratified):
    random = np.random.default_rng(0)
    for seed in range(100):
        rows = random.integers(10, 200)
        labels, groups = random.integers(0, 8, rows), random.zipf(1.3, rows)
        count = random.integers(2, len(set(groups)) + 1)
        folds = assign_folds(labels, groups, count, seed, stratified)
        assert set(folds) == set(range(count))
        assert len(set(zip(groups, folds, strict=True))) == len(set(groups))


def test_each_class_is_spread_as_evenly_as_can_be():
    labels = np.repeat(np.arange(6), [1, 2, 3, 17, 40, 500])
    counts = class_counts(labels, assign_folds(labels, np.arange(len(labels)), 5, seed=0))
    assert np.ptp(counts, axis=0).max() == 1


@pytest.mark.parametrize("copies", [1, 4])
def test_many_tiny_classes_still_make_even_folds(copies):
    groups = np.repeat(np.arange(2000), copies)
    folds = assign_folds(groups // 2, groups, 5, seed=0)
    assert np.allclose(np.bincount(folds) / len(folds), 0.2, atol=0.02)
    assert class_counts(groups // 2, folds).max() == copies
    assert hold_out(groups // 2, groups, seed=0).mean() == pytest.approx(0.2, abs=0.02)


def test_groups_of_mixed_labels_are_stratified():
    random = np.random.default_rng(0)
    labels, groups = random.choice(3, 3000, p=[0.8, 0.15, 0.05]), random.integers(0, 400, 3000)
    shares = class_counts(labels, assign_folds(labels, groups, 5, seed=0)) / np.bincount(labels)
    assert np.allclose(shares, 0.2, atol=0.04)


def test_many_groups_of_copies_are_still_stratified():
    groups = np.repeat(np.arange(6000), 5)
    labels = (groups % 20 == 0).astype(int)
    assert np.ptp(class_counts(labels, assign_folds(labels, groups, 5, seed=0)), axis=0).max() <= 5


def test_the_seed_decides_the_shuffle():
    labels, groups = np.arange(100) % 2, np.arange(100)
    first, again, other = (assign_folds(labels, groups, 5, seed).tolist() for seed in (0, 0, 1))
    assert first == again != other


def test_more_folds_than_groups_is_refused():
    with pytest.raises(InputError, match=r"cv\.folds is 4.*only 3 distinct"):
        assign_folds(np.arange(9) % 2, np.arange(9) % 3, 4, seed=0)


def test_a_hold_out_leaves_every_class_in_training():
    labels = np.concatenate([np.zeros(90, int), np.arange(1, 11)])
    held = hold_out(labels, np.arange(100), seed=0)
    assert set(labels[~held]) == set(labels)
    assert held.sum() == 18


@pytest.mark.parametrize("seed", range(20))
def test_a_class_of_a_few_large_groups_is_tested_but_keeps_its_bulk(seed):
    groups = np.repeat(np.arange(9), [90, 6, 4, 30, 40, 30, 20, 20, 60])
    held = hold_out(groups // 3, groups, seed)
    assert set(groups[held] // 3) == {0, 1, 2}
    assert not {0, 8} & set(groups[held])
    assert len(set(groups[~held])) >= 5


@pytest.mark.parametrize("classes", [2, 10, 100])
def test_a_new_row_moves_next_to_no_other(classes):
    random = np.random.default_rng(classes)
    for seed in range(30):
        # The new row comes first, and now and then brings a class that renumbers all the others.
        labels, groups = random.integers(0, classes, 501), random.integers(-(2**63), 2**63, 501)
        labels[0] -= classes * (seed % 3 == 0)
        assert (assign_folds(labels, groups, 5, seed)[1:] != assign_folds(labels[1:], groups[1:], 5, seed)).sum() <= 4
        assert (hold_out(labels, groups, seed)[1:] != hold_out(labels[1:], groups[1:], seed)).sum() <= 1


def test_the_order_of_rows_plays_no_part():
    random = np.random.default_rng(0)
    labels, groups, order = random.integers(0, 4, 300), random.integers(0, 120, 300), random.permutation(300)
    assert np.array_equal(assign_folds(labels, groups, 5, 0)[order], assign_folds(labels[order], groups[order], 5, 0))
    assert np.array_equal(hold_out(labels, groups, 0)[order], hold_out(labels[order], groups[order], 0))


def test_folds_are_unrelated_to_row_numbers_the_hold_out_and_outer_folds():
    labels, groups = np.arange(5000) % 2, np.arange(5000)
    outer = assign_folds(labels, groups, 5, seed=0)
    kept = outer != 0
    assert chi2_contingency(class_counts(groups // 500, outer)).pvalue > 0.001
    assert chi2_contingency(class_counts(hold_out(labels, groups, seed=0).astype(int), outer)).pvalue > 0.001
    for folds, seed in ((3, 0), (5, 1)):
        inner = assign_folds(labels[kept], groups[kept], folds, seed)
        assert chi2_contingency(class_counts(outer[kept] - 1, inner)).pvalue > 0.001
