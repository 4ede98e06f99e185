"""How often the leaderboard calls equally good candidates different, and how often it finds a real difference.

Each simulated study draws posts from 20 Newsgroups. Every candidate is the same scikit-learn learner, trained and
scored on its own random share of each post's words. Equal shares make candidates that disagree on many rows, yet are
exactly as good in expectation. Prints the table in docs/report.md.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import fetch_20newsgroups
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.tree import DecisionTreeClassifier

from embedgrid.corpora.splits import assign_folds
from embedgrid.evaluation.comparison import Standing, compare
from embedgrid.evaluation.results import Costs, Parts, Result, Validation
from embedgrid.tasks.one_label import OneLabel
from embedgrid.tasks.task import Task

FOLDS = 5
SHARE_OF_WORDS = 0.7
HANDICAPPED_SHARE = 0.35
NAIVE_BAYES = MultinomialNB(alpha=0.3)


@dataclass(frozen=True)
class Scenario:
    name: str
    class_sizes: tuple[int, ...]
    learner: BaseEstimator = NAIVE_BAYES
    candidates: int = 4
    copies: int = 1
    shuffled: bool = False


SCENARIOS = (
    Scenario("60 rows, 2 classes", (30, 30)),
    Scenario("300 rows, 2 candidates", (150, 150), candidates=2),
    Scenario("1,000 rows, 2 candidates, shuffled labels", (500, 500), candidates=2, shuffled=True),
    Scenario("300 rows, 12 candidates", (150, 150), candidates=12),
    Scenario(
        "300 rows, 95/5, weighted logistic regression",
        (285, 15),
        LogisticRegression(solver="liblinear", class_weight="balanced"),
    ),
    Scenario("100 rows, 95/5", (95, 5)),
    Scenario("300 rows, 2 decision trees", (150, 150), DecisionTreeClassifier(random_state=0), candidates=2),
    Scenario("100 texts, 5 copies each", (50, 50), copies=5),
    Scenario("250 rows, 12 classes of 1 to 100", (100, 60, 35, 20, 12, 8, 5, 3, 2, 2, 2, 1)),
    Scenario("2,000 rows, 20 classes", (100,) * 20),
)


def simulate(counts: sparse.csr_matrix, topics: np.ndarray, scenario: Scenario, studies: int) -> dict[str, float]:
    """Rates over `studies` studies, each run once with equal candidates and once with the last one handicapped."""
    equal, unequal = zip(*(_study(counts, topics, scenario, seed) for seed in range(studies)), strict=True)
    rates, coverages = {}, []
    for metric in OneLabel.metrics:
        rates[metric] = np.mean([any(row.differences[metric].excludes_zero for row in rows) for rows in equal])
        scores = [row.scores[metric] for rows in equal for row in rows]
        expected = np.mean([interval.value for interval in scores])
        coverages.append(np.mean([interval.low <= expected <= interval.high for interval in scores]))
    handicapped = [row for rows in unequal for row in rows if row.result.name == "handicapped"]
    return rates | {
        "coverage": min(coverages),
        "gap": np.mean([row.score.value for rows in equal for row in rows])
        - np.mean([row.score.value for row in handicapped]),
        "found": np.mean([row.difference.excludes_zero for row in handicapped]),
    }


def _study(
    counts: sparse.csr_matrix, topics: np.ndarray, scenario: Scenario, seed: int
) -> tuple[list[Standing], list[Standing]]:
    random = np.random.default_rng(seed)
    sizes = scenario.class_sizes
    posts = [random.choice(np.flatnonzero(topics == topic), size, replace=False) for topic, size in enumerate(sizes)]
    drawn = np.concatenate(posts)
    groups = np.repeat(np.arange(len(drawn)), scenario.copies)
    labels = (random.permutation(topics[drawn]) if scenario.shuffled else topics[drawn])[groups]
    folds = assign_folds(labels, groups, FOLDS, seed)
    shares = {f"equal {number}": SHARE_OF_WORDS for number in range(scenario.candidates)}
    results = []
    for name, share in (shares | {"handicapped": HANDICAPPED_SHARE}).items():
        seen = counts[drawn].astype(np.float64)
        seen.data *= random.random(seen.nnz) < share
        seen.eliminate_zeros()
        predicted = _out_of_fold(scenario.learner, seen[groups], labels, folds)
        results.append(
            simulated_result(name, OneLabel(list(map(str, range(len(sizes))))), labels, folds, groups, predicted)
        )
    return compare(results[:-1]), compare(results[1:])


def _out_of_fold(learner: BaseEstimator, rows: sparse.csr_matrix, labels: np.ndarray, folds: np.ndarray) -> np.ndarray:
    predicted = np.empty_like(labels)
    with config_context(assume_finite=True, skip_parameter_validation=True):
        for held in (folds == fold for fold in range(FOLDS)):
            predicted[held] = clone(learner).fit(rows[~held], labels[~held]).predict(rows[held])
    return predicted


def simulated_result(
    name: str, task: Task, labels: np.ndarray, folds: np.ndarray, groups: np.ndarray, predicted: np.ndarray
) -> Result:
    fold_scores = {
        metric: [task.score(metric, labels[folds == fold], predicted[folds == fold]) for fold in range(FOLDS)]
        for metric in task.metrics
    }
    arrays = Validation({"labels": labels, "folds": folds, "groups": groups, "predicted": predicted}.__getitem__)
    return Result(
        "simulated", name, Parts(), task, "macro_f1", fold_scores, {}, Costs(0, 0, 0, 0), arrays, {}, "", "", ""
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=200, help="per row of the table")
    studies = parser.parse_args().studies
    posts = fetch_20newsgroups(subset="all", remove=("headers", "footers", "quotes"))
    counts = CountVectorizer(binary=True, stop_words="english", max_features=3000).fit_transform(posts.data)
    print("| Study | False alarms: macro-F1 | accuracy | balanced accuracy | Coverage | Real gap, points | Found |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for scenario in SCENARIOS:
        rates = simulate(counts, posts.target, scenario, studies)
        cells = [f"{rates[key]:.1%}" for key in (*OneLabel.metrics, "coverage")]
        cells += [f"{100 * rates['gap']:.1f}", f"{rates['found']:.0%}"]
        print(f"| {scenario.name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
