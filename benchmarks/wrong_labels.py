"""Flip a tenth of the labels, and see how many embedgrid and cleanlab find from the same probabilities."""

import argparse
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from benchmarks.markdown import print_header, print_row
from embedgrid.evaluation.cross_validation import cross_validate
from embedgrid.evaluation.folds import Folds
from embedgrid.evaluation.mistakes import suspect_classes
from embedgrid.study.components import build_candidate
from embedgrid.study.templates import shipped_config
from embedgrid.tasks.one_label import OneLabel
from embedgrid.tasks.task import Training
from embedgrid.text.inputs import Inputs

_FLIPPED = 0.1
_FOLDS = 5
_CLEANLAB = """
import sys
import numpy as np
from cleanlab.filter import find_label_issues
given = np.load(sys.argv[1])
labels, probabilities = given["labels"], given["probabilities"]
ranked = find_label_issues(labels, probabilities, return_indices_ranked_by="self_confidence", n_jobs=1)
np.save(sys.argv[2], ranked)
"""


def cleanlab_list(python: str, labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    with TemporaryDirectory() as folder:
        given, found = Path(folder, "given.npz"), Path(folder, "found.npy")
        np.savez(given, labels=labels, probabilities=probabilities)
        subprocess.run([python, "-c", _CLEANLAB, given, found], check=True)
        return np.load(found)


def marks(ranked_rows: np.ndarray, is_flipped: np.ndarray) -> list[float]:
    """The list's precision, recall and F1, and the average precision of its order."""
    priority = np.zeros(len(is_flipped))
    priority[ranked_rows] = np.arange(len(ranked_rows), 0, -1)
    scores = precision_recall_fscore_support(is_flipped, priority > 0, average="binary")[:3]
    return [*scores, average_precision_score(is_flipped, priority)]


def trial(rows: pl.DataFrame, seed: int, cleanlab: str) -> list[list[float]]:
    random, task = np.random.default_rng(seed), OneLabel.of(rows["label"])
    count, classes = len(rows), len(task.classes)
    is_flipped = random.random(count) < _FLIPPED
    labels = (task.targets(rows["label"]) + is_flipped * random.integers(1, classes, count)) % classes

    config, _ = shipped_config({"features": "word_ngrams", "model": "svm", "tokenizer": "regex"})
    training, folds = Training(labels, task, np.arange(count), seed), Folds(random.permutation(count) % _FOLDS)
    validated = cross_validate(build_candidate(config | {"device": "cpu"}, None), Inputs.of(rows), training, folds)
    probabilities = task.probabilities(validated.scores)

    is_suspect, _, own, _ = suspect_classes(probabilities, labels, validated.predicted, training.class_sizes() / count)
    ours = np.flatnonzero(is_suspect)[np.argsort(own[is_suspect])]
    return [marks(ours, is_flipped), marks(cleanlab_list(cleanlab, labels, probabilities), is_flipped)]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.wrong_labels", description=__doc__)
    parser.add_argument("data", nargs="+", type=Path, help="folders whose train.parquet has text and label")
    parser.add_argument("--cleanlab", metavar="PYTHON", required=True, help="an interpreter that has cleanlab")
    parser.add_argument("--rows", type=int, default=4000)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    print_header("Data", "List", "Precision", "Recall", "F1", "Average precision")
    for folder in options.data:
        rows = pl.read_parquet(folder / "train.parquet").select("text", pl.col("label").cast(pl.String))
        rows = rows.sample(min(options.rows, len(rows)), seed=0)
        means = np.mean([trial(rows, seed, options.cleanlab) for seed in range(options.seeds)], axis=0)
        for name, figures in zip(("embedgrid", "cleanlab"), means, strict=True):
            print_row(folder.name, name, *(f"{100 * figure:.1f}" for figure in figures))


if __name__ == "__main__":
    main()
