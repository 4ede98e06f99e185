from itertools import product

import numpy as np
import pytest
from result_folders import with_mistakes, write_result

from embedgrid.evaluation.comparison import compare
from embedgrid.reporting.section import Section

LABELS = np.arange(1500) % 2


def grid_of(folder, error_rates):
    """Each cell makes its own mistakes, at the rate given for its (embedding, weighting)."""
    random, results = np.random.default_rng(0), []
    for (embedding, weighting), rate in error_rates.items():
        predicted = with_mistakes(LABELS, random.random(len(LABELS)) < rate)
        name = f"{embedding}+{weighting}+xgboost"
        results.append(write_result(folder, name, LABELS, predicted, embedding=embedding, weighting=weighting))
    return Section(results).grids[0]


def test_a_real_effect_is_found_and_an_absent_one_is_not(tmp_path):
    rates = {"glove": 0.1, "fasttext": 0.16, "word2vec": 0.2}
    grid = grid_of(tmp_path, {cell: rates[cell[0]] for cell in product(rates, ["mean", "sif", "tfidf"])})
    embedding, weighting = grid.effects
    assert embedding.conclusion.startswith("The best embedding is glove: it leads fasttext by")
    assert embedding.leads["word2vec"].low < 0.1 < embedding.leads["word2vec"].high
    assert [embedding.scores[name] for name in grid.embeddings] == pytest.approx(grid.scores.mean(axis=1))
    assert weighting.conclusion.startswith("The weightings cannot be told apart.")


def test_a_missing_cell_does_not_flatter_its_embedding(tmp_path):
    grid = grid_of(tmp_path, {("a", "good"): 0.1, ("a", "bad"): 0.4, ("b", "good"): 0.2})
    assert grid.effects[0].conclusion.startswith("The best embedding is a:")


def test_with_one_cell_a_level_the_interval_is_the_leaderboards(tmp_path):
    grid = grid_of(tmp_path, {("a", "sif"): 0.1, ("b", "sif"): 0.12})
    ((lead,),) = (effect.leads.values() for effect in grid.effects)
    gap = compare(list(grid.cells.values()))[1].difference
    assert (lead.low, lead.high) == pytest.approx((-gap.high, -gap.low))
